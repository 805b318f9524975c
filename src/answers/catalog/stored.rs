//! How many of the input's bytes each module takes, where modules are compressed together with
//! other data and so no exact figure exists.

use super::Catalog;
use crate::bytes::unpack::Codec;
use crate::model::{Step, StepKind};

/// The share of its size that LZ4 data keeps when it is deflated. Measured on bitsandbytes.
const LZ4_KEEPS: f64 = 0.7;
/// The most that plain GPU code keeps. CuPy, cuRAND and bitsandbytes keep 0.13 to 0.35. Where a
/// file keeps more, the cause is other data, such as cuRAND's tables.
const CODE_KEEPS_AT_MOST: f64 = 0.35;

/// A module's bytes at one layer of compression.
#[derive(Clone, Copy)]
struct Share {
    bytes: f64,
    /// How much of them a further layer keeps. `None` if they are not compressed yet.
    keeps: Option<f64>,
}

impl Catalog {
    /// For each of `modules`, which are in file order.
    pub(super) fn stored_sizes(&self, modules: &[usize]) -> Vec<u64> {
        let plain = |&module: &usize| Share {
            bytes: self.modules[module].module.size as f64,
            keeps: None,
        };
        let mut shares: Vec<_> = modules.iter().map(plain).collect();
        self.compress_below(modules, &mut shares, 0);
        let stored = |(&module, share): (&usize, Share)| {
            let exact = self.modules[module].module.stored_size;
            exact.unwrap_or(share.bytes.round() as u64)
        };
        modules.iter().zip(shares).map(stored).collect()
    }

    /// Applies every layer of compression from step `depth` on, the innermost first.
    fn compress_below(&self, modules: &[usize], mut shares: &mut [Share], depth: usize) {
        let key = |&module: &usize| self.modules[module].branch_key(depth + 1);
        for branch in modules.chunk_by(|one, next| key(one) == key(next)) {
            let (own, rest) = shares.split_at_mut(branch.len());
            shares = rest;
            if let Some(step) = self.modules[branch[0]].module.path.get(depth) {
                self.compress_below(branch, own, depth + 1);
                compress(own, step);
            }
        }
    }
}

/// Divides a step's stored bytes among the modules in it and its other data.
fn compress(shares: &mut [Share], step: &Step) {
    let Some(unpacked_size) = step.unpacked_size else {
        return;
    };
    let mut plain = 0.0;
    let mut packed = 0.0;
    let mut packed_after = 0.0;
    for share in shares.iter() {
        match share.keeps {
            None => plain += share.bytes,
            Some(keeps) => {
                packed += share.bytes;
                packed_after += share.bytes * keeps;
            }
        }
    }
    let stored = step.size as f64;
    // Identical entries can shrink further than expected.
    let packed_scale = (stored / packed_after.max(1.0)).min(1.0);
    let left = (stored - packed_after).max(0.0);
    let other = match step.kind {
        // All else in a bundle is its header and padding, which are there for the code.
        StepKind::Bundle => 0.0,
        _ => (unpacked_size as f64 - packed - plain).max(0.0),
    };
    let average = left / (plain + other).max(1.0);
    // The other data cannot take more than its own size.
    let least = (left - other) / plain.max(1.0);
    let plain_keeps = average.min(CODE_KEEPS_AT_MOST).max(least);

    let is_lz4 = step.compression.as_deref() == Some(Codec::Lz4.name());
    for share in shares {
        share.bytes *= share
            .keeps
            .map_or(plain_keeps, |keeps| keeps * packed_scale);
        share.keeps = Some(if is_lz4 { LZ4_KEEPS } else { 1.0 });
    }
}
