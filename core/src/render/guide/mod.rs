//! Step-by-step set-up for one machine. Each guide is a module over the same rules and resolver.

mod build;
mod compile_flags;
mod container;
mod context;
mod driver;
mod environment;
mod hardware;
mod host_compiler;
mod jetson;
mod linux;
mod model;
mod modules;
mod toolkit;

pub use context::GuideContext;
pub use model::{Candidate, GeneratedFile, Guide, Setting, Step};

use crate::input::setup::Topic;

pub fn build_guide(context: &GuideContext, topic: Topic) -> Guide {
    match topic {
        Topic::Driver => driver::build_guide(context),
        Topic::Toolkit => toolkit::build_guide(context),
        Topic::Build => build::build_guide(context),
        Topic::Module => modules::build_guide(context),
        Topic::Container => container::build_guide(context),
    }
}
