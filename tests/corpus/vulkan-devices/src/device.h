// A Vulkan device under the validation layer, and enough of SPIR-V to make layouts for it.
// features.inc names the extensions and features to enable.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

// Numbers from the SPIR-V specification.
enum { OP_ENTRY_POINT = 15, OP_TYPE_IMAGE = 25, OP_TYPE_SAMPLER = 26, OP_TYPE_SAMPLED_IMAGE = 27 };
enum { OP_TYPE_ARRAY = 28, OP_TYPE_RUNTIME_ARRAY = 29, OP_TYPE_STRUCT = 30, OP_TYPE_POINTER = 32 };
enum { OP_CONSTANT = 43, OP_SPEC_CONSTANT = 50, OP_VARIABLE = 59, OP_DECORATE = 71 };
enum { OP_TYPE_ACCELERATION_STRUCTURE = 5341 };
enum { BUFFER_BLOCK = 3, BINDING = 33, DESCRIPTOR_SET = 34 };
enum { STORAGE_BUFFER = 12, DIM_BUFFER = 5, DIM_SUBPASS = 6, STORAGE_IMAGE = 2 };
enum { VERTEX = 0, FRAGMENT = 4, COMPUTE = 5, HEADER_WORDS = 5, BOUND_WORD = 3 };
enum { MOST_SETS = 64, MOST_BINDINGS = 256 };

typedef struct {
    uint32_t *words;
    size_t count;
} Code;

// What the module says of one id.
typedef struct {
    const uint32_t *definition;
    bool has_binding, is_buffer_block;
    uint32_t set, binding;
} Id;

static VkDevice device;
static VkPhysicalDeviceProperties properties;
static char broken_rule[256];
// The numbers of the rules that are not asked about, with spaces between them.
static const char *ignored_rules = "";

static VkBool32 on_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
                         const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    const char *number = strrchr(data->pMessageIdName, '-');
    if (number && strstr(ignored_rules, number + 1)) return VK_FALSE;
    if (!broken_rule[0]) {
        snprintf(broken_rule, sizeof broken_rule, "%s", data->pMessageIdName);
        fprintf(stderr, "%s\n", data->pMessage);
    }
    // This keeps an invalid call from the driver.
    return VK_TRUE;
}

static bool succeeds(VkResult result) {
    if (result != VK_SUCCESS && !broken_rule[0]) snprintf(broken_rule, sizeof broken_rule, "VkResult %d", result);
    return !broken_rule[0];
}

static void open_device(void) {
    // By default, the layer stops reporting a rule after ten times.
    setenv("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0", 1);
    setenv("VK_LAYER_ENABLE_MESSAGE_LIMIT", "false", 1);
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_HEADER_VERSION_COMPLETE};
    VkInstanceCreateInfo instance_info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application, .enabledLayerCount = 1,
        .ppEnabledLayerNames = &layer, .enabledExtensionCount = 1, .ppEnabledExtensionNames = &debug_utils};
    VkInstance instance;
    if (!succeeds(vkCreateInstance(&instance_info, NULL, &instance))) exit(2);

    VkDebugUtilsMessengerCreateInfoEXT messenger_info = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = on_error};
    PFN_vkCreateDebugUtilsMessengerEXT create_messenger =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT");
    VkDebugUtilsMessengerEXT messenger;
    create_messenger(instance, &messenger_info, NULL, &messenger);

    VkPhysicalDevice physical;
    uint32_t device_count = 1;
    vkEnumeratePhysicalDevices(instance, &device_count, &physical);
    if (device_count == 0) exit(2);
    vkGetPhysicalDeviceProperties(physical, &properties);

    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
#define FEATURES(Type, tag) Type Type##_ = {tag, features.pNext}; features.pNext = &Type##_;
#include "features.inc"
    vkGetPhysicalDeviceFeatures2(physical, &features);

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo device_info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
        .enabledExtensionCount = sizeof extensions / sizeof *extensions, .ppEnabledExtensionNames = extensions};
    if (!succeeds(vkCreateDevice(physical, &device_info, NULL, &device))) exit(2);
}

static Code read_code(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) exit(2);
    fseek(file, 0, SEEK_END);
    Code code = {malloc(ftell(file)), ftell(file) / 4};
    rewind(file);
    if (fread(code.words, 4, code.count, file) != code.count) exit(2);
    fclose(file);
    return code;
}

static uint32_t opcode(const uint32_t *instruction) { return instruction ? *instruction & 0xffff : 0; }

#define EACH_INSTRUCTION(at, code) \
    for (const uint32_t *at = code.words + HEADER_WORDS; at < code.words + code.count; at += *at >> 16)

static Id *index_ids(Code code) {
    Id *ids = calloc(code.words[BOUND_WORD], sizeof *ids);
    EACH_INSTRUCTION(at, code) {
        uint32_t op = opcode(at);
        if ((op >= OP_TYPE_IMAGE && op <= OP_TYPE_POINTER) || op == OP_TYPE_ACCELERATION_STRUCTURE) {
            ids[at[1]].definition = at;
        } else if (op == OP_CONSTANT || op == OP_SPEC_CONSTANT) {
            ids[at[2]].definition = at;
        } else if (op == OP_DECORATE && at[2] == BINDING) {
            ids[at[1]].has_binding = true;
            ids[at[1]].binding = at[3];
        } else if (op == OP_DECORATE && at[2] == DESCRIPTOR_SET) {
            ids[at[1]].set = at[3];
        } else if (op == OP_DECORATE && at[2] == BUFFER_BLOCK) {
            ids[at[1]].is_buffer_block = true;
        }
    }
    return ids;
}

static VkDescriptorType descriptor_type(const Id *ids, Id type, uint32_t storage_class) {
    uint32_t op = opcode(type.definition);
    if (op == OP_TYPE_SAMPLER) return VK_DESCRIPTOR_TYPE_SAMPLER;
    if (op == OP_TYPE_ACCELERATION_STRUCTURE) return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    if (op == OP_TYPE_STRUCT) {
        bool is_storage = type.is_buffer_block || storage_class == STORAGE_BUFFER;
        return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    }
    const uint32_t *image = op == OP_TYPE_SAMPLED_IMAGE ? ids[type.definition[2]].definition : type.definition;
    bool is_storage = image[7] == STORAGE_IMAGE;
    if (image[3] == DIM_SUBPASS) return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    if (image[3] == DIM_BUFFER) {
        return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    }
    if (op == OP_TYPE_SAMPLED_IMAGE) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static VkDescriptorSetLayoutBinding layout_binding(const Id *ids, const uint32_t *variable) {
    Id type = ids[ids[variable[1]].definition[3]];
    uint32_t count = 1;
    while (opcode(type.definition) == OP_TYPE_ARRAY || opcode(type.definition) == OP_TYPE_RUNTIME_ARRAY) {
        const uint32_t *length = opcode(type.definition) == OP_TYPE_ARRAY ? ids[type.definition[3]].definition : NULL;
        if (length) count *= length[3];
        type = ids[type.definition[2]];
    }
    return (VkDescriptorSetLayoutBinding){ids[variable[2]].binding, descriptor_type(ids, type, variable[3]), count};
}

static VkShaderModule make_module(Code code) {
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = 4 * code.count,
                                     .pCode = code.words};
    VkShaderModule module;
    return succeeds(vkCreateShaderModule(device, &info, NULL, &module)) ? module : VK_NULL_HANDLE;
}

// `dynamic` may be NULL.
static VkResult make_graphics(const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count,
                              const VkPipelineDynamicStateCreateInfo *dynamic, VkPipelineLayout layout,
                              VkPipeline *pipeline) {
    VkShaderStageFlags all = 0;
    for (uint32_t index = 0; index < stage_count; index++) all |= stages[index].stage;
    bool has_fragments = all & VK_SHADER_STAGE_FRAGMENT_BIT;
    bool has_patches = all & (VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
    VkPipelineTessellationStateCreateInfo patches = {VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                                                     .patchControlPoints = 3};
    VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = has_patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkViewport viewport = {.width = 1, .height = 1};
    VkRect2D scissor = {.extent = {1, 1}};
    VkPipelineViewportStateCreateInfo viewports = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1, .pViewports = &viewport, .scissorCount = 1, .pScissors = &scissor};
    VkPipelineRasterizationStateCreateInfo raster = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                     .rasterizerDiscardEnable = !has_fragments, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    VkPipelineRenderingCreateInfo rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &rendering, .stageCount = stage_count,
        .pStages = stages, .pVertexInputState = &input, .pInputAssemblyState = &assembly,
        .pViewportState = &viewports, .pRasterizationState = &raster, .pMultisampleState = &samples,
        .pTessellationState = &patches, .pDepthStencilState = &depth, .pDynamicState = dynamic, .layout = layout};
    return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}
