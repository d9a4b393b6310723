//! Runs the commands that the README and the manual show.
//!
//! In a `console` block, a line that starts with `$ cudafit` is run, and each line below it must
//! appear in what it prints.

mod common;

use std::{fs, path::Path};

/// Each command, with the lines shown below it.
fn list_examples(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut found: Vec<(&str, Vec<&str>)> = Vec::new();
    for block in page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next()) {
        for example in block.trim_prefix("$ ").split("\n$ ") {
            let mut lines = example.lines();
            let arguments = lines.next().and_then(|line| line.strip_prefix("cudafit "));
            found.extend(arguments.map(|arguments| (arguments, lines.collect())));
        }
    }
    found
}

#[test]
fn the_manuals_commands_print_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut ran = 0;
    for page in
        pages.chain([root.join("README.md")]).filter(|page| page.extension() == Some("md".as_ref()))
    {
        for (arguments, shown) in list_examples(&fs::read_to_string(&page).unwrap()) {
            let run = common::run(arguments);
            assert_ne!(run.code, 2, "{}: cudafit {arguments}: {}", page.display(), run.stderr);
            for line in shown.iter().map(|line| line.trim().trim_matches('…')) {
                assert!(
                    run.stdout.contains(line),
                    "{}: cudafit {arguments} lacks `{line}`:\n{}",
                    page.display(),
                    run.stdout
                );
            }
            ran += 1;
        }
    }
    assert!(ran >= 5);
}
