//! Recognises errors by their shape, so that one which the table of messages lacks is not ignored.

use std::{collections::BTreeSet, sync::LazyLock};

use regex_lite::{Captures, Regex};

use super::{
    messages::MessageMatch,
    prefix::mask_digits,
    text::{Line, Text},
};
use crate::catalog::diagnosis::messages::MessageKind;

const MAX_QUOTED_ERRORS: usize = 3;
/// The search stops after this many unexplained lines.
const MAX_ERROR_LINES: usize = 200;
const MAX_QUOTE_BYTES: usize = 300;
/// Maximum length of the quoted text before the match.
const MAX_CONTEXT_BYTES: usize = 120;

/// Every shape contains one of these, so most lines of a log need no regular expression.
const KEYWORDS: &str = "err exception fatal fail fault abort kill panic not n't unable unsupported \
    invalid mismatch denied undefined _status_ sig xid traceback exit false cpu illegal crash time \
    critical dumped terminate incompatible unavailable missing requires only warn violation what() \
    gpu memory such insufficient died corrupt returned × solution resources address \
    free segment fehler unexpected 错误 失败 エラー шибка";

/// Text that has the words of an error and reports none.
const BENIGN: &str = concat!(
    r"(?i)\b(err|errors?|fail\w*|exceptions?)\b[\w ]{0,20}[:=] ?",
    r#""?(0|\d*\.\d+(e-?\d+)?%?|no|none|n/a|false|null|nil|ok|success)"?($|[,;)\]|]| \w+[=:])"#,
    r"|\w*error: no error|\b(no|0|without) (errors?|failed|failures?)\b|\w+_success\b|\bexit(ed with)? (code|status):? 0\b",
    r"|\b(mean|squared|absolute|relative|standard|max) error|\berror rate|\berror:? [\d.]+%",
    r"|\b(train|training|test|val|validation) error(:$|:? \d)",
    r"|\w-error\S*|\berror[-_/.]\w+|\bfatal[-+]|could not collect|: not supported$|^\|(.*\||/ err.*)$",
    r"|^.*(future|deprecation)warning.*|^(except|class|def|import|from) .*|^-- .* - (failed|not found)$",
);
/// Lines that follow from another error, and say nothing of its cause.
const CONSEQUENCE: &str = concat!(
    r"ChildFailedError|CalledProcessError|Process(Raised|Exited)Exception|subprocess-exited",
    r"|\braise \w|make\S*: |ld returned|failed to solve|exit (code|status)",
);
const GPU_TERMS: &str = concat!(
    r"(?i)cuda|gpu|nvidia|nccl|cudnn|cublas|nvml|nvcc|nvrtc|tensorrt|triton|torch|driver|sm_\d",
    r"|capability|lib\S+\.so|\.dll",
);

/// The lines in which a shape counts.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Always,
    /// Not at level INFO or DEBUG, and in a warning only beside one of `GPU_TERMS`.
    ErrorLevel,
    /// Not at level INFO or DEBUG, and only beside one of `GPU_TERMS`.
    GpuContext,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    /// It names the error.
    Specific,
    /// It reports only a failure, and is quoted only if no other error is found.
    Generic,
}

/// The number of leading `SHAPES` that occur in no harmless message.
const UNAMBIGUOUS_SHAPE_COUNT: usize = 3;
const SHAPES: [(Precision, Scope, &str); 9] = [
    // An exception's type.
    (
        Precision::Specific,
        Scope::Always,
        r"\b[A-Za-z_][\w.]*(Error|Exception)(:|$)|^(?i:[\w.]{4,}error): ",
    ),
    // A status code of a CUDA library.
    (
        Precision::Specific,
        Scope::Always,
        r"(?i)\b(cu|nv|nccl)[a-z]*_(status|error)_[a-z]|\bcudaerror[a-z]{3}|\bnccl(\w+error| warn)",
    ),
    // A crash.
    (
        Precision::Specific,
        Scope::Always,
        concat!(
            r"(?i)segmentation fault|\bsegfault|\bsig(segv|ill|bus|fpe)\b|illegal instruction|bus error",
            r"|floating point exception|access violation|(^|\d |: )killed( |$)|\bxid\b.*\d|panicked at",
            r"|undefined (symbol|reference)|assertion .*failed|check failed|what\(\):",
            r"|double free|\w\(\): (invalid|corrupted)|kernel (\w+ ){0,3}died|段错误|speicherzugriffsfehler",
            r"|violación de segmento|falha de segmentação|errore di segmentazione|erreur de segmentation",
        ),
    ),
    // A program that does not use the GPU.
    (
        Precision::Specific,
        Scope::Always,
        concat!(
            r"(?i)\b(cuda|gpus?)( devices?)?( is| are| was)? (not |un)(available|found|detected)",
            r"|\bno (\w+ ){0,2}gpus?( devices?)?( is| are| was| were)? (found|detected|available|discovered)",
            r"|\b(cuda|gpu)[ ._](is_)?available\W+false|fall(ing|s)? ?back to (the )?cpu",
            r"|^(jax.devices.*)?\[cpudevice\(id=0\)\]",
            // PyTorch puts this before any error of `cudaGetDeviceCount`.
            r"|warning: cuda initialization: ",
        ),
    ),
    // A labelled error.
    (
        Precision::Specific,
        Scope::ErrorLevel,
        concat!(
            r#"(?i)\b(error|err|fatal|panic|exception)( [a-z]*-?\d+|\[\w+\])? ?[:=] ?[^ ]"#,
            r"|\b(cuda|nccl|cudnn|cublas|cufft|cusolver|cusparse|nvrtc) (\w+ )?(error|fail)",
            r"|\b(cu|nv|nccl)\w+(\(\))? returned -?[1-9]|^× |too many resources requested|misaligned address",
        ),
    ),
    // The end of a process.
    (
        Precision::Generic,
        Scope::Always,
        concat!(
            r"(?i)traceback \(most recent|core dumped|terminate called|\bsig(abrt|kill)\b",
            r"|\bexit(ed)?( with)?( return)? ?(code|status)[ :=]+-?[1-9]|non-zero exit|oom-?kill",
        ),
    ),
    // A log level.
    (
        Precision::Generic,
        Scope::ErrorLevel,
        r"\b(ERROR|CRITICAL|FAIL)\b|\b[EF](\d{3,4})? .*:\d+\] |\[(E|F|(?i:error|fatal))\]",
    ),
    (
        Precision::Generic,
        Scope::ErrorLevel,
        concat!(
            r"(?i)\b(failed|failure|fatal|aborted|crashed)\b|(^|: )(cannot|can't|could not|couldn't) \w",
            r"|^(error|unable to) \S+ \S|\b(with|an|unknown|internal|unexpected) error\b|level=error",
            r"|\berror (while|in|at|code|\d)|command not found|permission denied|no such file",
            r"|out of memory|is not recognized as|no solution found|错误|失败|エラー|[Оо]шибка",
        ),
    ),
    (
        Precision::Generic,
        Scope::GpuContext,
        concat!(
            r"(?i)\b(error|cannot|can't|could not|couldn't|unable to|unsupported|invalid|incompatible",
            r"|mismatch|not (found|supported|compatible|support)|is missing|(version is|\d) insufficient|timeout\b.*\d{4}|timed out|only support(s|ed)",
            r"|unexpected (result|status|return|code)|requires (an? )?(cuda|gpu|nvidia|compute|driver))\b",
        ),
    ),
];

struct Patterns {
    benign: Regex,
    consequence: Regex,
    gpu_terms: Regex,
    info_level: Regex,
    warning_level: Regex,
    shapes: [(Precision, Scope, Regex); SHAPES.len()],
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern| Regex::new(pattern).expect("the error patterns are valid");
    Patterns {
        benign: compile(BENIGN),
        consequence: compile(CONSEQUENCE),
        gpu_terms: compile(GPU_TERMS),
        info_level: compile(
            r"(^|[ \[])(INFO|DEBUG)\b|(?i:level=(info|debug))|\bI(\d{3,4})? .*:\d+\] ",
        ),
        warning_level: compile(r"(?i:warn)|\bW(\d{3,4})? .*:\d+\] "),
        shapes: SHAPES.map(|(precision, scope, pattern)| (precision, scope, compile(pattern))),
    }
});

struct ErrorLine {
    precision: Precision,
    mentions_gpu: bool,
    quote: String,
}

/// The most informative errors in `text` that none of `matches` explains.
pub(super) fn find_unexplained(text: &Text, matches: &[MessageMatch]) -> Vec<String> {
    let keywords: Vec<&str> = KEYWORDS.split(' ').collect();
    let lines: Vec<Line> = text.log_lines().collect();
    let mut seen = BTreeSet::new();
    let mut has_explained_error = false;
    let mut errors = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if errors.len() == MAX_ERROR_LINES {
            break;
        }
        let has_keyword = keywords.iter().any(|keyword| line.whole.contains(keyword));
        // Only a line's prefix may show that it is an error.
        let is_candidate = has_keyword || line.known_prefix.contains(['E', 'F', 'e']);
        if !is_candidate
            || !seen.insert(mask_digits(&[line.known_prefix, line.whole.text].concat()))
        {
            continue;
        }
        let Some(mut error) = classify_line(line) else { continue };
        let explaining = matches.iter().filter(|found| found.explains_line(line));
        match explaining.map(|found| found.message.kind == MessageKind::Harmless).min() {
            Some(false) => has_explained_error = true,
            // A paste that lost its line breaks can have an error beside a harmless message.
            Some(true) if !has_unambiguous_error(line.whole.text) => {}
            _ => {
                let is_wrapped = [",", ":", " but", " and", " the", " of", " to"]
                    .iter()
                    .any(|end| error.quote.ends_with(end));
                if let Some(next) = lines.get(index + 1).filter(|_| is_wrapped) {
                    error.quote = format!("{} {}", error.quote, next.content.text);
                }
                errors.push(error);
            }
        }
    }
    if has_explained_error || errors.iter().any(|error| error.precision == Precision::Specific) {
        errors.retain(|error| error.precision == Precision::Specific);
    }
    errors.sort_by_key(|error| !error.mentions_gpu);
    let mut quoted = BTreeSet::new();
    let quotes = errors.into_iter().map(|error| truncate_quote(error.quote));
    quotes.filter(|quote| quoted.insert(mask_digits(quote))).take(MAX_QUOTED_ERRORS).collect()
}

/// Whether `text` has an exception, a status code or a crash.
pub fn has_unambiguous_error(text: &str) -> bool {
    PATTERNS.shapes[..UNAMBIGUOUS_SHAPE_COUNT].iter().any(|(.., regex)| regex.is_match(text))
}

fn classify_line(line: &Line) -> Option<ErrorLine> {
    let patterns = &*PATTERNS;
    // Spaces of the same length keep the offsets.
    let to_spaces = |found: &Captures| " ".repeat(found[0].len());
    let body = patterns.benign.replace_all(line.whole.text, to_spaces);
    let logged = [line.known_prefix, &body].concat();
    let is_info = patterns.info_level.is_match(&logged);
    let is_warning = patterns.warning_level.is_match(&logged);
    let mentions_gpu = patterns.gpu_terms.is_match(&logged);
    let applies = |scope: Scope| match scope {
        Scope::Always => true,
        Scope::ErrorLevel => !is_info && (mentions_gpu || !is_warning),
        Scope::GpuContext => !is_info && mentions_gpu,
    };
    let prefix_length = line.known_prefix.len();
    let mut shapes = patterns.shapes.iter().filter(|(_, scope, _)| applies(*scope));
    let (precision, start) = shapes.find_map(|(precision, _, regex)| {
        let in_body = regex.find(&body).map(|found| prefix_length + found.start());
        let in_prefix = || (prefix_length > 0).then(|| regex.find(&logged))?.map(|it| it.start());
        Some((*precision, in_body.or_else(in_prefix)?))
    })?;
    let content_start = logged.len() - line.content.text.len();
    let is_near_start = (content_start..content_start + MAX_CONTEXT_BYTES).contains(&start);
    let original = [line.known_prefix, line.whole.text].concat();
    let quote = original[if is_near_start { content_start } else { start }..]
        .trim_start_matches([':', ' '])
        .into();
    let is_consequence = patterns.consequence.is_match(line.whole.text);
    let precision = if is_consequence { Precision::Generic } else { precision };
    Some(ErrorLine { precision, mentions_gpu, quote })
}

fn truncate_quote(mut quote: String) -> String {
    if quote.len() > MAX_QUOTE_BYTES {
        quote.truncate(quote.floor_char_boundary(MAX_QUOTE_BYTES));
        quote.push('…');
    }
    quote
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn list_errors(text: &str) -> Vec<String> {
        find_unexplained(&Text::new(text), &[])
    }

    #[rstest]
    #[case("CUDA initialization: unexpected result 999")]
    #[case("UserWarning: CUDA initialization: the device is in use")]
    #[case("free(): double free detected in tcache 2")]
    #[case("Speicherzugriffsfehler (Speicherabzug geschrieben)")]
    #[case("Violación de segmento ('core' generado)")]
    #[case("Falha de segmentação")]
    #[case("Errore di segmentazione (core dump creato)")]
    fn error_line_is_quoted(#[case] line: &str) {
        assert_eq!(list_errors(&format!("step 1\n{line}\nstep 2")), [line]);
    }

    #[rstest]
    #[case("CUDA initialization: 0.3 s")]
    #[case("torch.load: unexpected keys: 0")]
    #[case("GPU 0: 71 GiB free")]
    fn progress_line_is_not_an_error(#[case] line: &str) {
        assert_eq!(list_errors(line), [""; 0]);
    }

    #[test]
    fn specific_error_replaces_generic_ones() {
        let text = "Traceback (most recent call last):\nKeyError: 'a'\ntrain.py FAILED";
        assert_eq!(list_errors(text), ["KeyError: 'a'"]);
    }

    #[test]
    fn gpu_errors_come_first_and_repeats_are_merged() {
        let text = "KeyError: 1\nKeyError: 2\nOSError: no libcuda.so";
        assert_eq!(list_errors(text), ["OSError: no libcuda.so", "KeyError: 1"]);
    }
}
