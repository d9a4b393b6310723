//! Publishes `docs/` as web pages.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

use super::{list_files, write_file};
use crate::support::get_workspace_root;

struct Page {
    file: String,
    /// The inner HTML of the first heading.
    title: String,
    content: String,
}

pub fn publish_manual(output_directory: &Path) -> Result<()> {
    let docs = get_workspace_root().join("docs");
    let mut pages = Vec::new();
    for file in list_files(&docs)? {
        match file.strip_suffix(".md") {
            Some(name) => {
                let content = render_markdown(&fs::read_to_string(docs.join(&file))?);
                let title =
                    extract_title(&content).with_context(|| format!("docs/{file} has no title"))?;
                pages.push(Page { file: format!("{name}.html"), title: title.into(), content });
            }
            None => write_file(&output_directory.join(&file), fs::read(docs.join(&file))?)?,
        }
    }
    let template = fs::read_to_string(get_workspace_root().join("public/manual.html"))?;
    for page in &pages {
        let render_link = |other: &Page| {
            let current_attribute =
                if other.file == page.file { r#" aria-current="page""# } else { "" };
            format!(r#"<a href="{}"{current_attribute}>{}</a>"#, other.file, other.title)
        };
        let text = template
            .replace("{title}", &page.title)
            .replace("{pages}", &pages.iter().map(render_link).collect::<String>())
            .replace("{content}", &page.content);
        write_file(&output_directory.join(&page.file), text)?;
    }
    Ok(())
}

fn extract_title(content: &str) -> Option<&str> {
    let (heading, _) = content.strip_prefix("<h1")?.split_once("</h1>")?;
    Some(heading.split_once('>')?.1)
}

fn render_markdown(markdown: &str) -> String {
    let mut events: Vec<Event> = Parser::new_ext(markdown, Options::ENABLE_TABLES).collect();
    for index in 0..events.len() {
        let (event, rest) = events[index..].split_first_mut().expect("the index is in range");
        match event {
            Event::Start(Tag::Heading { id, .. }) => *id = Some(create_anchor(rest).into()),
            // Files outside `docs/` are not published, so links to them lose their `href`.
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.starts_with("../") => {
                *event = Event::InlineHtml("<a>".into());
            }
            Event::Start(Tag::Link { dest_url, .. }) if !dest_url.contains("://") => {
                *dest_url = dest_url.replace(".md", ".html").into();
            }
            _ => {}
        }
    }
    let mut page = String::new();
    html::push_html(&mut page, events.into_iter());
    // Wide tables scroll horizontally, so they must be focusable for keyboard users.
    page.replace("<table>", r#"<table tabindex="0">"#)
}

/// Returns GitHub's anchor for a heading. `events` starts after the heading's start tag.
fn create_anchor(events: &[Event]) -> String {
    let mut text_content = String::new();
    for event in events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))))
    {
        if let Event::Text(text) | Event::Code(text) = event {
            text_content += &text.to_lowercase();
        }
    }
    text_content.retain(|c| c.is_alphanumeric() || " -_".contains(c));
    text_content.replace(' ', "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewrites_links_and_generates_github_anchors() {
        let page = render_markdown(
            "# The `probe`, installed\n[a](data.md#tables) [b](../LICENSE) [c](https://example.org/x.md)",
        );
        assert_eq!(extract_title(&page), Some("The <code>probe</code>, installed"));
        assert!(page.starts_with(r#"<h1 id="the-probe-installed">"#), "{page}");
        let expected_links =
            r#"<a href="data.html#tables">a</a> <a>b</a> <a href="https://example.org/x.md">c</a>"#;
        assert!(page.contains(expected_links), "{page}");
    }
}
