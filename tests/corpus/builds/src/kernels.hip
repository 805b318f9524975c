// Two versions of a library. With -DNEW, most kernels change in one way each.
#include "../../amdhsa/src/mini_hip.h"
#ifdef NEW
#define CHOOSE(old, new) new
#define ONLY_NEW(...) __VA_ARGS__
#else
#define CHOOSE(old, new) old
#define ONLY_NEW(...)
#endif
#define KERNEL extern "C" __global__ void __launch_bounds__(256)

template <int N> __device__ void reverse(volatile float *data) {
  float held[N];
#pragma unroll
  for (int i = 0; i < N; i++) held[i] = data[LANE + i * 64];
#pragma unroll
  for (int i = 0; i < N; i++) data[LANE + i * 64] = held[N - 1 - i];
}

__constant__ float weights[CHOOSE(4, 8)] = {1};

KERNEL same(float *out) { out[LANE] = weights[LANE & 3]; }
KERNEL CHOOSE(dropped, fresh)(int *out) { out[LANE] = 1; }
KERNEL ninth(int *a, int *b, int *c, int *d, int e, int f, int g, int h ONLY_NEW(, int i)) { *a = e; }
KERNEL retyped(int *out, CHOOSE(long, int *) value) { *out = 1; }
KERNEL roomier(float *data) { reverse<CHOOSE(4, 12)>(data); }
KERNEL crowded(float *data) { reverse<CHOOSE(8, 100)>(data); }
extern "C" __global__ ONLY_NEW(__attribute__((amdgpu_num_vgpr(24)))) void spilling(float *data) { reverse<40>(data); }
