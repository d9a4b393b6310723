//! Collects what a command prints, as text or JSON, and writes it at the end.

use std::{
    fmt::Display,
    io::{self, Write},
};

use anstyle::{AnsiColor, Style};
use cudafit_core::{
    render::list_citations,
    types::{Finding, Status, text},
};
use serde::Serialize;

pub struct Output {
    is_json: bool,
    text: String,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, text: String::new() }
    }

    /// Prints `answer` as JSON under `--json`, and through `write_text` otherwise.
    pub fn answer<T: Serialize>(&mut self, answer: &T, write_text: impl FnOnce(&mut Self, &T)) {
        if self.is_json {
            let json = serde_json::to_string_pretty(answer)
                .expect("every map in an answer has string keys");
            // Escaped control characters are harmless, and a program still decodes the original text.
            for c in json.chars() {
                match is_terminal_control(c) {
                    true => self.text += &format!("\\u{:04x}", u32::from(c)),
                    false => self.text.push(c),
                }
            }
            self.text.push('\n');
        } else {
            write_text(self, answer);
        }
    }

    pub fn line(&mut self, text: impl Display) {
        self.write_styled(Style::new(), text);
        self.text.push('\n');
    }

    /// A bold line, with a blank one above it.
    pub fn heading(&mut self, text: impl Display) {
        if !self.text.is_empty() {
            self.line("");
        }
        self.write_styled(Style::new().bold(), text);
        self.line("");
    }

    /// A line to copy into a shell.
    pub fn command(&mut self, command: impl Display) {
        self.write_styled(AnsiColor::Cyan.on_default(), format_args!("    {command}"));
        self.line("");
    }

    pub fn status(&mut self, status: Status, text: impl Display) {
        let colour = match status {
            Status::Works => AnsiColor::Green,
            Status::Limited => AnsiColor::Yellow,
            Status::Unknown => AnsiColor::Magenta,
            Status::Fails => AnsiColor::Red,
        };
        self.write_styled(
            colour.on_default().bold(),
            format_args!("{} {status:7}", status.symbol()),
        );
        self.line(format_args!("  {text}"));
    }

    pub fn findings(&mut self, findings: &[Finding]) {
        const INDENT: &str = "           ";
        for finding in findings {
            let (id, message, fix) = (finding.cause(), finding.message(), finding.fix());
            match finding.status {
                Status::Works => self.line(format_args!("  note     {message}")),
                status => self.status(status, format_args!("{message} [{id}]")),
            }
            if !fix.is_empty() {
                self.line(format_args!("{INDENT}{fix}"));
            }
            for command in &finding.commands {
                self.command(format_args!("{INDENT}{command}"));
            }
            let url = list_citations(&finding.source).into_iter().find_map(|citation| citation.url);
            if let Some(url) = url.filter(|_| finding.status != Status::Works) {
                self.write_styled(Style::new().dimmed(), format_args!("{INDENT}{url}"));
                self.line("");
            }
        }
    }

    fn write_styled(&mut self, style: Style, text: impl Display) {
        self.text += &format!("{style}{}{style:#}", replace_control_characters(&text.to_string()));
    }

    /// Sends all that has been collected to standard error instead.
    pub fn divert(&mut self) {
        write_stderr(&std::mem::take(&mut self.text));
    }

    /// anstream drops the colours for a pipe and under NO_COLOR.
    pub fn finish(self) -> io::Result<()> {
        let mut stdout = anstream::stdout().lock();
        stdout.write_all(self.text.as_bytes())?;
        stdout.flush()
    }
}

/// Prints `message` and a line break to standard error.
pub fn print_diagnostic(message: impl Display) {
    write_stderr(&(replace_control_characters(&message.to_string()) + "\n"));
}

/// Ignores a failed write: it cannot be reported, and must not change the exit code.
fn write_stderr(text: &str) {
    anstream::stderr().write_all(text.as_bytes()).ok();
}

/// Replaces control characters, so that text from a report or a file cannot control the terminal.
pub fn replace_control_characters(text: &str) -> String {
    text.replace(is_terminal_control, "\u{fffd}")
}

fn is_terminal_control(c: char) -> bool {
    text::is_control_or_bidi(c) && c != '\n' && c != '\t'
}
