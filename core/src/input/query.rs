//! A question as names and values. The page's URL and the command line's flags use the same
//! names, so one parser serves both.

use std::{fmt, str::FromStr};

use crate::types::{InputError, ParseError};

/// Ordered pairs; a name can repeat, as `gpu` does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query(Vec<(String, String)>);

impl Query {
    /// Reads `gpu=RTX+3090&driver=535`, with or without a leading `?` or `#`.
    pub fn parse(encoded: &str) -> Self {
        let encoded = encoded.trim_start_matches(['?', '#']);
        Self(form_urlencoded::parse(encoded.as_bytes()).into_owned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.trim()))
    }

    /// Every value of a name that is not blank.
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.pairs().filter(move |pair| pair.0 == name && !pair.1.is_empty()).map(|pair| pair.1)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    /// Whether a switch such as `with-cudnn` is present with any value but `0`, `false` or `no`.
    pub fn is_enabled(&self, name: &str) -> bool {
        self.pairs().any(|pair| pair.0 == name && !matches!(pair.1, "0" | "false" | "no"))
    }

    /// Parses the value of `name`. The error names the field.
    pub fn parse_value<T: FromStr<Err = ParseError>>(
        &self,
        name: &'static str,
    ) -> Result<Option<T>, InputError> {
        let parse =
            |text: &str| text.parse().map_err(|cause| InputError::from_syntax(name, text, cause));
        self.get(name).map(parse).transpose()
    }

    pub fn push(&mut self, name: &str, value: impl ToString) {
        self.0.push((name.into(), value.to_string()));
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|pair| pair.0 != name);
    }

    /// Replaces every value of a name, keeping its position. No values remove it.
    pub fn set_all<T: ToString>(&mut self, name: &str, values: impl IntoIterator<Item = T>) {
        let index = self.0.iter().position(|pair| pair.0 == name).unwrap_or(self.0.len());
        self.remove(name);
        let pairs: Vec<_> =
            values.into_iter().map(|value| (name.to_owned(), value.to_string())).collect();
        self.0.splice(index..index, pairs);
    }

    /// Replaces a name's value. An empty value removes the name.
    pub fn set(&mut self, name: &str, value: &str) {
        self.set_all(name, Some(value).filter(|value| !value.is_empty()));
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish())
    }
}
