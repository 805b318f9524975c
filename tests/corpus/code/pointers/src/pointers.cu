// Only a pointer in the module's data leads to `table`. Nothing leads to `idle`.
__constant__ float table[16];
__constant__ float idle[16];
__device__ const float *pointer = table;

static __global__ void gather(float *out) { out[threadIdx.x] = pointer[threadIdx.x]; }
void launch(float *out) { gather<<<1, 16>>>(out); }
