//! The text of each `BinaryFinding`.

use super::FindingText;
use crate::types::{BinaryFinding, text::format_list};

/// Maximum number of file names in one message.
const MAX_LISTED_FILES: usize = 4;

fn format_file_names(files: &[String]) -> String {
    let (listed, omitted) = files.split_at(files.len().min(MAX_LISTED_FILES));
    let suffix = (!omitted.is_empty()).then(|| format!("{} more", omitted.len()));
    format_list(listed.iter().chain(&suffix), "and")
}

pub(super) fn render(finding: &BinaryFinding) -> FindingText {
    use BinaryFinding::*;
    let text = FindingText::new;
    match finding {
        Unreadable { file, error } => text(format!("Cannot read {file}: {error}.")).with_fix(match error.is_corrupt() {
            true => "Download or copy it again.",
            false => "If it is another kind of archive, extract it and inspect its .so or .dll files.",
        }),
        NoBinaries { file } => text(format!(
            "{file} contains no compiled library. Any GPU code that it uses comes from other packages, or is compiled at run time."
        )).with_fix("Inspect the packages that it requires."),
        NoFatbins { file } => text(format!(
            "{file} refers to CUDA but contains no fatbin. Its kernels are in other libraries or in another format, or are compiled at run time."
        )).with_fix("Inspect the libraries that it loads."),
        CpuBuild { file } => text(format!(
            "{file} is not a CUDA build. It contains no code for NVIDIA GPUs and refers to no CUDA library."
        )).with_fix("Use a CUDA build."),
        PlatformMismatch { file, built_for, actual } => text(format!(
            "{file} is built for {}, and this machine is {}.", built_for.title(), actual.title()
        )).with_fix(format!(
            "Use a build for {}. If the machine is {built_for}, give that platform.", actual.package_platform()
        )),
        PythonMismatch { supported_minors, actual } => text(format!(
            "This wheel is for Python 3.{}{}, and the machine has {actual}.",
            supported_minors.start(),
            if supported_minors.start() == supported_minors.end() { "" } else { " or later" }
        )).with_fix(format!(
            "Use the wheel for Python {actual}, or an environment with Python 3.{}.", supported_minors.start()
        )),
        GlibcTooOld { required, actual } => text(format!(
            "This wheel needs glibc {required}, and the machine has {actual}."
        )).with_fix("Use an older release, a conda-forge build or a container."),
        SomeFatbinsMissing { file, gpu_name, count, total } => text(format!(
            "{count} of the {total} fatbins in {file} have no code for the {gpu_name}. This is harmless if it selects its kernels by GPU. Launching one of those kernels gives “no kernel image is available”."
        )).with_fix("Test the features that you need."),
        MainKernelsMissing { file, gpu_name, count, total } => text(format!(
            "{count} of the {total} fatbins in {file} have code for the {gpu_name}, but those with its main kernels do not."
        )),
        LibrariesForOtherGpus { files } => {
            text(format!("The kernels in {} are only for other GPUs.", format_file_names(files)))
        }
        FailingLibraries { files, reason } => {
            let FindingText { message, fix } = super::render(reason);
            text(format!("Features that need {} fail on this machine. {message}", format_file_names(files))).with_fix(fix)
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("a b c d", "a, b, c and d")]
    #[case("a b c d e f", "a, b, c, d and 2 more")]
    fn long_file_list_is_truncated(#[case] files: &str, #[case] expected: &str) {
        let files: Vec<_> = files.split(' ').map(String::from).collect();
        assert_eq!(format_file_names(&files), expected);
    }
}
