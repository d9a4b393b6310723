//! Version ranges and requirements. Ranges follow PEP 440, for conda packages too.

use std::{fmt, ops::Bound, str::FromStr, sync::OnceLock};

use pep440_rs::VersionSpecifier;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use version_ranges::Ranges;

use super::{PackageVersion, ParseError, text_serde::deserialize_text};

/// pep440_rs adds one to a number without an overflow check to find the end of a range.
const MAX_DIGITS: usize = 14;

/// Such as `>=9.8,<10`. `|` separates alternatives, and an empty range allows every version.
#[derive(Clone, Debug, Default)]
pub struct VersionRange {
    text: String,
    /// Computed on first use for a range from a shard, which the compiler has already validated.
    versions: OnceLock<Ranges<PackageVersion>>,
}

impl VersionRange {
    /// The range `==version`.
    pub fn exactly(version: impl fmt::Display) -> Self {
        Self::from_valid(format!("=={version}"))
    }

    /// The range `==prefix.*`.
    pub fn series(prefix: impl fmt::Display) -> Self {
        Self::from_valid(format!("=={prefix}.*"))
    }

    /// The range `>=first,<end`.
    pub fn between(first: impl fmt::Display, end: impl fmt::Display) -> Self {
        Self::from_valid(format!(">={first},<{end}"))
    }

    fn from_valid(text: String) -> Self {
        Self { text, versions: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn versions(&self) -> &Ranges<PackageVersion> {
        self.versions.get_or_init(|| parse_ranges(&self.text).expect("the range was validated"))
    }

    pub fn contains(&self, version: &PackageVersion) -> bool {
        self.versions().contains(version)
    }

    /// Whether it contains any version that starts with `series`: `>=12.1.105` overlaps 12.1.
    pub fn overlaps_series(&self, series: &PackageVersion) -> bool {
        let mut next = series.release().to_vec();
        if let Some(last) = next.last_mut() {
            *last = last.saturating_add(1);
        }
        let end = PackageVersion::new(next).with_dev(Some(0));
        !self.versions().is_disjoint(&Ranges::between(series.clone(), end))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.versions().is_disjoint(other.versions())
    }

    pub fn is_subset_of(&self, other: &Self) -> bool {
        self.versions().subset_of(other.versions())
    }

    /// Returns the versions that both ranges allow. Neither may have alternatives.
    pub fn intersect(&self, other: &Self) -> Self {
        let bounds = [self.as_str(), other.as_str()].into_iter().filter(|text| !text.is_empty());
        Self::from_valid(bounds.collect::<Vec<_>>().join(","))
    }

    /// The only version that it allows, if there is one.
    pub fn exact(&self) -> Option<&PackageVersion> {
        self.versions().as_singleton()
    }

    /// The text after `==`, if the range is one equality: `12.6.77` or `12.6.*`.
    pub fn as_equality(&self) -> Option<&str> {
        self.text.strip_prefix("==").filter(|version| !version.contains('|'))
    }

    /// Whether it allows one major.minor at most: `==12.6.77` or `==12.6.*`.
    pub fn is_pin(&self) -> bool {
        self.as_equality().is_some_and(|version| version.trim_end_matches(".*").contains('.'))
    }

    /// The release of its inclusive lower bound.
    pub fn lower_bound(&self) -> Option<PackageVersion> {
        match self.versions().bounding_range()?.0 {
            Bound::Included(first) => Some(PackageVersion::new(first.release())),
            _ => None,
        }
    }

    /// For a sentence: `9.1.0.70`, `8.x` or `>=9.8,<10`.
    pub fn to_words(&self) -> String {
        self.text.replace("==", "").replace(".*", ".x").replace('|', " or ")
    }
}

fn parse_ranges(text: &str) -> Result<Ranges<PackageVersion>, ParseError> {
    let mut versions = Ranges::empty();
    let mut offset = 0;
    for alternative in text.split('|') {
        let mut allowed = Ranges::full();
        for bound in alternative.split(',').filter(|_| !alternative.is_empty()) {
            let is_too_long =
                bound.split(|c: char| !c.is_ascii_digit()).any(|run| run.len() > MAX_DIGITS);
            let specifier = bound.parse::<VersionSpecifier>().ok().filter(|_| !is_too_long);
            let expected = "a range such as >=9.8,<10 or ==12.*";
            let specifier = specifier.ok_or(ParseError::ExpectedAt { expected, offset })?;
            allowed = allowed.intersection(&specifier.into());
            offset += bound.len() + 1;
        }
        versions = versions.union(&allowed);
    }
    Ok(versions)
}

impl PartialEq for VersionRange {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for VersionRange {}

impl FromStr for VersionRange {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self { text: text.into(), versions: parse_ranges(text)?.into() })
    }
}

impl fmt::Display for VersionRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for VersionRange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for VersionRange {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserialize_text(deserializer)
        } else {
            String::deserialize(deserializer).map(Self::from_valid)
        }
    }
}

/// A package and the versions of it that are allowed.
///
/// The syntax is PEP 508 without spaces or markers, as in `cuda-toolkit[cublas,nvrtc]==13.0.2`, or
/// conda's: `cudnn=9.10` for a series, and `pytorch=2.8.0=cuda129*` for a version and build string.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirement {
    pub name: String,
    pub extras: Vec<String>,
    pub range: VersionRange,
    /// A pattern for conda's build string.
    pub build: Option<String>,
}

impl Requirement {
    pub fn new(name: &str, range: VersionRange) -> Self {
        Self { name: name.into(), extras: Vec::new(), range, build: None }
    }

    /// Any version of the package `name`.
    pub fn any(name: &str) -> Self {
        Self::new(name, VersionRange::default())
    }

    pub fn with_extras<T: ToString>(self, extras: impl IntoIterator<Item = T>) -> Self {
        Self { extras: extras.into_iter().map(|extra| extra.to_string()).collect(), ..self }
    }

    /// Splits `[a,b]rest` into `a,b` and `rest`. Returns `None` if the bracket is not closed.
    pub fn split_extras(text: &str) -> Option<(&str, &str)> {
        text.strip_prefix('[').map_or(Some(("", text)), |rest| rest.split_once(']'))
    }

    /// Returns the requirement as conda's command line takes it.
    pub fn to_conda_spec(&self) -> String {
        let Self { name, range, .. } = self;
        let equality = range.as_equality();
        match (&self.build, equality.and_then(|version| version.strip_suffix(".*"))) {
            (Some(build), _) => format!("{name}={}={build}", equality.unwrap_or("*")),
            (None, Some(series)) => format!("{name}={series}"),
            (None, None) => format!("{name}{range}"),
        }
    }

    /// Returns the requirement as pip takes it, with `separator` before the range.
    pub fn to_pip_spec(&self, separator: &str) -> String {
        let Self { name, range, .. } = self;
        match self.extras.as_slice() {
            [] => format!("{name}{separator}{range}"),
            extras => format!("{name}[{}]{separator}{range}", extras.join(",")),
        }
    }
}

impl FromStr for Requirement {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c);
        let (name, rest) = text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
        if name.is_empty() {
            return Err(ParseError::ExpectedAt { expected: "a lowercase package name", offset: 0 });
        }
        let (extras, range_text) = Self::split_extras(rest)
            .ok_or(ParseError::ExpectedAt { expected: "] after the extras", offset: text.len() })?;
        let conda_version = range_text.strip_prefix('=').filter(|rest| !rest.starts_with('='));
        let (range, build) = match conda_version.map(|rest| rest.split_once('=').ok_or(rest)) {
            Some(Ok(("*", build))) => (String::new(), Some(build)),
            Some(Ok((version, build))) => (format!("=={version}"), Some(build)),
            Some(Err(series)) => (format!("=={}.*", series.trim_suffix(".*")), None),
            None => (range_text.to_owned(), None),
        };
        let range_offset = text.len() - range_text.len();
        Ok(Self {
            name: name.into(),
            extras: extras.split(',').filter(|extra| !extra.is_empty()).map(String::from).collect(),
            range: range.parse().map_err(|error: ParseError| error.shift(range_offset))?,
            build: build.map(String::from),
        })
    }
}

/// Writes pip's syntax, or conda's if there is a build string.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&if self.build.is_some() { self.to_conda_spec() } else { self.to_pip_spec("") })
    }
}

/// The versions that a flag or a URL asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VersionPin {
    /// `==2.8`: every version that starts with it.
    Series(PackageVersion),
    Range(VersionRange),
}

impl VersionPin {
    pub fn allows(&self, version: &PackageVersion) -> bool {
        match self {
            Self::Series(pin) if pin.any_prerelease() || pin.is_post() => pin == version,
            Self::Series(pin) => pin == version || version.release().starts_with(pin.release()),
            Self::Range(range) => range.contains(version),
        }
    }
}

impl FromStr for VersionPin {
    type Err = ParseError;

    /// Accepts `2.8`, `==2.8`, `@2.8`, `2.8.*`, `2.8.x` and any range, with or without spaces.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const MAX_LENGTH: usize = 64;
        let error = ParseError::Expected("a version such as ==2.8, or a range such as >=2.4");
        let text: String = text.split_whitespace().collect();
        let series = text.trim_start_matches(['=', '@']).trim_end_matches(".*").trim_suffix(".x");
        if text.len() > MAX_LENGTH || series.is_empty() {
            return Err(error);
        }
        let parse_range = |_| text.parse().map(Self::Range).map_err(|_| error);
        series.parse().map(Self::Series).or_else(parse_range)
    }
}

impl fmt::Display for VersionPin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Series(version) => version.fmt(f),
            Self::Range(range) => range.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn parse_version(text: &str) -> PackageVersion {
        text.parse().unwrap()
    }

    #[test]
    fn requirement_has_a_name_extras_and_alternatives() {
        let parsed: Requirement = "cuda-toolkit[cublas,nvrtc]==12.6.*|>=13,<13.1".parse().unwrap();
        assert_eq!((parsed.name.as_str(), parsed.extras.len()), ("cuda-toolkit", 2));
        let is_allowed = |version| parsed.range.contains(&parse_version(version));
        assert_eq!(
            ["12.6.3", "13.0.2", "12.8", "13.1"].map(is_allowed),
            [true, true, false, false]
        );
        assert!(Requirement::any("numpy").range.contains(&parse_version("2.1")));
    }

    #[rstest]
    #[case("cudnn=9.10", "9.10.2.21", "9.1.0")]
    #[case("pytorch=2.8.0=cuda129*", "2.8.0", "2.8.1")]
    #[case("cudnn>=9.10,<9.14", "9.13", "9.14")]
    fn conda_spec_round_trips(#[case] spec: &str, #[case] inside: &str, #[case] outside: &str) {
        let parsed: Requirement = spec.parse().unwrap();
        assert_eq!(parsed.to_conda_spec(), spec);
        assert!(parsed.range.contains(&parse_version(inside)));
        assert!(!parsed.range.contains(&parse_version(outside)));
    }

    #[rstest]
    #[case("Torch", 0)]
    #[case("jax[cuda12", 10)]
    #[case("numpy>=1.2,<<2", 11)]
    #[case("numpy==123456789012345678901.*", 5)]
    fn error_has_the_offset_of_the_invalid_part(#[case] text: &str, #[case] expected: usize) {
        let error = text.parse::<Requirement>().unwrap_err();
        assert!(matches!(error, ParseError::ExpectedAt { offset, .. } if offset == expected));
    }

    #[test]
    fn range_overlaps_the_series_of_its_bounds() {
        let range: VersionRange = ">=12.1.105,<12.4".parse().unwrap();
        let overlaps = |series| range.overlaps_series(&parse_version(series));
        assert_eq!(["12.0", "12.1", "12.3", "12.4"].map(overlaps), [false, true, true, false]);
    }
}
