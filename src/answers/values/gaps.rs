//! The bytes of a dump that belong to no member.

use std::ops::Range;

use super::number::hex_bytes;
use super::span::Span;
use super::walk::MOST_VALUES;
use super::{Content, Value};
use crate::answers::layout::{ByteMap, Cell, Role};

/// For each byte of the dump, how many members hold it. In a union, several do.
pub struct Owners(Vec<u8>);

impl Owners {
    pub fn new(span: &Span) -> Self {
        Self(vec![0; span.indices(span.start..span.end()).len()])
    }

    pub fn add(&mut self, span: &Span, offset: u64, size: u64) {
        for count in &mut self.0[span.indices(offset..offset.saturating_add(size))] {
            *count = count.saturating_add(1);
        }
    }

    pub fn of(&self, span: &Span, bytes: Range<u64>) -> &[u8] {
        &self.0[span.indices(bytes)]
    }
}

/// The bytes that no symbol names, and the padding that is not zero.
pub fn values(map: &ByteMap, span: &Span, owners: &Owners) -> Vec<Value> {
    let mut values = Vec::new();
    let mut done_to = span.start;
    for cell in &map.cells {
        let Some(bytes) = gap_bytes(map, cell) else {
            continue;
        };
        let bytes = span.within(bytes.start.max(done_to)..bytes.end);
        done_to = done_to.max(bytes.end);
        let mut end = bytes.start;
        for counts in owners
            .of(span, bytes)
            .chunk_by(|left, right| (*left == 0) == (*right == 0))
        {
            let run = end..end + counts.len() as u64;
            end = run.end;
            let content = span.clipped(run.clone());
            let is_unnamed = cell.role == Role::Unnamed;
            let is_shown = is_unnamed || content.iter().any(|&byte| byte != 0);
            if counts[0] > 0 || !is_shown || values.len() >= MOST_VALUES {
                continue;
            }
            let role = if is_unnamed { cell.role } else { Role::Padding };
            values.push(Value {
                field: cell.field,
                name: role.word().into(),
                vector: None,
                offset: run.start,
                size: run.end - run.start,
                text: hex_bytes(content),
                aside: None,
                hint: None,
                content: if is_unnamed {
                    Content::Bytes
                } else {
                    Content::Padding
                },
            });
        }
    }
    values
}

/// The cell's bytes, if gaps can be among them. What a driver reserves is its own affair.
fn gap_bytes(map: &ByteMap, cell: &Cell) -> Option<Range<u64>> {
    let field = &map.fields[cell.field];
    let outermost = field
        .extent
        .as_ref()
        .and_then(|extent| extent.dimensions.first());
    let endless = outermost.filter(|dimension| dimension.length.is_none());
    // One cell stands for all elements of a run-time array after the first.
    let tail_start = endless.and_then(|dimension| field.offset?.checked_add(dimension.stride));
    if tail_start == Some(cell.offset) {
        return Some(cell.offset..u64::MAX);
    }
    let has_gaps = matches!(cell.role, Role::Padding | Role::Unnamed) || cell.padding > 0;
    has_gaps.then(|| cell.offset..cell.end())
}
