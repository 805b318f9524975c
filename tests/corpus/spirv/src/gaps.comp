#version 460
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint ROWS = 6;
struct S { float x; float y; };
layout(binding = 0, std140) uniform Scene { vec4 a; float b; vec3 eye; float fade; float weights[5]; } scene;
layout(binding = 1, std140) buffer Grid { S s1[2][3]; S s2; float rest[]; } grid;
shared float tile[(ROWS + 1) * 32 / 4];
void main() { tile[0] = scene.fade; grid.s2.x = tile[1]; }
