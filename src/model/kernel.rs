//! A kernel or shader entry point, and the arguments that its source declares.

use super::{
    Buffer, Code, Descriptor, Fact, Handover, Member, Payload, Remark, Scalar, StageVariable, Text,
    UserData, Variable,
};

words! {
    ArgKind {
        Value = "value",
        Pointer = "pointer",
        Image = "image",
        Sampler = "sampler",
        Pipe = "pipe",
        Queue = "queue",
    }
}

words! {
    AddressSpace {
        Global = "global",
        Constant = "constant",
        Local = "local",
        Private = "private",
        Generic = "generic",
        Region = "region",
    }
}

words! {
    Access {
        ReadOnly = "read_only",
        WriteOnly = "write_only",
        ReadWrite = "read_write",
    }
}

words! {
    Qualifier {
        Const = "const",
        Restrict = "restrict",
        Volatile = "volatile",
        /// The optimiser's finding, not a declaration.
        NoWrite = "no_write",
    }
}

words! {
    /// Where argument names and types came from, when not from the format's own metadata.
    NameOrigin {
        Dwarf = "dwarf",
        MangledName = "mangled_name",
        TritonIr = "triton_ir",
    }
}

records! {
    #[derive(Default)]
    pub struct Kernel {
        /// As stored, so still mangled.
        pub name: String,
        /// The file records no name, so `name` is its target.
        pub unnamed: bool,
        pub stage: Option<Text>,
        pub hardware_stage: Option<Text>,
        #[serde_with(skip_apply)]
        pub args: Vec<Arg>,
        /// Its format is not read as far as its arguments, so `args` says nothing.
        pub args_unread: bool,
        pub names_from: Option<NameOrigin>,
        /// No report has it. Boxed because it is rare.
        pub user_names: Option<Box<UserNames>>,
        pub payload: Option<Payload>,
        /// Intel's per-thread data.
        pub thread_payload: Option<Payload>,
        /// The buffers that belong to this kernel alone.
        pub constant_buffers: Vec<Buffer>,
        #[serde(default, skip_serializing_if = "Resources::is_empty")]
        pub resources: Resources,
        pub code_size: Option<u64>,
        /// Read only on request. Boxed so that kernels without it stay small.
        pub code: Option<Box<Code>>,
        /// A sentence on why there is no `code`, although it was asked for.
        pub code_unread: Option<Text>,
        /// AMDIL: the width of an address, which decides the layout of cb0.
        pub pointer_size: Option<u8>,

        pub required_workgroup_size: Option<[u64; 3]>,
        pub workgroup_size_hint: Option<[u64; 3]>,
        pub max_workgroup_size: Option<u64>,
        pub workgroup_size_spec_ids: Option<[Option<u32>; 3]>,
        /// A dimension of the required size is an expression of specialisation constants.
        pub workgroup_size_computed: bool,
        pub cluster_size: Option<[u64; 3]>,
        pub max_cluster_size: Option<u64>,
        /// The least and the most lanes that it accepts in a wave.
        pub subgroup_size_range: Option<[u64; 2]>,
        pub ray_payload_size: Option<u64>,
        pub ray_attribute_size: Option<u64>,
        pub vec_type_hint: Option<String>,
        pub workgroup_variables: Vec<Variable>,

        /// Sorted `[set, binding]` pairs.
        pub used_bindings: Vec<[u32; 2]>,
        pub inputs: Vec<StageVariable>,
        pub outputs: Vec<StageVariable>,
        /// Direct3D's third signature. A mesh shader's has the outputs of each primitive.
        pub patch_constants: Vec<StageVariable>,
        /// Boxed because few kernels have one.
        pub handover: Option<Box<Handover>>,
        /// In a library: the names of the resources that it uses, sorted.
        pub uses: Vec<String>,

        pub descriptor: Option<Descriptor>,
        pub user_data: Vec<UserData>,

        pub remarks: Vec<Remark>,
        pub facts: Vec<Fact>,
    }

    #[derive(Default)]
    pub struct Arg {
        pub kind: Option<ArgKind>,
        pub name: Option<String>,
        pub type_name: Option<String>,
        /// SPIR-V's own type, where the source's spelling is not recorded.
        pub ir_type: Option<String>,
        pub size: Option<u64>,
        pub align: Option<u64>,
        pub address_space: Option<AddressSpace>,
        pub access: Option<Access>,
        /// What the compiler found that the code does.
        pub actual_access: Option<Access>,
        pub pointee_align: Option<u64>,
        pub qualifiers: Vec<Qualifier>,
        pub scalar: Option<Scalar>,
        pub members: Vec<Member>,
        /// Boxed because few arguments have one, and a library has millions of arguments.
        #[serde_with(skip_apply)]
        #[serde(flatten)]
        pub mapping: Option<Box<ArgMapping>>,
        pub note: Option<Text>,
    }

    /// What came of naming a kernel's or buffer's bytes after the user's declarations.
    pub struct UserNames {
        pub is_named: bool,
        /// Where the names are from, or why the declarations do not fit.
        pub note: String,
    }

    /// How an OpenCL argument is bound: by clspv to Vulkan, or by AMDIL to a numbered resource.
    #[derive(Default)]
    pub struct ArgMapping {
        pub passed_as: Text,
        pub set: Option<u32>,
        pub binding: Option<u32>,
        pub offset: Option<u64>,
        pub spec_id: Option<u32>,
        pub element_size: Option<u64>,
    }

    #[derive(Default)]
    pub struct Resources {
        /// Includes the AGPRs where the two share one register file.
        pub vgprs: Option<u64>,
        pub sgprs: Option<u64>,
        pub agprs: Option<u64>,
        /// NVIDIA's registers per thread; Intel's GRF count; GPRs on AMD's VLIW chips.
        pub registers: Option<u64>,
        pub vgpr_spills: Option<u64>,
        pub sgpr_spills: Option<u64>,
        /// Intel: bytes of scratch that hold spilled registers.
        pub spill_bytes: Option<u64>,
        /// Cubins: the bytes that all spill instructions move, as `ptxas -v` prints them.
        pub spill_store_bytes: Option<u64>,
        pub spill_load_bytes: Option<u64>,
        /// Static LDS, shared memory or SLM.
        pub shared_bytes: Option<u64>,
        /// The shared memory that each launch adds, if a file beside the binary records it.
        pub dynamic_shared_bytes: Option<u64>,
        /// For each work-item; on Intel, for each hardware thread.
        pub scratch_bytes: Option<u64>,
        /// What each block takes of NVIDIA's tensor memory, where Triton's JSON records it.
        pub tensor_memory_columns: Option<u32>,
        pub region_bytes: Option<u64>,
        pub dynamic_stack: Option<bool>,
        pub subgroup_size: Option<u64>,
        pub barriers: Option<u64>,
        /// AMD, from GFX10 on: a workgroup runs on one compute unit, not on a pair.
        pub compute_unit_mode: bool,
    }
}

impl Kernel {
    /// Keeps it unless it states nothing.
    pub fn set_handover(&mut self, handover: Handover) {
        self.handover = (handover != Handover::default()).then(|| Box::new(handover));
    }

    /// PTX only numbers its parameters, as in `scale_param_0`, which is no name from the source.
    pub fn lacks_name_for(&self, index: usize) -> bool {
        let name = self.args.get(index).and_then(|arg| arg.name.as_deref());
        name.is_none_or(|name| {
            let suffix = name.strip_prefix(self.name.as_str());
            suffix.is_some_and(|suffix| suffix == format!("_param_{index}"))
        })
    }
}

impl Resources {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
