#include <cassert>
#include <cstdio>
#define KERNEL extern "C" __global__ void
#define CALLED __device__ __noinline__
#define GLOBAL
#define SHARED __shared__
#define TRAP __trap()
#define ATOMIC_ADD(place) atomicAdd(place, 1)
#include "stubs.h"

// This is what FlashAttention's kernels come to on a target that they do not support.
KERNEL stub_that_prints(int *out) { printf("FATAL: this kernel needs sm_80, and was built for %d\n", __CUDA_ARCH__); }
KERNEL stub_that_asserts(int *out) { assert(false); }
KERNEL works_by_freeing(int *out) { free(out); }
KERNEL works_through_pointer(void (*function)()) { function(); }
