//! What the SGPRs are known to hold at one place in the code.
//!
//! Only the low half of an address is followed. No load can do without it, and assembly kernels
//! mask the high half.

use super::decode::{Operand, Sgprs};

/// More than real code keeps. A pointer that finds no room becomes vague.
const MOST_ADDRESSES: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    Kernarg,
    /// The dispatch packet, which holds the kernarg address too.
    Dispatch,
    /// The start of the function that is being read.
    Code,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Address {
    pub base: Base,
    pub offset: i32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Address(Address),
    /// Possibly an address in the kernarg segment or the dispatch packet.
    Vague,
    /// The first dword of the stack's buffer resource.
    Scratch,
    Other,
}

impl Value {
    pub fn at(base: Base, offset: i32) -> Self {
        Self::Address(Address { base, offset })
    }

    /// Whether it can lead to the kernel's arguments.
    pub fn is_pointer(self) -> bool {
        match self {
            Self::Address(address) => address.base != Base::Code,
            Self::Vague => true,
            Self::Scratch | Self::Other => false,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Registers {
    pointers: Sgprs,
    scratch: Sgprs,
    /// The registers that are in `addresses`.
    known: Sgprs,
    addresses: [Option<(u8, Address)>; MOST_ADDRESSES],
}

impl Registers {
    pub fn has_pointer_in(&self, registers: Sgprs) -> bool {
        self.pointers & registers != 0
    }

    pub fn has_pointer(&self) -> bool {
        self.pointers != 0
    }

    pub fn get(&self, operand: Operand) -> Value {
        let Operand::Sgpr(register) = operand else {
            return Value::Other;
        };
        let is_in = |registers: Sgprs| registers >> register & 1 == 1;
        let mut addresses = self.addresses.iter().flatten();
        if is_in(self.known)
            && let Some(&(_, address)) = addresses.find(|(own, _)| *own == register)
        {
            Value::Address(address)
        } else if is_in(self.pointers) {
            Value::Vague
        } else if is_in(self.scratch) {
            Value::Scratch
        } else {
            Value::Other
        }
    }

    pub fn set(&mut self, register: u8, value: Value) {
        let bit = 1 << register;
        self.clear(bit);
        if value.is_pointer() {
            self.pointers |= bit;
        }
        if value == Value::Scratch {
            self.scratch |= bit;
        }
        if let Value::Address(address) = value
            && let Some(free) = self.addresses.iter_mut().find(|entry| entry.is_none())
        {
            *free = Some((register, address));
            self.known |= bit;
        }
    }

    #[inline]
    pub fn clear(&mut self, registers: Sgprs) {
        self.pointers &= !registers;
        self.scratch &= !registers;
        if self.known & registers != 0 {
            self.forget(|register, _| registers >> register & 1 == 1);
        }
    }

    fn forget(&mut self, is_stale: impl Fn(u8, Address) -> bool) {
        for entry in &mut self.addresses {
            if let Some((register, _)) = entry.take_if(|(own, address)| is_stale(*own, *address)) {
                self.known &= !(1 << register);
            }
        }
    }

    /// Keeps what is true on this path and on the other. Says whether that changed anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        let before = (self.pointers, self.scratch, self.known);
        self.pointers |= other.pointers;
        self.scratch &= other.scratch;
        self.forget(|register, address| {
            other.get(Operand::Sgpr(register)) != Value::Address(address)
        });
        before != (self.pointers, self.scratch, self.known)
    }
}
