//! The headline of an inspection.

use crate::types::{Status, text::excerpt};

pub fn format_inspection_headline(file_name: &str, status: Status) -> String {
    let file = excerpt(file_name);
    match status {
        Status::Works => format!("The GPU code in {file} runs on this machine."),
        Status::Limited => format!("The GPU code in {file} runs with limitations."),
        Status::Unknown => format!("It is not known whether {file} runs on this machine's GPU."),
        Status::Fails => format!("{file} will not run on this machine's GPU."),
    }
}
