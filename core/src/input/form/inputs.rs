//! Converts the page's form to the `Inputs` that the binary builds from its flags.

use super::collect_machine_fields;
use crate::{
    catalog::Catalog,
    input::{Inputs, Machine, Query, report::Report},
    types::InputError,
};

/// The only field whose effect depends on whether it was typed or reported. The page keeps a typed
/// value out of the URL fragment.
pub const PYTHON_FIELD: &str = "python";

/// Merges the fields of `query` with `reports`. The form has already copied the reported fields
/// into `fragment`, so a field that `query` lacks was cleared and is not read from `reports` again.
pub fn merge_inputs(
    catalog: &Catalog,
    query: &Query,
    fragment: &Query,
    reports: Vec<Report>,
) -> Result<Inputs, InputError> {
    let reported = collect_machine_fields(catalog, &reports)?;
    let reported_python =
        reported.get(PYTHON_FIELD).filter(|python| fragment.get(PYTHON_FIELD) == Some(python));
    let mut typed = query.clone();
    if reported_python.is_some() {
        typed.remove(PYTHON_FIELD);
    }
    let mut inputs = Inputs::merge(catalog, &typed, Vec::new())?;
    if let Some(python) = reported_python {
        inputs.query.set(PYTHON_FIELD, python);
        inputs.machine.python = Machine::from_query(catalog, &reported)?.python;
    }
    inputs.reports = reports;
    Ok(inputs)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::{
        input::{InstallRequest, report::Fact},
        test_support::CatalogBuilder,
        types::Installer,
    };

    /// Merges a URL with a report of driver 535 and Python 3.12.
    fn merge_url(search: &str, fragment: &str) -> Inputs {
        let mut report = Report::default();
        report.driver.version = Some(Fact::new("535".parse().unwrap(), "test"));
        report.environment.python = Some(Fact::new("3.12".parse().unwrap(), "test"));
        let query = Query::parse(&format!("{search}&{fragment}"));
        let catalog = CatalogBuilder::new().build();
        merge_inputs(&catalog, &query, &Query::parse(fragment), vec![report]).unwrap()
    }

    #[rstest]
    #[case::reported("", "python=3.12", None, Some("3.12"))]
    #[case::typed("python=3.12", "", Some("3.12"), Some("3.12"))]
    #[case::differs_from_report("", "python=3.11", Some("3.11"), Some("3.11"))]
    #[case::cleared("", "python=", None, None)]
    fn only_a_typed_python_constrains_conda(
        #[case] search: &str,
        #[case] fragment: &str,
        #[case] expected_with_conda: Option<&str>,
        #[case] expected_with_pip: Option<&str>,
    ) {
        let inputs = merge_url(search, fragment);
        let get_python = |installer| {
            let request = InstallRequest { installer, ..InstallRequest::default() };
            inputs.get_install_machine(&request).python.map(|python| python.to_string())
        };
        assert_eq!(get_python(Installer::Mamba).as_deref(), expected_with_conda);
        assert_eq!(get_python(Installer::Pip).as_deref(), expected_with_pip);
    }

    #[test]
    fn a_cleared_driver_stays_unknown() {
        let inputs = merge_url("", "driver=");
        assert_eq!((inputs.machine.driver, inputs.reports.len()), (None, 1));
    }
}
