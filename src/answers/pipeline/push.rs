//! The push constants of all stages: their ranges, and the bytes that they share.

use itertools::Itertools;
use serde::Serialize;

use super::Stop;
use super::blocks::{self, View};
use super::leaves::Steps;
use super::problem::{Problems, Seriousness};
use crate::answers::vulkan::Stage;
use crate::model::BufferKind;

const PLACE: &str = "push constants";

/// A `VkPushConstantRange`.
#[derive(Debug, Serialize)]
pub struct PushRange {
    pub offset: u64,
    pub size: u64,
    pub stages: Vec<Stage>,
    /// That of the worst problem with any of its stages.
    pub level: Option<Seriousness>,
}

pub(super) fn ranges(stops: &[Stop<'_>], problems: &mut Problems) -> Vec<PushRange> {
    let mut pushed = Vec::new();
    for view in blocks::used(stops).filter(|view| view.buffer.kind == BufferKind::PushConstant) {
        match view.buffer.vulkan_push_range() {
            Some(bytes) => pushed.push((view, bytes)),
            None => problems.skip(format!(
                "the push constants of {}, whose size is not known",
                view.stop.title
            )),
        }
    }
    // An entry point can use only one such block.
    pushed.dedup_by(|(next, _), (view, _)| std::ptr::eq(next.stop, view.stop));

    let mut steps = Steps::default();
    let mut troubled = Vec::new();
    for ((first, first_bytes), (second, second_bytes)) in pushed.iter().tuple_combinations() {
        if first_bytes.start < second_bytes.end && second_bytes.start < first_bytes.end {
            let mark = problems.mark();
            blocks::compare([*first, *second], false, PLACE, &mut steps, problems);
            let level = problems.worst_since(mark);
            troubled.extend([first, second].map(|view: &View<'_>| (view.stop.stage, level)));
        }
    }

    // A stage may be in only one range, so the shaders of a ray-tracing stage share theirs.
    let mut ranges: Vec<PushRange> = Vec::new();
    for of_stage in pushed.chunk_by(|(view, _), (next, _)| view.stop.stage == next.stop.stage) {
        let stage = of_stage[0].0.stop.stage;
        let offset = of_stage
            .iter()
            .map(|(_, bytes)| bytes.start)
            .min()
            .unwrap_or(0);
        let size = of_stage
            .iter()
            .map(|(_, bytes)| bytes.end)
            .max()
            .unwrap_or(0)
            - offset;
        match ranges
            .iter_mut()
            .find(|range| (range.offset, range.size) == (offset, size))
        {
            Some(range) => range.stages.push(stage),
            None => ranges.push(PushRange {
                offset,
                size,
                stages: vec![stage],
                level: None,
            }),
        }
    }
    for range in &mut ranges {
        let own = troubled
            .iter()
            .filter(|(stage, _)| range.stages.contains(stage));
        range.level = own.filter_map(|&(_, level)| level).min();
    }
    ranges
}
