//! NVIDIA's machine code from sm_70 on. Each instruction names its own place in a constant bank,
//! so one pass is enough and no control flow is needed.

mod bank0;
mod table;
mod word;

use rustc_hash::FxHashMap;

pub use self::bank0::DriverArea;
use self::bank0::USER_BANK;
pub use self::table::Isa;
use self::table::{Class, Constant, Opcode};
use self::word::Word;
use super::function::{CALL_NOT_FOLLOWED, PAYLOAD, Summary};
use crate::model::Text;

pub const INSTRUCTION_BYTES: u64 = 16;
const NOP: usize = 0x918;
/// The key of a call whose target is a distance from it.
const RELATIVE_CALL: usize = 0x944;
const ABSOLUTE_CALL: usize = 0x943;

/// What a relocation or a record says that an instruction refers to.
#[derive(Clone, Copy)]
pub enum Link {
    /// The function in the section with this index.
    Function(usize),
    Driver {
        only_prints: bool,
    },
    Bank(u32),
    Undefined,
    Other,
}

/// By the instruction's index in its section.
pub type Links = FxHashMap<u64, Link>;

/// An access to the stack has the bytes that it moves.
pub enum Spill {
    Load(u64),
    Store(u64),
    InSharedMemory,
}

impl Isa {
    #[inline]
    fn opcode(&self, word: Word) -> Opcode {
        self.opcodes.get(word.key()).copied().unwrap_or_default()
    }

    /// `None` for an instruction that cannot be a spill or a refill.
    pub fn spill(&self, instruction: [u8; 16]) -> Option<Spill> {
        let word = Word::new(instruction);
        match self.opcode(word).class {
            Class::StackLoad => word.access_size().map(Spill::Load),
            Class::StackStore => word.access_size().map(Spill::Store),
            Class::Shared => Some(Spill::InSharedMemory),
            _ => None,
        }
    }

    /// Each bank is the space of the same number. Callees are the indices of sections.
    pub fn summarize(&self, code: &[u8], links: &Links) -> Summary<usize> {
        let (mut words, _) = code.as_chunks();
        while let [rest @ .., last] = words
            && Word::new(*last).key() == NOP
        {
            words = rest;
        }
        let mut pass = Pass {
            words,
            links,
            summary: Summary::new(),
            bank0: RecentReads::default(),
        };
        pass.summary.instructions = words.len() as u64;
        for (index, &bytes) in words.iter().enumerate() {
            let word = Word::new(bytes);
            let opcode = self.opcode(word);
            if opcode.is_plain {
                continue;
            }
            pass.summary.has_effects |= opcode.writes;
            match opcode.class {
                Class::Other | Class::Shared => {}
                Class::Uses(row) => pass.summary.count_uses(row.bit()),
                Class::Typed(typed) => pass.summary.count_uses(word.rows(typed, self.generation)),
                Class::StackLoad => pass.summary.scratch_loads += 1,
                Class::StackStore => pass.summary.scratch_stores += 1,
                Class::Call => pass.call(index, word),
                Class::Unknown => pass.unknown(word),
            }
            if let Some(constant) = opcode.constant {
                pass.read_bank(index, word, constant);
            }
        }
        pass.summary
    }
}

struct Pass<'a> {
    words: &'a [[u8; 16]],
    links: &'a Links,
    summary: Summary<usize>,
    bank0: RecentReads,
}

impl Pass<'_> {
    #[inline]
    fn link(&self, index: usize) -> Option<Link> {
        self.links.get(&(index as u64)).copied()
    }

    fn lose_all(&mut self, reason: Text) {
        self.summary.space(PAYLOAD).lose(reason.clone());
        self.summary.lose_buffers(reason);
    }

    fn give_up(&mut self, reason: Text) {
        self.summary.mark_partial(reason.clone());
        self.lose_all(reason);
    }

    #[cold]
    fn unknown(&mut self, word: Word) {
        if self.summary.partial.is_none() {
            let key = word.key();
            let reason = format!("It has an instruction that is not known, with opcode {key:#x}.");
            self.give_up(reason.into());
        }
    }

    fn call(&mut self, index: usize, word: Word) {
        match (self.link(index), word.key()) {
            (Some(Link::Driver { only_prints }), _) => self.summary.has_effects |= !only_prints,
            // The callee lies in the same section.
            (None, RELATIVE_CALL) => {}
            (Some(Link::Function(section)), RELATIVE_CALL | ABSOLUTE_CALL) => {
                self.summary.callees.push(section);
            }
            _ => self.give_up(CALL_NOT_FOLLOWED.into()),
        }
    }

    #[inline]
    fn read_bank(&mut self, index: usize, word: Word, constant: Constant) {
        const UNLINKED: &str = "It reads a constant at a place that the linker has yet to choose.";
        match self.link(index) {
            None => {}
            Some(Link::Bank(bank)) => return self.summary.space(bank as usize).lose(UNLINKED),
            Some(Link::Undefined) => return self.summary.space(USER_BANK).lose(UNLINKED),
            Some(_) => return self.lose_all(UNLINKED.into()),
        }
        let Some(read) = word.bank_read(constant) else {
            return self.lose_all("It has a load that could read any constant bank.".into());
        };
        if read.index.is_some() {
            let before = self.words.get(..index).unwrap_or_default();
            if !bank0::is_cluster_value(&read, before, constant != Constant::Ldc) {
                let reason = "It loads at an offset that is computed at run time.";
                self.summary.space(read.bank).lose(reason);
            }
        } else if read.bank != PAYLOAD || self.bank0.is_new(read.offset, read.size) {
            let loads = self.summary.space(read.bank);
            loads.ranges.push([read.offset, read.size]);
        }
    }
}

/// Up to sm_89 a kernel names the same few parameters thousands of times. This drops most repeats.
struct RecentReads([u32; 256]);

impl Default for RecentReads {
    fn default() -> Self {
        Self([0; _])
    }
}

impl RecentReads {
    #[inline]
    fn is_new(&mut self, offset: u64, size: u64) -> bool {
        let read = (offset << 8 | size) as u32;
        let place = (offset / 4) as usize % self.0.len();
        self.0
            .get_mut(place)
            .is_none_or(|recent| std::mem::replace(recent, read) != read)
    }
}
