//! What tells apart siblings whose arguments read the same: their library, their launch or a
//! number.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::label::{Label, cut_in_the_middle};

const MOST_PLACE_LETTERS: usize = 20;

/// Gives labels that are alike the circumstances in which they differ and, failing that, a number.
pub fn add_places(labels: &mut [Label], circumstances: &[Vec<String>]) {
    let kinds = circumstances.iter().map(Vec::len).max().unwrap_or(0);
    for kind in 0..kinds {
        for alike in alike_labels(labels) {
            let value = |&sibling: &usize| circumstances[sibling].get(kind).map_or("", |text| text);
            let values: Vec<_> = alike.iter().map(value).collect();
            if values.iter().all_equal() {
                continue;
            }
            for (&sibling, text) in alike.iter().zip(abbreviated(&values)) {
                labels[sibling].add_place(&text);
            }
        }
    }
    for alike in alike_labels(labels) {
        for (number, &sibling) in (1..).zip(&alike) {
            labels[sibling].add_place(&format!("{number} of {}", alike.len()));
        }
    }
}

/// Each set of two or more labels that read the same.
fn alike_labels(labels: &[Label]) -> Vec<Vec<usize>> {
    let mut sets: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, label) in labels.iter().enumerate() {
        let text = (&label.arguments, &label.place);
        sets.entry(text).or_default().push(index);
    }
    sets.into_values().filter(|set| set.len() > 1).collect()
}

/// Long values lose the words with which all of them start, as `libgemm_cuda12.so` does.
fn abbreviated(values: &[&str]) -> Vec<String> {
    let first = values[0];
    let is_shared = |end: &usize| values.iter().all(|value| value.starts_with(&first[..*end]));
    let word_ends = first
        .match_indices(['_', '-', '/', ' '])
        .map(|(at, _)| at + 1);
    let shared = word_ends.take_while(is_shared).last().unwrap_or(0);
    let abbreviate = |value: &&str| match &value[shared..] {
        rest if shared > 0 && value.len() > MOST_PLACE_LETTERS => {
            format!("…{}", cut_in_the_middle(rest, MOST_PLACE_LETTERS))
        }
        _ => cut_in_the_middle(value, MOST_PLACE_LETTERS),
    };
    values.iter().map(abbreviate).collect()
}

impl Label {
    fn add_place(&mut self, text: &str) {
        if !self.place.is_empty() && !text.is_empty() {
            self.place.push_str(", ");
        }
        self.place.push_str(text);
    }
}
