// A kernel's name says whether it is a stub. This text is compiled as CUDA, as HIP and as OpenCL C.
KERNEL stub_empty(GLOBAL int *out) {}
KERNEL stub_after_test(GLOBAL int *out, int count) { if (count > 0) TRAP; }
KERNEL stub_with_stack(GLOBAL int *in, int at) {
  int copy[200];
#pragma unroll 1
  for (int i = 0; i < 200; ++i) copy[i] = in[i] + i;
  if (copy[at]) TRAP;
}
CALLED int is_odd(int value) { return value & 1; }
KERNEL stub_with_call(int value) { if (is_odd(value)) TRAP; }

KERNEL works_by_store(GLOBAL int *out) { *out = 1; }
KERNEL works_by_atomic(GLOBAL int *out) { ATOMIC_ADD(out); }
KERNEL works_in_shared(int at) { SHARED volatile int tile[8]; tile[at] = 1; }
CALLED void put(GLOBAL int *out) { *out = 1; }
KERNEL works_in_callee(GLOBAL int *out) { put(out); }
