//! `kernscope struct`: host declarations for payloads and buffers.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use clap::builder::PossibleValue;

use super::shell::{self, Status};
use crate::answers::block::Block;
use crate::bytes::{Error, Result};
use crate::export::host::{HostFile, Language};
use crate::format::ReadOptions;
use crate::model::Log;
use crate::native::Opened;
use crate::session::jobs::FindBlocks;
use crate::text::{listed, nearest};

#[derive(clap::Args)]
pub struct HostStruct {
    /// The language to write
    #[arg(long, default_value = "c", ignore_case = true)]
    lang: Language,
    /// A file or folder with GPU code
    file: PathBuf,
    /// A kernel, mangled or not, or a buffer, by name, as SET:BINDING or by register (b0); without
    /// it, all of them
    name: Option<String>,
}

impl clap::ValueEnum for Language {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let aliases: &[&str] = if *self == Self::C {
            &["c++", "cpp"]
        } else {
            &[]
        };
        Some(PossibleValue::new(self.word()).aliases(aliases))
    }
}

impl HostStruct {
    pub fn run(self) -> Result<Status> {
        let inputs = [self.file];
        let opened = shell::open(&inputs, ReadOptions::UNITS);
        let mut file = HostFile::new(self.lang);
        let mut has_blocks = false;
        let log = shell::print_while_reading(&opened, &inputs, |out| {
            let log = each_block(&opened, self.name.as_deref(), |block| {
                if !has_blocks {
                    has_blocks = true;
                    write!(out, "{}", file.start())?;
                }
                write!(out, "{}", file.add(block))
            })?;
            if has_blocks {
                write!(out, "{}", file.end())?;
            } else if self.name.is_none() && !log.has_error() {
                // A sound input without any block still gets a file that compiles.
                write!(out, "{}", file.start())?;
                write!(out, "{}", file.end())?;
            }
            Ok(log)
        })?;
        match (shell::conclude(&log, &inputs), self.name) {
            (Status::Done, Some(name)) if !has_blocks => Err(unknown_name(&opened, &name)),
            (status, _) => Ok(status),
        }
    }
}

/// Reads the blocks that have this name, in file order.
pub fn each_block(
    opened: &Opened,
    name: Option<&str>,
    mut visit: impl FnMut(&Block) -> io::Result<()>,
) -> io::Result<Log> {
    let task = FindBlocks {
        name: name.map(Into::into),
    };
    opened.visit(task, |blocks| blocks.iter().try_for_each(&mut visit))
}

/// The error for a name that no block has. It suggests the nearest names.
pub fn unknown_name(opened: &Opened, name: &str) -> Error {
    let mut names = BTreeSet::new();
    let gather = |block: &Block| {
        names.insert(block.owner.clone());
        Ok(())
    };
    each_block(opened, None, gather).ok();
    let nearest = nearest(name, names.iter().map(String::as_str));
    let hint = if nearest.is_empty() {
        "the file has none".into()
    } else {
        format!("the nearest: {}", listed(&nearest))
    };
    Error::usage(format!(
        "no kernel with arguments or buffers, and no buffer, is named {name}; {hint}"
    ))
}
