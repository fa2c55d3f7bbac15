//! The manual, against the declarations that it describes.

use std::fs;
use std::path::Path;

use farfield::engine::COUNTERS;
use farfield_lab::{Options, Scenario};

fn page(name: &str) -> String {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    fs::read_to_string(docs.join(name)).unwrap()
}

#[test]
fn the_table_of_counters_is_their_declaration() {
    let page = page("commands.md");
    let table = page.split_once("| counter | meaning |\n").unwrap().1.lines().skip(1);
    let declared = COUNTERS.iter().map(|one| format!("| `{}` | {} |", one.name, one.meaning));
    let rows = table.take_while(|line| line.starts_with('|'));
    assert_eq!(Vec::from_iter(rows), Vec::from_iter(declared));
}

#[test]
fn every_option_and_scenario_is_named() {
    let pages = page("commands.md") + &page("benchmarks.md");
    for name in Options::names() {
        assert!(["`", " "].iter().any(|end| pages.contains(&format!("`--{name}{end}"))), "{name}");
    }
    for Scenario { name, .. } in Scenario::builtin() {
        assert!(pages.contains(&format!("| `{name}` |")), "{name}");
    }
}

#[test]
fn every_page_with_a_rust_snippet_is_compiled() {
    let compiled = page("../examples/manual.rs");
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let has_snippet = name.ends_with(".md") && page(&name).contains("```rust");
        assert_eq!(compiled.contains(&format!("/{name}\"")), has_snippet, "{name}");
    }
}
