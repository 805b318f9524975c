//! Bank 0 holds the driver's values and then the parameters. This tells reads of the two apart.

use super::word::{BankRead, Word};
use crate::arch::nvidia_bank::{self, MOVING_WITH_CLUSTER};
use crate::format::code::function::{PAYLOAD, Summary};
use crate::model::{ByteUse, Payload, Reads};

/// The bank with the `__constant__` variables.
pub const USER_BANK: usize = 3;

/// The bytes below the parameters, by what a read of them says.
pub struct DriverArea {
    /// All that is known to be no address of a bank, or is one of the next two.
    known: Reads,
    parameters_address: Vec<[u64; 2]>,
    user_bank_address: Vec<[u64; 2]>,
}

impl DriverArea {
    pub fn new(sm: u32) -> Self {
        let values = nvidia_bank::driver_values(sm);
        let named = |name| {
            let found = values.iter().filter(|value| value.name == name);
            found.map(|value| [value.offset, value.size]).collect()
        };
        let mut known = nvidia_bank::other_plain_values(sm).to_vec();
        known.extend(values.iter().map(|value| [value.offset, value.size]));
        Self {
            known: Reads::new(known, None),
            parameters_address: named(nvidia_bank::PARAMETER_WINDOW),
            user_bank_address: named(nvidia_bank::CONSTANT_WINDOW),
        }
    }

    /// Makes the summary's reads of bank 0 into reads of the payload.
    pub fn keep_parameters(&self, summary: &mut Summary<usize>, payload: Option<&Payload>) {
        let bank = Reads::new(std::mem::take(&mut summary.space(PAYLOAD).ranges), None);
        let base = payload.and_then(|payload| payload.base);
        if payload.is_some_and(|payload| payload.size > 0) && base.is_none() {
            let reason = "The file does not record where the parameters start.";
            summary.space(PAYLOAD).lose(reason);
        }
        let base = base.unwrap_or(u64::MAX);
        let payload_end = base.saturating_add(payload.map_or(0, |payload| payload.size));
        let is_read =
            |&[offset, size]: &[u64; 2]| bank.use_of(offset..offset + size) != ByteUse::NeverRead;
        if self.parameters_address.iter().any(is_read) {
            let reason = "It takes the address of a parameter.";
            summary.space(PAYLOAD).lose(reason);
        }
        if self.user_bank_address.iter().any(is_read) {
            let reason = "It takes the address of a __constant__ variable.";
            summary.space(USER_BANK).lose(reason);
        }
        for &[offset, size] in &bank.reads {
            let end = offset + size;
            if offset < base && self.known.use_of(offset..end.min(base)) != ByteUse::Read {
                let reason = format!(
                    "It reads a value of the driver's near c[0x0][{offset:#x}], which is not known \
                     and could be a bank's address."
                );
                summary.space(PAYLOAD).lose(reason.clone());
                summary.lose_buffers(reason);
            }
            let start = offset.max(base);
            let size = end.min(payload_end).saturating_sub(start);
            summary.space(PAYLOAD).ranges.push([start - base, size]);
        }
    }
}

/// From sm_100, the values that depend on the cluster's size are indexed loads, and a parameter's
/// load can look the same. So this demands the very instructions that compute the index.
pub fn is_cluster_value(read: &BankRead, before: &[[u8; 16]], is_uniform: bool) -> bool {
    const R2UR: usize = 0x2ca;
    const IMAD: usize = 0x824;
    const CS2R: usize = 0x805;
    const MINUS_0XA0: u64 = 0xffff_ff60;
    const SR_CGA_SIZE: u64 = 0x8a;

    let mut before = before.iter().rev().copied().map(Word::new);
    let mut register = read.index;
    // Takes the instruction before, if it has this key and writes the register that is sought.
    let mut writer = |key| {
        let word = before.next()?;
        let feeds = word.is_unconditional() && Some(word.destination()) == register;
        register = Some(word.source());
        (feeds && word.key() == key).then_some(word)
    };
    read.bank == PAYLOAD
        && MOVING_WITH_CLUSTER.contains(&read.offset)
        && (!is_uniform || writer(R2UR).is_some())
        && writer(IMAD)
            .is_some_and(|imad| imad.bits(32, 63) == MINUS_0XA0 && imad.bits(64, 71) == 255)
        && writer(CS2R).is_some_and(|cs2r| cs2r.bits(72, 79) == SR_CGA_SIZE)
}
