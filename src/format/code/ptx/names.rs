//! The names that a body is searched for, and a quick test that rules most instructions out.

use rustc_hash::FxHashMap;

use super::statements::is_word;

/// A place in the payload or in a `.const` variable.
#[derive(Clone, Copy)]
pub struct Place {
    pub space: usize,
    pub offset: i64,
}

pub type Places<'a> = FxHashMap<&'a str, Place>;

/// The last two bytes of some names: by the last, a bit for each that comes before it.
#[derive(Clone)]
pub struct Endings([u64; 256]);

impl Endings {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut endings = Self([0; _]);
        for name in names {
            endings.add(name);
        }
        endings
    }

    pub fn add(&mut self, name: &str) {
        let (last, bits) = match *name.as_bytes() {
            [.., before, last] => (last, 1 << (before % 64)),
            [last] => (last, u64::MAX),
            [] => return,
        };
        if let Some(entry) = self.0.get_mut(usize::from(last)) {
            *entry |= bits;
        }
    }

    /// Whether a word of the operands could be one of the names. This runs over most of a module's
    /// text, so it has no branch that depends on the text.
    #[inline]
    pub fn may_be_in(&self, operands: &str) -> bool {
        let mut found = 0;
        for &[before, last, after] in operands.as_bytes().array_windows() {
            let bits = self.0.get(usize::from(last)).unwrap_or(&0);
            found |= bits >> (before % 64) & u64::from(!is_word(after));
        }
        found != 0
    }
}
