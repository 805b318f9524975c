//! Joins what the notes say of each kernel with its symbols and its descriptor.

use super::descriptor::RawDescriptor;
use super::record::KernelRecord;
use super::{layout, printf, remarks};
use crate::bytes::{Error, Result, limits};
use crate::format::amdgpu::{CodeObject, EntryPoint, EntryPoints};
use crate::format::code::amd::CodeReader;
use crate::format::{Context, ReadOptions};
use crate::model::IsaVersion;
use crate::model::{Fact, Kernel, Module, Payload, Remark, Target};

pub struct ModuleBuilder<'a, 'c> {
    object: &'a CodeObject<'a>,
    entry_points: &'a EntryPoints<'a>,
    /// The entry points of the full symbol table. It is read when `entry_points` lacks a kernel.
    with_local: Option<EntryPoints<'a>>,
    pub context: &'a mut Context<'c>,
    module: Module,
    isa: Option<IsaVersion>,
    code_reader: CodeReader<'a>,
    /// For each entry point, whether some metadata describes it.
    described: Vec<bool>,
    records: u64,
    bad_printfs: u64,
}

impl<'a, 'c> ModuleBuilder<'a, 'c> {
    pub fn new(
        module: Module,
        object: &'a CodeObject<'a>,
        entry_points: &'a EntryPoints<'a>,
        context: &'a mut Context<'c>,
    ) -> Self {
        let isa = module.target.as_ref().and_then(Target::amd_version);
        let described = vec![false; entry_points.entries.len()];
        let code_reader = CodeReader::new(&object.elf, entry_points, isa);
        let module = Module {
            kernels: Vec::with_capacity(described.len()),
            ..module
        };
        Self {
            object,
            entry_points,
            with_local: None,
            context,
            module,
            isa,
            code_reader,
            described,
            records: 0,
            bad_printfs: 0,
        }
    }

    fn options(&self) -> ReadOptions {
        self.context.options
    }

    /// Whether the next kernel is the one whose raw metadata is asked for.
    pub fn wants_facts(&self) -> bool {
        self.options().one_kernel == Some(self.module.kernels.len())
    }

    pub fn add_module_fact(&mut self, fact: impl FnOnce() -> Fact) {
        if self.options().one_kernel.is_some() {
            self.module.facts.push(fact());
        }
    }

    pub fn add_printf(&mut self, entry: &str) {
        match printf::parse(entry) {
            Some(printf) => self.module.printf.push(printf),
            None => self.bad_printfs += 1,
        }
    }

    /// An error names the record by its `index` and `offset` in the note.
    pub fn add_record(
        &mut self,
        record: Result<KernelRecord<'_>>,
        index: usize,
        offset: u64,
    ) -> Result<()> {
        self.records += 1;
        limits::KERNELS.check(self.records)?;
        if let Err(error) = record.and_then(|record| self.add_described(record)) {
            let error = error.context(format_args!("the metadata of kernel {index}"));
            self.context.error(error.at(offset));
        }
        Ok(())
    }

    fn add_described(&mut self, mut record: KernelRecord<'_>) -> Result<()> {
        let stem = record
            .symbol
            .as_deref()
            .map(|symbol| symbol.strip_suffix(".kd").unwrap_or(symbol));
        if record.kernel.name.is_empty() {
            let name = stem.ok_or_else(|| Error::damaged("it has no name"))?;
            record.kernel.name = name.into();
        }
        let entry = self.claim(stem.unwrap_or(&record.kernel.name));
        let descriptor = entry.as_ref().and_then(|entry| self.descriptor(entry));
        record.kernel.remarks = match &descriptor {
            Some(descriptor) => {
                remarks::against_descriptor(&record, descriptor, self.module.code_object_version)
            }
            None => {
                let symbol = record.symbol.as_deref().unwrap_or(&record.kernel.name);
                vec![Remark::disagreement(format!(
                    "The metadata names {symbol}, but the symbols have no such descriptor."
                ))]
            }
        };
        if let Some(role) = record.role {
            record.kernel.remarks.push(remarks::on_role(role));
        }
        self.add_kernel(record, entry.as_ref(), descriptor);
        Ok(())
    }

    /// Finds a kernel's symbols, and marks them as described.
    fn claim(&mut self, name: &str) -> Option<EntryPoint<'a>> {
        if let Some((number, entry)) = self.entry_points.find(name) {
            *self.described.get_mut(number)? = true;
            return Some(entry.clone());
        }
        let all = self
            .with_local
            .get_or_insert_with(|| EntryPoints::read(&self.object.elf).unwrap_or_default());
        all.find(name).map(|(_, entry)| entry.clone())
    }

    fn descriptor(&mut self, entry: &EntryPoint<'_>) -> Option<RawDescriptor> {
        match RawDescriptor::of_entry(entry, self.entry_points, &self.object.elf, self.isa) {
            Ok(descriptor) => descriptor,
            Err(error) => {
                self.context.error(error);
                None
            }
        }
    }

    fn add_kernel(
        &mut self,
        record: KernelRecord<'_>,
        entry: Option<&EntryPoint<'_>>,
        descriptor: Option<RawDescriptor>,
    ) {
        let KernelRecord {
            mut kernel,
            kernarg_size,
            mut payload,
            ..
        } = record;
        payload.slots.sort_by_key(|slot| slot.offset);
        let stated = kernarg_size.or_else(|| descriptor?.stated_kernarg_size());
        let covered = || {
            payload
                .slots
                .iter()
                .map(|slot| slot.offset.saturating_add(slot.size))
                .max()
        };
        if let Some(size) = stated.or_else(covered) {
            payload.size = size;
            payload.predicted = stated.is_none();
            payload.reserved = layout::reserved(&payload, self.module.code_object_version);
            kernel.payload = Some(payload);
        }
        // In version 2, the symbol's size includes the `amd_kernel_code_t` before the code.
        let kernel_code = descriptor.and_then(|descriptor| descriptor.kernel_code);
        let header_size = kernel_code.map_or(0, |code| code.code_offset);
        kernel.code_size = entry.and_then(|entry| entry.code_size()?.checked_sub(header_size));
        // Zeros stand for "not set".
        kernel.max_workgroup_size.take_if(|size| *size == 0);
        kernel
            .required_workgroup_size
            .take_if(|size| *size == [0; 3]);
        kernel.remarks.append(&mut remarks::on_layout(&kernel));
        if let Some(descriptor) = &descriptor {
            self.add_descriptor(&mut kernel, descriptor);
        }
        if self.options().wants_code(self.module.kernels.len()) {
            let symbol = entry.and_then(|entry| entry.code);
            let launch = descriptor.as_ref().and_then(RawDescriptor::launch);
            kernel.set_code(self.code_reader.read(symbol, launch));
        }
        self.module.kernels.push(kernel);
    }

    fn add_descriptor(&self, kernel: &mut Kernel, descriptor: &RawDescriptor) {
        kernel.resources.compute_unit_mode = descriptor.workgroup_processor_mode() == Some(false);
        // Occupancy needs the descriptor's register counts, so even the table's rows have them.
        kernel.descriptor = Some(if self.options().constant_data {
            descriptor.decoded()
        } else {
            descriptor.decoded_numbers()
        });
        if self.wants_facts() {
            kernel.facts.extend(descriptor.facts());
        }
    }

    /// Adds the kernels that have symbols but no metadata.
    pub fn finish(mut self) -> Module {
        let described = std::mem::take(&mut self.described);
        for (entry, is_described) in self.entry_points.entries.iter().zip(described) {
            if !is_described {
                self.add_undescribed(entry);
            }
        }
        if self.bad_printfs > 0 {
            let message = format_args!(
                "{} of the printf entries are not ID:COUNT:SIZES:FORMAT",
                self.bad_printfs
            );
            self.context
                .error(Error::damaged(message).at(self.object.elf.data.start()));
        }
        self.module
    }

    fn add_undescribed(&mut self, entry: &EntryPoint<'_>) {
        let descriptor = self.descriptor(entry);
        // Outside HSA nothing marks a shader, so every exported function counts.
        let is_shader = entry.is_exported() && self.module.code_object_version.is_none();
        if descriptor.is_none() && !is_shader {
            return;
        }
        let resources = descriptor
            .as_ref()
            .map(RawDescriptor::resources)
            .unwrap_or_default();
        let kernel = Kernel {
            resources,
            ..entry.undescribed()
        };
        let align = descriptor.and_then(|descriptor| descriptor.kernel_code?.kernarg_align);
        let record = KernelRecord {
            kernel,
            payload: Payload {
                align,
                ..Payload::default()
            },
            ..KernelRecord::default()
        };
        self.add_kernel(record, Some(entry), descriptor);
    }
}
