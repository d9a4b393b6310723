//! The queries whose install commands are verified.

use anyhow::Result;
use cudafit_core::{
    api,
    catalog::Catalog,
    input::{InstallRequest, Machine, Query},
    render::Plan,
    resolve::Resolution,
    types::Installer,
};

const MACHINES: [&str; 12] = [
    "gpu=K80&driver=470.256.02",
    "gpu=GTX 1060&driver=581.29&platform=win-64",
    "gpu=V100&driver=535.171.04",
    "gpu=GTX 1080 Ti&driver=580.65.06",
    "gpu=T4&driver=470.182.03",
    "gpu=RTX 3090&driver=535.171.04",
    "gpu=A100&driver=550.163.01",
    "gpu=RTX 4090&driver=595.91.07",
    "gpu=H100&driver=580.178.04",
    "gpu=GH200&driver=570.211.01",
    "gpu=RTX 5090&driver=570.86.16",
    "gpu=B200&driver=620.70.10",
];

/// Verified in addition to each framework alone.
const EXTRA_REQUESTS: [&str; 10] = [
    "",
    "with-cudnn",
    "with-cudnn&python=3.12",
    "framework=pytorch&framework=jax",
    "framework=pytorch&framework=jax&framework=cupy",
    "framework=onnxruntime&framework=pytorch",
    "framework=rapids&framework=pytorch",
    "framework=tensorflow&framework=jax",
    // Older releases, which a partial mirror of conda-forge is more likely to have.
    "framework=pytorch==2.10",
    "framework=pytorch==2.5",
];

pub struct Case {
    pub query: String,
    pub machine: Machine,
    pub resolution: Resolution,
    pub commands: Vec<String>,
    /// The installer that `commands` use.
    pub installer: Installer,
}

/// Returns the query of each machine's GPU and driver on each platform that has that driver branch.
pub fn list_machines_on_all_platforms(catalog: &Catalog) -> Vec<String> {
    let is_valid = |query: &String| Machine::from_query(catalog, &Query::parse(query)).is_ok();
    let mut queries = Vec::new();
    for machine in MACHINES {
        let with_driver = machine.split("&platform=").next().unwrap_or(machine);
        // A full driver version belongs to either Linux or Windows.
        let with_branch = machine.split('.').next().unwrap_or(machine);
        for platform in ["linux-64", "linux-aarch64", "win-64"] {
            let candidates =
                [with_driver, with_branch].map(|it| format!("{it}&platform={platform}"));
            queries.extend(candidates.into_iter().find(is_valid));
        }
    }
    queries
}

/// Returns every combination of a machine, a request and a solver.
pub fn list_default_queries(catalog: &Catalog) -> Vec<String> {
    let single_requests = catalog.frameworks().iter().map(|it| format!("framework={}", it.name));
    let requests: Vec<String> = single_requests.chain(EXTRA_REQUESTS.map(String::from)).collect();
    let mut queries = Vec::new();
    for machine in MACHINES {
        for request in &requests {
            let format_query = |installer| format!("{machine}&{request}&installer={installer}");
            queries.extend(["micromamba", "uv"].map(format_query));
        }
    }
    queries
}

/// Returns a case for each of `queries` whose plan has commands.
pub fn plan_cases(catalog: &Catalog, queries: Vec<String>) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for query in queries {
        let fields = Query::parse(&query);
        let machine = Machine::from_query(catalog, &fields)?;
        let request = InstallRequest::from_query(catalog, &fields)?;
        let plan = api::find_usable_plan(catalog, &machine, &request);
        if let Some(Plan { resolution: Some(resolution), commands, installer, .. }) = plan
            && !commands.is_empty()
        {
            cases.push(Case { query, machine, resolution, commands, installer });
        }
    }
    Ok(cases)
}
