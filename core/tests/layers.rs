//! The paths in core's source follow the order of the layers, and sibling modules form no cycle.

use std::{fs, path::Path};

use petgraph::{algo::tarjan_scc, graphmap::DiGraphMap};
use syn::{UseTree, visit::Visit};
use walkdir::WalkDir;

const LAYERS: [&str; 7] = ["types", "catalog", "input", "rules", "resolve", "render", "api"];

/// The segments of a path, without `crate`.
type ModulePath = Vec<String>;

/// Collects the paths of one module that start with `crate` or `super`.
struct PathCollector {
    module: ModulePath,
    paths: Vec<ModulePath>,
}

impl PathCollector {
    fn add_path(&mut self, segments: &[String]) {
        let super_count = segments.iter().take_while(|segment| *segment == "super").count();
        if segments[0] == "crate" {
            self.paths.push(segments[1..].to_vec());
        } else if super_count > 0 {
            let parent = &self.module[..self.module.len() - super_count];
            self.paths.push([parent, &segments[super_count..]].concat());
        }
    }

    fn add_use_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let extend = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_use_tree(&extend(&path.ident), &path.tree),
            UseTree::Name(name) => self.add_path(&extend(&name.ident)),
            UseTree::Rename(rename) => self.add_path(&extend(&rename.ident)),
            UseTree::Glob(_) => self.add_path(prefix),
            UseTree::Group(group) => {
                group.items.iter().for_each(|it| self.add_use_tree(prefix, it))
            }
        }
    }
}

impl Visit<'_> for PathCollector {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_path(&path.segments.iter().map(|it| it.ident.to_string()).collect::<Vec<_>>());
        syn::visit::visit_path(self, path);
    }

    /// Skips macro calls, since an exported macro's path starts at the crate root.
    fn visit_macro(&mut self, _: &syn::Macro) {}

    /// Skips `pub(in path)`, which imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    /// Skips inline modules, which hold tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

/// Returns each module of the layers, without tests, with each path that it refers to.
fn list_references() -> Vec<(ModulePath, ModulePath)> {
    let source_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut references = Vec::new();
    for entry in WalkDir::new(&source_directory).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source_directory).unwrap().with_extension("");
        let segments = path.iter().map(|it| it.display().to_string()).filter(|it| it != "mod");
        let mut collector = PathCollector { module: segments.collect(), paths: Vec::new() };
        let is_test_code = collector.module.iter().any(|it| it == "tests" || it == "test_support");
        if entry.file_type().is_file() && !is_test_code {
            collector
                .visit_file(&syn::parse_file(&fs::read_to_string(entry.path()).unwrap()).unwrap());
            references.extend(collector.paths.into_iter().map(|it| (collector.module.clone(), it)));
        }
    }
    assert!(references.len() > 100);
    references
}

#[test]
fn no_module_refers_to_a_later_layer() {
    let get_index =
        |path: &ModulePath| LAYERS.iter().position(|it| *it == path[0]).expect(&path[0]);
    let mut references = list_references();
    references.retain(|(module, path)| get_index(path) > get_index(module));
    assert_eq!(references, []);
}

#[test]
fn sibling_modules_form_no_cycle() {
    // A reference connects the two ancestors that have the same parent.
    let to_siblings = |(module, path): (ModulePath, ModulePath)| {
        let depth = module.iter().zip(&path).position(|(a, b)| a != b)?;
        Some((module[..=depth].join("::"), path[..=depth].join("::")))
    };
    let edges: Vec<_> = list_references().into_iter().filter_map(to_siblings).collect();
    let graph: DiGraphMap<&str, ()> = edges.iter().map(|(a, b)| (a.as_str(), b.as_str())).collect();
    let cycles: Vec<_> = tarjan_scc(&graph).into_iter().filter(|it| it.len() > 1).collect();
    assert!(cycles.is_empty(), "{cycles:?}");
}
