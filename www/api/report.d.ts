/** What a file does not record is left out. Sizes and offsets are bytes. The manual explains each key. */
export interface Report {
  schema: 1;
  modules: Module[];
  diagnostics: Diagnostic[];
  skipped: { path?: Step[]; reason: string }[];
  /** The bytes of all files that were read. Absent if a filter left modules out. */
  input_size?: number;
}

export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  offset?: number;
  path?: Step[];
  /** A warning about a part that may hold GPU code, and was not read. */
  unread?: true;
  /** The library whose kpack archives are not in the input. */
  kpack_library?: string;
  /** How many source files of that library have GPU code. */
  kpack_sources?: number;
}

export interface Step {
  kind: "file" | "member" | "stream" | "section" | "bundle" | "entry" | "embedded";
  name: string;
  offset: number;
  size: number;
  compression?: string;
  unpacked_size?: number;
}

export interface Module {
  format:
    | "amdhsa" | "amdpal" | "amdil" | "spirv" | "zebin" | "patchtokens"
    | "cubin" | "ptx" | "bitcode" | "tileir" | "dxbc" | "dxil";
  target?: string;
  path?: Step[];
  offset: number;
  size: number;
  stored_size?: number;
  label?: string;
  kpack_key?: string;
  unlinked_copy?: true;
  relocatable?: true;
  from_report?: true;
  /** Rises when modules gain keys. Absent in the first reports. */
  revision?: number;
  producer?: string;
  code_object_version?: number;
  generic_version?: number;
  spirv_version?: string;
  ptx_version?: string;
  tile_ir_version?: string;
  toolkit_version?: string;
  ip_version?: string;
  flavor?: string;
  capabilities?: string[];
  extensions?: string[];
  /** DirectX: the shader model and each feature, with the query that a device must pass. */
  device_needs?: { feature: string; query: string }[];
  kernels: Kernel[];
  constant_buffers?: Buffer[];
  bindings?: Binding[];
  root_signature?: RootSignature;
  /** OpenGL's uniforms outside blocks. */
  uniforms?: { name?: string; type_name?: string; location?: number; used_by?: number[] }[];
  spec_constants?: { id: number; name?: string; type_name?: string; default: boolean | number | string | null }[];
  printf?: { id?: number; hash?: string; arg_sizes?: number[]; format: string }[];
  remarks?: Remark[];
}

export interface Remark {
  kind: "disagreement" | "compiler_fault" | "misaligned" | "note";
  text: string;
}

export type Extent = [x: number, y: number, z: number];

export interface Kernel {
  /** As stored, so still mangled. */
  name: string;
  /** The file records no name, so `name` is its target. */
  unnamed?: true;
  stage?: string;
  hardware_stage?: string;
  args: Arg[];
  /** The format is not read as far as the arguments, so `args` says nothing. */
  args_unread?: true;
  names_from?: string;
  payload?: Payload;
  thread_payload?: Payload;
  constant_buffers?: Buffer[];
  resources?: Resources;
  code_size?: number;
  /** Only on request. */
  code?: Code;
  /** Why there is no `code`, although it was asked for. */
  code_unread?: string;
  pointer_size?: number;
  required_workgroup_size?: Extent;
  workgroup_size_hint?: Extent;
  max_workgroup_size?: number;
  workgroup_size_spec_ids?: (number | null)[];
  workgroup_size_computed?: true;
  cluster_size?: Extent;
  max_cluster_size?: number;
  subgroup_size_range?: [least: number, most: number];
  ray_payload_size?: number;
  ray_attribute_size?: number;
  /** What a DirectX stage states about the patches, primitives or payload that it takes and gives. */
  handover?: {
    input_control_points?: number;
    output_control_points?: number;
    domain?: string;
    input_primitive?: string;
    output_primitive?: string;
    payload_size?: number;
  };
  vec_type_hint?: string;
  workgroup_variables?: { name?: string; type_name?: string; size?: number; specialized?: true; aliased?: boolean }[];
  used_bindings?: [set: number, binding: number][];
  inputs?: StageVariable[];
  outputs?: StageVariable[];
  /** DirectX. A mesh shader's are the outputs of each primitive. */
  patch_constants?: StageVariable[];
  /** In a DirectX library: the names of the resources that it uses. */
  uses?: string[];
  descriptor?: Record<string, number | string[]>;
  user_data?: { register: number; entry?: number; special?: string }[];
  remarks?: Remark[];
}

/** The bytes that instructions load. A byte outside `reads` is never read only where `reads_more` is false. */
export interface Reads {
  /** What is loaded at constant offsets, merged and rising. */
  reads: [offset: number, size: number][];
  reads_more: boolean;
  reads_more_reason?: string;
}

/** Counts are static, and take in each called function once. `reads` counts from the payload's start. */
export interface Code extends Partial<Reads> {
  instructions: number;
  /** Instructions for each row of the capability matrix. */
  uses?: Record<string, number>;
  scratch_loads?: number;
  scratch_stores?: number;
  /** A constant bank, `.const` variable or shader block that is not listed is not read. */
  buffer_reads?: (Reads & { slot?: number; name?: string; set?: number; binding?: number })[];
  /** OpenCL's SPIR-V: one for each of `args`. */
  arg_reads?: Reads[];
  spill_store_bytes?: number;
  spill_load_bytes?: number;
  /** It writes nothing outside its stack, and calls nothing but `printf` or `assert`. */
  stub?: true;
  /** Why the counts are lower bounds. */
  partial?: string;
}

export type Access = "read_only" | "write_only" | "read_write";

export interface Arg {
  kind?: "value" | "pointer" | "image" | "sampler" | "pipe" | "queue";
  name?: string;
  type_name?: string;
  /** SPIR-V's own type, where the source's spelling is not recorded. */
  ir_type?: string;
  size?: number;
  align?: number;
  address_space?: "global" | "constant" | "local" | "private" | "generic" | "region";
  access?: Access;
  actual_access?: Access;
  pointee_align?: number;
  qualifiers?: ("const" | "restrict" | "volatile" | "no_write")[];
  scalar?: Scalar;
  members?: Member[];
  passed_as?: string;
  set?: number;
  binding?: number;
  offset?: number;
  spec_id?: number;
  element_size?: number;
  note?: string;
}

export interface Resources {
  vgprs?: number;
  sgprs?: number;
  agprs?: number;
  registers?: number;
  vgpr_spills?: number;
  sgpr_spills?: number;
  spill_bytes?: number;
  /** Cubins: as `ptxas -v` prints them. */
  spill_store_bytes?: number;
  spill_load_bytes?: number;
  shared_bytes?: number;
  dynamic_shared_bytes?: number;
  tensor_memory_columns?: number;
  scratch_bytes?: number;
  region_bytes?: number;
  dynamic_stack?: boolean;
  subgroup_size?: number;
  barriers?: number;
  compute_unit_mode?: true;
}

export interface Payload {
  size: number;
  align?: number;
  base?: number;
  inline_size?: number;
  predicted?: true;
  slots?: Slot[];
  reserved?: { offset: number; size: number }[];
}

export interface Slot {
  offset: number;
  size: number;
  /** An index into the kernel's `args`. */
  arg?: number;
  source_offset?: number;
  implicit?: string;
  addressing?: string;
  filled?: number;
  note?: string;
}

export interface Buffer {
  kind: "uniform" | "storage" | "push_constant" | "shader_record" | "reference" | "bank" | "hardware" | "software" | "data";
  name?: string;
  type_name?: string;
  set?: number;
  binding?: number;
  register_class?: RegisterClass;
  slot?: number;
  size?: number;
  /** The size only reaches to the last register that the code reads. */
  size_is_minimum?: true;
  /** Of a structured buffer, or of a pointer that indexes an array of this struct. */
  array_stride?: number;
  capacity?: number;
  specialized?: true;
  writable?: boolean;
  packing?: string[];
  /** Indices into the module's `kernels`. */
  used_by?: number[];
  members?: Member[];
  /** It has no `members` because of an error, and not because the file was stripped. */
  members_lost?: true;
  /** Why a member may be read although it is not marked as `used`. */
  unused_doubt?: string;
  addresses?: { offset: number; symbol: string }[];
  /** The bytes of an AMDIL binary's constants, in hexadecimal. */
  content?: string;
  note?: string;
}

export interface Member {
  name?: string;
  type_name?: string;
  /** Counts from the enclosing member, argument or buffer. */
  offset: number;
  size?: number;
  specialized?: true;
  bit_offset?: number;
  bit_size?: number;
  array_stride?: number;
  dimensions?: { length?: number; stride: number }[];
  element_size?: number;
  matrix_stride?: number;
  row_major?: boolean;
  matrix_vectors?: number;
  scalar?: Scalar;
  members?: Member[];
  points_to?: string;
  pointee_stride?: number;
  implicit?: true;
  /** Whether any code of the module reads it, where the compiler records that. */
  used?: boolean;
  note?: string;
  gap_note?: string;
  stride_note?: string;
  is_overlap_noted?: true;
}

export interface Scalar {
  kind: "signed" | "unsigned" | "float" | "bool" | "pointer" | "bits";
  size: number;
  components: number;
}

export type RegisterClass = "b" | "t" | "u" | "s";

/** `set` is a space, `binding` a register, and `visibility` a stage or `all`. */
export interface RootSignature {
  version: string;
  denied_stages?: string[];
  parameters?: {
    visibility: string;
    kind: "constants" | "descriptor" | "table";
    register_class?: RegisterClass;
    set?: number;
    binding?: number;
    size?: number;
    ranges?: { register_class: RegisterClass; set: number; binding: number; count?: number; offset?: number }[];
  }[];
  static_samplers?: { visibility: string; set: number; binding: number }[];
}

export interface Binding {
  /** In DirectX, the space and the register. Only a DirectX library can leave them out. */
  set?: number;
  binding?: number;
  register_class?: RegisterClass;
  /** Of a DirectX texture, such as `2darray`. */
  dimension?: string;
  /** Of a structured buffer. */
  stride?: number;
  /** OpenGL numbers each class of resource apart. */
  namespace?: string;
  name?: string;
  kind: string;
  type_name?: string;
  /** Of an image, such as `2D array of float`. */
  view?: string;
  count?: number;
  specialized?: true;
  /** Of an atomic counter, in its buffer. */
  offset?: number;
  input_attachment_index?: number;
  /** Indices into the module's `kernels`. */
  used_by?: number[];
}

export interface StageVariable {
  name?: string;
  type_name?: string;
  location?: number;
  component?: number;
  /** In DirectX, where `name` is the semantic and `location` the register. */
  semantic_index?: number;
  components?: number;
  stream?: number;
  built_in?: string;
  /** What one vertex, primitive or patch holds. Each vector starts a location, `after` so many that it passes over. */
  vectors?: { scalar: Scalar; count: number; after?: number }[];
  specialized?: true;
  rate?: "patch" | "primitive";
  in_block?: true;
  unused?: true;
}
