//! Starts the worker and receives its messages.

use cudafit_core::{input::binary::FileContents, types::BinaryError};
use gloo::events::EventListener;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{File, MessageEvent, Worker};

use crate::page;

#[derive(Clone, PartialEq)]
pub enum JobState {
    /// The progress in percent.
    Reading(u32),
    Finished(Result<FileContents, BinaryError>),
}

/// One file being read. Dropping it stops the worker and frees its memory.
pub struct Job {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Job {
    pub fn start(file: &File, state: &ArcRwSignal<JobState>) -> Option<Self> {
        Self::try_start(file, state.clone()).inspect_err(|_| state.set(create_failure_state())).ok()
    }

    fn try_start(file: &File, state: ArcRwSignal<JobState>) -> Result<Self, JsValue> {
        let worker = page::start_worker()?;
        let error_state = state.clone();
        let on_message = EventListener::new(&worker, "message", move |event| {
            let message = event.unchecked_ref::<MessageEvent>().data();
            let parse_result =
                || serde_json::from_str(&message.as_string()?).ok().map(JobState::Finished);
            let progress = message.as_f64().map(|percent| JobState::Reading(percent as u32));
            state.set(progress.or_else(parse_result).unwrap_or_else(create_failure_state));
        });
        let on_error =
            EventListener::new(&worker, "error", move |_| error_state.set(create_failure_state()));
        worker.post_message(file)?;
        Ok(Self { worker, _listeners: [on_message, on_error] })
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

fn create_failure_state() -> JobState {
    JobState::Finished(Err(BinaryError::Io(
        "the worker did not load; reload the page and try again".into(),
    )))
}
