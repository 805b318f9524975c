//! A dump's values, for a terminal and as JSON.

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;

use crate::answers::layout::{ByteMap, ROW_BYTES};
use crate::answers::values::{Line, Values};
use crate::dump::Dump;
use crate::model::ByteUse;
use crate::text::{counted, printable};

/// Longer text pushes the rest of its line aside and does not widen the column.
const WIDEST_COLUMN: usize = 48;
/// Two digits and a space for each byte.
const ROW_CHARACTERS: usize = 3 * ROW_BYTES as usize;

pub struct ValuesReport<'a> {
    pub title: &'a str,
    pub target: Option<&'a str>,
    pub map: &'a ByteMap,
    pub dump: &'a Dump,
    pub values: &'a Values,
}

#[derive(Serialize)]
struct Json<'a> {
    layout: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<&'a str>,
    dump: DumpJson<'a>,
    notes: &'a [String],
    hints: Vec<HintJson<'a>>,
    values: Vec<ValueJson<'a>>,
}

#[derive(Serialize)]
struct DumpJson<'a> {
    size: usize,
    read_as: &'a str,
    doubts: &'a [String],
    alternatives: Vec<&'static str>,
    skipped_lines: &'a [usize],
}

/// A hint about the whole dump has no name and no offset.
#[serde_with::apply(Option => #[serde(skip_serializing_if = "Option::is_none")])]
#[derive(Serialize)]
struct HintJson<'a> {
    name: Option<&'a str>,
    offset: Option<u64>,
    text: &'a str,
}

#[serde_with::apply(Option => #[serde(skip_serializing_if = "Option::is_none")])]
#[derive(Serialize)]
struct ValueJson<'a> {
    name: &'a str,
    offset: u64,
    size: u64,
    value: &'a str,
    other_reading: Option<&'a str>,
    #[serde(rename = "use")]
    used: Option<&'static str>,
}

impl ValuesReport<'_> {
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { dump, values, .. } = self;
        let of_length = values.length_hint.iter().map(|text| HintJson {
            name: None,
            offset: None,
            text,
        });
        let of_values = values.hints().map(|(value, text)| HintJson {
            name: Some(&value.name),
            offset: Some(value.offset - values.origin),
            text,
        });
        let data = values.list.iter().filter(|value| !value.is_padding());
        let data = data.map(|value| ValueJson {
            name: &value.name,
            offset: value.offset - values.origin,
            size: value.size,
            value: &value.text,
            other_reading: value.aside.as_deref(),
            used: self
                .use_of(Line(std::slice::from_ref(value)))
                .map(ByteUse::text),
        });
        let json = Json {
            layout: self.title,
            target: self.target,
            dump: DumpJson {
                size: dump.bytes.len(),
                read_as: &dump.form,
                doubts: &dump.doubts,
                alternatives: dump.alternatives.iter().map(|other| other.word()).collect(),
                skipped_lines: &dump.skipped_lines,
            },
            notes: &values.notes,
            hints: of_length.chain(of_values).collect(),
            values: data.collect(),
        };
        serde_json::to_writer_pretty(&mut *out, &json)?;
        writeln!(out)
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { dump, values, .. } = self;
        let target = self.target.map(|target| format!(", for {target}"));
        write_line(
            out,
            &format!("{}{}", self.title, target.unwrap_or_default()),
        )?;
        write_line(out, &dump.summary())?;
        for sentence in dump.doubts.iter().chain(&values.notes) {
            write_line(out, sentence)?;
        }
        if !dump.alternatives.is_empty() {
            let mut flags = dump
                .alternatives
                .iter()
                .map(|other| format!("--as {}", other.word()));
            write_line(
                out,
                &format!("For another reading, give {}.", flags.join(" or ")),
            )?;
        }
        writeln!(out)?;
        self.write_table(out)?;

        let hints = values.hints().map(|(value, hint)| {
            format!(
                "{} at {}: {hint}",
                value.name,
                self.map.offset_text(value.offset)
            )
        });
        let hints: Vec<_> = values.length_hint.iter().cloned().chain(hints).collect();
        if !hints.is_empty() {
            write_line(out, "")?;
            write_line(out, &format!("{}:", counted(hints.len() as u64, "hint")))?;
        }
        hints
            .iter()
            .try_for_each(|hint| write_line(out, &format!("  {hint}")))
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows: Vec<_> = self
            .values
            .lines()
            .flat_map(|line| self.rows(line))
            .collect();
        let [offset_width, name_width, type_width, value_width] = std::array::from_fn(|column| {
            let widest = rows.iter().map(|row| row[column].chars().count()).max();
            widest.unwrap_or(0).min(WIDEST_COLUMN)
        });
        for [offset, name, type_name, value, remarks] in &rows {
            let line = format!(
                "{offset:>offset_width$}  {name:name_width$}  {type_name:type_width$}  \
                 {value:value_width$}  {remarks}"
            );
            write_line(out, &line)?;
        }
        Ok(())
    }

    /// Bytes without a type take a row for each 16.
    fn rows(&self, line: Line<'_>) -> Vec<[String; 5]> {
        let first = line.first();
        let text = line.text();
        let width = if first.is_bytes() {
            ROW_CHARACTERS
        } else {
            usize::MAX
        };
        let mut parts = text.as_bytes().chunks(width).map(String::from_utf8_lossy);
        let offset_text = |row: u64| self.map.offset_text(first.offset + row * ROW_BYTES);

        let never_read = self.use_of(line).filter(|&used| used == ByteUse::NeverRead);
        let mut remarks = line
            .has_hint()
            .then_some("<- hint")
            .into_iter()
            .chain(never_read.map(ByteUse::text))
            .chain(line.asides());
        let type_name = if first.is_padding() {
            ""
        } else {
            element_type(&self.map.fields[first.field].type_name)
        };
        let mut rows = vec![[
            offset_text(0),
            line.name().into(),
            type_name.into(),
            parts.next().unwrap_or_default().into(),
            remarks.join("; "),
        ]];
        for (row, part) in (1..).zip(parts) {
            rows.push([
                offset_text(row),
                String::new(),
                String::new(),
                part.into(),
                String::new(),
            ]);
        }
        rows
    }

    fn use_of(&self, line: Line<'_>) -> Option<ByteUse> {
        let first = line.first();
        let last = line.0.last()?;
        let is_gap = first.is_padding() || self.map.fields[first.field].role.is_gap();
        self.map
            .use_of(first.offset..last.offset + last.size)
            .filter(|_| !is_gap)
    }
}

fn write_line(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", printable(text.trim_end()))
}

/// A row holds one element of an array, so `float[2][3]` loses its lengths.
fn element_type(mut type_name: &str) -> &str {
    while let Some((element, _)) = type_name
        .strip_suffix(']')
        .and_then(|open| open.rsplit_once('['))
    {
        type_name = element;
    }
    type_name
}
