//! The links for a finding's sources.

/// One reference from a `source` cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Citation {
    pub label: String,
    pub url: Option<String>,
}

/// The source of a row that `cargo xtask refresh builds` wrote.
const MEASURED_BUILD: &str = "measured: cargo xtask refresh";

fn parse_reference(reference: &str) -> Citation {
    let first_word = reference.split(' ').next().unwrap_or(reference);
    let (label, url) = match (first_word.strip_prefix("https://"), first_word.split_once(':')) {
        (Some(rest), _) => (rest.split('/').next().unwrap_or(rest), Some(first_word.to_owned())),
        (None, Some((repository, path))) if repository.contains('/') => {
            (repository, Some(format!("https://github.com/{repository}/blob/HEAD/{path}")))
        }
        _ if reference == MEASURED_BUILD => ("GPU targets read from the package", None),
        _ => (reference, None),
    };
    Citation { label: label.into(), url }
}

/// Splits a `source` cell into its distinct references, each with a URL if it has one.
pub fn list_citations(source: &str) -> Vec<Citation> {
    let mut citations = Vec::new();
    for citation in source.split(" ; ").filter(|it| !it.is_empty()).map(parse_reference) {
        if !citations.contains(&citation) {
            citations.push(citation);
        }
    }
    citations
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_references_are_merged() {
        let citations =
            list_citations("a/b:c.md ; https://example.org/x ; a/b:c.md ; measured: uv");
        let urls: Vec<_> = citations.iter().map(|citation| citation.url.as_deref()).collect();
        let expected =
            [Some("https://github.com/a/b/blob/HEAD/c.md"), Some("https://example.org/x"), None];
        assert_eq!(urls, expected);
    }
}
