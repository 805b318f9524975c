//! Every sample, cut and changed in seeded ways, goes through all that the fuzz targets do.
//!
//! `KERNSCOPE_MUTATIONS` sets the rounds for each file, and `KERNSCOPE_MUTATE` names another folder
//! of files.

use std::collections::HashSet;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{corpus, kernscope, samples};

#[path = "../../fuzz/exercise.rs"]
pub mod exercise;

pub fn rounds() -> usize {
    std::env::var("KERNSCOPE_MUTATIONS").map_or(3, |count| count.parse().unwrap())
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect()
}

fn originals() -> Vec<PathBuf> {
    match std::env::var_os("KERNSCOPE_MUTATE") {
        Some(folder) => files_in(folder.as_ref()),
        None => [samples(), files_in(&corpus("../../fuzz/seeds"))].concat(),
    }
}

fn mutated(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    let changes = if bytes.is_empty() {
        0
    } else {
        1 << random.u8(..4)
    };
    for _ in 0..changes {
        // Headers lie at the start, and ELF's tables at the end.
        let span = bytes.len().min(64 << random.usize(..14));
        let reach = random.usize(..span);
        let at = if random.bool() {
            reach
        } else {
            bytes.len() - 1 - reach
        };
        let (value, width) = match random.u8(..4) {
            0 => (bytes[at] ^ 1 << random.u8(..8), 1),
            1 => (random.u8(..100), 1),
            _ => (
                [0, 0x7f, 0xff, b'9'][random.usize(..4)],
                1 << random.usize(..4),
            ),
        };
        let aligned = at - at % width;
        for byte in bytes.iter_mut().skip(aligned).take(width) {
            *byte = value;
        }
    }
    if random.u8(..5) == 0 {
        bytes.truncate(random.usize(..=bytes.len()));
    }
    bytes
}

/// Changes about one value in `rarity`, and keeps the types, so that the JSON is still accepted.
fn mutate_json(value: &mut Value, rarity: u32, random: &mut Rng) {
    let is_chosen = random.u32(..rarity) == 0;
    match value {
        Value::Number(_) if is_chosen => {
            let small = random.u64(..300);
            let any_size = u64::MAX >> random.u32(..64);
            let numbers = [0, 1, small, any_size, u64::MAX];
            *value = json!(numbers[random.usize(..numbers.len())]);
        }
        Value::Array(items) if is_chosen && random.bool() => {
            items.extend(items.clone().into_iter().rev().take(3))
        }
        Value::Array(items) if is_chosen => items.truncate(random.usize(..=items.len())),
        Value::Array(items) => {
            for item in items {
                mutate_json(item, rarity, random);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields
                .iter_mut()
                .filter(|(key, _)| *key != "schema" && *key != "scalar")
            {
                let is_free_text = !["kind", "format", "access", "address_space", "names_from"]
                    .contains(&key.as_str());
                if field.is_string() && is_free_text && random.u32(..rarity) == 0 {
                    *field = json!(
                        ["", "é", "=\u{1b}[2J,\"\n", "sm_4294967296é", "gfxé:"][random.usize(..5)]
                    );
                }
                mutate_json(field, rarity, random);
            }
        }
        _ => {}
    }
}

/// Keeps an input that panics, for a closer look.
fn survives<T>(
    original: &Path,
    bytes: &[u8],
    work: impl FnOnce() -> T + std::panic::UnwindSafe,
) -> T {
    catch_unwind(work).unwrap_or_else(|_| {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(original.file_name().unwrap());
        std::fs::write(&kept, bytes).unwrap();
        panic!("the input is in {}", kept.display())
    })
}

#[test]
fn changed_files_are_read_viewed_and_rewritten_without_a_panic() {
    let mut random = Rng::with_seed(1);
    let mut readable = 0;
    let originals = originals();
    for path in &originals {
        let original = std::fs::read(path).unwrap();
        for bytes in std::iter::repeat_with(|| mutated(&original, &mut random)).take(rounds()) {
            readable += survives(path, &bytes, || exercise::read(&bytes)).min(1);
            survives(path, &bytes, || exercise::rewrite(&bytes, None));
        }
    }
    assert!(
        readable > originals.len() * rounds() / 8,
        "only {readable} got as far as the views"
    );
}

#[test]
fn reports_and_metadata_with_any_values_are_viewed_and_written_without_a_panic() {
    let mut random = Rng::with_seed(2);
    let mut readable = 0;
    let originals = originals();
    for path in &originals {
        let original = std::fs::read(path).unwrap();
        let report = kernscope(["--json".as_ref(), "--code".as_ref(), path.as_os_str()]).json();
        let notes = (report["modules"][0]["format"] == "amdhsa")
            .then(|| kernscope([Path::new("metadata"), path]));
        let notes: Option<Value> = notes.and_then(|run| serde_json::from_str(&run.stdout).ok());
        let mut changed = |value: &Value| {
            let mut value = value.clone();
            mutate_json(&mut value, 4 << random.u8(..6), &mut random);
            value.to_string()
        };
        for _ in 0..rounds().div_ceil(3) {
            let report = changed(&report);
            readable += survives(path, report.as_bytes(), || {
                exercise::read(report.as_bytes())
            })
            .min(1);
            if let Some(notes) = notes.as_ref().map(&mut changed) {
                survives(path, notes.as_bytes(), || {
                    exercise::rewrite(&original, Some(&notes))
                });
            }
        }
    }
    assert!(
        readable > originals.len() * rounds() / 24,
        "only {readable} got as far as the views"
    );
}

#[test]
fn changed_text_is_taken_without_a_panic() {
    let mut random = Rng::with_seed(3);
    let lines = include_str!("../../fuzz/text-seeds.txt").lines();
    for line in lines.chain([include_str!("../stored/layout-link-1.txt")]) {
        for bytes in
            std::iter::repeat_with(|| mutated(line.as_bytes(), &mut random)).take(5 * rounds())
        {
            survives(Path::new("text"), &bytes, || exercise::text(&bytes));
        }
    }
}

#[test]
fn changed_declarations_are_read_or_refused() {
    let mut random = Rng::with_seed(5);
    let names = [
        "declarations/scene.h",
        "layouts/src/apply.cu",
        "host/src/launch.cpp",
        "host/src/blocks.c",
        "triton/cache/double-sm_86/double.ttir",
    ];
    for name in names {
        let original = crate::support::read(name);
        for _ in 0..50 * rounds() {
            let bytes = mutated(&original, &mut random);
            survives(Path::new(name), &bytes, || exercise::declarations(&bytes));
        }
    }
}

#[test]
fn changed_dumps_are_read_without_a_panic() {
    let mut random = Rng::with_seed(5);
    for entry in walkdir::WalkDir::new(crate::support::corpus("dumps"))
        .max_depth(1)
        .sort_by_file_name()
    {
        let path = entry.unwrap().into_path();
        let Ok(original) = std::fs::read(&path) else {
            continue;
        };
        for _ in 0..10 * rounds() {
            let bytes = mutated(&original, &mut random);
            survives(&path, &bytes, || exercise::dump(&bytes));
        }
    }
}

#[test]
fn the_command_accounts_for_every_changed_file() {
    let mut random = Rng::with_seed(4);
    for paths in originals().chunks(600_usize.div_ceil(rounds())) {
        let folder = tempfile::tempdir().unwrap();
        let mut count = 0;
        for original in paths.iter().map(|path| std::fs::read(path).unwrap()) {
            for _ in 0..rounds() {
                count += 1;
                std::fs::write(
                    folder.path().join(count.to_string()),
                    mutated(&original, &mut random),
                )
                .unwrap();
            }
        }
        let run = kernscope(["--json".as_ref(), folder.path()]);
        let report = run.json();
        let entries = ["modules", "diagnostics", "skipped"]
            .map(|key| report[key].as_array())
            .into_iter()
            .flatten();
        let named: HashSet<_> = entries
            .flatten()
            .filter_map(|entry| entry["path"][0]["name"].as_str())
            .collect();
        assert_eq!((run.status, named.len()), (1, count), "{paths:?}");
    }
}
