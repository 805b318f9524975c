// clang -x hip --offload-arch=gfx90a --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -O2 \
//   gather.hip -o ../gather-gfx90a.hsaco
#ifdef __HIP__
#define __global__ __attribute__((global))
#define __constant__ __attribute__((constant))
#endif

namespace tensor {
template <typename T, int Rank> struct View {
    T *data;
    int sizes[Rank];
    int strides[Rank];
};
static_assert(__builtin_offsetof(View<float, 3>, strides) == 0x14);
static_assert(__builtin_offsetof(View<short, 2>, strides) == 0x10);

struct Tuning { float gain; int taps[3]; };
__constant__ Tuning tuning;

template <typename T, int Rank> __global__ void gather(View<T, Rank> view, T scale) {
    view.data[view.strides[1]] *= scale * tuning.gain;
}
template __global__ void gather(View<float, 3>, float);
template __global__ void gather(View<short, 2>, short);
} // namespace tensor
