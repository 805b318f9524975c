// The arguments of the kernel in launch.hip, which host.cpp fills.
struct Vec3 { float x, y, z; };
struct __half { unsigned short __x; };
struct Base { short id; };
struct Light { float range; char kind; };
struct Params : Base {
    Vec3 dir;
    _Float16 gain;
    __bf16 bias;
    __half wrapped;
    unsigned mode : 3;
    int shift : 7;
    unsigned wide : 20;
    bool wrap : 1;
    double tolerance;
    long long seed;
    unsigned char levels[2][3];
    Light lights[10];
    union { int code; float weight; };
    bool enabled;
};
