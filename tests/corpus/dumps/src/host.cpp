// Writes the argument buffer of launch.hip as a correct launcher fills it.
#include <cstdio>
#include "params.h"
static struct { float *out; const float *unused; int n; float scale, tail; const double *in; Params p; } args;
int main() {
    args.out = (float *)0x7f3a44000000;
    args.n = -4096;
    args.scale = 0.1f;
    args.tail = -2.5e-7f;
    args.in = (double *)0x7f3a46000008;
    Params &p = args.p;
    p.id = -7;
    p.dir = {1, -0.5f, 3.25f};
    p.gain = 65504;
    p.bias = -1.5f;
    p.wrapped.__x = __builtin_bit_cast(unsigned short, (_Float16)0.25f);
    p.mode = 5;
    p.shift = -33;
    p.wide = 1000000;
    p.wrap = true;
    p.tolerance = 1e-12;
    p.seed = -9007199254740993;
    p.levels[1][2] = 200;
    p.lights[9].range = 12.5f;
    p.lights[9].kind = -3;
    p.code = 17;
    p.enabled = true;
    return fwrite(&args, sizeof args, 1, stdout) != 1;
}
