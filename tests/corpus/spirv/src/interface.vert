#version 450
layout(location = 2) in dvec4 wide;
layout(location = 0, component = 2) in uvec2 packed_ids;
layout(location = 1) out Varyings { mat3 basis; flat dvec3 far; vec2 uv[2]; float last; } varyings;
void main() { gl_Position = vec4(wide) + packed_ids.x; varyings.last = 1; }
