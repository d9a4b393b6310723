//! Every default pip plan of twelve typical machines has a complete tree.

mod common;

use common::{get_catalog, parse_machine};
use cudafit_core::{
    api::{self, tree::PlanTree},
    input::{InstallRequest, Query},
    types::Ecosystem,
};
use rstest::rstest;

/// The machines of `cargo xtask verify plans`. A driver branch is valid on every platform.
const MACHINES: [&str; 12] = [
    "gpu=K80&driver=470",
    "gpu=GTX 1060&driver=580",
    "gpu=V100&driver=535",
    "gpu=GTX 1080 Ti&driver=580",
    "gpu=T4&driver=470",
    "gpu=RTX 3090&driver=535",
    "gpu=A100&driver=550",
    "gpu=RTX 4090&driver=595",
    "gpu=H100&driver=580",
    "gpu=GH200&driver=570",
    "gpu=RTX 5090&driver=570",
    "gpu=B200&driver=620",
];

/// Planned in addition to each framework alone.
const EXTRA_REQUESTS: [&str; 9] = [
    "",
    "with-cudnn",
    "framework=pytorch&framework=jax",
    "framework=pytorch&framework=jax&framework=cupy",
    "framework=onnxruntime&framework=pytorch",
    "framework=rapids&framework=pytorch",
    "framework=tensorflow&framework=jax",
    "framework=pytorch==2.10",
    "framework=pytorch==2.5",
];

/// Returns `None` if the plan for `query` installs no wheels.
fn create_plan_tree(query: &str) -> Option<PlanTree> {
    let (catalog, machine) = (get_catalog(), parse_machine(query).ok()?);
    let request = InstallRequest::from_query(catalog, &Query::parse(query)).unwrap();
    let plan = api::find_usable_plan(catalog, &machine, &request).filter(|plan| plan.uses_pip())?;
    Some(PlanTree::new(catalog, &machine, &plan.resolution?, plan.installer))
}

#[rstest]
fn every_default_plan_has_the_size_of_every_wheel(
    #[values("linux-64", "linux-aarch64", "win-64")] platform: &str,
) {
    let frameworks = get_catalog().frameworks().iter().map(|it| format!("framework={}", it.name));
    let (mut plan_count, mut errors) = (0, Vec::new());
    for request in frameworks.chain(EXTRA_REQUESTS.map(String::from)) {
        for machine in MACHINES {
            let query = format!("{machine}&{request}&platform={platform}&installer=pip");
            let Some(plan_tree) = create_plan_tree(&query) else { continue };
            let packages = plan_tree.tree.nodes().map(|node| &node.package);
            let unmeasured =
                packages.filter(|it| it.ecosystem == Ecosystem::Pip && it.size.is_none());
            let names: Vec<_> = unmeasured.map(|package| package.name.as_str()).collect();
            errors.extend((!names.is_empty()).then(|| format!("{query}: {}", names.join(" "))));
            plan_count += 1;
        }
    }
    assert!(errors.is_empty(), "{} of {plan_count}: {errors:#?}", errors.len());
    assert!(plan_count >= 100, "{plan_count}");
}
