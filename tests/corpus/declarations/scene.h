// A renderer's header for src/scene.comp.
#pragma once
#include <array>
#include <glm/glm.hpp>

#define MAX_LIGHTS 2

namespace render {

struct Light {
    glm::vec3 position{0.0f, 1.0f, 0.0f};
    float range = 10.0f;
};

class Renderer : public Application {
public:
    struct SceneUniforms {
        glm::mat4 view;
        glm::vec<3, float> eye;
        float exposure{1.0f};
        std::array<Light, MAX_LIGHTS> lights;
        int32_t frame;
    } uniforms;

    struct {
        float seconds;
        uint32_t count;
    } pushed;

    Renderer() : Application("scene"), camera{} { title = "}"; }
    virtual ~Renderer();
    void draw(VkCommandBuffer commands) override;

private:
    Camera camera;
};

struct alignas(16) Particle {
    glm::vec4 position;
    glm::vec2 speed;
    uint32_t age;

    bool operator<(const Particle &other) const { return age < other.age; }
};

} // namespace render
