// What the generated kernels need, in each of the three languages.
#if defined(__OPENCL_C_VERSION__)
#define KERNEL kernel void
#define CALLED __attribute__((noinline))
#define GLOBAL global
#define CONSTANT constant
#define IN_PLACE
#elif defined(__HIP__)
#include "../../amd/src/mini_hip.h"
#define KERNEL extern "C" __global__ void
#define CALLED static __device__ __attribute__((noinline))
#define GLOBAL
#define CONSTANT __constant__
#define IN_PLACE const
#else
#define KERNEL extern "C" __global__ void
#define CALLED __device__ __noinline__
#define GLOBAL
#define CONSTANT __constant__
#define IN_PLACE const __grid_constant__
#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int uint;
typedef unsigned long u64;

#define RANDOM ((uint)out[1])
#define PUT(value) *out = (value)
#define AT(type) CALLED u64 at_##type(const type *place) { return *place; }
AT(u8) AT(u16) AT(uint) AT(u64)
CALLED u64 twice(u64 value) { return 2 * value + (value >> 63); }

// The build script puts the folder with the generated kernels on the path.
#include <kernels.h>
