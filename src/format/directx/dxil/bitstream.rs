//! LLVM's bitstream: blocks of records, each a code and a list of numbers.
//!
//! The `llvm-bitcode` crate reserves memory by the counts that a file states, so that 28 bytes can
//! end the program. Here an operand takes memory only once its bits have been read.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::bytes::{Budget, Error, Reader, Result, limits};

const MAGIC: u64 = 0xdec0_4342;
const BLOCK_INFO: u64 = 0;
/// The record of the `BLOCK_INFO` block that says whose abbreviations follow.
const SET_BLOCK: u64 = 1;

// The built-in abbreviation ids. Those that a file defines follow them.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
const WIDEST_FIELD: u64 = 32;

pub trait Visitor {
    /// Other blocks are skipped by their length.
    fn wants(&self, block: u64) -> bool;
    fn record(&mut self, block: u64, code: u64, operands: &[u64]) -> Result<()>;
}

#[derive(Clone, Copy)]
enum Operand {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    /// Of the operand that follows.
    Array,
    Char6,
    Blob,
}

type Abbreviation = Rc<[Operand]>;

struct Stream<'a> {
    bytes: &'a [u8],
    /// Where the bytes start in the file.
    start: u64,
    /// In bits.
    position: u64,
    /// The abbreviations that every block of an id starts with.
    shared: FxHashMap<u64, Vec<Abbreviation>>,
    /// A literal operand takes no bits, so the data's size alone does not bound the work.
    work: Budget,
    /// The code and operands of the latest record.
    values: Vec<u64>,
}

pub fn read(data: Reader<'_>, visitor: &mut dyn Visitor) -> Result<()> {
    let bits = 8 * data.rest().len() as u64;
    let mut stream = Stream {
        bytes: data.rest(),
        start: data.offset(),
        position: 0,
        shared: FxHashMap::default(),
        work: Budget::of(bits + limits::METADATA_VALUES.most, limits::METADATA_VALUES),
        values: Vec::new(),
    };
    let outcome = stream.module(visitor);
    outcome.map_err(|error| error.at(stream.start + stream.position.min(bits) / 8))
}

impl Stream<'_> {
    fn module(&mut self, visitor: &mut dyn Visitor) -> Result<()> {
        if self.fixed(32)? != MAGIC {
            return Err(Error::damaged("it does not start as LLVM bitcode"));
        }
        // Fewer bits than a block's header can only be padding.
        while self.bits_left() > 64 {
            if self.fixed(2)? != ENTER_BLOCK {
                return Err(Error::damaged("a record lies outside every block"));
            }
            self.block(visitor, 0)?;
        }
        Ok(())
    }

    fn bits_left(&self) -> u64 {
        (8 * self.bytes.len() as u64).saturating_sub(self.position)
    }

    fn skip(&mut self, bits: u64) -> Result<()> {
        if bits > self.bits_left() {
            return Err(Error::damaged("the bitcode is cut short"));
        }
        self.position += bits;
        Ok(())
    }

    fn align(&mut self) -> Result<()> {
        self.skip(self.position.next_multiple_of(32) - self.position)
    }

    /// `width` is at most [`WIDEST_FIELD`].
    fn fixed(&mut self, width: u64) -> Result<u64> {
        let first_bit = self.position;
        self.skip(width)?;
        let bytes = self.bytes.iter().skip((first_bit / 8) as usize).take(5);
        let window = bytes.rfold(0, |window, &byte| window << 8 | u64::from(byte));
        Ok((window >> (first_bit % 8)) & ((1 << width) - 1))
    }

    /// A number in pieces of `width` bits, whose highest says that another follows.
    fn variable(&mut self, width: u64) -> Result<u64> {
        let more = 1 << (width - 1);
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(width as usize - 1) {
            let piece = self.fixed(width)?;
            value |= (piece & (more - 1)) << shift;
            if piece & more == 0 {
                return Ok(value);
            }
        }
        Err(Error::damaged("a number has more than 64 bits"))
    }

    fn block(&mut self, visitor: &mut dyn Visitor, depth: u64) -> Result<()> {
        limits::METADATA_DEPTH.check(depth)?;
        let block = self.variable(8)?;
        let id_width = self.variable(4)?;
        self.align()?;
        let length = 32 * self.fixed(32)?;
        if block != BLOCK_INFO && !visitor.wants(block) {
            return self.skip(length);
        }
        if !(2..=WIDEST_FIELD).contains(&id_width) {
            return Err(Error::damaged(format_args!("ids of {id_width} bits")));
        }
        let end = self.position + length;
        let mut abbreviations = self.shared.get(&block).cloned().unwrap_or_default();
        self.work.claim(abbreviations.len() as u64)?;
        let mut described_block = None;
        loop {
            match self.fixed(id_width)? {
                END_BLOCK => break,
                ENTER_BLOCK => self.block(visitor, depth + 1)?,
                DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    match described_block {
                        Some(other) => self.shared.entry(other).or_default().push(abbreviation),
                        None => abbreviations.push(abbreviation),
                    }
                }
                id => {
                    self.record(id, &abbreviations)?;
                    match (block, self.values.as_slice()) {
                        (BLOCK_INFO, &[SET_BLOCK, other]) => described_block = Some(other),
                        (BLOCK_INFO, _) | (_, []) => {}
                        (_, [code, operands @ ..]) => visitor.record(block, *code, operands)?,
                    }
                }
            }
        }
        self.align()?;
        if self.position != end {
            return Err(Error::damaged("a block does not end where it says"));
        }
        Ok(())
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let count = self.variable(5)?;
        limits::METADATA_VALUES.check(count)?;
        let mut operands = Vec::new();
        for _ in 0..count {
            let is_literal = self.fixed(1)? == 1;
            operands.push(match is_literal {
                true => Operand::Literal(self.variable(8)?),
                false => self.encoding()?,
            });
        }
        Ok(operands.into())
    }

    fn encoding(&mut self) -> Result<Operand> {
        Ok(match self.fixed(3)? {
            encoding @ (1 | 2) => match (encoding, self.variable(5)?) {
                (_, 0) => Operand::Literal(0),
                (1, width @ 1..=WIDEST_FIELD) => Operand::Fixed(width),
                (2, width @ 2..=WIDEST_FIELD) => Operand::Variable(width),
                (_, width) => return Err(Error::damaged(format_args!("a field of {width} bits"))),
            },
            3 => Operand::Array,
            4 => Operand::Char6,
            5 => Operand::Blob,
            other => return Err(Error::damaged(format_args!("no encoding is {other}"))),
        })
    }

    /// Reads a record into `values`.
    fn record(&mut self, id: u64, abbreviations: &[Abbreviation]) -> Result<()> {
        self.values.clear();
        if id == UNABBREVIATED {
            self.push(Operand::Variable(6))?;
            return self.push_array(Operand::Variable(6));
        }
        let abbreviation = abbreviations.get((id - UNABBREVIATED - 1) as usize);
        let abbreviation = abbreviation
            .ok_or_else(|| Error::damaged(format_args!("abbreviation {id} is not defined")))?;
        let mut operands = abbreviation.iter().copied();
        while let Some(operand) = operands.next() {
            match operand {
                Operand::Array => self.push_array(operands.next().unwrap_or(Operand::Array))?,
                // DXIL's blocks keep nothing in blobs.
                Operand::Blob => {
                    let size = self.variable(6)?;
                    self.align()?;
                    self.skip(size.saturating_mul(8))?;
                    self.align()?;
                }
                scalar => self.push(scalar)?,
            }
        }
        Ok(())
    }

    fn push_array(&mut self, element: Operand) -> Result<()> {
        let length = self.variable(6)?;
        (0..length).try_for_each(|_| self.push(element))
    }

    fn push(&mut self, operand: Operand) -> Result<()> {
        self.work.claim(1)?;
        limits::METADATA_VALUES.check(self.values.len() as u64)?;
        let value = match operand {
            Operand::Literal(value) => value,
            Operand::Fixed(width) => self.fixed(width)?,
            Operand::Variable(width) => self.variable(width)?,
            Operand::Char6 => CHAR6.get(self.fixed(6)? as usize).map_or(0, |&c| c.into()),
            Operand::Array | Operand::Blob => {
                return Err(Error::damaged("an array's elements are not numbers"));
            }
        };
        self.values.push(value);
        Ok(())
    }
}
