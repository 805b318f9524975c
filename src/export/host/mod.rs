//! Host declarations of payloads and buffers: one plan, and a small writer for each language.

mod aggregate;
mod bit_fields;
mod c;
mod names;
mod plan;
mod python;
mod rust;
mod sizes;

use std::collections::VecDeque;
use std::fmt;

use rustc_hash::FxHashMap;

use crate::answers::block::Block;
use crate::model::words;
use crate::text::{listed, printable};
use aggregate::Aggregate;

/// Up to this much text is held back, so that the comment above a declaration can list all the
/// targets that turn out to share it.
const HELD_BYTES: usize = 32 << 20;

words! {
    Language {
        C = "c",
        Rust = "rust",
        Python = "python",
    }
}

struct Syntax {
    title: &'static str,
    comment: &'static str,
    start: &'static str,
    module: Option<Wrapper>,
    aggregate: fn(&Aggregate, &mut String) -> fmt::Result,
}

/// A module around all the declarations of a file.
struct Wrapper {
    /// Takes a checksum of the declarations, for a name that other files do not have.
    open: fn(u32) -> String,
    /// Ends a whole file. A snippet leaves it out.
    end_of_program: &'static str,
    close: &'static str,
}

impl Language {
    pub fn title(self) -> &'static str {
        self.syntax().title
    }

    fn syntax(self) -> &'static Syntax {
        match self {
            Self::C => &c::SYNTAX,
            Self::Rust => &rust::SYNTAX,
            Self::Python => &python::SYNTAX,
        }
    }

    /// Declarations to paste into a program.
    pub fn snippet(self, blocks: &[Block]) -> String {
        let mut file = HostFile::new(self);
        let text: String = blocks.iter().map(|block| file.add(block)).collect();
        format!("{}{text}{}", file.start(), file.finish(false))
    }
}

/// One file of declarations, written piece by piece.
pub struct HostFile {
    syntax: &'static Syntax,
    planner: plan::Planner,
    /// Numbers the distinct layouts in order of appearance. The key is the plan's fingerprint.
    numbers: FxHashMap<u64, usize>,
    /// The declarations of the latest layouts, which are not yet written.
    held: VecDeque<Declaration>,
    held_bytes: usize,
    is_module_open: bool,
}

/// The text for one layout.
struct Declaration {
    /// The types within it that no earlier declaration has.
    parts: String,
    title: String,
    targets: Vec<String>,
    body: String,
}

impl HostFile {
    pub fn new(language: Language) -> Self {
        Self {
            syntax: language.syntax(),
            planner: plan::Planner::default(),
            numbers: FxHashMap::default(),
            held: VecDeque::new(),
            held_bytes: 0,
            is_module_open: false,
        }
    }

    pub fn start(&self) -> String {
        self.comment("GPU layouts for a little-endian host, written by kernscope.")
            + self.syntax.start
    }

    /// Adds a block, and returns the text that is now ready to be written.
    pub fn add(&mut self, block: &Block) -> String {
        let plan = self.planner.plan(block);
        if let Some(&number) = self.numbers.get(&plan.fingerprint) {
            return match &block.target {
                Some(target) => self.add_target(number, plan.name.as_deref(), target),
                None => String::new(),
            };
        }
        let mut parts = String::new();
        for part in &plan.parts {
            parts.push('\n');
            parts += &self.declare(part);
        }
        let mut body = String::new();
        for note in block.notes.iter().chain(&plan.notes) {
            body += &self.comment(note);
        }
        if let Some(whole) = &plan.whole {
            body += &self.declare(whole);
        }
        let declaration = Declaration {
            parts,
            title: block.title.clone(),
            targets: block.target.iter().map(ToString::to_string).collect(),
            body,
        };
        self.numbers.insert(plan.fingerprint, self.numbers.len());
        self.held_bytes += declaration.size();
        self.held.push_back(declaration);
        if self.held_bytes <= HELD_BYTES {
            return String::new();
        }
        self.release(HELD_BYTES)
    }

    pub fn end(self) -> String {
        self.finish(true)
    }

    fn finish(mut self, is_program: bool) -> String {
        let mut text = self.release(0);
        if let Some(module) = &self.syntax.module {
            if is_program {
                text += &indented(module.end_of_program);
            }
            text += module.close;
        }
        text
    }

    /// Notes that an earlier layout is also for `target`. If its declaration has been written
    /// already, this returns a comment that says so.
    fn add_target(&mut self, number: usize, name: Option<&str>, target: &str) -> String {
        let written = self.numbers.len() - self.held.len();
        if number < written {
            return match name {
                Some(name) => self.comment(&format!("{name} is also for {target}.")),
                None => String::new(),
            };
        }
        let targets = &mut self.held[number - written].targets;
        if !targets.iter().any(|known| known == target) {
            targets.push(target.to_owned());
        }
        String::new()
    }

    /// Returns the text of the oldest declarations, until at most `kept_bytes` are held.
    fn release(&mut self, kept_bytes: usize) -> String {
        let opening = self.open_module();
        let mut text = String::new();
        while let Some(declaration) = self.held.pop_front_if(|_| self.held_bytes > kept_bytes) {
            self.held_bytes -= declaration.size();
            text += &declaration.parts;
            text.push('\n');
            text += &self.comment(&declaration.title);
            if !declaration.targets.is_empty() {
                text += &self.comment(&format!("For {}.", listed(&declaration.targets)));
            }
            text += &declaration.body;
        }
        match &self.syntax.module {
            Some(_) => opening + &indented(&text),
            None => text,
        }
    }

    /// The start of the module, the first time that it is asked for.
    fn open_module(&mut self) -> String {
        let was_open = std::mem::replace(&mut self.is_module_open, true);
        let Some(module) = self.syntax.module.as_ref().filter(|_| !was_open) else {
            return String::new();
        };
        let mut checksum = crc32fast::Hasher::new();
        for declaration in &self.held {
            checksum.update(declaration.parts.as_bytes());
            checksum.update(declaration.title.as_bytes());
            checksum.update(declaration.targets.concat().as_bytes());
            checksum.update(declaration.body.as_bytes());
        }
        (module.open)(checksum.finalize())
    }

    fn declare(&self, aggregate: &Aggregate) -> String {
        let mut text: String = aggregate
            .notes
            .iter()
            .map(|note| self.comment(note))
            .collect();
        (self.syntax.aggregate)(aggregate, &mut text).ok();
        text
    }

    fn comment(&self, text: &str) -> String {
        format!("{} {}\n", self.syntax.comment, comment_text(text))
    }
}

impl Declaration {
    fn size(&self) -> usize {
        self.parts.len() + self.title.len() + self.body.len() + size_of::<Self>()
    }
}

impl Syntax {
    /// A comment for the end of a line.
    fn remark(&self, text: &str) -> String {
        if text.is_empty() {
            String::new()
        } else {
            format!("  {} {}", self.comment, comment_text(text))
        }
    }
}

fn indented(text: &str) -> String {
    let indent = |line| match line {
        "\n" => line.to_owned(),
        _ => format!("    {line}"),
    };
    text.split_inclusive('\n').map(indent).collect()
}

/// Makes text safe for a line comment. In C, a backslash at the end of the line, or the trigraph
/// for one, would pull the next line into the comment.
fn comment_text(text: &str) -> String {
    let text = printable(text).trim_end().replace("??", "? ? ");
    if text.ends_with('\\') {
        text + "."
    } else {
        text
    }
}
