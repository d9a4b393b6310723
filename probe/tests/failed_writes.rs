//! A standard stream that cannot be written does not abort the binary.
#![cfg(target_os = "linux")]

use std::{
    fs::File,
    process::{Command, Stdio},
};

/// Every write to `/dev/full` fails with ENOSPC.
fn open_full_device() -> Stdio {
    File::options().write(true).open("/dev/full").unwrap().into()
}

fn get_exit_code(arguments: &str, stdout: Stdio, stderr: Stdio) -> Option<i32> {
    let mut cudafit = Command::new(env!("CARGO_BIN_EXE_cudafit"));
    cudafit.args(arguments.split(' ')).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
    cudafit.status().unwrap().code()
}

#[test]
fn a_failed_write_to_stderr_does_not_change_the_exit_code() {
    for arguments in [
        "--no-such-flag",
        "components 12.7",
        "probe --link",
        "advise --gpu 4090 --driver 580 --framework pytorch --file",
        "advise --gpu K80 --driver 470 --framework vllm --file",
    ] {
        let expected = get_exit_code(arguments, Stdio::null(), Stdio::null());
        assert!(matches!(expected, Some(0..=3)), "{arguments}: {expected:?}");
        let actual = get_exit_code(arguments, Stdio::null(), open_full_device());
        assert_eq!(actual, expected, "{arguments}");
    }
}

#[test]
fn a_failed_write_to_both_streams_exits_with_2() {
    assert_eq!(get_exit_code("components 12.4", open_full_device(), open_full_device()), Some(2));
}
