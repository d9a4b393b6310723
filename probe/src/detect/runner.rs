//! Runs threads and child processes with a deadline, since a driver, tool or network disk can hang.

use std::{
    io::{BufRead, BufReader, Read},
    process::{Child, Command, Stdio},
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use cudafit_core::input::report::{Problem, ProblemKind};

/// With `DEADLINE_MARGIN`, this keeps a whole run under five seconds.
const TOTAL_TIMEOUT: Duration = Duration::from_millis(4_500);
/// How much earlier the deadline of a task is than that of its parent.
const DEADLINE_MARGIN: Duration = Duration::from_millis(100);
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

#[derive(Clone)]
pub struct Runner {
    deadline: Instant,
    problems: Arc<Mutex<Vec<Problem>>>,
}

impl Runner {
    pub fn new() -> Self {
        Self { deadline: Instant::now() + TOTAL_TIMEOUT, problems: Arc::default() }
    }

    /// Returns a runner whose deadline is `timeout` from now, for work that is always slow.
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { deadline: Instant::now() + timeout, ..self.clone() }
    }

    /// Starts `work` on a thread, which is detached at the deadline.
    pub fn spawn_task<T: Default + Send + 'static>(
        &self,
        subject: &str,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Task<T> {
        let (sender, result) = mpsc::channel();
        let inner = Self { deadline: self.deadline - DEADLINE_MARGIN, ..self.clone() };
        self.spawn_thread(subject, move || drop(sender.send(work(&inner))));
        Task { runner: self.clone(), subject: subject.into(), result }
    }

    /// Starts `command`, and returns the lines of its standard output.
    pub fn spawn_process(&self, subject: &str, command: &mut Command) -> Option<OutputLines> {
        command
            .env("LC_ALL", "C")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let output = BufReader::new(child.stdout.take()?.take(MAX_OUTPUT_BYTES));
        let (sender, lines) = mpsc::channel();
        self.spawn_thread(subject, move || {
            let mut lines = output.split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy_owned(line))).ok();
        });
        let lines = Task { runner: self.clone(), subject: subject.into(), result: lines };
        Some(OutputLines { child, lines, timed_out: false })
    }

    /// Login nodes limit how many threads a user may have.
    fn spawn_thread(&self, subject: &str, work: impl FnOnce() + Send + 'static) {
        if let Err(error) = thread::Builder::new().spawn(work) {
            self.record_problem(ProblemKind::Other, subject, &format!("could not start: {error}"));
        }
    }

    fn record_problem(&self, kind: ProblemKind, subject: &str, outcome: &str) {
        let message = format!("Reading {subject} {outcome}.");
        let problem = Problem { kind, message, from: subject.into() };
        self.problems.lock().expect("no holder panics").push(problem);
    }

    /// Returns a problem for each task that timed out or could not start.
    pub fn list_problems(&self) -> Vec<Problem> {
        let mut problems = self.problems.lock().expect("no holder panics").clone();
        problems.sort_by(|a, b| a.message.cmp(&b.message));
        problems.dedup();
        problems
    }
}

pub struct Task<T> {
    runner: Runner,
    subject: String,
    result: Receiver<T>,
}

impl<T: Default> Task<T> {
    /// Returns the result, or `T::default()` at the deadline.
    pub fn join(self) -> T {
        self.receive().unwrap_or_default()
    }

    /// Returns the result if it arrives within `timeout`.
    pub fn try_join_for(&self, timeout: Duration) -> Option<T> {
        self.result.recv_timeout(timeout).ok()
    }

    fn receive(&self) -> Result<T, RecvTimeoutError> {
        let remaining = self.runner.deadline.saturating_duration_since(Instant::now());
        let result = self.result.recv_timeout(remaining);
        if matches!(result, Err(RecvTimeoutError::Timeout)) {
            self.runner.record_problem(ProblemKind::TimedOut, &self.subject, "timed out");
        }
        result
    }
}

/// The standard output of a child process. Dropping this kills the process.
pub struct OutputLines {
    child: Child,
    lines: Task<String>,
    pub timed_out: bool,
}

impl Iterator for OutputLines {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let line = self.lines.receive();
        self.timed_out = line == Err(RecvTimeoutError::Timeout);
        line.ok()
    }
}

impl Drop for OutputLines {
    fn drop(&mut self) {
        // No `wait`: a process that is blocked inside the driver does not exit.
        self.child.kill().ok();
    }
}
