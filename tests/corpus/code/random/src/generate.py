"""Writes random kernels whose sources show which bytes they use: generate.py SEED COUNT

kernels.h is compiled as CUDA, HIP and OpenCL C, and blocks.comp as GLSL. used.json lists each value that reaches the
output, as [argument or variable, offset, size].
"""

import json
import random
import sys
from pathlib import Path
from typing import NamedTuple

SIZES = {"u8": 1, "u16": 2, "uint": 4, "u64": 8}


class Field(NamedTuple):
    """`length` is 0 for a scalar."""

    text: str
    owner: int | str
    offset: int
    type: str
    length: int

    def element(self, index: int) -> "Field":
        return Field(f"{self.text}[{index}]", self.owner, self.offset + index * SIZES[self.type], self.type, 0)

    def place(self) -> list[int | str]:
        return [self.owner, self.offset, SIZES[self.type] * max(self.length, 1)]


def members(prefix: str, owner: int | str, types: list[str]) -> tuple[str, list[Field]]:
    text, fields, end = "", [], 0
    for number in range(random.randint(1, 8)):
        type, length = random.choice(types), random.choice([0, 0, 0, 3, 8, 20])
        offset = -(-end // SIZES[type]) * SIZES[type]
        fields.append(Field(f"{prefix}.m{number}", owner, offset, type, length))
        text += f"{type} m{number}" + f"[{length}]" * bool(length) + "; "
        end = offset + SIZES[type] * max(length, 1)
    return text, fields


def use(fields: list[Field], has_pointers: bool) -> tuple[str, list[Field]]:
    """A statement, and what it uses. RANDOM is a number that only a run decides."""
    field = random.choice(fields)
    one, other = (each.element(random.randrange(each.length)) if each.length else each for each in (field, random.choice(fields)))
    forms = [
        (f"PUT({one.text});", [one]),
        (f"if (RANDOM == 3) PUT({one.text});", [one]),
        (f"while (RANDOM == 5) PUT({one.text});", [one]),
        (f"if (RANDOM == 7) PUT({one.text}); else {{ PUT({other.text}); PUT(1); }}", [one, other]),
        (f"switch (RANDOM) {{ case 1: PUT({one.text}); break; case 4: return; case 9: PUT({other.text}); }}", [one, other]),
    ]
    rare = [(f"PUT(twice({one.text}));", [one])]
    if field.length:
        forms.append((f"for (int i = 0; i < {field.length}; ++i) PUT({field.text}[i]);", [field]))
        rare.append((f"PUT({field.text}[RANDOM % {field.length}]);", [field]))
        rare.append((f"for (int i = 0; i < {field.length} && RANDOM != 0; ++i) PUT({field.text}[i]);", [field]))
    if has_pointers and isinstance(one.owner, int):
        rare.append((f"PUT(at_{one.type}(&{one.text}));", [one]))
        if one.type == other.type and isinstance(other.owner, int):
            rare.append((f"PUT(*(RANDOM == 2 ? &{one.text} : &{other.text}));", [one, other]))
    return random.choice(rare if random.random() < 0.15 else forms)


def body(fields: list[Field], has_pointers: bool) -> tuple[str, list[list[int | str]]]:
    uses = [use(fields, has_pointers) for _ in range(random.randint(1, 7))]
    return "".join(f"  {text}\n" for text, _ in uses), [field.place() for _, used in uses for field in used]


def kernel(name: str) -> tuple[str, list[list[int | str]]]:
    text, fields = members(f"{name}_data", f"{name}_data", list(SIZES))
    source, parameters = f"CONSTANT struct {name}_type {{ {text}}} {name}_data = {{0}};\n", ["GLOBAL volatile u64 *out"]
    for index in range(1, random.randint(2, 7)):
        if random.random() < 0.5:
            type = random.choice(list(SIZES))
            parameters.append(f"{type} a{index}")
            fields.append(Field(f"a{index}", index, 0, type, 0))
        else:
            text, inner = members(f"a{index}", index, list(SIZES))
            source += f"struct {name}_{index} {{ {text}}};\n"
            parameters.append(f"{random.choice(['', 'IN_PLACE '])}struct {name}_{index} a{index}")
            fields += inner
    statements, used = body(fields, True)
    return f"{source}KERNEL {name}({', '.join(parameters)}) {{\n{statements}}}\n\n", [[0, 0, 8], *used]


def shader(count: int) -> tuple[str, list[list[int | str]]]:
    source = "#version 450\nlayout(binding = 0) volatile buffer Out { uint word; } result;\n#define RANDOM result.word\n"
    source += "#define PUT(value) result.word = (value)\nuint twice(uint value) { return 2 * value; }\n\n"
    used = []
    for number in range(count):
        text, fields = members(f"b{number}", f"b{number}", ["uint"])
        statements, places = body(fields, False)
        source += f"layout(std430, binding = {number + 1}) buffer B{number} {{ {text}}} b{number};\n"
        source += f"void f{number}() {{\n{statements}}}\n\n"
        used += places
    return source + f"void main() {{ {''.join(f'f{number}(); ' for number in range(count))}}}\n", used


def main(seed: int, count: int) -> None:
    random.seed(seed)
    kernels = {f"k{number}": kernel(f"k{number}") for number in range(count)}
    glsl, used_by_shader = shader(count)
    Path("kernels.h").write_text("".join(source for source, _ in kernels.values()), "utf-8")
    Path("blocks.comp").write_text(glsl, "utf-8")
    used = {name: places for name, (_, places) in kernels.items()} | {"main": used_by_shader}
    Path("used.json").write_text(json.dumps(used) + "\n", "utf-8")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
