//! The report's JSON Schema, generated from its types.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::format::Stored;
use crate::types::{
    ComputeCapability, CudaVersion, DriverVersion, GlibcVersion, JetPackVersion, Platform,
    PythonVersion, Target,
};

/// Returns the text of `public/report.schema.json`.
pub fn generate_schema() -> String {
    let schema = schemars::schema_for!(Stored);
    serde_json::to_string_pretty(&schema).expect("a schema is JSON") + "\n"
}

/// Each `$name` is a published key of `$defs`.
macro_rules! impl_pattern_schema {
    ($pattern:literal: $($type:ident as $name:literal),+) => {$(
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                $name.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "pattern": $pattern })
            }
        }
    )+};
}

impl_pattern_schema!(r"^[0-9]+\.[0-9]+$":
    ComputeCapability as "Capability",
    CudaVersion as "Cuda",
    GlibcVersion as "Glibc",
    JetPackVersion as "JetPack",
    PythonVersion as "Python"
);
impl_pattern_schema!(r"^[0-9]{3}(\.[0-9]+){0,2}$": DriverVersion as "Driver");
impl_pattern_schema!(r"^(linux-64|linux-aarch64|win-64|wsl|macos)$": Platform as "Platform");
impl_pattern_schema!(r"^(sm|compute)_[0-9]{2,3}[af]?$": Target as "Target");
