"""Asks llvm-objdump what each of AMD's opcodes is. amd_opcodes.py makes the readers' tables of the answers.

A different register is planted in each field of each opcode. The listing then shows which fields the opcode has, and how
many registers each names: `s2` is two SGPRs, `v1` a VGPR, and `m` a lane mask, whose width follows the wave's.
"""

import itertools
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SLOT, NOP = 20, 0xBF800000
REGISTER = re.compile(r"\b([sv])(?:(\d+)|\[(\d+):(\d+)\])")


class Field(NamedTuple):
    """Kinds: s an SGPR or constant, v a VGPR, x either (VGPRs from 256), 2 and 4 an SGPR's number divided by that."""

    name: str
    start: int
    bits: int
    kind: str


class Family(NamedTuple):
    """Bits count from 0 across all dwords. `extras` are other bits to try, for opcodes that decode only with them."""

    name: str
    top: str
    size: int
    opcode: tuple[int, int]
    fields: str
    fixed: int = 0
    extras: tuple[int, ...] = (0,)

    def layout(self) -> list[Field]:
        found = re.findall(r"(\w):(\d+)\+(\d)_?(\w)", self.fields)
        return [Field(name, int(start), int(bits), kind) for name, start, bits, kind in found]


@dataclass
class Opcode:
    mnemonic: str
    size: int
    sample: int
    widths: dict[str, str]


def generation(target: str) -> int:
    """8 to 12, and 125 for gfx125x."""
    return 125 if target.startswith("gfx125") else int(re.findall(r"gfx(8|9|1\d)", target)[0])


def families(gen: int) -> list[Family]:
    """The first whose `top` matches the high bits of the first dword wins. Fields d and e are results, r is a base or resource."""
    three = "a:32+9x b:41+9x c:50+9x"
    result = [
        Family("SOPP", "101111111", 4, (16, 7), ""),
        Family("SOPC", "101111110", 4, (16, 7), "a:0+8s b:8+8s"),
        Family("SOP1", "101111101", 4, (8, 8), "d:16+7s a:0+8s"),
        Family("SOPK", "1011", 4, (23, 5), "d:16+7s"),
        Family("SOP2", "10", 4, (23, 7), "d:16+7s a:0+8s b:8+8s"),
        Family("VOPC", "0111110", 4, (17, 8), "a:0+9x b:9+8v"),
        Family("VOP1", "0111111", 4, (9, 8), "d:17+8v a:0+9x"),
        Family("VOP2", "0", 4, (25, 6), "d:17+8v a:0+9x b:9+8v"),
        Family("DS", "110110", 8, (17 if gen < 10 else 18, 8), "d:56+8v a:32+8v b:40+8v c:48+8v", 0, (0, 1 << 16, 1 << 17)),
    ]
    packed = (0, 1 << 14 | 3 << 59, 2 << 59, 256 << 50)
    if gen < 10:
        result += [
            Family("SMEM", "110000", 8, (18, 8), "d:6+7s a:0+6_2", 0, (1 << 17, 0)),
            Family("VOP3P", "110100111", 8, (16, 7), f"d:0+8v {three}", 0, packed),
            Family("VOP3", "110100", 8, (16, 10), f"d:0+8v e:8+7s {three}"),
        ]
    else:
        result += [
            Family("SMEM", "111101", 8, (18, 8) if gen < 12 else (13, 6), "d:6+7s a:0+6_2 b:57+7s"),
            Family("VOP3P", "11001100", 8, (16, 8), f"d:0+8v {three}", 0, packed),
            Family("VOP3", "110101", 8, (16, 10), f"d:0+8v e:8+7s {three}", 0, (0, 126)),
        ]
    if gen >= 11:  # Each half of a pair is asked beside a move, opcode 8.
        result += [
            Family("VOPDX", "110010", 8, (22, 4), "d:56+8v a:0+9x b:9+8v", 8 << 17 | 257 << 32),
            Family("VOPDY", "110010", 8, (17, 5), "d:49+7_2 a:32+9x b:41+8v", 8 << 22 | 257 | 1 << 56),
        ]
    if gen == 125:
        result += [
            Family("VOPD3X", "11001111", 12, (18, 6), "d:64+8v a:0+9x b:48+8v c:56+8v", 8 << 12 | 257 << 32 | 1 << 88),
            Family("VOPD3Y", "11001111", 12, (12, 6), "d:88+8v a:32+9x b:72+8v c:80+8v", 8 << 18 | 257 | 1 << 64),
        ]
    if gen >= 12:
        flat, off = "d:32+8v a:64+8v b:55+8v r:0+7s", (0, 124, 1 << 49, 124 | 1 << 52)
        return result + [
            Family("FLAT", "11101100", 12, (14, 8), flat, 0, off),
            Family("SCRATCH", "11101101", 12, (14, 8), flat, 0, off),
            Family("GLOBAL", "11101110", 12, (14, 8), flat, 0, off),
            Family("MUBUF", "110001", 12, (14, 8), "d:32+8v a:64+8v b:0+7s r:41+7s", 1 << 55, (1 << 62, 1 << 62 | 1 << 52)),
        ]
    flat, segment = "d:56+8v a:32+8v b:40+8v r:48+7s", 14 if gen < 11 else 16
    null, glc = {10: 125, 11: 124}.get(gen, 127) << 48, 1 << (16 if gen < 11 else 14)
    buffer, offen = "d:40+8v a:32+8v b:56+8s r:48+5_4", 1 << (12 if gen < 11 else 54)
    result += [
        Family("FLAT", "110111", 8, (18, 7), flat, 0, (0, null, glc, null | glc)),
        Family("MUBUF", "111000", 8, (18, 7 if gen < 10 else 8), buffer, 0, (offen, 0, offen | 1 << 14, 1 << 16)),
        Family("MTBUF", "111010", 8, (16, 3) if gen == 10 else (15, 4), buffer, offen),
    ]
    if gen > 8:
        result += [
            Family("SCRATCH", "110111", 8, (18, 7), flat, 1 << segment, (0, null, null | 1 << (13 if gen == 9 else 55))),
            Family("GLOBAL", "110111", 8, (18, 7), flat, 2 << segment, (0, null, glc, null | glc)),
        ]
    return result


def plantings(family: Family) -> Iterator[tuple[int, dict[int, str]]]:
    """The operand bits to try, each with the field that holds each planted register. A field that is unused must be 0."""
    choices = []
    for field, register in zip(family.layout(), (64, 16, 32, 48, 96), strict=False):
        values = {"x": [256 + register, register], "2": [register // 2], "4": [register // 4]}.get(field.kind, [register])
        choices.append([(value << field.start, register, field.name) for value in values] + [(0, -1, "")])
    for choice in itertools.product(*choices):
        used = "".join(name for _, _, name in choice)
        if family.name.startswith("VOP") and ("b" in used and "a" not in used or "c" in used and "b" not in used):
            continue
        for extra in family.extras:
            if not any(extra >> field.start & (1 << field.bits) - 1 for field in family.layout() if field.name in used):
                yield sum(bits for bits, _, _ in choice) | extra, {register: name for _, register, name in choice if name}


def disassemble(target: str, wave: int, probes: list[int]) -> Iterator[tuple[int, str, str, int]]:
    """The index, mnemonic, operands and size of each probe that is an instruction. Each has a slot of its own."""
    with tempfile.TemporaryDirectory() as name:
        raw, elf = Path(name, "raw"), Path(name, "elf")
        raw.write_bytes(b"".join(probe.to_bytes(SLOT, "little") for probe in probes))
        subprocess.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj", "-o", elf],
                       input=f'.incbin "{raw}"', text=True, check=True)
        features = f"--mattr=+wavefrontsize{wave}" + ",+real-true16" * (generation(target) >= 11)
        done = subprocess.run(["llvm-objdump-22", "-d", "-z", features, elf], capture_output=True, text=True, check=False,
                              env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"})
    if done.returncode < 0:  # It crashes on a few operands that no assembler would write, so those probes are dropped.
        half = len(probes) // 2
        for skipped, part in ((0, probes[:half]), (half, probes[half:])) if half else ():
            yield from ((skipped + index, text, rest, size) for index, text, rest, size in disassemble(target, wave, part))
        return
    done.check_returncode()
    for mnemonic, operands, address, words in re.findall(r"^\t([a-z]\w+)(.*)// (\w+):((?: \w{8})+)", done.stdout, re.MULTILINE):
        index, rest = divmod(int(address, 16), SLOT)
        if rest == 0 and "/*" not in re.sub(r"/\*v.*?\*/", "", operands):
            yield index, mnemonic, operands, len(words) // 9 * 4


def ask(target: str, wave: int, family: Family) -> dict[int, Opcode]:
    gen, (start, bits) = generation(target), family.opcode
    padding = sum(NOP << 8 * at for at in range(family.size, SLOT, 4))
    base = int(family.top, 2) << 32 - len(family.top) | family.fixed | padding
    narrower = [other.top for other in families(gen) if other.top.startswith(family.top) and other.top != family.top]
    numbers = [n for n in range(1 << bits) if not f"{(base | n << start) & 0xFFFFFFFF:032b}".startswith(tuple(narrower))]
    tries = [(number, *planting) for number, planting in itertools.product(numbers, list(plantings(family)))]
    probes = [base | number << start | operands for number, operands, _ in tries]
    result: dict[int, Opcode] = {}
    for index, mnemonic, operands, size in disassemble(target, wave, probes):
        number, _, planted = tries[index]
        if "::" in operands:
            mnemonic, _, operands = f"{mnemonic}{operands}".split(" :: ")[family.name.endswith("Y")].partition(" ")
        mnemonic = re.sub("_e(32|64)$", "", mnemonic)
        opcode = result.setdefault(number, Opcode(mnemonic, size, probes[index] % (1 << 8 * size), {}))
        for file, single, first, last in REGISTER.findall(operands):
            if name := planted.get(int(single or first)):
                width = f"{file}{1 if single else int(last) - int(first) + 1}"
                opcode.widths[name] = max(opcode.widths.get(name, width), width, key=lambda text: int(text[1:]))
    return result


def table(target: str) -> Iterator[tuple[Family, int, Opcode]]:
    gen = generation(target)
    for family in families(gen):
        opcodes = ask(target, 64 if gen < 10 else 32, family)
        if gen in (10, 11, 12) and family.name == "VOP3":
            for number, wide in ask(target, 64, family).items():
                opcodes[number].widths.update({name: "m" for name, width in wide.widths.items()
                                               if width != opcodes[number].widths.get(name)})
        yield from ((family, number, opcode) for number, opcode in opcodes.items())
