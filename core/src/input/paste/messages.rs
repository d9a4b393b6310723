//! Finds the catalog's known messages in a text.

use std::{collections::BTreeMap, ops::Range, str::FromStr};

use memchr::memmem;
use strum::IntoEnumIterator;

use super::{
    text::{Line, Span, Text},
    versions::{parse_cuda_level, unpack_capability},
};
use crate::{
    catalog::{
        Catalog,
        diagnosis::messages::{Detail, KnownMessage, MessagePattern},
    },
    types::{ComputeCapability, CudaVersion},
};

/// Maximum distance in bytes between a message and its details.
const MAX_DETAIL_DISTANCE: usize = 600;
/// Maximum distance in bytes between a pattern's longest literal and either end of its match.
const MAX_LITERAL_DISTANCE: usize = 160;
/// Maximum number of occurrences of a literal at which its pattern is tried.
const MAX_LITERAL_OCCURRENCES: usize = 24;

type Details = BTreeMap<Detail, String>;

/// An occurrence of a known message.
#[derive(Clone, Debug)]
pub struct MessageMatch<'a> {
    pub message: &'a KnownMessage,
    /// The text that the message's pattern matched.
    pub quote: String,
    /// `quote` with the text of the details, and without the paths and names around them.
    pub quote_with_details: String,
    details: Details,
    /// The range of `quote` in `Text::all`.
    range: Range<usize>,
}

impl MessageMatch<'_> {
    pub fn get_detail(&self, detail: Detail) -> Option<&str> {
        self.details.get(&detail).map(String::as_str)
    }

    pub fn parse_detail<T: FromStr>(&self, detail: Detail) -> Option<T> {
        self.get_detail(detail)?.parse().ok()
    }

    /// Accepts `8.6`, and the `86` of `sm_86`.
    pub fn parse_capability(&self, detail: Detail) -> Option<ComputeCapability> {
        let packed = self.parse_detail(detail).map(unpack_capability);
        packed.or_else(|| self.parse_detail(detail)).filter(|capability| capability.major > 0)
    }

    /// Returns the newest CUDA version that the driver supports, if the message states it.
    pub fn parse_max_cuda(&self) -> Option<CudaVersion> {
        parse_cuda_level(self.get_detail(Detail::MaxCuda)?)
    }

    /// Whether `line` overlaps this occurrence of the message, or contains another.
    pub(super) fn explains_line(&self, line: &Line) -> bool {
        let occurs = |pattern| search_pattern(pattern, line.whole, &mut Details::new()).is_some();
        self.range.start < line.range.end && line.range.start < self.range.end
            || self.message.patterns.iter().any(occurs)
    }
}

/// Returns the first occurrence of each known message in `text`, in the catalog's order.
pub fn find_messages<'a>(catalog: &'a Catalog, text: &str) -> Vec<MessageMatch<'a>> {
    find_in_text(catalog, &Text::new(text))
}

pub(super) fn find_in_text<'a>(catalog: &'a Catalog, text: &Text) -> Vec<MessageMatch<'a>> {
    let messages = catalog.known_messages().iter();
    let mut matches: Vec<_> = messages.filter_map(|it| find_message(it, text.all())).collect();
    // A match that contains another is the more specific of the two.
    let ranges: Vec<_> = matches.iter().map(|found| found.range.clone()).collect();
    matches.retain(|MessageMatch { range, .. }| {
        !ranges
            .iter()
            .any(|other| other != range && other.start <= range.start && range.end <= other.end)
    });
    matches
}

fn find_message<'a>(message: &'a KnownMessage, text: Span) -> Option<MessageMatch<'a>> {
    let mut details = Details::new();
    let range = message.patterns.iter().find_map(|it| search_pattern(it, text, &mut details))?;
    let window = range.start.saturating_sub(MAX_DETAIL_DISTANCE)..range.end + MAX_DETAIL_DISTANCE;
    let mut ranges = vec![range.clone()];
    for pattern in &message.detail_patterns {
        ranges.extend(match_pattern(pattern, text, window.clone(), &mut details));
    }
    let quote = text.slice(range.clone()).text.into();
    let quote_with_details = join_ranges(text, ranges);
    Some(MessageMatch { message, quote, quote_with_details, details, range })
}

/// Searches for the longest literal first, so that the regex runs only on short windows.
fn search_pattern(
    pattern: &MessagePattern,
    text: Span,
    details: &mut Details,
) -> Option<Range<usize>> {
    let literal = pattern.longest_literal();
    let starts = memmem::find_iter(text.lowercase.as_bytes(), literal);
    starts.take(MAX_LITERAL_OCCURRENCES).find_map(|start| {
        let end = start + literal.len() + MAX_LITERAL_DISTANCE;
        match_pattern(pattern, text, start.saturating_sub(MAX_LITERAL_DISTANCE)..end, details)
    })
}

/// Returns the range of the first match within `window`, and adds its captures to `details`.
fn match_pattern(
    pattern: &MessagePattern,
    text: Span,
    window: Range<usize>,
    details: &mut Details,
) -> Option<Range<usize>> {
    let offset = text.text.floor_char_boundary(window.start);
    let window = text.slice(window);
    let captures = pattern.regex().captures(window.lowercase)?;
    for detail in Detail::iter() {
        if let Some(value) = captures.name(detail.name()) {
            // PyTorch writes cuDNN 8.5.0 as (8, 5, 0).
            details.entry(detail).or_insert_with(|| window.text[value.range()].replace(", ", "."));
        }
    }
    let whole = captures.get(0)?;
    Some(offset + whole.start()..offset + whole.end())
}

/// Returns the union of `ranges` of `text`, with an ellipsis for each gap.
fn join_ranges(text: Span, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let mut joined = String::new();
    let mut end = 0;
    for range in ranges {
        if !joined.is_empty() && range.start > end {
            joined += if range.start == end + 1 { " " } else { " … " };
        }
        joined += text.slice(range.start.max(end)..range.end.max(end)).text;
        end = end.max(range.end);
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::CatalogBuilder;

    fn build_catalog() -> Catalog {
        let table = "text,details,framework,kind,causes,meaning
            driver is too old,(found version {ceiling}),,harmless,,
            image is invalid,,,harmless,,
            Triton: image is invalid | rejects sm_{target},,,harmless,,";
        CatalogBuilder::new().with_table("doctor/messages.csv", table).build()
    }

    #[test]
    fn quote_omits_the_text_between_message_and_detail() {
        let catalog = build_catalog();
        let text = "The Driver  is\ntoo old in /home/me (found version 11040).";
        let [found] = &find_messages(&catalog, text)[..] else { panic!() };
        assert_eq!(found.quote_with_details, "Driver is too old … (found version 11040)");
        assert_eq!(found.parse_max_cuda(), Some(CudaVersion::new(11, 4)));
    }

    #[test]
    fn distant_detail_is_ignored() {
        let padding = "x".repeat(MAX_DETAIL_DISTANCE);
        let text = format!("driver is too old {padding} (found version 11040)");
        assert_eq!(find_messages(&build_catalog(), &text)[0].parse_max_cuda(), None);
    }

    #[test]
    fn match_inside_another_is_dropped() {
        let catalog = build_catalog();
        let matches = find_messages(&catalog, "Triton: image is invalid");
        let quotes: Vec<_> = matches.iter().map(|found| &found.quote).collect();
        assert_eq!(quotes, ["Triton: image is invalid"]);
    }

    #[test]
    fn packed_capability_is_parsed() {
        let catalog = build_catalog();
        let capability =
            find_messages(&catalog, "rejects sm_120")[0].parse_capability(Detail::Target);
        assert_eq!(capability, Some(ComputeCapability::new(12, 0)));
    }
}
