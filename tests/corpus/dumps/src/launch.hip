#include "params.h"
extern "C" __attribute__((global)) void blend(float *out, const float *unused, int n, float scale, float tail,
                                              const double *in, Params p) {
    out[n] = in[0] * scale + tail + p.dir.y;
}
