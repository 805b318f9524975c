//! Follows one pointer or value through the instructions that use it. Each id is assigned once, so
//! the order of blocks does not matter.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::Functions;
use super::function::pointer_type;
use super::place::{COMPUTED, Place};
use crate::bytes::Result;
use crate::format::code::function::{Loads, Work};
use crate::format::spirv::program::Program;
use crate::format::spirv::stream::{Id, Instruction};
use crate::format::spirv::types::{Type, Types};

/// More places than this for one id come from a loop that moves the pointer.
const MOST_PLACES: usize = 16;
/// An index from here on is negative as a 32-bit number.
const NEGATIVE: u64 = 1 << 31;
pub const ESCAPES: &str = "It passes a pointer to an instruction that is not followed.";

/// An id, in the function whose instructions are searched for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value {
    pub function: Id,
    pub id: Id,
}

pub struct Follower<'a> {
    pub program: &'a Program<'a>,
    pub types: &'a Types<'a>,
    pub functions: &'a Functions,
}

impl<'a> Follower<'a> {
    fn users(&self, value: Value) -> impl Iterator<Item = Instruction<'a>> {
        let function = self.functions.get(&value.function).into_iter();
        function
            .flat_map(move |function| function.users(value.id))
            .filter_map(|position| self.program.stream.instruction(position))
    }

    /// The ids that get the value unchanged. `None` if the instruction does more with it.
    fn receivers(&self, user: Instruction<'_>, value: Value) -> Option<Vec<Value>> {
        match user.op() {
            Op::Select if user.id(2) == value.id => None,
            Op::CopyObject | Op::Phi | Op::Select => Some(vec![Value {
                id: user.id(1),
                ..value
            }]),
            Op::FunctionCall => {
                let function = user.id(2);
                let callee = self.functions.get(&function)?;
                let arguments = user.numbers_from(3).zip(&callee.parameters);
                let receivers = arguments
                    .filter(|&(argument, _)| argument == value.id)
                    .map(|(_, &id)| Value { function, id });
                let is_whole = user.words_from(3).len() == callee.parameters.len();
                (is_whole && callee.instructions > 0).then(|| receivers.collect())
            }
            _ => None,
        }
    }

    /// Whether anything is done with the value but to copy it and to pass it on.
    pub fn is_used(&self, value: Value, work: &mut Work) -> Result<bool> {
        let mut waiting = vec![value];
        let mut seen = FxHashSet::from_iter([value]);
        while let Some(value) = waiting.pop() {
            for user in self.users(value) {
                work.read(4 * user.operands.len() as u64)?;
                let Some(receivers) = self.receivers(user, value) else {
                    return Ok(true);
                };
                waiting.extend(receivers.into_iter().filter(|&next| seen.insert(next)));
            }
        }
        Ok(false)
    }

    /// What is loaded through these pointers, and through all that are made from them.
    pub fn loads(&self, mut waiting: Vec<(Value, Place)>, work: &mut Work) -> Result<Loads> {
        let mut loads = Loads::default();
        let mut seen: FxHashMap<Value, Vec<Place>> = FxHashMap::default();
        while let Some((pointer, place)) = waiting.pop() {
            let places = seen.entry(pointer).or_default();
            if places.iter().any(|known| known.is_same(&place)) {
                continue;
            }
            if places.len() == MOST_PLACES {
                loads.lose(COMPUTED);
                continue;
            }
            places.push(place.clone());
            for user in self.users(pointer) {
                work.read(4 * user.operands.len() as u64)?;
                if let Some(receivers) = self.receivers(user, pointer) {
                    waiting.extend(receivers.into_iter().map(|next| (next, place.clone())));
                } else if let Some(derived) = self.derived(user, pointer.id, &place) {
                    let id = user.id(1);
                    waiting.push((Value { id, ..pointer }, derived));
                } else {
                    self.access(user, pointer.id, &place, &mut loads, work)?;
                }
            }
        }
        Ok(loads)
    }

    /// The type that a pointer points to.
    pub fn pointee(&self, pointer: Id) -> Option<Rc<Type>> {
        let pointee = pointer_type(self.program, pointer)?.literal(2)?;
        self.types.get(pointee).ok()
    }

    /// A specialisation constant is no constant here, since a pipeline can change it.
    fn constant(&self, id: Id) -> Option<u64> {
        let op = self.program.definition(id)?.op();
        let value = self.types.constants.value(id)?;
        (matches!(op, Op::Constant | Op::ConstantNull) && value < NEGATIVE).then_some(value)
    }

    /// The place of the instruction's result, if that is a pointer made from this one.
    fn derived(&self, user: Instruction<'_>, pointer: Id, place: &Place) -> Option<Place> {
        if user.id(2) != pointer {
            return None;
        }
        let mut indices = user.numbers_from(3).map(|id| self.constant(id));
        let start = match user.op() {
            Op::AccessChain | Op::InBoundsAccessChain => place.clone(),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let dialect = self.program.dialect();
                place.clone().stepped(indices.next()?, dialect)
            }
            Op::Bitcast | Op::PtrCastToGeneric if self.program.is_opencl => {
                return Some(Place::typed(place.offset, self.pointee(user.id(1))?));
            }
            _ => return None,
        };
        indices.try_fold(start, |place, index| place.inside(index))
    }

    fn access(
        &self,
        user: Instruction<'_>,
        pointer: Id,
        place: &Place,
        loads: &mut Loads,
        work: &mut Work,
    ) -> Result<()> {
        let is_operand = |index| user.id(index) == pointer;
        let name = user.grammar.map_or("", |grammar| grammar.opname);
        let is_cooperative = |verb| name.starts_with("Cooperative") && name.contains(verb);
        match user.op() {
            Op::Store if !is_operand(1) => {}
            Op::AtomicStore if !is_operand(3) => {}
            Op::CopyMemory | Op::CopyMemorySized if !is_operand(1) => {}
            Op::ArrayLength | Op::LifetimeStart | Op::LifetimeStop => {}
            // Compilers of kernels do not always keep the pointer's type that of the load.
            Op::Load if self.program.is_opencl => match self.types.get(user.id(0)) {
                Ok(loaded) => Place::typed(place.offset, loaded).load(loads, work)?,
                Err(_) => loads.lose(ESCAPES),
            },
            Op::Load | Op::CopyMemory => place.load(loads, work)?,
            Op::CopyMemorySized => match place.offset.zip(self.constant(user.id(2))) {
                Some((offset, size)) => loads.ranges.push([offset, size]),
                None => loads.lose(COMPUTED),
            },
            _ if name.starts_with("Atomic") && is_operand(2) => place.load(loads, work)?,
            _ if is_cooperative("Store") && is_operand(0) => {}
            _ if is_cooperative("Load") => {
                loads.lose("It loads a cooperative matrix, which reaches far past its pointer.");
            }
            _ => loads.lose(ESCAPES),
        }
        Ok(())
    }
}
