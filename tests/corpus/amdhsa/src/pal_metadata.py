#!/usr/bin/env python3
"""pal_metadata.py NAME: the IR metadata with which a graphics front end would hand llc its user-data map."""
import sys

GLOBAL, PER_SHADER, SPILL, BASE_VERTEX, WORKGROUP, UNUSED = 0x10000000, 0x10000001, 0x10000002, 0x10000003, 0x10000006, 0xFFFFFFFF
CS, VS, PS = 0x2E40, 0x2C4C, 0x2C0C
COMPUTE = [GLOBAL, PER_SHADER, 4, 5, 0, SPILL, WORKGROUP]
COMMON = {".internal_pipeline_hash": [0xFEDCBA9876543210, 7], ".api": "Vulkan", ".user_data_limit": 20, ".spill_threshold": 6}


def shader(stage: str) -> dict[str, object]:
    return {".api_shader_hash": [1, 2], ".hardware_mapping": [stage]}


def pack(value: object) -> bytes:
    if isinstance(value, int):
        return b"\xcf" + value.to_bytes(8, "big")
    if isinstance(value, str):
        return b"\xd9" + bytes([len(value)]) + value.encode()
    if isinstance(value, list):
        return b"\xdc" + len(value).to_bytes(2, "big") + b"".join(map(pack, value))
    assert isinstance(value, dict)
    return b"\xde" + len(value).to_bytes(2, "big") + b"".join(pack(k) + pack(v) for k, v in value.items())


PIPELINES: dict[str, tuple[list[int], dict[str, object]]] = {
    "compute2": ([2, 6], {".type": "Cs", ".shaders": {".compute": shader(".cs")}, ".registers": dict(enumerate(COMPUTE, CS)),
                          ".hardware_stages": {".cs": {".threadgroup_dimensions": [8, 8, 1], ".wavefront_size": 32}}}),
    "compute3": ([3, 0], {".type": "Cs", ".shaders": {".compute": shader(".cs")}, ".hardware_stages": {".cs": {
        ".threadgroup_dimensions": [64, 1, 1], ".wavefront_size": 32, ".user_data_reg_map": COMPUTE + [UNUSED] * 25}}}),
    "graphics2": ([2, 6], {".type": "VsPs", ".shaders": {".vertex": shader(".vs"), ".pixel": shader(".ps")}, ".registers": {
        **dict(enumerate([GLOBAL, PER_SHADER, 2, BASE_VERTEX], VS)), **dict(enumerate([GLOBAL, PER_SHADER, 0, 1], PS))}}),
}
if sys.argv[1] == "legacy":
    print("!amdgpu.pal.metadata = !{!0}\n!0 = !{" + ", ".join(f"i32 {k}, i32 {v}" for k, v in enumerate(COMPUTE, CS)) + "}")
else:
    version, pipeline = PIPELINES[sys.argv[1]]
    blob = pack({"amdpal.version": version, "amdpal.pipelines": [{**COMMON, **pipeline}]})
    print('!amdgpu.pal.metadata.msgpack = !{!0}\n!0 = !{!"' + "".join(f"\\{byte:02X}" for byte in blob) + '"}')
