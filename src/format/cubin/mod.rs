//! NVIDIA's cubins: ELF files of machine code, linked or relocatable.

mod banks;
mod code;
mod facts;
mod header;
mod kernel;
mod records;
mod sections;
mod spills;

use code::CodeReader;
use header::Origin;
use kernel::{Function, Usage};
use sections::Sections;

use super::{Context, Explainer, ReadOptions, cuda, names};
use crate::arch::nvidia_bank::declared_shared_bytes;
use crate::bytes::elf::{self, Elf, Symbol};
use crate::bytes::{Error, Region, Result, limits};
use crate::model::{Format, Kernel, Module, Remark, Scope};

const EM_CUDA: u16 = 190;
const E_MACHINE_OFFSET: u64 = 18;
/// The bit of a symbol's `st_other` that marks a kernel.
const ENTRY_POINT: u8 = 0x10;

pub const EXPLAINER: Explainer = Explainer {
    kernel: explain_kernel,
    module: banks::explain_module_banks,
};

pub fn matches(head: &[u8], _: Region<'_>) -> bool {
    elf::Header::parse(head).is_some_and(|header| header.machine == EM_CUDA)
}

pub fn read(data: Region<'_>, context: &mut Context<'_>) -> Result<Module> {
    let elf = Elf::parse(data)?;
    if elf.header.machine != EM_CUDA {
        return Err(data.damaged(
            E_MACHINE_OFFSET,
            format_args!("the ELF file is for machine {}", elf.header.machine),
        ));
    }
    let table = elf
        .section(".symtab")
        .ok_or_else(|| data.damaged(0, "there is no symbol table to name the kernels"))?;
    let symbols = elf.symbols_in(table)?;
    let mut sections = Sections::index(&elf)?;
    let module_sections = sections.take_module();
    let origin = context.or_report(Origin::read(&elf), "the toolkit's notes");
    let mut usage = Usage::default();
    if let Some(info) = module_sections.info {
        context.or_report(kernel::read_usage(&elf, info, &mut usage), ".nv.info");
    }

    let code_reader = context
        .options
        .code
        .then(|| CodeReader::new(&elf, &symbols, &module_sections.banks));
    let mut module = Module {
        relocatable: elf.header.kind == elf::ET_REL,
        producer: origin.producer(),
        toolkit_version: origin.toolkit.clone(),
        kernels: kernels(&elf, &symbols, sections, &usage, code_reader, context)?,
        ..Module::new(Format::Cubin)
    };
    names::add_from_debug_info(&elf, &mut module.kernels, context);
    set_target(&mut module, &elf, context);
    if context.options.constant_data {
        let banks = banks::of_module(&elf, &symbols, &module_sections.banks);
        module.constant_buffers = context.or_report(banks, "constant banks");
    }
    if context.options.one_kernel.is_some() {
        module.facts = facts::of_module(&elf, &origin, module_sections.info);
    }
    Ok(module)
}

/// Prefers the container's target where the two agree, as only a fatbin records the suffix `f`.
fn set_target(module: &mut Module, elf: &Elf<'_>, context: &mut Context<'_>) {
    let sm = header::sm(&elf.header);
    match context.target {
        // An entry can lack a suffix that its cubin has, as that of a tile kernel does.
        Some(stated) if stated.sm() == Some(sm) && stated.scope() == Scope::Baseline => {}
        Some(stated) if stated.sm() == Some(sm) => {
            module.target = Some(stated.clone());
            return;
        }
        Some(stated) => {
            let text =
                format!("Its container lists it as {stated}, but its own header says sm_{sm}.");
            module.remarks.push(Remark::disagreement(text));
        }
        None => {}
    }
    let is_exact = context.or_report(header::is_exact_target(elf), ".nv.compat");
    let suffix = if is_exact { "a" } else { "" };
    module.target = Some(format!("sm_{sm}{suffix}").into());
}

fn kernels<'a>(
    elf: &'a Elf<'a>,
    symbols: &[Symbol<'_>],
    mut sections: Sections<'a>,
    usage: &Usage,
    mut code_reader: Option<CodeReader<'_>>,
    context: &mut Context<'_>,
) -> Result<Vec<Kernel>> {
    // Section 0 marks a kernel that this module launches but does not define.
    let is_kernel = |symbol: &Symbol<'_>| {
        symbol.kind == elf::STT_FUNC && symbol.other & ENTRY_POINT != 0 && symbol.section != 0
    };
    let count = symbols.iter().filter(|symbol| is_kernel(symbol)).count();
    limits::KERNELS.check(count as u64)?;
    let mut kernels = Vec::with_capacity(count);
    let mut name_bytes = 0;
    for (index, symbol) in symbols
        .iter()
        .enumerate()
        .filter(|(_, symbol)| is_kernel(symbol))
    {
        let name = symbol.name();
        name_bytes += name.len() as u64;
        limits::SYMBOL_NAME_BYTES.check(name_bytes)?;
        let kernel = match elf.sections.get(symbol.section) {
            Some(code) => {
                let function = Function {
                    symbol: index,
                    code,
                    code_index: symbol.section,
                    sections: sections.take(&name),
                };
                let code_reader = code_reader.as_mut();
                read_kernel(
                    elf,
                    &function,
                    usage,
                    code_reader,
                    context.options,
                    kernels.len(),
                )
            }
            None => Err(Error::damaged("its code section does not exist")),
        };
        match kernel {
            Ok(kernel) => kernels.push(Kernel {
                name: name.into_owned(),
                ..kernel
            }),
            Err(error) => context.error(error.context(format_args!("kernel {name}"))),
        }
    }
    Ok(kernels)
}

fn read_kernel(
    elf: &Elf<'_>,
    function: &Function<'_>,
    usage: &Usage,
    code_reader: Option<&mut CodeReader<'_>>,
    options: ReadOptions,
    index: usize,
) -> Result<Kernel> {
    let mut kernel = function.kernel(elf, usage)?;
    if options.constant_data && options.covers(index) {
        kernel.constant_buffers = function.sections.banks.iter().map(banks::buffer).collect();
        kernel.constant_buffers.sort_by_key(|bank| bank.slot);
    }
    if let Some(code_reader) = code_reader
        && options.covers(index)
    {
        kernel.set_code(code_reader.read(function, &kernel));
    }
    if options.one_kernel == Some(index) {
        kernel.facts = facts::of_kernel(elf, function, usage);
    }
    Ok(kernel)
}

fn explain_kernel(kernel: &mut Kernel, module: &Module) {
    let sm = cuda::sm_of(module);
    cuda::explain_parameters(kernel, module);
    banks::explain_kernel_banks(kernel, sm);
    let declared = |size| declared_shared_bytes(sm, module.relocatable, size);
    if let Some(declared) = kernel.resources.shared_bytes.and_then(declared) {
        let text = format!(
            "The shared size includes 1,024 bytes that the system reserves from sm_90 on, \
             which leaves {declared} for the kernel's variables. \
             Dynamic shared memory is given at launch, and a cubin does not record it."
        );
        kernel.remarks.push(Remark::note(text));
    }
}
