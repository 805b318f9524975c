// Hosts' arguments for the kernels of nvidia/src/params.cu and amdhsa/src/kernels.hip.
struct SaxpyArgs { int n; float a; const float *x; float *y; } saxpy;
struct OldArgs { int n; float a; const float *x; } old;
struct Swapped { float a; int n; const float *x; float *y; } swapped;
struct PaddedArgs { char c; double d; short s; long long *out; bool flag; } padded;
#pragma pack(push, 4)
struct Mixed { char tag; double weight; short lanes[3]; } mixed;
#pragma pack(pop)

namespace app {
struct Tag {};
struct Base : Tag { int id; };
struct Derived : Base { double gain; static int count; } derived;
struct Flags { unsigned mode : 4; unsigned wrap : 1; int bias : 12; unsigned char level; unsigned long long seed : 40; } flags;
}
