//! Naming the compilers behind a build in one line.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::answers::catalog::Catalog;
use crate::text::counted;

/// The compilers that built an input, the most common first.
pub fn producers(catalog: &Catalog) -> String {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    for entry in catalog.modules() {
        if let Some(name) = entry.module.compiler() {
            *counts.entry(name).or_default() += 1;
        }
    }
    let mut producers: Vec<_> = counts.into_iter().collect();
    producers.sort_by_key(|(name, count)| (Reverse(*count), name.clone()));
    match producers.as_slice() {
        [] => "compiler not recorded".into(),
        [(only, _)] => brief(only),
        [(first, _), (second, _)] => format!("{}; {}", brief(first), brief(second)),
        [(first, _), rest @ ..] => format!(
            "{}, and {}",
            brief(first),
            counted(rest.len() as u64, "other compiler")
        ),
    }
}

/// Clang names its repository and commit after its version. This drops the repository's URL,
/// and abbreviates the commit.
fn brief(producer: &str) -> String {
    const HASH_LENGTH: usize = 40;
    const SHORT_HASH_LENGTH: usize = 12;
    let Some((version, from_url)) = producer.split_once("(http") else {
        return producer.into();
    };
    let Some((_, after_url)) = from_url.split_once(' ') else {
        return producer.into();
    };
    let (source, rest) = after_url.split_once(')').unwrap_or((after_url, ""));
    let mut words = source
        .split(' ')
        .map(|word| match word.get(..SHORT_HASH_LENGTH) {
            Some(short) if word.len() == HASH_LENGTH => short,
            _ => word,
        });
    format!("{version}({}){rest}", words.join(" "))
}
