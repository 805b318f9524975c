//! `--names`: declarations that name the bytes of kernels and blocks that were built without names.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;

use crate::answers::user_names::NameRequest;
use crate::bytes::{Error, Region, Result};
use crate::format::declarations::Abi;
use crate::format::host_types::read_text;
use crate::native::Files;
use crate::session::jobs::Sources;

#[derive(clap::Args)]
pub struct NameFlags {
    /// Name unnamed bytes after the structs and kernel signatures in this C or C++ file that fit
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// The rules that lay that file out: Linux's or Windows'. Without it, sysv
    #[arg(long, ignore_case = true, requires = "names")]
    abi: Option<Abi>,
    /// The struct or signature of that file to take, where several fit
    #[arg(long = "struct", value_name = "NAME", requires = "names")]
    chosen: Option<String>,
}

impl clap::ValueEnum for Abi {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.word()))
    }
}

impl NameFlags {
    pub fn is_given(&self) -> bool {
        self.names.is_some()
    }

    /// Fails before any output if the file cannot be read.
    pub fn request(&self) -> Result<Option<NameRequest>> {
        let read = |path: &Path| {
            self.read(path)
                .map_err(|error| error.context(path.display()))
        };
        self.names.as_deref().map(read).transpose()
    }

    fn read(&self, path: &Path) -> Result<NameRequest> {
        if path.is_dir() {
            return Err(Error::usage("it is a folder; name one file"));
        }
        let (files, _) = Files::list(&[path]);
        let abi = self.abi.unwrap_or_default();
        let request = NameRequest {
            source: Region::of_source(&*files.open(0)?, |data| read_text(data, abi))?,
            chosen: self.chosen.clone(),
        };
        request.check()?;
        Ok(request)
    }
}
