"""Extends src/format/code/data/sass-opcodes.txt by asking nvdisasm, which must be on the PATH.

    sass_opcodes.py [CUBIN...]

NVIDIA lists no opcodes. So this adds those that the cubins hold, and then tries every key for other forms of the names
that the table has. Check each new name against src/format/code/sass/table.rs, which says what it writes and uses.
`kernscope --json --code` names an opcode that the table lacks, and `kernscope extract` gives the cubins.
"""

import re
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).resolve().parent.parent / "src/format/code/data/sass-opcodes.txt"
COLUMNS = {"sm_70 to sm_89": range(70, 90), "sm_90": range(90, 91), "sm_100 to sm_121": range(100, 122)}
COMMENT = """# Written by scripts/sass_opcodes.py, from nvdisasm's listings of probes and libraries. No such list is complete.
# A key is bits 0 to 11 of an instruction, plus 0x1000 for bit 91. With *, the instruction reads a constant bank."""
# A texture's or surface's handle is in a bank too, which the listing shows as two bare numbers.
TEXTURE = "TEX|TLD|TXD|TXQ|TMML|SU"
READS_BANK = re.compile(rf"\bc\[|^({TEXTURE})(?!.*\bUR\d).*, 0x\w+, 0x\w+")
SWEPT_TARGETS = (75, 80, 86, 89, 90, 100, 103, 110, 120)
# The predicate that is always true, and scheduling fields that wait for nothing.
ALWAYS = 7 << 12 | 0xFC200 << 96


class Opcode(NamedTuple):
    name: str
    reads_bank: bool


Table = dict[str, dict[int, Opcode]]


def read_table() -> Table:
    table: Table = {column: {} for column in COLUMNS}
    _, *lines = (line for line in TABLE.read_text("utf-8").splitlines() if not line.startswith("#"))
    for name, *cells in (line.split("|") for line in lines):
        for column, cell in zip(COLUMNS, cells, strict=True):
            table[column].update({int(key.rstrip("*"), 16): Opcode(name.strip(), key.endswith("*")) for key in cell.split()})
    return table


def write_table(table: Table) -> None:
    keys: dict[str, dict[str, list[str]]] = defaultdict(lambda: {column: [] for column in COLUMNS})
    for column, opcodes in table.items():
        for key, opcode in sorted(opcodes.items()):
            keys[opcode.name][column].append(f"{key:x}" + "*" * opcode.reads_bank)
    lines = [" | ".join([name, *map(" ".join, cells.values())]).rstrip() for name, cells in sorted(keys.items())]
    TABLE.write_text("\n".join([COMMENT, " | ".join(["name", *COLUMNS]), *lines, ""]), "utf-8")


def sm_of(cubin: bytes) -> int:
    """The newer of the two ELF generations keeps it in the second byte of e_flags."""
    return cubin[49] if cubin[8] >= 8 else cubin[48]


def code_sections(cubin: bytes) -> Iterator[bytes]:
    (start,) = struct.unpack_from("<Q", cubin, 40)
    count, names_index = struct.unpack_from("<HH", cubin, 60)
    sections = [struct.unpack_from("<I20xQQ", cubin, start + 64 * index) for index in range(count)]
    names = sections[names_index][1]
    for name, offset, size in sections:
        if cubin.startswith(b".text.", names + name):
            yield cubin[offset : offset + size]


def examples(cubin: bytes) -> dict[int, bytes]:
    """One instruction for each key."""
    found = {}
    for code in code_sections(cubin):
        starts = dict(zip(zip(code[::16], code[1::16], code[11::16], strict=True), range(0, len(code), 16), strict=True))
        for (low, high, flags), start in starts.items():
            found[low | (high & 0xF) << 8 | (flags >> 3 & 1) << 12] = code[start : start + 16]
    return found


def listing(sm: int, instructions: dict[int, bytes]) -> dict[int, str]:
    """By key, the text of each instruction that nvdisasm takes. It prints nothing until all that it refuses are dropped."""
    target = f"SM{sm}a" if sm >= 90 else f"SM{sm}"
    keys = list(instructions)
    with tempfile.NamedTemporaryFile() as file:
        while keys:
            Path(file.name).write_bytes(b"".join(instructions[key] for key in keys))
            run = subprocess.run(["nvdisasm", "-b", target, "-ndf", file.name], capture_output=True, text=True, check=False)
            if run.returncode == 0:
                lines = re.findall(r"/\*(\w+)\*/ +(?:@\S+ +)?(\w.*?) *;", run.stdout)
                return {keys[int(address, 16) // 16]: text for address, text in lines}
            refused = {int(address, 16) // 16 for address in re.findall(r"at address (0x\w+)", run.stderr)}
            if not refused:
                sys.exit(f"{target}: {run.stderr}")
            keys = [key for index, key in enumerate(keys) if index not in refused]
    return {}


def opcode_of(text: str) -> Opcode:
    # The kinds of multiply in tensor memory share their keys.
    name = re.sub("^UTC.MMA$", "UTCxMMA", re.split(r"\W", text)[0])
    return Opcode(name, bool(READS_BANK.search(text)))


def add(opcodes: dict[int, Opcode], sm: int, key: int, text: str) -> None:
    opcode = opcode_of(text)
    if key not in opcodes:
        print(f"sm_{sm} {key:x} {text}")
    if opcodes.setdefault(key, opcode) != opcode:
        sys.exit(f"key {key:x} is {opcodes[key]} in the table, but on sm_{sm} it is {text}")


def other_forms(sm: int, names: set[str]) -> Iterator[tuple[int, str]]:
    """Leaves out each form whose constant operand the reader would not find where this plants it, or would take for 32 bits."""
    planted = ALWAYS | 3 << 54 | 0x120 << 38
    probes = {key: (planted | key & 0xFFF | key >> 12 << 91).to_bytes(16, "little") for key in range(0x2000)}
    for key, text in listing(sm, probes).items():
        constants = re.findall(r"\bcx?\[[^]]*\] ?\[[^]]*\]", text)
        is_understood = not constants or constants == ["c[0x3][0x120]"] and ".64" not in text
        if opcode_of(text).name in names and is_understood and not re.match(TEXTURE, text):
            yield key, text


def main(paths: list[str]) -> None:
    table = read_table()
    opcodes_of = {sm: table[column] for column, targets in COLUMNS.items() for sm in targets}
    found: dict[int, dict[int, bytes]] = defaultdict(dict)
    for cubin in (Path(path).read_bytes() for path in paths):
        found[sm_of(cubin)].update(examples(cubin))
    for sm in found.keys() & opcodes_of.keys():
        new = {key: instruction for key, instruction in found[sm].items() if key not in opcodes_of[sm]}
        for key, text in listing(sm, new).items():
            add(opcodes_of[sm], sm, key, text)
    names = {opcode.name for opcodes in table.values() for opcode in opcodes.values()}
    for sm in SWEPT_TARGETS:
        for key, text in other_forms(sm, names):
            add(opcodes_of[sm], sm, key, text)
    write_table(table)


if __name__ == "__main__":
    main(sys.argv[1:])
