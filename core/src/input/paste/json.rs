//! Converts JSON in a paste to the plain lines that the readers know: package lists, log records,
//! notebooks and escaped strings.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Deserializer, Map, Value};

use super::text::{Line, Text};

/// The fields of a log record whose value is a line of output, in lowercase.
const MESSAGE_KEYS: [&str; 8] =
    ["log", "msg", "message", "text", "textpayload", "output", "stdout", "stderr"];
/// A failed parse can read far ahead, so their number is limited.
const MAX_PARSE_FAILURES: usize = 1000;
const LEVEL_KEYS: [&str; 3] = ["level", "levelname", "severity"];

/// `text` with each JSON object or array replaced by its content.
pub(super) fn expand(text: &str) -> String {
    let mut expanded = String::with_capacity(text.len());
    let mut rest = text;
    let mut failure_count = 0;
    while let Some(line) = rest.split_inclusive('\n').next() {
        let parsed =
            find_start(line).filter(|_| failure_count < MAX_PARSE_FAILURES).and_then(|start| {
                let mut stream = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
                let value = stream.next()?.inspect_err(|_| failure_count += 1).ok()?;
                Some((start, value, start + stream.byte_offset()))
            });
        let Some((start, value, end)) = parsed else {
            expanded += unescape(line).as_deref().unwrap_or(line);
            write_invalid_json_packages(line, &mut expanded);
            rest = &rest[line.len()..];
            continue;
        };
        expanded += &rest[..start];
        write_value(&value, &mut expanded);
        // What follows on the same line is not parsed again, which keeps the scan linear.
        let remainder = rest[end..].split_inclusive('\n').next().unwrap_or_default();
        expanded += remainder.trim_start_matches([',', '\r', '\n']);
        rest = &rest[end + remainder.len()..];
    }
    expanded
}

/// The content of any indented JSON whose lines carry a log prefix, which `expand` cannot parse.
pub(super) fn expand_prefixed(text: &Text) -> Option<String> {
    let prefixed = || text.log_lines().filter(Line::has_log_prefix).map(|line| line.content.text);
    prefixed().find(|line| *line == "{")?;
    let json = prefixed().filter(|line| line.starts_with(['{', '}', '[', ']', '"']));
    Some(expand(&json.collect::<Vec<_>>().join("\n")))
}

/// The offset at which an object, or an array of objects or strings, may start.
fn find_start(line: &str) -> Option<usize> {
    let opens_block = matches!(line.trim(), "{" | "[");
    let inline = ["[{", "{\"", "{ \""].into_iter().filter_map(|start| line.find(start)).min();
    inline.or_else(|| line.find(['{', '[']).filter(|_| opens_block))
}

/// The entries of a package list that is not valid JSON: one that is truncated, or printed by Python.
fn write_invalid_json_packages(line: &str, output: &mut String) {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"\{["']name["']: ?["']([\w.-]+)["'], ?["']version["']: ?["']([\w.+!]+)["']"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    if line.contains("version") && line.contains('{') {
        for (_, [name, version]) in ENTRY.captures_iter(line).map(|it| it.extract()) {
            write_line(&format!("\n{name}=={version}"), output);
        }
    }
}

fn write_line(line: &str, output: &mut String) {
    output.extend([line.trim_end_matches('\n'), "\n"]);
}

fn write_value(value: &Value, output: &mut String) {
    match value {
        Value::String(text) => write_line(text, output),
        Value::Array(items) => {
            // pip's header, which also takes any log prefix off the first package.
            if items.first().and_then(Value::as_object).and_then(format_package).is_some() {
                write_line("Package Version", output);
            }
            items.iter().for_each(|item| write_value(item, output));
        }
        Value::Object(fields) => write_object(fields, output),
        _ => {}
    }
}

fn write_object(fields: &Map<String, Value>, output: &mut String) {
    if fields.contains_key("cell_type") {
        // A notebook cell's source is code, and says nothing of what happened.
        let outputs = fields.get("outputs").and_then(Value::as_array);
        return outputs.into_iter().flatten().for_each(|it| write_cell_output(it, output));
    }
    if fields.get("_meta").is_some_and(|meta| meta.get("pipfile-spec").is_some()) {
        return write_line("pipfile-spec", output);
    }
    if let Some(row) = format_package(fields) {
        return write_line(&row, output);
    }
    let level = LEVEL_KEYS.iter().find_map(|key| fields.get(*key)?.as_str());
    let is_message = |key: &str| MESSAGE_KEYS.contains(&&key.to_ascii_lowercase()[..]);
    let is_log_record = fields.keys().any(|key| is_message(key));
    for (key, value) in fields {
        match (value, level) {
            (Value::String(text), Some(level)) if is_message(key) => {
                write_line(&format!("{}: {text}", level.to_ascii_uppercase()), output);
            }
            (Value::String(text), _) if is_message(key) || text.contains('\n') => {
                write_line(text, output);
            }
            // A record's time and stream would separate the lines of one table.
            (Value::String(text), _) => {
                if !text.is_empty() && (!is_log_record || key.to_ascii_lowercase().contains("err"))
                {
                    write_line(&format!("{key}: {text}"), output);
                }
            }
            (Value::Object(details), _) if key == "error" && !details.is_empty() => {
                *output += "error: ";
                write_value(value, output);
            }
            _ => write_value(value, output),
        }
    }
}

fn write_cell_output(cell_output: &Value, output: &mut String) {
    for text in [&cell_output["text"], &cell_output["data"]["text/plain"]] {
        write_value(text, output);
    }
    if let Some(name) = cell_output["ename"].as_str() {
        let message = cell_output["evalue"].as_str().unwrap_or_default();
        write_line(&format!("{name}: {message}"), output);
    }
}

/// An entry of pip's, uv's, conda's or pixi's JSON list, as a row of the plain list.
fn format_package(fields: &Map<String, Value>) -> Option<String> {
    let get_string = |key: &str| fields.get(key)?.as_str();
    let (name, version) = (get_string("name")?, get_string("version")?);
    Some(match get_string("build_string").or(get_string("build")) {
        Some(build) => {
            let channel = get_string("channel").or(get_string("source")).unwrap_or_default();
            let channel = channel.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            format!("{name} {version} {build} {channel}")
        }
        None => format!("{name}=={version}"),
    })
}

/// Decodes a line that has escaped line breaks and is not a whole JSON value. `None` for any other
/// line, such as one with a Windows path, whose backslashes are not all escapes.
fn unescape(line: &str) -> Option<String> {
    if !line.contains("\\n") {
        return None;
    }
    let escaped = line.replace("\\u001b", "\x1b").replace("\\x1b", "\x1b");
    let mut chars = escaped.chars();
    let mut decoded = String::with_capacity(line.len());
    while let Some(c) = chars.next() {
        decoded.push(match c {
            '"' => '\n',
            '\\' => match chars.next()? {
                'n' | 'r' => '\n',
                't' => ' ',
                literal @ ('"' | '\'' | '\\' | '/') => literal,
                _ => return None,
            },
            _ => c,
        });
    }
    // The comma between two strings would separate the lines of one table.
    Some(decoded.replace("\n,", "\n"))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(r#"[{"name": "torch", "version": "2.8.0"}]"#, "Package Version\ntorch==2.8.0\n")]
    #[case(r#"{"level": "error", "msg": "no device", "time": "10:15"}"#, "ERROR: no device\n")]
    #[case(r#"{"cell_type": "code", "source": ["a"], "outputs": [{"text": ["b"]}]}"#, "b\n")]
    #[case(r"C:\new\lib", r"C:\new\lib")]
    fn json_expands_to_plain_lines(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(expand(text), expected);
    }
}
