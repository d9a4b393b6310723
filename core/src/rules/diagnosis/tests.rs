//! The diagnosis of a framework `alpha` in a small catalog.

use rstest::rstest;
use serde_json::{Value, json};
use strum::VariantArray;

use super::*;
use crate::{
    catalog::diagnosis::causes::{CauseKey, RequiredCause},
    resolve::repair::{RepairAction, plan_repair},
    test_support::{CatalogBuilder, format_problems, parse_machine},
};

const A100: &str = "gpu=A100&driver=580";
const V100: &str = "gpu=Tesla+V100&driver=580";

fn build_catalog() -> Catalog {
    let required_rows = RequiredCause::VARIANTS.iter().map(|cause| {
        let status = if *cause == RequiredCause::UnknownError { "unknown" } else { "fails" };
        format!("\n{},,{status},Explanation.,Fix.,", CauseKey::from(*cause))
    });
    let causes = "cause,needs,status,explanation,fix,repair
        gpu-dropped,old-gpu,fails,Too old.,Fix.,gpu
        gpu-too-new,recent-gpu,fails,Too new.,Fix.,gpu";
    CatalogBuilder::new()
        .with_framework(
            "alpha",
            "version,variant,platform,channel,default,cuda,targets,libraries,python,install,requires
             2.0.0,cu130,linux-64,pypi,yes,13.0,sm_80 sm_120,own,3.10 3.13,alpha=={version},numpy<2
             2.0.0,cu122,linux-64,extra,,12.2,sm_70 sm_80,own,3.10 3.13,alpha=={version}+cu122,numpy<2",
        )
        .with_table(
            "builds/companions.csv",
            "framework,versions,builds,package,package_version
             alpha,1.0.0,*,alpha-vision,0.1.0
             alpha,2.0.0,*,alpha-vision,0.2.0",
        )
        .with_table("doctor/causes.csv", &required_rows.fold(causes.to_owned(), |all, row| all + &row))
        .with_table(
            "doctor/messages.csv",
            "text,details,framework,kind,causes,meaning
             no kernel image,,,error,gpu-dropped gpu-too-new,
             no device found,,,symptom,gpu-not-visible,
             unsupported GPU,,alpha,warning,gpu-dropped,",
        )
        .with_table(
            "doctor/packages.csv",
            "package,role,framework,exceptions
             alpha-core,component,alpha,2.0.1=2.0.0
             alpha-cu*,cuda-wheel,alpha,",
        )
        .build()
}

/// `packages` holds `name=version` pairs, separated by spaces.
fn create_report(packages: &str, messages: &[&str]) -> Report {
    let packages = packages.split_whitespace().filter_map(|it| it.split_once('='));
    let packages: Vec<Value> =
        packages.map(|(name, version)| json!({"name": name, "version": version})).collect();
    let problems: Vec<Value> =
        messages.iter().map(|it| json!({"message": it, "from": "the message"})).collect();
    serde_json::from_value(json!({"packages": packages, "problems": problems})).unwrap()
}

fn list_problems(machine: &str, report: Report) -> String {
    let catalog = &build_catalog();
    let (reports, machine) = ([report], parse_machine(catalog, machine));
    let ranked = DiagnosisContext::new(catalog, &reports, &machine).run_checks();
    format_problems(ranked.iter().map(|candidate| &candidate.finding))
}

#[rstest]
#[case::compatible(A100, "alpha=2.0.0", "")]
#[case::untagged_version_is_from_pypi(V100, "alpha=2.0.0", "fails gpu-dropped")]
#[case::local_version_selects_the_build(V100, "alpha=2.0.0+cu122", "")]
#[case::other_patch(V100, "alpha=2.0.3", "fails gpu-dropped")]
#[case::unlisted_version(A100, "alpha=3.0.0", "unknown not-in-catalog")]
#[case::cpu_build(A100, "alpha=2.0.0+cpu", "fails cpu-build")]
#[case::unmet_requirement(A100, "alpha=2.0.0 numpy=2.1.0", "unknown conflict")]
#[case::matching_companion(A100, "alpha=2.0.0 alpha-vision=0.2.0", "")]
#[case::companion_of_other_release(
    A100,
    "alpha=2.0.0 alpha-vision=0.1.0",
    "fails package-mismatch"
)]
#[case::companion_of_other_cuda(
    A100,
    "alpha=2.0.0 alpha-vision=0.2.0+cu122",
    "fails toolkit-mismatch"
)]
#[case::component_of_other_series(A100, "alpha=2.0.0 alpha-core=1.0.0", "fails package-mismatch")]
#[case::component_of_other_patch(A100, "alpha=2.0.2 alpha-core=2.0.0", "unknown package-mismatch")]
#[case::component_with_exception(A100, "alpha=2.0.1 alpha-core=2.0.0", "")]
#[case::two_cuda_wheels(
    A100,
    "alpha=2.0.0 alpha-cu12=2.0.0 alpha-cu13=2.0.0",
    "unknown library-shadowed"
)]
#[case::missing_fields_are_merged("", "alpha=2.0.0", "limited missing-input")]
fn installed_packages_are_checked(
    #[case] machine: &str,
    #[case] packages: &str,
    #[case] expected: &str,
) {
    assert_eq!(list_problems(machine, create_report(packages, &[])), expected);
}

#[rstest]
#[case::old_gpu(V100, "", "no kernel image", "fails gpu-dropped")]
#[case::recent_gpu(A100, "", "no kernel image", "fails gpu-too-new")]
#[case::unknown_gpu(
    "",
    "",
    "no kernel image",
    "fails gpu-dropped, fails gpu-too-new, limited missing-input"
)]
#[case::confirmed_cause_is_reported_once(
    V100,
    "alpha=2.0.0",
    "no kernel image",
    "fails gpu-dropped"
)]
#[case::symptom_alone(A100, "", "no device found", "fails gpu-not-visible")]
#[case::symptom_of_a_failure(A100, "alpha=2.0.0+cpu", "no device found", "fails cpu-build")]
#[case::false_warning(A100, "alpha=2.0.0", "unsupported GPU", "")]
#[case::true_warning(V100, "alpha=2.0.0", "unsupported GPU", "fails gpu-dropped")]
#[case::undecidable_warning(A100, "", "unsupported GPU", "limited unsettled-warning")]
#[case::unknown_error_follows_a_failure(
    V100,
    "alpha=2.0.0",
    "Bus error",
    "fails gpu-dropped, unknown unknown-error"
)]
fn messages_are_ranked(
    #[case] machine: &str,
    #[case] packages: &str,
    #[case] message: &str,
    #[case] expected: &str,
) {
    assert_eq!(list_problems(machine, create_report(packages, &[message])), expected);
}

#[test]
fn repair_keeps_the_version_and_changes_the_variant() {
    let catalog = &build_catalog();
    let (reports, machine) = ([create_report("alpha=2.0.0", &[])], parse_machine(catalog, V100));
    let context = DiagnosisContext::new(catalog, &reports, &machine);
    let plan = plan_repair(&context, &context.run_checks());
    let RepairAction::Install(_, resolution) = &plan.steps[0].action else { panic!("{plan:?}") };
    assert_eq!(resolution.pip[0].to_string(), "alpha==2.0.0+cu122");
    assert_eq!(plan.steps[0].finding_indices, [0]);
}

#[test]
fn repair_is_deferred_without_a_machine_or_a_package() {
    let catalog = &build_catalog();
    let (reports, machine) =
        ([create_report("", &["no kernel image"])], parse_machine(catalog, "gpu=Tesla+V100"));
    let context = DiagnosisContext::new(catalog, &reports, &machine);
    let mut ranked = context.run_checks();
    ranked[0].framework = catalog.frameworks().first();
    let plan = plan_repair(&context, &ranked);
    assert_eq!((plan.steps.len(), &plan.deferred_indices[..]), (0, &[0][..]));
}
