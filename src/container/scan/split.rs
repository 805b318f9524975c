//! Dividing a large container into units, from its headers alone.

use super::{Content, Pace, Unit, detect, list};
use crate::bytes::{Budget, Region, limits};
use crate::container::Child;
use crate::model::Log;

/// Hands on the unit's children as they are found and, if the listing pauses, a unit for the rest.
/// `None` if the unit is to be read whole, by [`walk`](super::walk).
pub fn split(unit: &Unit, source: Region<'_>, found: &mut dyn FnMut(Unit)) -> Option<Log> {
    let id = unit.container_id();
    if let Err(error) = limits::CONTAINER_DEPTH.check(id.places.len() as u64) {
        return Some(unit.failure(&error));
    }
    if !unit.may_split() {
        return None;
    }
    let data = unit.stored(source).ok()?;
    let Ok(Content::Container(container)) = data.scoped(|data| detect(&unit.child, data)) else {
        return None;
    };
    let earlier = unit.resumption.as_deref();
    let mut number = earlier.map_or(0, |earlier| earlier.listed);
    let mut hand_on = |child: Child| {
        found(Unit {
            id: id.child(child.offset, number),
            source: unit.source,
            unpack_allowance: unit.allowance_for(child.size),
            child,
            sidecar_files: Vec::new(),
            resumption: None,
        });
        number += 1;
    };
    let mut log = Log::default();
    let mut findings = Budget::new(limits::UNIT_FINDINGS);
    let pace = Pace::InStretches(earlier);
    let rest = list(
        container,
        &unit.child,
        pace,
        data,
        &mut log,
        &mut findings,
        &mut hand_on,
    );
    if let Some(rest) = rest {
        found(unit.resumed_at(rest));
    }
    Some(log)
}
