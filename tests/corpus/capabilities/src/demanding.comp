// Just over what every Vulkan device must offer: 132 bytes of push constants, 256 invocations, halves.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 16, local_size_y = 16) in;
layout(push_constant) uniform Push { float weights[33]; };
layout(binding = 0) buffer Values { float values[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  values[i] = float(float16_t(values[i]) * float16_t(weights[i % 33]));
}
