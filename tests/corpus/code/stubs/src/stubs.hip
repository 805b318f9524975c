#include "../../amd/src/mini_hip.h"
#define KERNEL extern "C" __global__ void
#define CALLED static __device__ __attribute__((noinline))
#define GLOBAL
#define SHARED __shared__
#define TRAP __builtin_trap()
#define ATOMIC_ADD(place) __atomic_fetch_add(place, 1, __ATOMIC_RELAXED)
#include "stubs.h"

KERNEL works_through_pointer(void (*function)()) { function(); }
