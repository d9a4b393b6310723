//! The tables of error messages, their causes and package roles.

pub mod causes;
pub mod messages;
pub mod roles;
pub mod template;

use serde::{Deserialize, Serialize};

use self::{causes::CauseTables, messages::MessageTables, roles::PackageRole};
use super::{Catalog, source::TableReader};

#[derive(Debug, Serialize, Deserialize)]
pub struct DiagnosisShard {
    pub causes: CauseTables,
    pub messages: MessageTables,
    pub roles: Vec<PackageRole>,
}

impl DiagnosisShard {
    pub(super) fn read(reader: &mut TableReader, catalog: &Catalog) -> Self {
        let causes = CauseTables::read(reader);
        let messages = MessageTables::read(reader, catalog, &causes);
        Self { causes, messages, roles: roles::read_roles(reader, catalog) }
    }
}
