// Asks the first Vulkan device and the validation layer whether they take each shader.
//
//     ask VERTEX_SHADER SHADER...
//
// It prints a line for each shader: its name, then "taken", or "refused" and the rule that it breaks.
// VERTEX_SHADER goes before each fragment shader. Stages other than compute, vertex and fragment
// get no pipeline, and print "module taken". record.py writes features.inc.

#include "device.h"

// The layout has each binding that the module declares, and the most push constants that the device allows.
static VkPipelineLayout make_layout(Code code, VkShaderStageFlags stage) {
    static VkDescriptorSetLayoutBinding bindings[MOST_SETS][MOST_BINDINGS];
    uint32_t binding_counts[MOST_SETS] = {0};
    uint32_t set_count = 0;
    Id *ids = index_ids(code);
    EACH_INSTRUCTION(at, code) {
        if (opcode(at) != OP_VARIABLE || !ids[at[2]].has_binding) continue;
        uint32_t set = ids[at[2]].set;
        if (set >= MOST_SETS || binding_counts[set] == MOST_BINDINGS) exit(2);
        VkDescriptorSetLayoutBinding binding = layout_binding(ids, at);
        binding.stageFlags = stage;
        // Several variables may share a binding.
        uint32_t place = 0;
        while (place < binding_counts[set] && bindings[set][place].binding != binding.binding) place++;
        if (place == binding_counts[set]) bindings[set][binding_counts[set]++] = binding;
        if (set >= set_count) set_count = set + 1;
    }
    free(ids);

    VkDescriptorSetLayout sets[MOST_SETS];
    for (uint32_t set = 0; set < set_count; set++) {
        VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = binding_counts[set], .pBindings = bindings[set]};
        if (!succeeds(vkCreateDescriptorSetLayout(device, &info, NULL, &sets[set]))) return VK_NULL_HANDLE;
    }
    VkPushConstantRange push = {stage, 0, properties.limits.maxPushConstantsSize};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = set_count,
                                       .pSetLayouts = sets, .pushConstantRangeCount = 1, .pPushConstantRanges = &push};
    VkPipelineLayout layout;
    return succeeds(vkCreatePipelineLayout(device, &info, NULL, &layout)) ? layout : VK_NULL_HANDLE;
}

// False for a stage that gets no pipeline.
static bool try_pipeline(Code code, VkShaderModule module, const uint32_t *entry_point, VkShaderModule vertex_shader) {
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .module = module,
                                             .pName = (const char *)&entry_point[3]};
    switch (entry_point[1]) {
    case VERTEX: stage.stage = VK_SHADER_STAGE_VERTEX_BIT; break;
    case FRAGMENT: stage.stage = VK_SHADER_STAGE_FRAGMENT_BIT; break;
    case COMPUTE: stage.stage = VK_SHADER_STAGE_COMPUTE_BIT; break;
    default: return false;
    }
    VkPipelineLayout layout = make_layout(code, stage.stage);
    if (!layout) return true;
    VkPipeline pipeline;
    VkComputePipelineCreateInfo compute = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage,
                                           .layout = layout};
    VkPipelineShaderStageCreateInfo stages[] = {
        stage, {stage.sType, .stage = VK_SHADER_STAGE_VERTEX_BIT, .module = vertex_shader, .pName = "main"}};
    VkResult result = entry_point[1] == COMPUTE
                          ? vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &compute, NULL, &pipeline)
                          : make_graphics(stages, entry_point[1] == VERTEX ? 1 : 2, NULL, layout, &pipeline);
    if (succeeds(result)) vkDestroyPipeline(device, pipeline, NULL);
    return true;
}

int main(int count, char **paths) {
    if (count < 3) return 2;
    open_device();
    VkShaderModule vertex_shader = make_module(read_code(paths[1]));
    for (int index = 2; index < count; index++) {
        Code code = read_code(paths[index]);
        VkShaderModule module = make_module(code);
        bool has_pipelines = true;
        if (module) {
            EACH_INSTRUCTION(at, code) {
                if (opcode(at) == OP_ENTRY_POINT) has_pipelines &= try_pipeline(code, module, at, vertex_shader);
            }
            vkDestroyShaderModule(device, module, NULL);
        }
        const char *answer = broken_rule[0] ? "refused " : has_pipelines ? "taken" : "module taken";
        printf("%s %s%s\n", paths[index], answer, broken_rule);
        fflush(stdout);
        broken_rule[0] = 0;
        free(code.words);
    }
}
