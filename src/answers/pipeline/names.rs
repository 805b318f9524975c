//! What names say about whether two stages mean the same thing.

use heck::ToSnakeCase;

/// Words that say where a value goes, and not what it is.
const DIRECTIONS: [&str; 14] = [
    "in", "out", "input", "output", "i", "o", "v", "f", "vs", "fs", "ps", "vert", "frag", "var",
];
const FILLERS: [&str; 6] = ["pad", "padding", "unused", "reserved", "dummy", "align"];

/// `outWorldPos`, `v_world_pos` and `input.worldPos` all give `worldpos`.
pub fn core(name: &str) -> Option<String> {
    let last = name.rsplit('.').next().filter(|last| !is_generated(last))?;
    let snake = last.to_snake_case();
    let core: String = snake
        .split('_')
        .filter(|word| !DIRECTIONS.contains(word))
        .collect();
    (!core.is_empty()).then_some(core)
}

/// `_m3` and `member_3` are what tools call a member that has no name.
pub fn is_generated(name: &str) -> bool {
    matches!(without_number(name), "_m" | "_child" | "member" | "member_")
}

/// Whether a member is only there to fill a gap, as `_pad0` is.
pub fn is_filler(name: &str) -> bool {
    let snake = name.to_snake_case();
    snake
        .split('_')
        .any(|word| FILLERS.contains(&without_number(word)))
}

fn without_number(word: &str) -> &str {
    word.trim_end_matches(|character: char| character.is_ascii_digit())
}
