"""Adds the opcodes that some cubins hold to src/format/code/data/sass-opcodes.txt, under nvdisasm's names for them.

    sass_opcodes.py CUBIN...

NVIDIA lists no opcodes, so the table grows by example. `kernscope --json --code` names an opcode that it lacks, and
`kernscope extract` gives the cubins. It needs nvdisasm on the PATH: release 12 for sm_70 and sm_72.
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
READS_BANK = re.compile(r"\bc\[|^(TEX|TLD|TXD|TXQ|TMML|SU)(?!.*\bUR\d).*, 0x\w+, 0x\w+")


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


def ask(sm: int, instruction: bytes) -> Opcode | None:
    """None if nvdisasm will not name it. Some instructions are known only to a target with the suffix `a`."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(instruction)
        for target in (f"SM{sm}a", f"SM{sm}"):
            listing = subprocess.run(["nvdisasm", "-b", target, "-ndf", file.name], capture_output=True, text=True, check=False)
            if found := re.search(r"/\*0000\*/ +(?:@\S+ +)?((\w+).*);", listing.stdout):
                # The kinds of multiply in tensor memory share their keys.
                return Opcode(re.sub("^UTC.MMA$", "UTCxMMA", found[2]), bool(READS_BANK.search(found[1])))
    return None


def main(paths: list[str]) -> None:
    table = read_table()
    for path in paths:
        cubin = Path(path).read_bytes()
        sm = sm_of(cubin)
        for opcodes in (table[column] for column, targets in COLUMNS.items() if sm in targets):
            for key, instruction in examples(cubin).items():
                if key not in opcodes and (opcode := ask(sm, instruction)):
                    opcodes[key] = opcode
                    print(f"sm_{sm} {key:x} {opcode.name}" + "*" * opcode.reads_bank)
    write_table(table)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
