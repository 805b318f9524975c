//! The table of formats: all that the rest of kernscope knows about each.
//!
//! A new [`Format`] does not compile until it has an entry here, with every field.

use itertools::Itertools;

use super::{
    Context, Explainer, amdhsa, amdil, amdpal, bitcode, cubin, directx, names, patchtokens, ptx,
    spirv, tile_ir, zebin,
};
use crate::arch::gpu::Vendor;
use crate::bytes::{Error, Region, Result};
use crate::model::{Format, Module, Target};

pub struct FormatFacts {
    /// The name that people use.
    pub title: &'static str,
    /// `None` if the format serves several vendors.
    pub vendor: Option<Vendor>,
    pub loader: Loader,
    /// Whether a program can pass the arguments as one buffer, in their declared order.
    /// If not, the driver places them.
    pub is_packed_by_launcher: bool,
    /// Whether a program picks a module by its file or symbol, whatever its target, its entry
    /// point's name and its compiler. If not, a loader picks among builds by their targets.
    pub is_loaded_by_file: bool,
    /// Whether resources are bound to classes of registers, and stages are linked by semantics.
    /// If not, shaders have Vulkan's sets and locations.
    pub has_registers: bool,
    /// The file extension under which a module is saved.
    pub extension: fn(&Module) -> &'static str,
    pub recognition: Recognition,
    pub signature: Signature,
    /// Decides by content. `head` is the first 4 KiB of the data, or all of it if that is less.
    pub matches: fn(head: &[u8], data: Region<'_>) -> bool,
    /// The scan adds the module's place and sizes, and the container's target if the module records
    /// none.
    pub read: fn(Region<'_>, &mut Context<'_>) -> Result<Module>,
    pub explainer: Explainer,
}

/// The API that takes the code to a GPU. Each has its own rules for "will it run".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loader {
    /// AMD's runtimes load machine code.
    AmdRuntime,
    /// The CUDA driver loads machine code.
    CudaDriver,
    /// The CUDA driver compiles the code for the GPU.
    CudaCompiler,
    /// The CUDA driver compiles tile kernels, for any GPU that has them.
    CudaTileCompiler,
    /// Intel's OpenCL and Level Zero runtimes load machine code.
    IntelRuntime,
    /// A Vulkan, OpenCL or Level Zero driver compiles the code for the GPU.
    SpirvCompiler,
    /// A Direct3D driver compiles the code for the GPU.
    Direct3D,
    /// No API loads it: a linker must make machine code of it first. Its kernels are not listed.
    Linker,
}

/// How sure `matches` is. Formats with surer tests are tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recognition {
    MagicNumber,
    Keywords,
    /// Some files of the format can only be told by whether their headers are plausible.
    Plausibility,
}

/// How a search finds a module that lies among other data, such as an array in a host program.
#[derive(Clone, Copy)]
pub enum Signature {
    /// By ELF's magic number and tables.
    Elf,
    Magic {
        bytes: &'static [u8],
        measure: Measure,
    },
    /// It is found only where a container lists it.
    None,
}

/// Gives the size of the module that starts the data, or `None` if its magic number is there by
/// chance.
/// It tells `spend` how many bytes it examines, and stops if that fails.
pub type Measure = fn(data: Region<'_>, spend: &dyn Fn(u64) -> Result<()>) -> Option<u64>;

impl Format {
    pub fn facts(self) -> &'static FormatFacts {
        match self {
            Self::AmdHsa => &FormatFacts {
                title: "AMD code object",
                vendor: Some(Vendor::Amd),
                loader: Loader::AmdRuntime,
                is_packed_by_launcher: true,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "hsaco",
                recognition: Recognition::MagicNumber,
                signature: Signature::Elf,
                matches: amdhsa::matches,
                read: amdhsa::read,
                explainer: amdhsa::EXPLAINER,
            },
            Self::AmdPal => &FormatFacts {
                title: "AMD PAL pipeline",
                vendor: Some(Vendor::Amd),
                loader: Loader::AmdRuntime,
                is_packed_by_launcher: false,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "elf",
                recognition: Recognition::MagicNumber,
                signature: Signature::Elf,
                matches: amdpal::matches,
                read: amdpal::read,
                explainer: amdpal::EXPLAINER,
            },
            Self::AmdIl => &FormatFacts {
                title: "AMDIL",
                vendor: Some(Vendor::Amd),
                loader: Loader::AmdRuntime,
                is_packed_by_launcher: false,
                is_loaded_by_file: false,
                has_registers: false,
                extension: amdil::extension,
                recognition: Recognition::Plausibility,
                signature: Signature::Elf,
                matches: amdil::matches,
                read: amdil::read,
                explainer: amdil::EXPLAINER,
            },
            Self::Spirv => &FormatFacts {
                title: "SPIR-V",
                vendor: None,
                loader: Loader::SpirvCompiler,
                is_packed_by_launcher: false,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "spv",
                recognition: Recognition::MagicNumber,
                signature: Signature::Magic {
                    bytes: &spirv::MAGIC,
                    measure: spirv::measure,
                },
                matches: spirv::matches,
                read: spirv::read,
                explainer: Explainer {
                    kernel: |kernel, _| names::add_from_ir_types(kernel),
                    ..Explainer::NONE
                },
            },
            Self::Zebin => &FormatFacts {
                title: "Intel zebin",
                vendor: Some(Vendor::Intel),
                loader: Loader::IntelRuntime,
                is_packed_by_launcher: false,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "zebin",
                recognition: Recognition::MagicNumber,
                signature: Signature::Elf,
                matches: |head, _| zebin::is_zebin(head),
                read: zebin::read,
                explainer: zebin::EXPLAINER,
            },
            Self::PatchTokens => &FormatFacts {
                title: "Intel patch tokens",
                vendor: Some(Vendor::Intel),
                loader: Loader::IntelRuntime,
                is_packed_by_launcher: false,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "bin",
                recognition: Recognition::MagicNumber,
                signature: Signature::Magic {
                    bytes: patchtokens::MAGIC,
                    measure: patchtokens::measure,
                },
                matches: patchtokens::matches,
                read: patchtokens::read,
                explainer: patchtokens::EXPLAINER,
            },
            Self::Cubin => &FormatFacts {
                title: "cubin",
                vendor: Some(Vendor::Nvidia),
                loader: Loader::CudaDriver,
                is_packed_by_launcher: true,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "cubin",
                recognition: Recognition::MagicNumber,
                signature: Signature::Elf,
                matches: cubin::matches,
                read: cubin::read,
                explainer: cubin::EXPLAINER,
            },
            Self::Ptx => &FormatFacts {
                title: "PTX",
                vendor: Some(Vendor::Nvidia),
                loader: Loader::CudaCompiler,
                is_packed_by_launcher: true,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "ptx",
                recognition: Recognition::Keywords,
                signature: Signature::None,
                matches: |_, data| ptx::matches(data),
                read: ptx::read,
                explainer: ptx::EXPLAINER,
            },
            Self::Bitcode => &FormatFacts {
                title: "LLVM bitcode",
                vendor: None,
                loader: Loader::Linker,
                is_packed_by_launcher: false,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "bc",
                recognition: Recognition::MagicNumber,
                signature: Signature::None,
                matches: bitcode::matches,
                read: bitcode::read,
                explainer: Explainer::NONE,
            },
            Self::TileIr => &FormatFacts {
                title: "Tile IR",
                vendor: Some(Vendor::Nvidia),
                loader: Loader::CudaTileCompiler,
                is_packed_by_launcher: false,
                is_loaded_by_file: false,
                has_registers: false,
                extension: |_| "tilebc",
                recognition: Recognition::MagicNumber,
                signature: Signature::None,
                matches: tile_ir::matches,
                read: tile_ir::read,
                explainer: Explainer::NONE,
            },
            Self::Dxbc => &FormatFacts {
                title: "DXBC",
                vendor: None,
                loader: Loader::Direct3D,
                is_packed_by_launcher: false,
                is_loaded_by_file: true,
                has_registers: true,
                extension: |_| "dxbc",
                recognition: Recognition::MagicNumber,
                signature: Signature::Magic {
                    bytes: directx::MAGIC,
                    measure: directx::measure,
                },
                matches: directx::is_dxbc,
                read: directx::read,
                explainer: directx::EXPLAINER,
            },
            Self::Dxil => &FormatFacts {
                title: "DXIL",
                vendor: None,
                loader: Loader::Direct3D,
                is_packed_by_launcher: false,
                is_loaded_by_file: true,
                has_registers: true,
                extension: |_| "dxil",
                recognition: Recognition::MagicNumber,
                // It lies in DXBC's container, so that search finds it too.
                signature: Signature::None,
                matches: directx::is_dxil,
                read: directx::read,
                explainer: directx::EXPLAINER,
            },
        }
    }

    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// The format of the module that starts the data. `head` is as for [`FormatFacts::matches`].
    pub fn detect(head: &[u8], data: Region<'_>) -> Option<Self> {
        let surest_first = [
            Recognition::MagicNumber,
            Recognition::Keywords,
            Recognition::Plausibility,
        ];
        surest_first.into_iter().find_map(|recognition| {
            Self::ALL
                .iter()
                .copied()
                .filter(|format| format.facts().recognition == recognition)
                .find(|format| (format.facts().matches)(head, data))
        })
    }
}

impl Loader {
    /// Whether the code is ready for a GPU, and not an intermediate form that must still be
    /// compiled.
    pub fn takes_machine_code(self) -> bool {
        match self {
            Self::AmdRuntime | Self::CudaDriver | Self::IntelRuntime => true,
            Self::CudaCompiler
            | Self::CudaTileCompiler
            | Self::SpirvCompiler
            | Self::Direct3D
            | Self::Linker => false,
        }
    }
}

impl Module {
    pub fn loader(&self) -> Loader {
        self.format.facts().loader
    }

    /// The target, if it tells this module from other builds of the same kernels. A Direct3D
    /// profile such as `ps_6_0` names a stage instead, and no loader chooses by it.
    pub fn build_target(&self) -> Option<&Target> {
        let target = self.target.as_ref();
        target.filter(|_| !self.format.facts().is_loaded_by_file)
    }

    /// Fails for a module of a report, whose data is its JSON.
    pub fn require_bytes(&self) -> Result<()> {
        if self.from_report {
            return Err(Error::unsupported(
                "a report only describes its modules; open the binary itself",
            ));
        }
        Ok(())
    }

    /// Whose GPUs the module is for.
    /// `None` means any vendor's: a Vulkan shader, or IR without a target.
    pub fn vendor(&self) -> Option<Vendor> {
        let by_target = || Vendor::of_target(self.target.as_ref()?);
        // Of the three vendors, only Intel has a compute runtime that takes OpenCL's kind of
        // SPIR-V.
        let by_content = || crate::arch::spirv::is_for_opencl(self).then_some(Vendor::Intel);
        self.format
            .facts()
            .vendor
            .or_else(by_target)
            .or_else(by_content)
    }

    /// The format's title with its version or flavor, as in `AMD code object v5` or `SPIR-V 1.4`.
    pub fn format_with_version(&self) -> String {
        let code_object_version = self
            .code_object_version
            .map(|version| format!("v{version}"));
        let version = code_object_version
            .as_deref()
            .or(self.spirv_version.as_deref())
            .or(self.ptx_version.as_deref())
            .or(self.tile_ir_version.as_deref())
            .or(self.flavor.as_deref());
        std::iter::once(self.format.title())
            .chain(version)
            .join(" ")
    }
}
