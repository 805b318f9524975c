#version 450
layout(binding = 0) uniform Scene {
    float time;
    vec3 eye;
    mat2x3 by_columns;
    layout(row_major) mat2x3 by_rows;
    float weights[12];
    ivec2 size;
} scene;
layout(binding = 1, std430) buffer Points { uint count; vec3 points[]; } cloud;
layout(push_constant) uniform Push { layout(offset = 64) vec2 shift; } push;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(scene.eye * scene.time + cloud.points[cloud.count], push.shift.y); }
