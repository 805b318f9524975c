// Asks the validation layer whether any pipeline layout lets it take a set of shaders.
//
// Each line of standard input names the shaders of one graphics pipeline. Each line of output is
// "taken", or "refused" and the rule that the last layout breaks.

#include "../../vulkan-devices/src/device.h"

enum { MOST_STAGES = 5, MOST_TYPES = 4, LAYOUT_SETS = 8, TASK = 5364, MESH = 5365 };

// A binding, with each descriptor type that a layout could give it.
typedef struct {
    uint32_t set, binding, count, type_count;
    VkDescriptorType types[MOST_TYPES];
} Candidates;

typedef struct {
    VkPipelineShaderStageCreateInfo stages[MOST_STAGES];
    Candidates bindings[MOST_BINDINGS];
    uint32_t stage_count, binding_count;
    bool has_meshes;
} Pipeline;

static void add_type(Candidates *candidates, VkDescriptorType type) {
    for (uint32_t index = 0; index < candidates->type_count; index++) {
        if (candidates->types[index] == type) return;
    }
    if (candidates->type_count == MOST_TYPES) exit(2);
    candidates->types[candidates->type_count++] = type;
}

static void add_binding(Pipeline *pipeline, uint32_t set, VkDescriptorSetLayoutBinding declared) {
    Candidates *own = pipeline->bindings;
    Candidates *end = own + pipeline->binding_count;
    while (own < end && (own->set != set || own->binding != declared.binding)) own++;
    if (own == end) {
        if (pipeline->binding_count++ == MOST_BINDINGS) exit(2);
        *own = (Candidates){set, declared.binding};
    }
    if (declared.descriptorCount > own->count) own->count = declared.descriptorCount;
    add_type(own, declared.descriptorType);
    if (own->type_count > 1) add_type(own, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
}

static VkShaderStageFlagBits stage_flag(uint32_t model) {
    if (model == TASK) return VK_SHADER_STAGE_TASK_BIT_EXT;
    if (model == MESH) return VK_SHADER_STAGE_MESH_BIT_EXT;
    // The first five models are in the order of their flags.
    return 1 << model;
}

static void add_module(Pipeline *pipeline, const char *path) {
    Code code = read_code(path);
    VkShaderModule module = make_module(code);
    Id *ids = index_ids(code);
    EACH_INSTRUCTION(at, code) {
        if (opcode(at) == OP_ENTRY_POINT) {
            if (pipeline->stage_count == MOST_STAGES) exit(2);
            pipeline->stages[pipeline->stage_count++] = (VkPipelineShaderStageCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage_flag(at[1]), .module = module,
                .pName = (const char *)&at[3]};
            pipeline->has_meshes |= at[1] == MESH || at[1] == TASK;
        } else if (opcode(at) == OP_VARIABLE && ids[at[2]].has_binding) {
            add_binding(pipeline, ids[at[2]].set, layout_binding(ids, at));
        }
    }
    free(ids);
}

// `choice` has a digit for each binding, which picks its type.
static VkPipelineLayout make_layout(const Pipeline *pipeline, uint32_t choice) {
    static VkDescriptorSetLayoutBinding bindings[LAYOUT_SETS][MOST_BINDINGS];
    uint32_t counts[LAYOUT_SETS] = {0};
    for (uint32_t index = 0; index < pipeline->binding_count; index++) {
        const Candidates *own = &pipeline->bindings[index];
        if (own->set >= LAYOUT_SETS) exit(2);
        VkDescriptorType type = own->types[choice % own->type_count];
        choice /= own->type_count;
        bool is_attachment = type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
        bindings[own->set][counts[own->set]++] = (VkDescriptorSetLayoutBinding){
            own->binding, type, own->count, is_attachment ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_ALL};
    }
    VkDescriptorSetLayout sets[LAYOUT_SETS];
    for (uint32_t set = 0; set < LAYOUT_SETS; set++) {
        VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = counts[set], .pBindings = bindings[set]};
        if (!succeeds(vkCreateDescriptorSetLayout(device, &info, NULL, &sets[set]))) return VK_NULL_HANDLE;
    }
    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, properties.limits.maxPushConstantsSize};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = LAYOUT_SETS,
                                       .pSetLayouts = sets, .pushConstantRangeCount = 1, .pPushConstantRanges = &push};
    VkPipelineLayout layout;
    return succeeds(vkCreatePipelineLayout(device, &info, NULL, &layout)) ? layout : VK_NULL_HANDLE;
}

static void try_layouts(const Pipeline *pipeline) {
    uint32_t layout_count = 1;
    for (uint32_t index = 0; index < pipeline->binding_count; index++) {
        layout_count *= pipeline->bindings[index].type_count;
    }
    // With dynamic vertex input, the vertex shader's own inputs need no attributes.
    VkDynamicState vertex_input = VK_DYNAMIC_STATE_VERTEX_INPUT_EXT;
    VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = !pipeline->has_meshes, .pDynamicStates = &vertex_input};
    for (uint32_t choice = 0; choice < layout_count; choice++) {
        broken_rule[0] = 0;
        VkPipelineLayout layout = make_layout(pipeline, choice);
        VkPipeline made;
        if (layout && succeeds(make_graphics(pipeline->stages, pipeline->stage_count, &dynamic, layout, &made))) {
            vkDestroyPipeline(device, made, NULL);
            return;
        }
    }
}

int main(void) {
    // These rules are about the device's features or the render pass, and not about the stages.
    ignored_rules = "01091 04147 06334 07725 08740 08742 09652 11162";
    open_device();
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        static Pipeline pipeline;
        pipeline = (Pipeline){0};
        broken_rule[0] = 0;
        for (char *path = strtok(line, " \n"); path; path = strtok(NULL, " \n")) add_module(&pipeline, path);
        if (!broken_rule[0]) try_layouts(&pipeline);
        printf("%s%s\n", broken_rule[0] ? "refused " : "taken", broken_rule);
        fflush(stdout);
    }
}
