//! Writes command lines so that each word reaches the program as it is.

use crate::types::Platform;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    /// bash and zsh.
    Posix,
    PowerShell,
}

impl Shell {
    pub fn from_platform(platform: Platform) -> Self {
        if platform == Platform::Win64 { Self::PowerShell } else { Self::Posix }
    }

    /// One word, quoted only if it has to be.
    pub fn quote(self, word: &str) -> String {
        // A line break or an escape would act as soon as the line was pasted, whatever the quotes.
        let word: String = word.chars().filter(|c| !c.is_control()).collect();
        let bare = |c: char| c.is_ascii_alphanumeric() || "-_.=+/:".contains(c);
        let inert_in_double_quotes = |c: char| bare(c) || " <>*[],;()'|~@#?{}".contains(c);
        if !word.is_empty() && !word.starts_with('=') && word.chars().all(bare) {
            word
        } else if word.chars().all(inert_in_double_quotes) {
            // These mean the same in bash, zsh, PowerShell and cmd.
            format!("\"{word}\"")
        } else if self == Self::Posix {
            shlex::try_quote(&word).map_or_default(String::from)
        } else {
            // PowerShell also takes the typographic apostrophes as quotes.
            format!("'{}'", word.replace(['\'', '‘', '’', '‚', '‛'], "''"))
        }
    }

    pub fn join<S: AsRef<str>>(self, words: impl IntoIterator<Item = S>) -> String {
        let words: Vec<_> = words.into_iter().map(|word| self.quote(word.as_ref())).collect();
        words.join(" ")
    }

    /// A line that runs `second` if `first` fails.
    pub fn with_fallback(self, first: &str, second: &str) -> String {
        match self {
            Self::Posix => format!("{first} || {second}"),
            // `||` came with PowerShell 7.
            Self::PowerShell => format!("{first}; if (!$?) {{ {second} }}"),
        }
    }

    /// A line that runs `command` with one of our own variables set.
    pub fn with_variable(self, name: &'static str, value: &str, command: &str) -> String {
        match self {
            Self::Posix => format!("{name}={} {command}", self.quote(value)),
            Self::PowerShell => {
                // Unquoted, PowerShell would read 12.10 as a number.
                let quoted = self.quote(value);
                let text = if quoted == value { format!("\"{value}\"") } else { quoted };
                format!("$env:{name}={text}; {command}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn specs_read_as_in_install_guides() {
        let words = ["python=3.12", "cudnn>=9,<10", "jax[cuda12]==0.6.2"];
        for shell in [Shell::Posix, Shell::PowerShell] {
            assert_eq!(shell.join(words), r#"python=3.12 "cudnn>=9,<10" "jax[cuda12]==0.6.2""#);
        }
    }

    #[test]
    fn shell_syntax_stays_text() {
        for word in ["$(id)", "`id`", "a'b\"c", "a\\", "!x", "a; b", "", "=ls"] {
            assert_eq!(shlex::split(&Shell::Posix.quote(word)).unwrap(), [word]);
        }
        assert_eq!(Shell::Posix.quote("$(id)"), "'$(id)'");
        assert_eq!(Shell::Posix.quote("a\nb"), "ab");
        assert_eq!(Shell::PowerShell.quote("$(id)'’"), "'$(id)'''''");
    }
}
