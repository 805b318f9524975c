#!/usr/bin/env bash
# Builds the pairs that the tests of comparison use. Needs clang 22 with lld, and glslang.
set -euo pipefail
cd "$(dirname "$0")"

hip() { clang-22 -x hip -nogpuinc -nogpulib -O2 -cuid=builds --cuda-device-only --offload-compress -c kernels.hip "$@"; }
hip -o ../old.hipfb --offload-arch=gfx1100 --offload-arch=gfx906
hip -o ../new.hipfb --offload-arch=gfx1100 -DNEW
glslangValidator -V block.comp -o ../old.spv
glslangValidator -V block.comp -o ../new.spv -DNEW
