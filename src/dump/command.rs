//! The command that printed a dump. Where it was pasted too, it settles what the rows leave open.

use itertools::Itertools;

use super::row::Order;

pub const TOOLS: &[&str] = &["xxd", "od", "hexdump", "hd"];

/// From the name of one of the [`TOOLS`] on. It is empty if none is known.
#[derive(Default)]
pub struct Command(String);

impl Command {
    pub fn in_line(line: &str) -> Self {
        let words = line.split_whitespace();
        let words: Vec<_> = words.skip_while(|word| !TOOLS.contains(word)).collect();
        Self(words.join(" "))
    }

    pub fn tool(&self) -> Option<&str> {
        self.0.split(' ').next().filter(|tool| !tool.is_empty())
    }

    /// The radix of the addresses, if `od` was given one with `-A`.
    pub fn radix(&self) -> Option<u32> {
        let (_, choice) = self.0.split_once(" -A")?;
        match choice.trim_start().chars().next()? {
            'd' => Some(10),
            'x' => Some(16),
            _ => None,
        }
    }

    /// Whether its flags ask for decimal numbers or characters, which can look just like hex.
    pub fn prints_decimal(&self) -> bool {
        let flags = self.flags().join(" ").replace("--format=", "-t");
        let flags = flags.replace("-t ", "-t");
        let starts: &[&str] = match self.tool() {
            Some("od") => &[
                "-td", "-tu", "-tf", "-tc", "-ta", "-d", "-i", "-l", "-s", "-f", "-c",
            ],
            Some("hexdump" | "hd") => &["-d", "-c"],
            _ => &[],
        };
        let mut flags = flags.split(' ');
        flags.any(|flag| starts.iter().any(|start| flag.starts_with(start)))
    }

    /// The words up to any pipe.
    fn flags(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ').take_while(|&word| word != "|")
    }

    /// The order that the command's flags give.
    pub fn order(&self) -> Option<Order> {
        let mut flags = self.flags();
        let is_little_endian = match self.tool()? {
            "xxd" => flags.contains("-e"),
            _ => !flags.contains("--endian=big"),
        };
        Some(if is_little_endian {
            Order::LittleEndian
        } else {
            Order::AsWritten
        })
    }
}
