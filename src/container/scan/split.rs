//! Dividing a large container into units, from its headers alone.

use super::{Content, Unit, detect, list};
use crate::bytes::{Budget, Region, limits};
use crate::container::Child;
use crate::model::Log;

/// Hands on the unit's children as they are found. `None` if the unit is to be read whole, by
/// [`walk`](super::walk).
pub fn split(unit: &Unit, source: Region<'_>, found: &mut dyn FnMut(Unit)) -> Option<Log> {
    if let Err(error) = limits::CONTAINER_DEPTH.check(unit.id.places.len() as u64) {
        return Some(unit.failure(&error));
    }
    if !unit.may_split() {
        return None;
    }
    let data = unit.stored(source).ok()?;
    let Ok(Content::Container(container)) = data.scoped(|data| detect(&unit.child, data)) else {
        return None;
    };
    let mut number = 0;
    let mut hand_on = |child: Child| {
        found(Unit {
            id: unit.id.child(child.offset, number),
            source: unit.source,
            unpack_allowance: unit.allowance_for(child.size),
            child,
            sidecar_files: Vec::new(),
        });
        number += 1;
    };
    let mut log = Log::default();
    let mut findings = Budget::new(limits::UNIT_FINDINGS);
    list(
        container,
        &unit.child,
        data,
        &mut log,
        &mut findings,
        &mut hand_on,
    );
    Some(log)
}
