// Hosts' tries at the blocks of spirv/src/layouts.comp, whose offsets follow from the GLSL specification.
#include <stdbool.h>
#include <stdint.h>

typedef struct { float x, y, z; } Vec3;
typedef struct { Vec3 position; float range; float cone[2]; } Light;
typedef struct { Vec3 position; float range; float cone[2]; float pad[2]; } WideLight;

// Copied word for word from the shader: right for the scalar rules alone.
struct Scalar { float a; Vec3 b; float c; float d[3][2]; float e[9]; Light one; float f; Light many[2]; float g[2][3]; uint32_t h; } scalar;

#define START float a; _Alignas(16) Vec3 b; float c;
#define MIDDLE float e[3][4]; WideLight one; float f; _Alignas(16) WideLight many[2]; float g[2][3][4];
struct Std140 { START float d[3][4]; MIDDLE uint32_t h; } right;
struct TightArray { START float d[3][2]; MIDDLE uint32_t h; } tight_array;
struct ShortBool { START float d[3][4]; MIDDLE bool h; } short_bool;
struct WrongKind { int a; _Alignas(16) Vec3 b; } wrong_kind;

int main(void) { return 0; }
