//! Constant expressions of integers: lengths, widths, alignments and conditions.

use super::lexer::is_word;
use super::parser::Parser;
use super::scope::Entity;
use super::types::{Layout, Type};
use crate::bytes::{Error, Result};
use crate::model::ScalarKind;

/// The binary operators, from the loosest to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy, Default)]
pub struct Integer {
    pub number: i128,
    /// The width at which it wraps, if its type is unsigned.
    unsigned_bits: Option<u32>,
}

impl Integer {
    pub fn signed(number: impl Into<i128>) -> Self {
        Self::wrapped(number.into(), None)
    }

    fn wrapped(number: i128, unsigned_bits: Option<u32>) -> Self {
        Self {
            number: unsigned_bits.map_or(number, |bits| number.rem_euclid(1 << bits)),
            unsigned_bits,
        }
    }

    /// Converts it to the type, if that is an unsigned one.
    pub fn cast(self, layout: &Layout) -> Self {
        match layout
            .lone_number()
            .map(|scalar| (scalar.kind, scalar.size))
        {
            Some((ScalarKind::Unsigned, size @ ..=8)) => {
                let converted = Self::wrapped(self.number, Some(8 * u32::from(size)));
                // Arithmetic promotes the narrow types to `int`.
                if size < 4 {
                    Self::signed(converted.number)
                } else {
                    converted
                }
            }
            _ => Self::signed(self.number),
        }
    }

    /// `None` on overflow or a division by zero.
    fn apply(self, operator: &str, other: Self) -> Option<Self> {
        let left = self.number;
        let right = other.number;
        let truth = |holds: bool| Some(Self::signed(holds));
        let shift = || u32::try_from(right).ok().filter(|&bits| bits < 64);
        let number = match operator {
            "||" => return truth(left != 0 || right != 0),
            "&&" => return truth(left != 0 && right != 0),
            "==" => return truth(left == right),
            "!=" => return truth(left != right),
            "<" => return truth(left < right),
            ">" => return truth(left > right),
            "<=" => return truth(left <= right),
            ">=" => return truth(left >= right),
            "<<" => left.checked_mul(1 << shift()?)?,
            ">>" => left >> shift()?,
            "|" => left | right,
            "^" => left ^ right,
            "&" => left & right,
            "+" => left.checked_add(right)?,
            "-" => left.checked_sub(right)?,
            "*" => left.checked_mul(right)?,
            "/" => left.checked_div(right)?,
            _ => left.checked_rem(right)?,
        };
        let result = Self::wrapped(number, self.unsigned_bits.max(other.unsigned_bits));
        (result.number.unsigned_abs() <= u64::MAX.into()).then_some(result)
    }

    fn of_literal(text: &str) -> Option<Self> {
        if let [b'\'', letter, b'\''] = text.as_bytes() {
            return Some(Self::signed(*letter));
        }
        let text = text.to_ascii_lowercase().replace('\'', "");
        let digits = text.trim_end_matches(['u', 'l', 'z']);
        let suffix = text.strip_prefix(digits)?;
        let (radix, digits) = match digits.split_at_checked(2) {
            Some(("0x", digits)) => (16, digits),
            Some(("0b", digits)) => (2, digits),
            _ if digits.starts_with('0') => (8, digits),
            _ => (10, digits),
        };
        let number = u64::from_str_radix(digits, radix).ok()?;
        let is_wide = suffix.contains(['l', 'z']) || number > u32::MAX.into();
        let bits = if is_wide { 64 } else { 32 };
        Some(Self::wrapped(
            number.into(),
            suffix.contains('u').then_some(bits),
        ))
    }
}

impl Parser {
    pub fn constant(&mut self) -> Result<Integer> {
        self.conditional(false)
    }

    /// A `>` ends it.
    pub fn template_constant(&mut self) -> Result<Integer> {
        self.conditional(true)
    }

    /// A constant that counts something, which `what` names.
    pub fn count(&mut self, what: &str) -> Result<u64> {
        let number = self.constant()?.number;
        u64::try_from(number).map_err(|_| self.error(format_args!("{what} cannot be {number}")))
    }

    fn conditional(&mut self, is_in_angles: bool) -> Result<Integer> {
        let condition = self.binary(0, is_in_angles)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let if_true = self.nested(Self::constant)?;
        self.expect(":")?;
        let if_false = self.nested(|parser| parser.conditional(is_in_angles))?;
        Ok(if condition.number != 0 {
            if_true
        } else {
            if_false
        })
    }

    fn binary(&mut self, loosest: usize, is_in_angles: bool) -> Result<Integer> {
        let mut value = self.nested(Self::operand)?;
        while let Some((level, operator)) = self.operator()
            && level >= loosest
            && !(is_in_angles && self.peek() == ">")
        {
            self.position += if operator == ">>" { 2 } else { 1 };
            let right = self.nested(|parser| parser.binary(level + 1, is_in_angles))?;
            let failure = || self.error(format_args!("the {operator} overflows or divides by 0"));
            value = value.apply(operator, right).ok_or_else(failure)?;
        }
        Ok(value)
    }

    fn operator(&self) -> Option<(usize, &'static str)> {
        let is_shift = self.peek() == ">" && self.peek_second() == ">";
        let next = if is_shift { ">>" } else { self.peek() };
        OPERATORS.iter().enumerate().find_map(|(level, operators)| {
            Some((level, *operators.iter().find(|known| **known == next)?))
        })
    }

    fn operand(&mut self) -> Result<Integer> {
        let start = self.position;
        let next = self.peek().to_owned();
        self.position += 1;
        match next.as_str() {
            "+" | "-" | "~" | "!" => {
                let operand = self.nested(Self::operand)?;
                let number = match next.as_str() {
                    "!" => return Ok(Integer::signed(operand.number == 0)),
                    "-" => -operand.number,
                    "~" => !operand.number,
                    _ => operand.number,
                };
                Ok(Integer::wrapped(number, operand.unsigned_bits))
            }
            "true" | "false" => Ok(Integer::signed(next == "true")),
            "sizeof" | "alignof" | "_Alignof" | "__alignof" | "__alignof__" => {
                let layout = self.bracketed("(", Self::type_name)?.layout?;
                let bytes = if next == "sizeof" {
                    layout.size
                } else {
                    layout.align
                };
                Ok(Integer::wrapped(bytes.into(), Some(64)))
            }
            "static_cast" => {
                self.expect("<")?;
                let target = self.type_name()?;
                self.expect(">")?;
                self.cast_operand(target)
            }
            _ if next.starts_with(|first: char| first.is_ascii_digit() || first == '\'') => {
                let wrong = || self.error_at(start, format_args!("{next} is not an integer"));
                Integer::of_literal(&next).ok_or_else(wrong)
            }
            _ => {
                self.position = start;
                self.cast_or_name()
            }
        }
    }

    fn cast_or_name(&mut self) -> Result<Integer> {
        let start = self.position;
        if self.peek() == "(" {
            return match self.attempt(|parser| parser.bracketed("(", Self::known_type)) {
                Some(target) => self.cast_operand(target),
                None => self.bracketed("(", Self::constant),
            };
        }
        if self.starts_type()
            && let Some(target) = self.attempt(Self::known_specifiers)
        {
            return self.cast_operand(target);
        }
        if self.peek() != "::" && !is_word(self.peek()) {
            return Err(self.unexpected("a number"));
        }
        match self.name(false)? {
            Some(Entity::Constant(value)) => value,
            _ => Err(self.unknown_value(&self.spelling(start..self.position), start)),
        }
    }

    pub fn unknown_value(&self, name: &str, index: usize) -> Error {
        let advice = "Write the number, or add its #define above";
        self.error_at(
            index,
            format_args!("the value of {name} is not known. {advice}"),
        )
    }

    fn cast_operand(&mut self, target: Type) -> Result<Integer> {
        let layout = target.layout?;
        if !layout.is_integer() {
            return Err(self.error(format_args!("{} is not an integer", target.spelling)));
        }
        Ok(self.nested(Self::operand)?.cast(&layout))
    }
}
