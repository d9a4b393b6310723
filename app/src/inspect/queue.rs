//! The files under inspection. They outlive the Diagnose view, and one worker reads them in order.

use std::cell::Cell;

use leptos::prelude::*;
use web_sys::File;

use super::job::{Job, JobState};
use crate::page;

#[derive(Clone)]
pub struct Entry {
    pub id: usize,
    pub name: String,
    pub byte_count: u64,
    pub state: ArcRwSignal<JobState>,
}

type Queue = RwSignal<Vec<(Entry, File)>, LocalStorage>;

thread_local! {
    static QUEUE: Queue = page::run_with_root_owner(create_queue);
    static NEXT_ID: Cell<usize> = const { Cell::new(0) };
}

fn create_queue() -> Queue {
    let queue = Queue::new_local(Vec::new());
    let first_unread_id = Memo::new(move |_| {
        let is_unread = |entry: &&Entry| matches!(*entry.state.read(), JobState::Reading(_));
        queue.read().iter().map(|it| &it.0).find(is_unread).map(|entry| entry.id)
    });
    // The effect holds its job until it runs again, which stops that worker.
    Effect::new(move |_: Option<Option<Job>>| {
        let id = first_unread_id.get()?;
        let (entry, file) = queue.read_untracked().iter().find(|it| it.0.id == id)?.clone();
        Job::start(&file, &entry.state)
    });
    queue
}

fn get_queue() -> Queue {
    QUEUE.with(|queue| *queue)
}

pub fn list_entries() -> Vec<Entry> {
    get_queue().read().iter().map(|it| it.0.clone()).collect()
}

pub fn add_file(file: File) {
    let entry = Entry {
        id: NEXT_ID.replace(NEXT_ID.get() + 1),
        name: file.name(),
        byte_count: file.size() as u64,
        state: ArcRwSignal::new(JobState::Reading(0)),
    };
    get_queue().write().push((entry, file));
}

pub fn remove_file(id: usize) {
    get_queue().write().retain(|it| it.0.id != id);
}
