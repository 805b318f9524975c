//! Reading two builds as deeply as their comparison needs. DWARF and code cost several times what
//! rows do, so they are read only in units whose bytes the other build does not have.

use std::cell::RefCell;

use futures::future::join;
use futures::stream::{self, StreamExt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::driver::{self, Workers};
use super::jobs::{Appetite, Fingerprint};
use super::{Session, batch};
use crate::answers::compare::{Builds, Comparison, Side, Sides};
use crate::answers::row::ModuleSummary;
use crate::container::scan::{self, Unit, UnitId};
use crate::format::ReadOptions;
use crate::model::Log;

type Fingerprints = FxHashMap<UnitId, u64>;

/// One side of a comparison. Its session needs no rows, and those that it has are not read again.
pub struct Build<'a, W> {
    pub session: &'a RefCell<Session>,
    pub workers: &'a W,
    /// Called after each change to the session.
    pub on_change: &'a dyn Fn(),
}

/// Reads both builds, and compares them.
pub async fn read_and_compare<W: Workers>(builds: &Sides<Build<'_, W>>) -> Comparison {
    let no_pause = async || ();
    read(builds, &no_pause).await;
    compare(builds, &no_pause).await
}

/// Calls `pause` often, so that a page can answer meanwhile.
pub async fn read<W: Workers>(builds: &Sides<Build<'_, W>>, pause: &impl AsyncFn()) {
    join(builds.old.open(), builds.new.open()).await;
    let shared = shared_units(builds).await;
    for side in Side::BOTH {
        let own = &builds[side];
        let differs = |_: &Session, unit: &UnitId| !shared[side].contains_key(unit);
        own.read_again(ReadOptions::OUTLINES, differs).await;
        copy_rows(builds, &shared, side, pause).await;
        let lacks_rows = |session: &Session, unit: &_| session.catalog.modules_of(unit).is_none();
        own.read_again(ReadOptions::ROWS, lacks_rows).await;
        let catalog = &mut own.session.borrow_mut().catalog;
        for (unit, &fingerprint) in &shared[side] {
            catalog.set_fingerprint(unit, fingerprint);
        }
    }
}

/// Compares two builds that have been [`read`].
pub async fn compare<W: Workers>(
    builds: &Sides<Build<'_, W>>,
    pause: &impl AsyncFn(),
) -> Comparison {
    let comparison = compare_as_read(builds, pause).await;
    let lacking = &comparison.lacks_outlines;
    if lacking.old.is_empty() && lacking.new.is_empty() {
        return comparison;
    }
    for side in Side::BOTH {
        let is_lacking = |_: &Session, unit: &UnitId| lacking[side].contains(unit);
        builds[side]
            .read_again(ReadOptions::OUTLINES, is_lacking)
            .await;
    }
    Box::pin(compare_as_read(builds, pause)).await
}

#[expect(
    clippy::await_holding_refcell_ref,
    reason = "nothing changes a session that is done"
)]
async fn compare_as_read<W>(builds: &Sides<Build<'_, W>>, pause: &impl AsyncFn()) -> Comparison {
    let old = builds.old.session.borrow();
    let new = builds.new.session.borrow();
    let catalogs = Builds {
        old: &old.catalog,
        new: &new.catalog,
    };
    catalogs.compare_pausing(pause).await
}

/// The units whose bytes occur in both builds.
async fn shared_units<W: Workers>(builds: &Sides<Build<'_, W>>) -> Sides<Fingerprints> {
    let (old, new) = join(
        builds.old.fingerprints(builds.new.stored_sizes()),
        builds.new.fingerprints(builds.old.stored_sizes()),
    )
    .await;
    let mut shared = Sides { old, new };
    for side in Side::BOTH {
        let others: FxHashSet<_> = shared[side.other()].values().copied().collect();
        shared[side].retain(|_, fingerprint| others.contains(fingerprint));
    }
    shared
}

/// Gives this side's shared units the rows that the other side has read from the same bytes.
async fn copy_rows<W>(
    builds: &Sides<Build<'_, W>>,
    shared: &Sides<Fingerprints>,
    side: Side,
    pause: &impl AsyncFn(),
) {
    let originals: FxHashMap<_, _> = shared[side.other()]
        .iter()
        .map(|(unit, fingerprint)| (fingerprint, unit))
        .collect();
    let units: Vec<_> = builds[side]
        .session
        .borrow()
        .leaves
        .keys()
        .cloned()
        .collect();
    for unit in units {
        let original = shared[side].get(&unit).and_then(|own| originals.get(own));
        if let Some(original) = original {
            let other = builds[side.other()].session.borrow();
            builds[side]
                .session
                .borrow_mut()
                .copy(&unit, &other, original);
        }
        pause().await;
    }
}

impl<W: Workers> Build<'_, W> {
    async fn open(&self) {
        driver::open(self.session, self.workers, self.on_change).await;
    }

    async fn read_again(
        &self,
        options: ReadOptions,
        is_wanted: impl Fn(&Session, &UnitId) -> bool,
    ) {
        self.session.borrow_mut().read_again(options, is_wanted);
        self.open().await;
    }

    fn stored_sizes(&self) -> FxHashSet<u64> {
        let session = self.session.borrow();
        let units = session.leaves.values();
        units.map(|unit| unit.child.size).collect()
    }

    /// Hashes the units that have one of these sizes.
    async fn fingerprints(&self, sizes: FxHashSet<u64>) -> Fingerprints {
        let batches = {
            let session = self.session.borrow();
            let units = session.leaves.values();
            let candidates = units.filter(|unit| sizes.contains(&unit.child.size));
            batch::divide(candidates, batch::USUAL_BYTES, Appetite::All)
        };
        let hash = async |units: Vec<Unit>| {
            let mut found = Vec::new();
            let job = Fingerprint { units };
            // A unit without a fingerprint is read in full, which then tells what is wrong with it.
            let mut accept = |reply| found.push(reply);
            self.workers.run(&job, &mut accept).await.ok();
            stream::iter(found)
        };
        let jobs = stream::iter(batches).map(hash);
        let replies = jobs.buffer_unordered(self.workers.count()).flatten();
        replies.collect().await
    }
}

impl Session {
    /// Takes the rows of a unit from one with the same bytes, if that is a sound module by itself.
    fn copy(&mut self, unit: &UnitId, other: &Self, original: &UnitId) {
        if self.catalog.modules_of(unit).is_none()
            && let Some(mut summary) = other.lone_module(original)
            && let Some(unit) = self.leaves.remove(unit)
        {
            scan::place(&mut summary.module, &unit.child);
            self.accept_modules(unit, vec![summary], Log::default());
        }
    }

    fn lone_module(&self, unit: &UnitId) -> Option<ModuleSummary> {
        let modules = self.catalog.modules_of(unit)?;
        let [entry] = &self.catalog.modules()[modules.clone()] else {
            return None;
        };
        let is_whole_unit = entry.module.path == self.leaves.get(unit)?.child.path;
        let is_plain = self.logs.is_clean(unit) && !entry.module.from_report;
        (is_whole_unit && is_plain).then(|| self.catalog.copy_of(modules.start))
    }
}
