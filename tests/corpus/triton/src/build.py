"""Fills ../cache as Triton fills its own, for one NVIDIA and one AMD target. No GPU is needed.

Run it with the packages triton==3.9.0 and setuptools installed.
"""

# Triton has no type information.
# mypy: disable-error-code="import-untyped,import-not-found"

import os
import shutil
import tempfile
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

NVIDIA = GPUTarget("cuda", 86, 32)
AMD = GPUTarget("hip", "gfx942", 64)


@triton.jit  # type: ignore[untyped-decorator]
def double(source: tl.tensor, result: tl.tensor, count: tl.tensor) -> None:
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    tl.store(result + at, 2 * tl.load(source + at, mask=at < count), mask=at < count)


@triton.jit  # type: ignore[untyped-decorator]
def product(left: tl.tensor, right: tl.tensor, result: tl.tensor, steps: tl.tensor) -> None:
    square = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
    total = tl.zeros((64, 64), tl.float32)
    for step in range(steps):
        total = tl.dot(tl.load(left + step * 4096 + square), tl.load(right + step * 4096 + square), total)
    tl.store(result + square, total)


def build(folder: str, source: ASTSource, target: GPUTarget, options: dict[str, int], kept: list[str]) -> None:
    compiled = triton.compile(source, target=target, options=options)
    output = Path(__file__).parent.parent / "cache" / folder
    output.mkdir(parents=True, exist_ok=True)
    for name, path in compiled.metadata_group.items():
        if Path(name).suffix in [".json", *kept]:
            # The JSON names the folder in which Triton is installed.
            content = Path(path).read_bytes()
            installed = os.fsencode(Path(triton.__file__).parent.parent) + b"/"
            (output / name).write_bytes(content.replace(installed, b"") if name.endswith(".json") else content)


def main() -> None:
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    os.environ["TRITON_CACHE_DIR"] = tempfile.mkdtemp()
    small = ASTSource(double, {"source": "*fp32", "result": "*fp32", "count": "i32"})
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(3)}
    large = ASTSource(product, {"left": "*fp16", "right": "*fp16", "result": "*fp32", "steps": "i32"}, attrs=aligned)
    build("double-sm_86", small, NVIDIA, {"num_warps": 4}, [".cubin", ".ptx", ".ttir"])
    build("double-gfx942", small, AMD, {"num_warps": 4}, [".hsaco", ".ttir"])
    # Each stage after the first keeps two tiles of 8 KiB in shared memory.
    build("product-sm_86", large, NVIDIA, {"num_warps": 8, "num_stages": 9}, [".cubin"])
    build("product-gfx942", large, AMD, {"num_warps": 8, "num_stages": 2}, [".hsaco"])
    shutil.rmtree(os.environ["TRITON_CACHE_DIR"])


if __name__ == "__main__":
    main()
