//! Every default conda plan of twelve typical machines has a complete tree.

mod common;

use common::get_catalog;
use cudafit_core::{
    api::{
        self,
        tree::{assemble_packages, get_target_environment},
    },
    catalog::graphs::{CUDA_VERSION_PACKAGE, PLATFORMS},
    input::{InstallRequest, Machine, Query},
    types::{Ecosystem, Platform},
};
use rstest::rstest;

/// The machines of `cargo xtask verify plans`.
const MACHINES: [&str; 12] = [
    "gpu=K80&driver=470.256.02",
    "gpu=GTX 1060&driver=581.29",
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

/// Planned in addition to each framework alone.
const EXTRA_REQUESTS: [&str; 12] = [
    "",
    "with-cudnn",
    "with-cudnn&python=3.12",
    "framework=pytorch&python=3.10",
    "framework=jax&python=3.12",
    "framework=pytorch&framework=jax",
    "framework=pytorch&framework=jax&framework=cupy",
    "framework=onnxruntime&framework=pytorch",
    "framework=rapids&framework=pytorch",
    "framework=tensorflow&framework=jax",
    "framework=pytorch==2.10",
    "framework=pytorch==2.5",
];

/// Returns the unmeasured conda packages of the plan for `text`, or `None` if it has no command.
fn list_unmeasured_names(text: &str) -> Option<Vec<String>> {
    let (catalog, query) = (get_catalog(), Query::parse(text));
    let machine = Machine::from_query(catalog, &query).ok()?;
    let request = InstallRequest::from_query(catalog, &query).unwrap();
    let plan = api::find_usable_plan(catalog, &machine, &request)?;
    let resolution = plan.resolution.filter(|_| !plan.commands.is_empty())?;
    let requirements = resolution.list_conda_requirements(&machine);
    let environment = get_target_environment(&machine, &resolution);
    let packages = assemble_packages(catalog, Ecosystem::Conda, &requirements, &environment);
    if let Some(pin) = packages.iter().find(|package| package.name == CUDA_VERSION_PACKAGE) {
        assert!(pin.version.starts_with(&resolution.cuda.to_string()), "{text}");
    }
    Some(packages.into_iter().filter(|it| it.size.is_none()).map(|it| it.name).collect())
}

#[rstest]
fn every_default_plan_has_a_complete_tree(#[values(0, 1, 2)] index: usize) {
    let frameworks = get_catalog().frameworks().iter().map(|it| format!("framework={}", it.name));
    let requests: Vec<_> = frameworks.chain(EXTRA_REQUESTS.map(String::from)).collect();
    let (mut plan_count, mut errors) = (0, Vec::new());
    for machine in MACHINES {
        // A driver's version differs between Linux and Windows, and its branch does not.
        let machine = match PLATFORMS[index] {
            Platform::Win64 => machine.split('.').next().unwrap(),
            _ => machine,
        };
        for request in &requests {
            let text =
                format!("{machine}&{request}&platform={}&installer=micromamba", PLATFORMS[index]);
            let Some(names) = list_unmeasured_names(&text) else { continue };
            plan_count += 1;
            errors.extend((!names.is_empty()).then(|| format!("{text}: {}", names.join(" "))));
        }
    }
    assert!(errors.is_empty(), "{} of {plan_count}: {errors:#?}", errors.len());
    assert!(plan_count >= 100, "{plan_count}");
}
