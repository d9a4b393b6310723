//! The answer of the Set up view and of `cudafit setup`.

use crate::{
    catalog::Catalog,
    input::{
        Inputs,
        setup::{SetupRequest, Topic, add_report_fields},
    },
    render::guide::{Guide, GuideContext, build_guide},
    types::InputError,
};

/// Returns the guide on `topic`. It needs the set-up shard and those of the requested frameworks.
pub fn setup(catalog: &Catalog, topic: Topic, inputs: &Inputs) -> Result<Guide, InputError> {
    let mut query = inputs.query.clone();
    add_report_fields(&mut query, topic, &inputs.reports);
    let request = &SetupRequest::from_query(catalog, inputs.machine.platform, &query)?;
    let machine = &inputs.get_install_machine(&request.install);
    Ok(build_guide(&GuideContext { catalog, machine, request, plan: super::plan }, topic))
}
