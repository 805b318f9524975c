//! Follows the kernarg pointer, the stack's resource and the addresses of functions through one
//! function's control flow.

use std::collections::{BTreeMap, BTreeSet};

use super::decode::{Decoded, Instruction, Operand};
use super::registers::{Address, Base, Registers, Value};
use super::table::Role;
use crate::bytes::Result;
use crate::format::code::function::{CALL_NOT_FOLLOWED, Loads, Work};

/// Where the dispatch packet holds the kernarg address.
const KERNARG_ADDRESS: std::ops::Range<i64> = 40..48;
/// By the calling convention, a function returns to the address in `s[30:31]`.
const RETURN_ADDRESS: Operand = Operand::Sgpr(30);

const COMPUTED: &str = "It loads at an offset that is computed at run time.";
const ESCAPES: &str = "It passes the arguments' address to an instruction that is not followed.";
const IN_CALL: &str = "It calls a function while a register holds the arguments' address.";
const JUMPS_AWAY: &str = "It jumps to a place that is not followed.";

#[derive(Default)]
pub struct Findings {
    pub kernarg: Loads,
    /// Buffer accesses whose resource is the stack's.
    pub stack_loads: u64,
    pub stack_stores: u64,
    /// The places outside the function that it calls or jumps to, counted from its start.
    pub callees: Vec<i32>,
    pub partial: Option<&'static str>,
}

pub struct Flow<'a> {
    code: &'a Decoded,
    is_kernel: bool,
    /// What holds at the start of each block, by the index of its first instruction.
    blocks: BTreeMap<usize, Registers>,
    waiting: BTreeSet<usize>,
    findings: Findings,
}

impl<'a> Flow<'a> {
    pub fn new(code: &'a Decoded, is_kernel: bool, at_start: Registers) -> Self {
        Self {
            code,
            is_kernel,
            blocks: BTreeMap::from([(0, at_start)]),
            waiting: BTreeSet::from([0]),
            findings: Findings::default(),
        }
    }

    /// Adds a path to this offset. It fails unless an instruction of the function starts there.
    pub fn enter(&mut self, offset: i32, registers: &Registers) -> bool {
        let Ok(offset) = u32::try_from(offset) else {
            return false;
        };
        if offset % 4 != 0 || self.code.starts.get(offset as usize / 4) != Some(&true) {
            return false;
        }
        let instructions = &self.code.instructions;
        let index = instructions.partition_point(|instruction| instruction.start < offset);
        self.reach(index, registers);
        true
    }

    fn reach(&mut self, index: usize, registers: &Registers) {
        if let Some(known) = self.blocks.get_mut(&index) {
            if known.merge(registers) {
                self.waiting.insert(index);
            }
            return;
        }
        // The new block may cut another short, which must then hand its registers over.
        if let Some((&before, _)) = self.blocks.range(..index).next_back() {
            self.waiting.insert(before);
        }
        self.blocks.insert(index, *registers);
        self.waiting.insert(index);
    }

    pub fn run(mut self, work: &mut Work) -> Result<Findings> {
        while let Some(first) = self.waiting.pop_first() {
            let steps = self.run_block(first);
            work.read(steps as u64 + 1)?;
        }
        // Only what is found with the settled registers counts.
        self.findings = Findings::default();
        let firsts: Vec<_> = self.blocks.keys().copied().collect();
        for first in firsts {
            self.run_block(first);
        }
        Ok(self.findings)
    }

    /// Gives how many instructions it ran.
    fn run_block(&mut self, first: usize) -> usize {
        let instructions = &self.code.instructions;
        let mut registers = self.blocks.get(&first).copied().unwrap_or_default();
        let next_block = self.blocks.range(first + 1..).next();
        let next_block = next_block.map(|(&index, _)| index);
        let end = next_block.unwrap_or(instructions.len());
        for (index, instruction) in (first..end).zip(instructions.get(first..).unwrap_or_default())
        {
            self.step(instruction, &mut registers);
            match instruction.role {
                Role::Jump | Role::SetPc | Role::AddPc => self.jump(instruction, &registers),
                Role::Branch => {
                    self.jump(instruction, &registers);
                    self.reach(index + 1, &registers);
                }
                Role::End => {}
                _ => continue,
            }
            return index - first;
        }
        match next_block {
            Some(next) => self.reach(next, &registers),
            None => self.lose_any(&registers, "It runs past the end of its symbol."),
        }
        end - first
    }

    fn lose_any(&mut self, registers: &Registers, reason: &'static str) {
        if registers.has_pointer() {
            self.findings.kernarg.lose(reason);
        }
    }

    fn leave(&mut self, registers: &Registers) {
        self.lose_any(registers, JUMPS_AWAY);
        self.findings.partial.get_or_insert(JUMPS_AWAY);
    }

    fn jump(&mut self, instruction: &Instruction, registers: &Registers) {
        let is_return =
            instruction.role == Role::SetPc && instruction.operands[0] == RETURN_ADDRESS;
        match target(instruction, registers) {
            Some(offset) if self.enter(offset, registers) => {}
            Some(offset) => {
                self.lose_any(registers, JUMPS_AWAY);
                self.findings.callees.push(offset);
            }
            None if is_return && !self.is_kernel => {}
            None => self.leave(registers),
        }
    }

    fn call(&mut self, instruction: &Instruction, registers: &Registers) {
        self.lose_any(registers, IN_CALL);
        match target(instruction, registers) {
            // A subroutine of an assembly kernel is counted with the kernel already.
            Some(offset) if (0..4 * self.code.starts.len() as i64).contains(&offset.into()) => {}
            Some(offset) => self.findings.callees.push(offset),
            None => self.findings.partial = Some(CALL_NOT_FOLLOWED),
        }
    }

    #[inline]
    fn step(&mut self, instruction: &Instruction, registers: &mut Registers) {
        let [first, second] = instruction.operands;
        let mut sources = instruction.sources;
        match instruction.role {
            Role::Copy => {
                let values = [first, high_half(first)].map(|half| registers.get(half));
                return self.write(instruction, values, registers);
            }
            Role::Add | Role::AddInPlace => {
                let high_halves = [first, second].map(|operand| registers.get(high_half(operand)));
                let is_vague = high_halves.into_iter().any(Value::is_pointer);
                let high = if is_vague { Value::Vague } else { Value::Other };
                let low = sum(first, second, registers);
                return self.write(instruction, [low, high], registers);
            }
            Role::GetPc => {
                let address = Value::at(Base::Code, instruction.end as i32);
                return self.write(instruction, [address, Value::Other], registers);
            }
            Role::Prefetch => return,
            Role::Load | Role::LoadByte | Role::LoadShort => {
                self.load(instruction, registers);
                if let Operand::Sgpr(base) = first {
                    sources &= !(1 << base);
                }
            }
            Role::BufferLoad if registers.get(first) == Value::Scratch => {
                self.findings.stack_loads += 1;
            }
            Role::BufferStore if registers.get(first) == Value::Scratch => {
                self.findings.stack_stores += 1;
            }
            Role::SwapPc | Role::Call => self.call(instruction, registers),
            Role::Leave => self.leave(registers),
            Role::Opaque => self.lose_any(
                registers,
                "It has an instruction, such as an image access, whose registers are not decoded.",
            ),
            _ => {}
        }
        if registers.has_pointer_in(sources) {
            self.findings.kernarg.lose(ESCAPES);
        }
        registers.clear(instruction.results);
    }

    fn write(&mut self, instruction: &Instruction, values: [Value; 2], registers: &mut Registers) {
        let halves = [instruction.destination, high_half(instruction.destination)];
        for (half, value) in halves
            .into_iter()
            .zip(values)
            .take(instruction.width as usize)
        {
            match half {
                Operand::Sgpr(register) => registers.set(register, value),
                _ if value.is_pointer() => self.findings.kernarg.lose(ESCAPES),
                _ => {}
            }
        }
    }

    fn load(&mut self, instruction: &Instruction, registers: &Registers) {
        let [base, added] = instruction.operands;
        let pointer = registers.get(base);
        if !pointer.is_pointer() {
            return;
        }
        let loads = &mut self.findings.kernarg;
        let Value::Address(address) = pointer else {
            return loads.lose(COMPUTED);
        };
        let Operand::Number(added) = added else {
            return loads.lose(COMPUTED);
        };
        let size = match instruction.role {
            Role::LoadByte => 1,
            Role::LoadShort => 2,
            _ => 4 * i64::from(instruction.width),
        };
        let parts = [address.offset, added].map(i64::from);
        let offset: i64 = parts.iter().sum();
        if offset < 0 || parts.iter().any(|part| part % size.clamp(1, 4) != 0) {
            loads.lose("It loads at a negative or misaligned offset.");
        } else if address.base == Base::Kernarg {
            loads.ranges.push([offset as u64, size as u64]);
        } else if offset < KERNARG_ADDRESS.end && KERNARG_ADDRESS.start < offset + size {
            loads.lose("It loads the arguments' address from the dispatch packet.");
        }
    }
}

fn high_half(operand: Operand) -> Operand {
    match operand {
        Operand::Sgpr(register) => Operand::Sgpr(register + 1),
        _ => Operand::Other,
    }
}

fn sum(first: Operand, second: Operand, registers: &Registers) -> Value {
    let (variable, other) = match first {
        Operand::Number(_) => (second, first),
        _ => (first, second),
    };
    match (registers.get(variable), other) {
        // A linker has yet to fill in the distance.
        (
            Value::Address(Address {
                base: Base::Code, ..
            }),
            Operand::Number(0),
        ) => Value::Other,
        (Value::Address(address), Operand::Number(number)) => {
            Value::at(address.base, address.offset.wrapping_add(number))
        }
        (value, _) if value.is_pointer() || registers.get(other).is_pointer() => Value::Vague,
        (Value::Scratch, _) => Value::Scratch,
        _ => Value::Other,
    }
}

/// Where a jump or call goes, counted from the function's start.
fn target(instruction: &Instruction, registers: &Registers) -> Option<i32> {
    let end = instruction.end as i32;
    match (instruction.role, instruction.operands) {
        (Role::SetPc | Role::SwapPc, [register, _]) => match registers.get(register) {
            Value::Address(address) if address.base == Base::Code => Some(address.offset),
            _ => None,
        },
        (Role::AddPc, [Operand::Number(bytes), _]) => Some(end.wrapping_add(bytes)),
        (Role::AddPc, _) => None,
        (_, [_, Operand::Number(dwords)]) => Some(end.wrapping_add(4 * dwords)),
        _ => None,
    }
}
