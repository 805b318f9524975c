//! The capability tables against the vendors' compilers.

use serde_json::{Map, Value};

use crate::support::{kernscope, read};

fn answers(name: &str) -> Map<String, Value> {
    let mut table: Map<_, _> = serde_json::from_slice(&read(&format!("capabilities/{name}.json"))).unwrap();
    table.retain(|key, _| !key.starts_with('_'));
    table
}

#[test]
fn the_matrix_has_the_compilers_cells_and_no_others() {
    let expected: Map<_, _> = ["amd", "nvidia", "intel"].into_iter().flat_map(answers).collect();
    assert_eq!(expected.values().map(|cells| cells.as_object().unwrap().len()).sum::<usize>(), 6099);
    let actual = kernscope(["capabilities"]).json();
    expected.iter().for_each(|(target, cells)| assert_eq!(&actual[target], cells, "{target}"));
    assert_eq!(actual.as_object().unwrap().len(), expected.len());
}
