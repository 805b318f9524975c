// Two kernels with the mistakes that assembly invites.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_code_object_version 5

.macro kernel name, kernarg_size
  .text
  .globl \name
  .p2align 8
  .type \name,@function
\name:
  s_endpgm
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_kernarg_size \kernarg_size
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
  .end_amdhsa_kernel
.endm

// Its hidden block starts at an odd byte and has only two fields.
kernel odd_block, 216
// Its metadata leaves out the second pointer.
kernel short_list, 16

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: odd_block
    .symbol: odd_block.kd
    .kernarg_segment_size: 216
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
    .args:
      - {.offset: 0, .size: 201, .value_kind: by_value}
      - {.offset: 201, .size: 4, .value_kind: hidden_block_count_x}
      - {.offset: 213, .size: 2, .value_kind: hidden_group_size_x}
  - .name: short_list
    .symbol: short_list.kd
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
...
.end_amdgpu_metadata
