//! The table of releases as text, for the page, the terminal and the downloads.

use std::sync::Arc;

use serde::{Serialize, Serializer, ser::SerializeMap};

use crate::{
    catalog::{
        Catalog, Release, Toolkit,
        releases::{Component, ReleaseContents},
    },
    types::DriverVersion,
};

/// A column that is not a component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Version,
    Date,
    LinuxDriver,
    WindowsDriver,
    Targets,
    Gcc,
    Clang,
    VisualStudio,
}

/// Each property with its id and label, in the order of the enum.
const PROPERTIES: [(Property, &str, &str); 8] = [
    (Property::Version, "version", "Release"),
    (Property::Date, "date", "Date"),
    (Property::LinuxDriver, "linux_driver", "Linux driver"),
    (Property::WindowsDriver, "windows_driver", "Windows driver"),
    (Property::Targets, "targets", "Targets"),
    (Property::Gcc, "gcc", "GCC"),
    (Property::Clang, "clang", "Clang"),
    (Property::VisualStudio, "visual_studio", "Visual Studio"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Property(Property),
    Component(Arc<Component>),
}

impl Column {
    /// Its name in JSON, CSV and the URL parameter `sort`.
    pub fn id(&self) -> &str {
        match self {
            Self::Property(property) => PROPERTIES[*property as usize].1,
            Self::Component(component) => &component.id,
        }
    }

    pub fn label(&self) -> &str {
        match self {
            Self::Property(property) => PROPERTIES[*property as usize].2,
            Self::Component(component) => &component.name,
        }
    }
}

/// Returns the properties, then the components.
pub fn list_columns(catalog: &Catalog) -> Vec<Column> {
    let components = catalog.release_tables().components.iter().cloned().map(Column::Component);
    PROPERTIES.iter().map(|(property, ..)| Column::Property(*property)).chain(components).collect()
}

/// Everything that the table shows of one release.
#[derive(Clone, Debug, PartialEq)]
pub struct ReleaseRow {
    pub contents: Arc<ReleaseContents>,
    pub release: Release,
    pub toolkit: Toolkit,
}

impl ReleaseRow {
    pub fn new(catalog: &Catalog, contents: &Arc<ReleaseContents>) -> Self {
        let toolkit = catalog.find_toolkit(contents.toolkit).expect("the reference was validated");
        Self {
            contents: Arc::clone(contents),
            release: contents.get_release(catalog).clone(),
            toolkit: toolkit.clone(),
        }
    }

    pub fn name(&self) -> &str {
        &self.contents.name
    }

    /// Returns an empty string if no source gives the value.
    pub fn format_cell(&self, column: &Column) -> String {
        match column {
            Column::Property(property) => self.format_property(*property),
            Column::Component(it) => {
                self.contents.get_version(it).map_or_default(ToString::to_string)
            }
        }
    }

    fn format_property(&self, property: Property) -> String {
        let Self { release, toolkit, .. } = self;
        let format_driver = |exact: Option<DriverVersion>| {
            exact.unwrap_or(DriverVersion::from_branch(release.branch)).to_string()
        };
        match property {
            Property::Version => release.version.clone(),
            Property::Date if release.date_is_upper_bound => format!("by {}", release.date),
            Property::Date => release.date.clone(),
            Property::LinuxDriver => format_driver(release.linux_driver),
            Property::WindowsDriver => format_driver(release.windows_driver),
            Property::Targets => {
                toolkit.targets.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
            }
            Property::Gcc => {
                let oldest = toolkit.gcc_min.map_or_default(|gcc| gcc.to_string());
                format_compiler_range(&oldest, &toolkit.gcc_max.to_string())
            }
            Property::Clang => format_compiler_range(&toolkit.clang_min, &toolkit.clang_max),
            Property::VisualStudio => toolkit.visual_studio.clone(),
        }
    }
}

/// An empty bound is unknown.
fn format_compiler_range(oldest: &str, newest: &str) -> String {
    match (oldest, newest) {
        (_, "") => String::new(),
        ("", _) => format!("up to {newest}"),
        _ => format!("{oldest} to {newest}"),
    }
}

impl Serialize for ReleaseRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (property, id, _) in PROPERTIES {
            let cell = Some(self.format_property(property)).filter(|cell| !cell.is_empty());
            map.serialize_entry(id, &cell)?;
        }
        map.serialize_entry("preview", &self.release.is_preview())?;
        map.serialize_entry("components", &self.contents.versions)?;
        map.serialize_entry("sources", &self.contents.sources)?;
        map.end()
    }
}

pub fn format_csv(columns: &[Column], rows: &[ReleaseRow]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write_record = |format_cell: &dyn Fn(&Column) -> String| {
        writer.write_record(columns.iter().map(format_cell)).expect("records have equal lengths");
    };
    write_record(&|column| column.id().into());
    rows.iter().for_each(|row| write_record(&|column| row.format_cell(column)));
    String::from_utf8_lossy_owned(writer.into_inner().expect("writing to a Vec cannot fail"))
}
