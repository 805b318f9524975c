//! What the use of a row of the [matrix](super::matrix) says about a kernel.

use crate::model::words;

words! {
    /// The rows of NVIDIA's capability matrix that instructions decide.
    NvidiaRow {
        MmaF16 = "mma_f16",
        MmaBf16 = "mma_bf16",
        MmaTf32 = "mma_tf32",
        MmaF64 = "mma_f64",
        MmaInt8 = "mma_int8",
        MmaInt4 = "mma_int4",
        MmaB1 = "mma_b1",
        MmaFp8 = "mma_fp8",
        MmaF8f6f4 = "mma_f8f6f4",
        MmaSparse = "mma_sparse",
        Wgmma = "wgmma",
        Tcgen05 = "tcgen05",
        Tcgen05F16 = "tcgen05_f16",
        Tcgen05Int8 = "tcgen05_int8",
        Tcgen05F8f6f4 = "tcgen05_f8f6f4",
        Tcgen05Fp4 = "tcgen05_fp4",
        Ldmatrix = "ldmatrix",
        Stmatrix = "stmatrix",
        Fp16Arithmetic = "fp16_arithmetic",
        Bf16Arithmetic = "bf16_arithmetic",
        Fp64Arithmetic = "fp64_arithmetic",
        Fp4Convert = "fp4_convert",
        Dp4a = "dp4a",
        Fp64AtomicAdd = "fp64_atomic_add",
        WarpMatch = "warp_match",
        WarpReduce = "warp_reduce",
        Mbarrier = "mbarrier",
        Clusters = "clusters",
        Setmaxnreg = "setmaxnreg",
        AsyncCopy = "async_copy",
        BulkCopy = "bulk_copy",
    }
}

/// From the same source, a compiler would pick other instructions for a target that lacks these.
const CHOSEN_BY_COMPILER: [&str; 25] = [
    "HasAccCD",
    "HasAddLshl",
    "HasLshlOr",
    "HasSMulHi",
    "ds_read_b64_tr_b16",
    "ds_read_b64_tr_b4",
    "ds_read_b64_tr_b8",
    "ds_read_b96_tr_b6",
    "s_barrier",
    "s_barrier_signal",
    "v_add3_u32",
    "v_dot2c_f32_f16",
    "v_dot4c_i32_i8",
    "v_fma_f16",
    "v_fma_f32",
    "v_fma_mix_f32",
    "v_fmac_f16",
    "v_fmac_f32",
    "v_mac_f16",
    "v_mac_f32",
    "v_mad_mix_f32",
    "v_mov_b64",
    "v_pk_fma_f16",
    "v_pk_fmac_f16",
    // ptxas adds a reduction to atomics by itself.
    "warp_reduce",
];

/// Whether the row is a multiplication by a matrix unit, of any vendor. Loading a matrix and using
/// tensor memory are not.
pub fn is_tensor_row(row: &str) -> bool {
    const STARTS: [&str; 7] = [
        "HasMFMA",
        "HasWMMA",
        "HasBlockScaling",
        "mma_",
        "wgmma",
        "tcgen05_",
        "dpas",
    ];
    STARTS.iter().any(|start| row.starts_with(start))
}

/// Whether a row of [`Code::uses`](crate::model::Code::uses) was asked for by the kernel's source.
/// Only then does it matter that another target lacks the row.
pub fn is_asked_for(row: &str) -> bool {
    !CHOSEN_BY_COMPILER.contains(&row)
}
