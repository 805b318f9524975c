//! A module: one GPU program, and where it lies.

use super::{
    Binding, Buffer, DeviceNeed, Kernel, REVISION, RootSignature, SpecConstant, Target, Text,
    Uniform,
};

words! {
    /// All else that is known about a format is in [`Format::facts`].
    Format {
        AmdHsa = "amdhsa",
        AmdPal = "amdpal",
        AmdIl = "amdil",
        Spirv = "spirv",
        Zebin = "zebin",
        PatchTokens = "patchtokens",
        Cubin = "cubin",
        Ptx = "ptx",
        Bitcode = "bitcode",
        TileIr = "tileir",
        Dxbc = "dxbc",
        Dxil = "dxil",
    }
}

words! {
    #[derive(Default)]
    StepKind {
        /// One of several files, or a file of a folder.
        #[default]
        File = "file",
        /// A file in an archive.
        Member = "member",
        /// The content of a compressed file.
        Stream = "stream",
        Section = "section",
        /// The builds of one source file, among which a loader picks one: an offload bundle, a
        /// fatbin, a fat binary.
        Bundle = "bundle",
        /// One build in a bundle, or one image in a section.
        Entry = "entry",
        /// Bytes found by searching other data.
        Embedded = "embedded",
    }
}

words! {
    /// Something that the user can do with a module, beyond saving it.
    Action {
        Repair = "repair",
        EditMetadata = "edit_metadata",
        WriteDataSections = "write_data_sections",
        PlanBuffers = "plan_buffers",
        PredictPayload = "predict_payload",
    }
}

words! {
    RemarkKind {
        /// Two records of one fact differ, as metadata and descriptor can.
        Disagreement = "disagreement",
        /// The compiler wrote something invalid.
        CompilerFault = "compiler_fault",
        /// A slot lies at an offset that its type does not allow.
        Misaligned = "misaligned",
        /// Worth knowing, and no fault.
        Note = "note",
    }
}

/// One sentence about a module or kernel that only its format's reader can know.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Remark {
    pub kind: RemarkKind,
    pub text: String,
}

/// The library that a [`Module::kpack_key`] names.
pub fn kpack_library(key: &str) -> &str {
    key.rsplit_once('#').map_or(key, |(library, _)| library)
}

/// One kernel and its module, read with the notes and facts that explain them.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Detail {
    /// The module, with its list of kernels left empty.
    pub module: Module,
    /// The kernel's index in the module.
    pub index: usize,
    /// Absent in a module that has none.
    pub kernel: Option<Kernel>,
}

records! {
    pub struct Module {
        pub format: Format,
        pub target: Option<Target>,
        /// The containers around the module, outermost first.
        pub path: Vec<Step>,
        /// Where the module starts in its file or, if it is compressed, where the outermost
        /// compressed data does.
        pub offset: u64,
        pub size: u64,
        /// Absent where the module is compressed together with others.
        pub stored_size: Option<u64>,
        /// The host file's symbol for these bytes.
        pub label: Option<String>,
        /// Its key in a kpack archive: a library's path, `#`, and the number of a source file.
        pub kpack_key: Option<String>,
        /// An input of the device linker that is kept beside the linked code, and never runs.
        pub unlinked_copy: bool,
        pub relocatable: bool,
        /// It was read from an exported report, so its bytes are not at hand.
        pub from_report: bool,
        /// The [`REVISION`] of the kernscope that read the binary. The first recorded none.
        pub revision: Option<u32>,
        pub producer: Option<String>,

        pub code_object_version: Option<u32>,
        pub generic_version: Option<u32>,
        pub spirv_version: Option<String>,
        pub ptx_version: Option<String>,
        pub tile_ir_version: Option<String>,
        /// The CUDA toolkit that built it.
        pub toolkit_version: Option<String>,
        pub ip_version: Option<String>,
        pub flavor: Option<Text>,

        pub capabilities: Vec<Text>,
        pub extensions: Vec<String>,
        /// Where an API has one query for each thing that the module needs.
        pub device_needs: Vec<DeviceNeed>,
        #[serde_with(skip_apply)]
        pub kernels: Vec<Kernel>,
        pub constant_buffers: Vec<Buffer>,
        pub bindings: Vec<Binding>,
        /// Boxed because it is rare.
        pub root_signature: Option<Box<RootSignature>>,
        pub uniforms: Vec<Uniform>,
        pub spec_constants: Vec<SpecConstant>,
        pub printf: Vec<Printf>,
        pub remarks: Vec<Remark>,

        pub actions: Vec<Action>,
        pub facts: Vec<Fact>,
    }

    /// One container on the way to a module.
    #[derive(Default, Eq, Hash)]
    pub struct Step {
        pub kind: StepKind,
        pub name: String,
        /// Counts from the start of the file, or of the nearest unpacked data around it.
        pub offset: u64,
        /// The size as stored, so before any unpacking.
        pub size: u64,
        pub compression: Option<Text>,
        pub unpacked_size: Option<u64>,
    }

    #[derive(Default)]
    pub struct Printf {
        pub id: Option<u64>,
        pub hash: Option<String>,
        #[serde_with(skip_apply)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub arg_sizes: Option<Vec<u64>>,
        pub format: String,
    }

    /// A key and value in the vendor's own words, for the Metadata view.
    #[derive(Default)]
    pub struct Fact {
        pub label: String,
        pub value: Option<String>,
        /// What the value means, in our words.
        pub meaning: Option<String>,
        pub children: Vec<Fact>,
    }
}

impl Module {
    /// A module of which nothing but the format is known yet.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            target: None,
            path: Vec::new(),
            offset: 0,
            size: 0,
            stored_size: None,
            label: None,
            kpack_key: None,
            unlinked_copy: false,
            relocatable: false,
            from_report: false,
            revision: Some(REVISION),
            producer: None,
            code_object_version: None,
            generic_version: None,
            spirv_version: None,
            ptx_version: None,
            tile_ir_version: None,
            toolkit_version: None,
            ip_version: None,
            flavor: None,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            device_needs: Vec::new(),
            kernels: Vec::new(),
            constant_buffers: Vec::new(),
            bindings: Vec::new(),
            root_signature: None,
            uniforms: Vec::new(),
            spec_constants: Vec::new(),
            printf: Vec::new(),
            remarks: Vec::new(),
            actions: Vec::new(),
            facts: Vec::new(),
        }
    }

    /// What built it, in words.
    pub fn compiler(&self) -> Option<String> {
        let toolkit = || Some(format!("CUDA {}", self.toolkit_version.as_ref()?));
        self.producer.clone().or_else(toolkit)
    }

    /// The last step of its path or, if that only lies in a compressed file, the file's.
    pub fn naming_step(&self) -> Option<&Step> {
        match self.path.as_slice() {
            [outer @ .., last] if last.kind == StepKind::Stream => outer.last(),
            [outer @ .., stream, last]
                if stream.kind == StepKind::Stream && last.kind == StepKind::Embedded =>
            {
                outer.last()
            }
            path => path.last(),
        }
    }

    /// Keeps the kernels with these sorted indices, and renumbers what refers to them. What only
    /// the other kernels use goes with them.
    pub fn keep_kernels(&mut self, kept: &[usize]) {
        let mut index = 0;
        self.kernels.retain(|_| {
            let is_kept = kept.binary_search(&index).is_ok();
            index += 1;
            is_kept
        });
        let renumber_and_keep = |users: &mut Vec<usize>| {
            let was_unused = users.is_empty();
            *users = users
                .iter()
                .filter_map(|user| kept.binary_search(user).ok())
                .collect();
            was_unused || !users.is_empty()
        };
        self.constant_buffers
            .retain_mut(|buffer| buffer.used_by.as_mut().is_none_or(renumber_and_keep));
        self.bindings
            .retain_mut(|binding| renumber_and_keep(&mut binding.used_by));
        self.uniforms
            .retain_mut(|uniform| renumber_and_keep(&mut uniform.used_by));
    }
}

impl Remark {
    pub fn note(text: impl Into<String>) -> Self {
        Self {
            kind: RemarkKind::Note,
            text: text.into(),
        }
    }

    pub fn disagreement(text: impl Into<String>) -> Self {
        Self {
            kind: RemarkKind::Disagreement,
            text: text.into(),
        }
    }
}

impl Fact {
    pub fn new(label: impl Into<String>, value: impl ToString) -> Self {
        Self {
            label: label.into(),
            value: Some(value.to_string()),
            ..Self::default()
        }
    }

    pub fn group(label: impl Into<String>, children: Vec<Fact>) -> Self {
        Self {
            label: label.into(),
            children,
            ..Self::default()
        }
    }

    /// A few short values go on one line; other items stay children.
    pub fn list(label: impl Into<String>, items: Vec<Fact>) -> Self {
        const MOST_INLINE_VALUES: usize = 8;
        const LONGEST_INLINE_VALUE: usize = 20;
        if items.len() > MOST_INLINE_VALUES {
            return Self::group(label, items);
        }
        let values = items.iter().map(|item| {
            let value = item.value.as_deref();
            value.filter(|value| value.len() <= LONGEST_INLINE_VALUE)
        });
        match values.collect::<Option<Vec<_>>>() {
            Some(values) => Self::new(label, format_args!("[{}]", values.join(", "))),
            None => Self::group(label, items),
        }
    }
}

/// A path on one line.
pub fn path_text(path: &[Step]) -> String {
    path.iter()
        .map(|step| step.name.as_str())
        .collect::<Vec<_>>()
        .join(" > ")
}
