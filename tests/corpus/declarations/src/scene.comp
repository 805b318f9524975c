// glslangValidator -V -g0 scene.comp -o ../scene-stripped.spv
#version 450
layout(local_size_x = 64) in;

struct Light { vec3 position; float range; };
struct Particle { vec4 position; vec2 speed; uint age; };

layout(set = 0, binding = 0) uniform Scene { mat4 view; vec3 eye; float exposure; Light lights[2]; int unused; } scene;
layout(set = 0, binding = 1) buffer Particles { Particle all[]; } particles;
layout(push_constant) uniform Step { layout(offset = 16) float seconds; uint count; } step;

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < step.count) {
        vec4 moved = scene.view * vec4(scene.eye * scene.lights[1].range, scene.exposure);
        particles.all[index].position += moved * step.seconds;
    }
}
