#version 450
// With -DNEW, a member enters the block and pushes the last one aside.
layout(binding = 0) uniform Params {
  float scale;
#ifdef NEW
  vec3 origin;
#endif
  float bias;
} params;
layout(binding = 1) buffer Result { float value; } result;

void main() { result.value = params.scale + params.bias; }
