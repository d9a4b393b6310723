//! The forms in which tools write a GPU. Each function takes text in lower case.

use super::words::{is_listed, split_words};
use crate::types::{ComputeCapability, Target};

/// The name without what lspci, `nvidia-smi -L` and vGPU profiles put around it.
pub fn strip_tool_text(text: &str) -> &str {
    let ends = ["(rev ", "(uuid", "(prog-if"].iter().filter_map(|end| text.find(end));
    let text = &text[..ends.min().unwrap_or(text.len())];
    let text = text.rsplit_once(": ").map_or(text, |(_, name)| name);
    strip_vgpu_profile(text.trim_matches(|c: char| c.is_whitespace() || "\"'|".contains(c)))
}

/// Removes the count from `8xh100`, `4 × a100`, `h100x8` and `h100 * 8`.
pub fn strip_gpu_count(name: &str) -> &str {
    const SIGNS: [char; 3] = ['x', '×', '*'];
    // Model numbers have more digits, as in `k20x` and `gtx 980`.
    let is_count = |text: &str| matches!(text.trim().parse::<u8>(), Ok(1..100));
    if let Some((count, model)) = name.split_once(SIGNS)
        && is_count(count)
    {
        return model.trim_start();
    }
    match name.rsplit_once(SIGNS) {
        Some((model, count))
            if is_count(count) && model.ends_with(|c: char| c.is_ascii_digit() || c == ' ') =>
        {
            model.trim_end()
        }
        _ => name,
    }
}

/// A profile is memory and a kind of use, after an optional count of slices: `-24q`, `-1-5c`.
fn strip_vgpu_profile(name: &str) -> &str {
    let is_digit = |c: char| c.is_ascii_digit();
    match name.rsplit_once('-') {
        Some((board, profile))
            if profile.starts_with(is_digit)
                && is_listed("a b b4 c cme q", profile.trim_start_matches(is_digit)) =>
        {
            board.trim_end_matches(is_digit).strip_suffix('-').unwrap_or(board)
        }
        _ => name,
    }
}

/// The prefix that remains of a name that nvidia-smi truncated.
pub fn strip_ellipsis(name: &str) -> Option<&str> {
    let start = name.strip_suffix("...").or_else(|| name.strip_suffix('…'))?;
    Some(start.trim_prefix("nvidia "))
}

/// The device id as `lspci -nn`, an lspci that lacks the name, or Windows writes it.
pub fn parse_pci_id(text: &str) -> Option<u16> {
    ["10de:", "nvidia corporation device ", "ven_10de&dev_"].iter().find_map(|label| {
        let digits =
            text.split_once(label)?.1.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
        u16::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 4)
    })
}

/// A capability that is named as one: `sm_86`, `sm86`, `compute capability 8.6 GPU`, `cc 8.6`.
pub fn parse_labelled_capability(name: &str) -> Option<ComputeCapability> {
    let labels = ["compute capability", "compute_cap", "capability", "compute", "cc", "sm"];
    let number = labels.iter().find_map(|label| name.strip_prefix(label))?;
    let number = number.trim_end_matches("gpu").trim_matches([' ', '_', '-', '=']);
    let as_target = || Some(format!("sm_{number}").parse::<Target>().ok()?.capability);
    parse_capability(number).or_else(as_target)
}

/// `8.6`, or `(8, 6)` as PyTorch prints it.
pub fn parse_capability(name: &str) -> Option<ComputeCapability> {
    let (major, minor) = name.trim_matches(['(', ')']).split_once(['.', ','])?;
    let capability = ComputeCapability::new(major.parse().ok()?, minor.trim().parse().ok()?);
    ((1..100).contains(&capability.major) && capability.minor < 10).then_some(capability)
}

/// The vendor, if the text names one of its cards and none of NVIDIA's.
pub fn find_other_vendor(text: &str) -> Option<&'static str> {
    const VENDORS: [(&str, &str); 3] = [
        ("AMD", "amd ati radeon rx vega instinct mi100 mi210 mi250 mi250x mi300 mi300x 1002"),
        ("Intel", "intel arc iris uhd xe gaudi 8086"),
        ("Apple", "apple macbook m1 m2 m3 m4 m5"),
    ];
    let words = split_words(text);
    let names = |list: &str| words.iter().any(|word| is_listed(list, word));
    if text.contains("nvidia") || names("geforce tesla quadro rtx gtx") {
        return None;
    }
    VENDORS.iter().find(|(_, list)| names(list)).map(|(vendor, _)| *vendor)
}
