//! Redacts free text, such as an error message, token by token.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use strum::IntoEnumIterator;

use super::{
    names::Redactor,
    tokens::{is_gpu_word, is_public_number, is_public_token},
};
use crate::{
    catalog::{
        ResolvedGpu,
        diagnosis::messages::{Detail, MessageKind},
        redaction::split_parts,
    },
    input::paste::{MessageMatch, find_messages, has_unambiguous_error},
};

/// Comparing is slow, and a diagnosis reads fewer GPU names and messages than this. Further ones
/// are redacted without the comparison.
const MAX_COMPARISONS: usize = 500;

/// Replaces the name of a private exception type.
const ERROR_PLACEHOLDER: &str = "RedactedError";

/// A URL, a UUID, an IPv6 or MAC address, or a run of the characters of names and paths.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r#"(?i)(?<opaque>[a-z][a-z0-9+]*://[^\s'"]*|\b[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){2,6}:[0-9a-f]{1,4}\b)"#,
        r"|\b(?<device>GPU|MIG)-(?:<uuid>|(?:GPU-)?[0-9a-f]{2,}(?:-[0-9a-f]+)*\b)",
        r#"|(?:<(?:name\d+|user|host)>|\b[a-z]:[\\/]|[^\s'"`()\[\]{}<>,;:=|!?*…“”‘’])+"#,
    );
    Regex::new(pattern).expect("a valid regex")
});

impl Redactor<'_> {
    pub fn redact_text(&mut self, text: &mut String) {
        let tables = self.tables;
        *text = self.redact_tokens(text, |token| is_public_token(tables, token));
    }

    /// Where redacting single tokens would change which known messages match, as inside a mangled
    /// symbol, only the text that those messages match is kept.
    pub fn redact_message(&mut self, message: &mut String) {
        let trial = Self::new(self.catalog)
            .redact_tokens(message, |token| is_public_token(self.tables, token));
        if trial == *message || !self.reserve_comparison() {
            return self.redact_text(message);
        }
        let is_error = has_unambiguous_error(message);
        let [before, after] = [&*message, &trial].map(|text| find_messages(self.catalog, text));
        let is_harmless = before.iter().any(|found| found.message.kind == MessageKind::Harmless);
        if before.len() == after.len() && before.iter().zip(&after).all(is_same_match) {
            self.redact_text(message);
        } else {
            let matched: Vec<_> =
                before.into_iter().map(|found| found.quote_with_details).collect();
            *message = matched.join(" … ");
        }
        // Without an exception name, an error beside a harmless message would count as harmless.
        if is_error && is_harmless && !has_unambiguous_error(message) {
            *message += &format!(" … {ERROR_PLACEHOLDER}");
        }
    }

    /// Where redacting single tokens would change the GPU that `name` resolves to, that GPU's
    /// name in the catalog is used.
    pub fn redact_gpu_name(&mut self, name: &mut String) {
        let tables = self.tables;
        let is_truncated = name.ends_with("...") || name.ends_with('…');
        let is_public_part = |part: &str| {
            is_gpu_word(tables, part) || is_truncated && tables.gpu_words.contains_prefix(part)
        };
        let is_public =
            |token: &str| split_parts(token).all(is_public_part) || is_public_token(tables, token);
        let trial = Self::new(self.catalog).redact_tokens(name, is_public);
        let is_compared = trial != *name && self.reserve_comparison();
        let resolved = is_compared.then(|| self.catalog.resolve_gpu(name).ok()).flatten();
        *name = match resolved
            .filter(|it| self.catalog.resolve_gpu(&trial).ok().as_ref() != Some(it))
        {
            Some(ResolvedGpu::Nvidia(gpu)) => gpu.name,
            Some(ResolvedGpu::OtherVendor(vendor)) => vendor.into(),
            None => self.redact_tokens(name, is_public),
        };
    }

    /// Counts one comparison, and returns whether it is within `MAX_COMPARISONS`.
    fn reserve_comparison(&mut self) -> bool {
        self.comparison_count += 1;
        self.comparison_count <= MAX_COMPARISONS
    }

    fn redact_tokens(&mut self, text: &str, is_public: impl Fn(&str) -> bool) -> String {
        let replace_token = |captures: &Captures| {
            if let Some(device) = captures.name("device") {
                return format!("{}-<uuid>", device.as_str());
            }
            if let Some(opaque) = captures.name("opaque") {
                return self.get_placeholder(opaque.as_str());
            }
            // A full stop, or the sign of a number or flag, is not part of the name.
            let whole = &captures[0];
            let (sign, rest) = whole.split_at(whole.len() - whole.trim_start_matches('-').len());
            let (token, stop) = rest.split_at(rest.trim_end_matches('.').len());
            match split_parts(token).next().is_none() || is_public(token) {
                true => whole.into(),
                false => format!("{sign}{}{stop}", self.redact_token(token)),
            }
        };
        TOKEN.replace_all(text, replace_token).into_owned()
    }

    fn redact_token(&mut self, token: &str) -> String {
        let mut redacted = token.to_owned();
        match token.split_once('+') {
            _ if token.contains(['/', '\\']) => self.redact_path(&mut redacted),
            Some((release, _)) if is_public_number(release) => self.redact_tag(&mut redacted),
            // The diagnosis recognises an exception by this suffix.
            _ if token.ends_with("Error") || token.ends_with("Exception") => {
                redacted = ERROR_PLACEHOLDER.into();
            }
            _ => redacted = self.get_placeholder(token),
        }
        redacted
    }
}

/// `version` and `gpu` are read when the text is pasted, and not from the stored message.
fn is_same_match((before, after): (&MessageMatch, &MessageMatch)) -> bool {
    let mut details = Detail::iter().filter(|it| !matches!(it, Detail::Version | Detail::Gpu));
    before.message == after.message
        && details.all(|detail| before.get_detail(detail) == after.get_detail(detail))
}
