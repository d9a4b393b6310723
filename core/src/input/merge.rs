//! The precedence between typed fields, reports and a site profile, for the page and the binary.

use super::{
    InstallRequest, Machine, Query,
    report::{self, Report},
    site::Site,
};
use crate::{
    catalog::Catalog,
    types::{Ecosystem, InputError},
};

/// The fields that describe the driver. A typed one replaces all that a report says of the driver.
const DRIVER_FIELDS: [&str; 2] = ["driver", "driver-cuda"];

/// Everything that a user gave, merged.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    /// The typed fields, completed from the reports and then from the site profile.
    pub query: Query,
    pub reports: Vec<Report>,
    pub machine: Machine,
    /// The machine's Python is that of a reported environment, and was not typed.
    is_python_reported: bool,
}

impl Inputs {
    /// `typed` holds the flags or the URL's parameters.
    pub fn merge(
        catalog: &Catalog,
        typed: &Query,
        reports: Vec<Report>,
    ) -> Result<Self, InputError> {
        let mut query = typed.clone();
        let reported = report::machine_query(catalog, &reports)?;
        let has_typed_driver = DRIVER_FIELDS.iter().any(|name| typed.get(name).is_some());
        for name in Machine::FIELDS {
            if typed.get(name).is_none() && !(has_typed_driver && DRIVER_FIELDS.contains(&name)) {
                query.set_all(name, reported.all(name));
            }
        }
        let site =
            Site::from_query(catalog, &query)?.inspect(|it| it.fill_missing_fields(&mut query));
        let site = site.map(|site| site.to_constraints());
        let machine = Machine {
            site,
            has_several_reports: reports.len() > 1,
            ..Machine::from_query(catalog, &query)?
        };
        Ok(Self { query, reports, machine, is_python_reported: typed.get("python").is_none() })
    }

    /// Returns the machine that `request` installs on. A new conda environment has its own Python,
    /// so only a typed Python constrains it.
    pub fn get_install_machine(&self, request: &InstallRequest) -> Machine {
        let keeps_python =
            !self.is_python_reported || request.installer.ecosystem() == Ecosystem::Pip;
        Machine { python: self.machine.python.filter(|_| keeps_python), ..self.machine.clone() }
    }
}
