"""Builds the pipelines of cases.txt, and records the validation layer's answers for them.

    record.py shaders                 needs glslangValidator and spirv-link
    record.py layer NAME [PREFIX]     needs cc, and Vulkan's headers and validation layer under PREFIX

NAME is a device in ../../vulkan-devices. Set VK_ICD_FILENAMES to choose its driver.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
FOLDER = SOURCES.parent
DEVICES = FOLDER.parent / "vulkan-devices"
sys.path.insert(0, str(DEVICES / "src"))
from record import features_include

HEAD = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_nonuniform_qualifier : require
"""
# What a stage must declare, and how it makes use of the sum of what it reads.
STAGES = {
    "vert": ("", "gl_Position = vec4(sum);"),
    "tesc": ("layout(vertices = 3) out;", "gl_TessLevelInner[0] = sum;"),
    "tese": ("layout(triangles) in;", "gl_Position = vec4(sum);"),
    "geom": ("layout(triangles) in; layout(points, max_vertices = 1) out;", "gl_Position = vec4(sum); EmitVertex();"),
    "task": ("#extension GL_EXT_mesh_shader : require", "EmitMeshTasksEXT(uint(sum), 1, 1);"),
    "mesh": (
        "#extension GL_EXT_mesh_shader : require\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;",
        "SetMeshOutputsEXT(3, 1); gl_MeshVerticesEXT[0].gl_Position = vec4(sum);",
    ),
    "frag": ("", "gl_FragDepth = sum;"),
}
EXTENSIONS = {"perprimitiveEXT": "GL_EXT_mesh_shader", "pervertexEXT": "GL_EXT_fragment_shader_barycentric"}


def source(stage: str, text: str) -> str:
    declarations, _, code = text.partition("|")
    declarations = re.sub(r"@(\d+)\.(\d)", r"layout(location = \1, component = \2)", declarations)
    declarations = re.sub(r"@(\d+)", r"layout(location = \1)", declarations)
    declarations = re.sub(r"#(\d+):(\d+)", r"layout(set = \1, binding = \2)", declarations)
    needed, last = STAGES[stage]
    asked = "".join(f"#extension {name} : require\n" for word, name in EXTENSIONS.items() if word in text)
    return f"{HEAD}{asked}{needed}\n{declarations}\nvoid main() {{ float sum = 0; {code} {last} }}\n"


def build_shaders(work: Path) -> None:
    cases = (SOURCES / "cases.txt").read_text("utf-8")
    for name, marks, lines in re.findall(r"^= (\S+)(.*)\n((?:.+\n)+)", cases, re.MULTILINE):
        (FOLDER / name).mkdir(exist_ok=True)
        options = ["--target-env", "vulkan1.2"]
        if "opengl" in marks:
            options = ["-G"]
        if "stripped" in marks:
            options.append("-g0")
        outputs = []
        for stage, text in re.findall(r"^(\w+): ?(.*(?:\n .*)*)", lines, re.MULTILINE):
            shader = work / f"shader.{stage}"
            shader.write_text(source(stage, text), "utf-8")
            outputs.append((work if "linked" in marks else FOLDER / name) / f"{stage}.spv")
            subprocess.run(["glslangValidator", *options, "--quiet", "-o", outputs[-1], shader], check=True)
        if "linked" in marks:
            subprocess.run(["spirv-link", "--target-env", "vulkan1.2", *outputs, "-o", FOLDER / name / "all.spv"], check=True)


def record_layer(name: str, prefix: Path, work: Path) -> None:
    device = json.loads((DEVICES / f"{name}.json").read_text("utf-8"))["capabilities"]["device"]
    (work / "features.inc").write_text(features_include(device, prefix / "share/vulkan/registry/vk.xml"), "utf-8")
    paths = [f"-I{work}", f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    subprocess.run(["cc", *paths, SOURCES / "ask.c", "-o", work / "ask", "-lvulkan"], check=True)
    lines = []
    for case in sorted({path.parent for path in FOLDER.glob("*/*.spv")} - {FOLDER / "opengl"}):
        shaders = " ".join(path.name for path in sorted(case.glob("*.spv")))
        run = subprocess.run(work / "ask", input=shaders, cwd=case, stdout=subprocess.PIPE, text=True, check=False)
        lines.append(f"{case.name} {run.stdout.strip() or 'crashed'}\n")
    (FOLDER / f"{name}.txt").write_text("".join(lines), "utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        match sys.argv[1:]:
            case ["shaders"]:
                build_shaders(Path(work))
            case ["layer", name, *prefix]:
                record_layer(name, Path("".join(prefix) or "/usr"), Path(work))
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
