#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform Same { float first; } same;
#ifdef NEW
layout(binding = 1) uniform Settings { float scale; vec3 origin; float bias; } settings;
layout(push_constant) uniform Push { uint extra; uint n; } push;
#define PARAMS settings
#else
layout(binding = 1) uniform Params { float scale; float bias; } params;
layout(push_constant) uniform Push { uint n; } push;
#define PARAMS params
#endif
layout(binding = 2) buffer Data { float values[]; } data;

void main() { data.values[push.n] = same.first * PARAMS.scale + PARAMS.bias; }
