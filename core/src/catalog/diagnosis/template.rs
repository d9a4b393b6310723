//! Fills the `{name}` placeholders of a table's sentences and commands.

use std::collections::BTreeMap;

use crate::types::Platform;

/// The placeholders that an error message's details can fill.
pub const MESSAGE_PLACEHOLDERS: [&str; 8] =
    ["driver", "library", "nvcc", "cuda", "gcc", "oldest", "wanted", "found"];
/// The placeholders that are derived from the machine and the catalog.
const DERIVED_PLACEHOLDERS: [&str; 6] = ["platform", "ceiling", "glibc", "target", "first", "last"];

/// Checks that every placeholder in `template` can be filled.
pub fn check_template(template: &str) -> Result<(), String> {
    let is_unknown =
        |name: &&str| !MESSAGE_PLACEHOLDERS.contains(name) && !DERIVED_PLACEHOLDERS.contains(name);
    match template.split(['{', '}']).skip(1).step_by(2).find(is_unknown) {
        Some(name) => Err(format!("unknown placeholder {{{name}}}")),
        None => Ok(()),
    }
}

/// Holds only the platform's name and numbers, so no other input can reach a command.
#[derive(Clone, Debug)]
pub struct TemplateValues(BTreeMap<&'static str, String>);

impl TemplateValues {
    pub fn new(platform: Platform) -> Self {
        Self([("platform", platform.package_platform().name().into())].into())
    }

    /// Sets `name`, unless it is already set or `value` has characters other than digits and dots.
    pub fn add_number(&mut self, name: &'static str, value: Option<impl ToString>) {
        let is_number = |text: &String| text.bytes().all(|b| b.is_ascii_digit() || b == b'.');
        if let Some(number) = value.map(|value| value.to_string()).filter(is_number) {
            self.0.entry(name).or_insert(number);
        }
    }

    /// Returns `None` if a placeholder of `template` has no value.
    fn fill_template(&self, template: &str) -> Option<String> {
        let parts = template.split(['{', '}']).enumerate();
        let parts = parts.map(|(index, part)| match index % 2 {
            0 => Some(part),
            _ => self.0.get(part).map(String::as_str),
        });
        parts.collect()
    }

    /// Returns the sentences of `template` whose placeholders all have values.
    pub fn fill_sentences(&self, template: &str) -> String {
        let sentences = template.split_inclusive(". ").filter_map(|it| self.fill_template(it));
        sentences.collect::<String>().trim_end().into()
    }

    /// Returns the lines of `template` whose placeholders all have values.
    pub fn fill_lines(&self, template: &str) -> Vec<String> {
        template.lines().filter_map(|line| self.fill_template(line)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentence_with_unset_placeholder_is_omitted() {
        let mut values = TemplateValues::new(Platform::Wsl);
        values.add_number("cuda", Some("12.4"));
        values.add_number("cuda", Some("11.8"));
        let filled = values.fill_sentences("Use {cuda} on {platform}. Use gcc {gcc}. Reboot.");
        assert_eq!(filled, "Use 12.4 on linux-64. Reboot.");
    }

    #[test]
    fn non_numeric_value_never_reaches_a_command() {
        let mut values = TemplateValues::new(Platform::Linux64);
        values.add_number("gcc", Some("12; id"));
        assert_eq!(values.fill_lines("g++-{gcc}\nnvcc -V"), ["nvcc -V"]);
    }
}
