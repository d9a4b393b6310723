//! Times whole processes.

use std::{
    fmt,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A command is repeated for this duration, within the bounds of `RUN_COUNT`.
const TARGET_DURATION: Duration = Duration::from_secs(2);
const RUN_COUNT: std::ops::Range<usize> = 3..200;

#[derive(Clone, Copy)]
pub struct Timing {
    pub median: Duration,
    /// Peak resident bytes.
    pub peak_memory: u64,
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{:9.1} ms {:6.1} MB",
            self.median.as_secs_f64() * 1e3,
            self.peak_memory as f64 / 1e6
        )
    }
}

/// Splits `arguments` as a POSIX shell does.
pub fn create_command(program: &Path, arguments: &str) -> Result<Command> {
    let mut command = Command::new(program);
    command.args(shlex::split(arguments).context("unbalanced quotes")?);
    Ok(command)
}

/// Returns the median of the runs after a warm-up. An input error, exit code 2, is a failure.
pub fn time_command(command: &mut Command) -> Result<Timing> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut run_once = || -> Result<(Duration, u64)> {
        let start = Instant::now();
        let usage = command.spawn()?.wait4()?;
        ensure!(
            matches!(usage.status.code(), Some(0 | 1 | 3)),
            "{command:?} exited with {}",
            usage.status
        );
        Ok((start.elapsed(), usage.rusage.maxrss))
    };
    run_once()?;
    let (start, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < RUN_COUNT.start
        || (runs.len() < RUN_COUNT.end && start.elapsed() < TARGET_DURATION)
    {
        runs.push(run_once()?);
    }
    runs.sort();
    let (median, peak_memory) = runs[runs.len() / 2];
    Ok(Timing { median, peak_memory })
}
