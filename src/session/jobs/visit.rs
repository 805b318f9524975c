//! The job that reads units again and does one task with each of their modules.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::units::{each_unit, sources_of};
use super::{AnyJob, Appetite, Job, Sources, Span};
use crate::bytes::{Error, Region, Result};
use crate::container::scan::{self, SourceId, Unit, UnitId, Visitor};
use crate::format::ReadOptions;
use crate::model::{Log, Module};

/// Something to do with every module of an input, such as writing its part of a report.
pub trait ModuleTask: Clone + Send + 'static {
    /// What the modules of one unit add up to.
    type Output: Default + Serialize + DeserializeOwned + Send + 'static;

    /// About how many bytes of modules one job takes. Its output waits in memory, so it is small.
    const BATCH_BYTES: u64 = 8 << 20;

    fn options(&self) -> ReadOptions;

    /// `data` is the module's own unpacked bytes. An error costs this module alone.
    fn visit(
        &self,
        module: Module,
        data: Region<'_>,
        visited: &mut Visited<Self::Output>,
    ) -> Result<()>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit<T> {
    pub units: Vec<Unit>,
    pub task: T,
}

/// The result of a task for one unit.
#[derive(Debug, Serialize, Deserialize)]
pub struct Visited<O> {
    pub unit: UnitId,
    /// How many modules the unit holds, whether or not the task had a use for them.
    pub module_count: usize,
    pub log: Log,
    pub output: O,
}

impl<O: Default> Visited<O> {
    fn new(unit: &Unit, log: Log) -> Self {
        Self {
            unit: unit.id.clone(),
            module_count: 0,
            log,
            output: O::default(),
        }
    }

    pub fn failed(unit: &Unit, error: &Error) -> Self {
        Self::new(unit, unit.failure(error))
    }
}

impl<T: ModuleTask> Job for Visit<T>
where
    Self: Into<AnyJob>,
{
    /// One for each unit, in order.
    type Reply = Visited<T::Output>;

    fn sources(&self) -> Vec<SourceId> {
        sources_of(&self.units)
    }

    fn spans(&self) -> Vec<Span> {
        Appetite::of(self.task.options()).spans(&self.units)
    }

    fn run(&self, sources: &dyn Sources, reply: &mut dyn FnMut(Self::Reply)) -> Result<()> {
        each_unit(&self.units, sources, |unit, source| match source {
            Ok(source) => reply(self.visit_unit(unit, source)),
            Err(error) => reply(Visited::failed(unit, &error)),
        });
        Ok(())
    }

    fn is_batch(&self) -> bool {
        self.units.len() > 1
    }

    fn is_large(&self) -> bool {
        self.units.iter().any(Unit::is_large)
    }
}

impl<T: ModuleTask> Visit<T> {
    fn visit_unit(&self, unit: &Unit, source: Region<'_>) -> Visited<T::Output> {
        let mut visited = Visited::new(unit, Log::default());
        let mut visit_module = |module: Module, data: Region<'_>| {
            visited.module_count += 1;
            if let Err(error) = self.task.visit(module, data, &mut visited) {
                visited.log.append(unit.failure(&error));
            }
        };
        let visitor = Visitor {
            options: self.task.options(),
            only: None,
            module: &mut visit_module,
        };
        let log = scan::walk(unit, source, visitor);
        visited.log.append(log);
        visited
    }
}
