"""Writes the tables by which AMD's machine code is read, under src/format/code/data. It needs LLVM 22, and takes minutes."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from amd_probes import Family, Opcode, families, generation, table

DATA = Path(__file__).resolve().parent.parent / "src/format/code/data"
# Each has all the opcodes of the processors that src/format/code/amd/table.rs reads by its table.
TARGETS = ["gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1011", "gfx1030", "gfx1150", "gfx1200", "gfx1251"]

F8 = "(fp8|bf8)_(fp8|bf8)"
# The rows of the capability matrix that an instruction can show. Each pattern matches a whole mnemonic.
ROWS = {
    "HasMFMA": "v_s?mfma.*",
    "HasMFMA_f64": "v_mfma_f64.*",
    "HasMFMA_fp8": f"v_s?mfma.*{F8}",
    "HasMFMA_f8f6f4": "v_mfma.*f8f6f4",
    "HasMFMA_scale_f8f6f4": "v_mfma_scale.*",
    "HasMFMA_16x16x32_f16": "v_mfma_f32_16x16x32_f16",
    "HasMFMA_32x32x16_f16": "v_mfma_f32_32x32x16_f16",
    "HasMFMA_bf16_16x16x8": "v_mfma_f32_16x16x8bf16",
    "HasMFMA_bf16_16x16x16_1k": "v_mfma_f32_16x16x16(bf16_1k|_bf16)",
    "HasMFMA_16x16x32_bf16": "v_mfma_f32_16x16x32_bf16",
    "HasMFMA_bf16_32x32x4": "v_mfma_f32_32x32x4bf16",
    "HasMFMA_bf16_32x32x4_1k": "v_mfma_f32_32x32x4(bf16_1k|_2b_bf16)",
    "HasMFMA_32x32x16_bf16": "v_mfma_f32_32x32x16_bf16",
    "HasWMMA": "v_s?wmma.*",
    "HasWMMA_F16_ACC": "v_s?wmmac?_f16.*",
    "HasWMMA_f32_16x16x16_f16": "v_wmma_f32_16x16x16_f16",
    "HasWMMA_f16_16x16x16_f16": "v_wmma_f16_16x16x16_f16",
    "HasWMMA_bf16_16x16x16_bf16": "v_wmma_bf16_16x16x16_bf16",
    "HasWMMA_f32_16x16x16_f8": f"v_wmma_f32_16x16x16_{F8}",
    "HasWMMA_f32_16x16x64_f8": f"v_wmma_f32_16x16x64_{F8}",
    "HasBlockScaling32": "v_(mfma|wmma)_scale_.*",
    "HasPermLanes16": "v_permlane16_swap_b32",
    "HasPermLanes32": "v_permlane32_swap_b32",
    "HasDirectToLds": "(buffer|global|scratch)_load_lds_.*",
    "HasWiderDirectToLds": "(buffer|global)_load_lds_dwordx[34]",
    "HasAtomicAdd": "(buffer|global|flat)_atomic_add_f32",
    **{f"HasDSReadTransposeB{bits}": rf"ds_read_b\d+_tr_b{bits}|ds_load_tr{bits}_b\d+" for bits in (16, 8, 6, 4)},
    "v_dot2_f32_f16": "v_dot2_f32_f16",
    "v_dot4_i32_i8": "v_dot4_i32_iu?8",
    "HasPRNG": "v_prng_b32",
    "HasAccCD": "v_accvgpr_.*",
    "v_dot2c_f32_f16": "v_dot2(c|acc)_f32_f16",
    "HasAddLshl": "v_add_lshl_u32",
    "HasLshlOr": "v_lshl_or_b32",
    "HasSMulHi": "s_mul_hi_[iu]32",
    "s_barrier_signal": "s_barrier_signal(_isfirst)?",
    **{name: name for name in (
        "ds_read_b64_tr_b16", "ds_read_b64_tr_b8", "ds_read_b96_tr_b6", "ds_read_b64_tr_b4", "v_fma_f32", "v_fmac_f32", "v_mac_f32",
        "v_fma_f16", "v_fmac_f16", "v_mac_f16", "v_pk_fma_f16", "v_pk_fmac_f16", "v_fma_mix_f32", "v_mad_mix_f32", "v_dot4c_i32_i8",
        "v_add3_u32", "v_mov_b64", "s_barrier")},
}
# The first that matches counts. src/format/code/amd/table.rs explains them.
ROLES = {
    "copy": "s_mov_b(32|64)",
    "add": "s_add(_co)?_[iu]32|s_add_nc_u64",
    "add_in_place": "s_addk(_co)?_i32",
    "load_byte": "s_load_[iu]8",
    "load_short": "s_load_[iu]16",
    "load": "s_load_.*",
    "prefetch": ".*_prefetch_.*",
    "get_pc": "s_get_?pc_.*",
    "set_pc": "s_set_?pc_.*",
    "add_pc": "s_add_pc_.*",
    "swap_pc": "s_swap_?pc_.*",
    "call": "s_call_.*",
    "leave": "s_rfe.*|s_cbranch_(._fork|join)|s_subvector.*",
    "jump": "s_branch",
    "branch": "s_cbranch.*",
    "end": "s_endpgm.*|s_code_end",
    "opaque": "s_movrel.*|tensor_.*",
    "prefix": ".*_ld_scale.*",
    "scratch_load": "scratch_load.*",
    "scratch_store": "scratch_store.*",
    "buffer_load": "buffer_load.*",
    "buffer_store": "buffer_store.*",
}
# A buffer store is not among these, since its resource decides whether it goes to the stack.
WRITES = re.compile(r"(?!scratch_store|buffer_store).*_(store|atomic|lds|discard).*|ds_(?!read|load|nop|swizzle|b?permute).*|tensor_.*")
# Field d is a source in the first of these, and both a source and a result in the second.
NO_RESULT = re.compile(r"s_(cmpk|setreg|waitcnt|cbranch)|.*_store")
READS_RESULT = re.compile(r"s_(cmov|bitset|fmac|addk|mulk|subvector|(buffer_)?atomic)")


def rows_of(mnemonic: str) -> list[str]:
    # The prefix of a scaled multiply gives it the rows of the scaled form.
    plain = mnemonic.replace("_dual_", "_").replace("_ld_scale", "_scale")
    return [row for row, pattern in ROWS.items() if re.fullmatch(pattern, plain)]


def scalar_fields(family: Family, opcode: Opcode) -> tuple[list[str], list[str]]:
    """The sources and the results that can be SGPRs, each as its field's name and its width."""
    sources, results = [], []
    for field in family.layout():
        width = opcode.widths.get(field.name)
        if width is None or width.startswith("v") and field.kind != "x":
            continue
        operand = field.name + width.lstrip("sv")
        is_result = field.name in "de" and not NO_RESULT.match(opcode.mnemonic)
        if is_result:
            results.append(operand)
        if not is_result or READS_RESULT.match(opcode.mnemonic):
            sources.append(operand)
    return sources, results


def to_lds(target: str, family: Family, mnemonic: str) -> list[str]:
    """The bit that sends a load to LDS, then the rows that the load has with it."""
    has_own_opcodes = target in ("gfx942", "gfx950")
    bit = 16 if family.name == "MUBUF" else 13 if family.name in ("GLOBAL", "SCRATCH") and not has_own_opcodes else None
    if bit is None or generation(target) > 10 or "_load_" not in mnemonic:
        return []
    return [str(bit), *rows_of(mnemonic.replace("_load_", "_load_lds_"))]


def shape(target: str, family: Family, opcode: Opcode) -> tuple[str, ...]:
    """All that the reader needs to know of an opcode, as the table's fields."""
    name = opcode.mnemonic
    role = next((role for role, pattern in ROLES.items() if re.fullmatch(pattern, name)), "")
    sources, results = scalar_fields(family, opcode)
    constant = str(opcode.size - family.size or "")
    writes = "yes" if WRITES.fullmatch(name) else ""
    lists = sources, results, rows_of(name), to_lds(target, family, name)
    return family.name, constant, role, writes, *map(" ".join, lists)


def runs(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    for _, run in itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        yield first, rest[-1] if rest else first


def spelled(numbers: Iterable[int]) -> str:
    return " ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs(numbers))


def opcode_lines() -> Iterator[str]:
    targets_of: dict[tuple[tuple[str, ...], int], list[int]] = defaultdict(list)
    for index, target in enumerate(TARGETS):
        for family, number, opcode in table(target):
            targets_of[shape(target, family, opcode), number].append(index)
    numbers_of: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for (fields, number), targets in targets_of.items():
        numbers_of[*fields, spelled(targets)].append(number)
    for fields, numbers in sorted(numbers_of.items()):
        yield "|".join([*fields, spelled(numbers)])


def family_lines() -> Iterator[str]:
    targets_of: dict[str, list[int]] = defaultdict(list)
    for index, target in enumerate(TARGETS):
        gen = generation(target)
        for family in families(gen):
            shift = 32 - len(family.top)
            mask, value = (1 << 32) - (1 << shift), int(family.top, 2) << shift
            if family.name in ("FLAT", "SCRATCH", "GLOBAL") and 8 < gen < 12:
                mask, value = mask | 3 << (14 if gen < 11 else 16), value | family.fixed
            fields = " ".join(f"{name}:{start}+{bits}*{kind if kind.isdigit() else 1}" for name, start, bits, kind in family.layout())
            start, bits = family.opcode
            targets_of[f"{family.name}|{mask:08x}|{value:08x}|{family.size}|{start}+{bits}*1|{fields}"].append(index)
    for line, targets in sorted(targets_of.items()):
        yield f"{line}|{spelled(targets)}"


def write(name: str, comment: str, lines: Iterable[str]) -> None:
    (DATA / name).write_text("\n".join([f"# Written by scripts/amd_opcodes.py. {comment}", *lines, ""]), "utf-8")


def main() -> None:
    write("amd-targets.txt", "The other tables give a target by its place here, from 0.", ["name", *TARGETS])
    write(
        "amd-families.txt",
        "Of the families that fit an instruction's first dword, the widest mask wins.\n"
        "# A field is FIRST_BIT+BITS*SCALE. VOPDY and VOPD3Y are the second halves of pairs.",
        ["family|mask|value|bytes|opcode|fields|targets", *family_lines()],
    )
    write(
        "amd-opcodes.txt",
        "A line is what some opcodes have in common on some targets.\n"
        "# `constant` is the bytes that always follow. `a2` says that field a names two SGPRs, and `am` a lane mask.",
        ["family|constant|role|writes|sources|results|rows|to_lds|targets|opcodes", *opcode_lines()],
    )


if __name__ == "__main__":
    main()
