#include "../../amd/src/mini_hip.h"
#define KERNEL extern "C" __global__ void
#define CALLED static __device__ __attribute__((noinline))
#define GLOBAL
#define SHARED __shared__
#define TRAP __builtin_trap()
#define ATOMIC_ADD(place) __atomic_fetch_add(place, 1, __ATOMIC_RELAXED)
#include "stubs.h"

// These have no instructions, as rocPRIM's kernels for other targets have none. The first starts where the next does.
KERNEL stub_unreachable(int *out) { __builtin_unreachable(); }
KERNEL works_through_pointer(void (*function)()) { function(); }
KERNEL stub_unreachable_at_the_end(int *out) { __builtin_unreachable(); }
