#!/usr/bin/env bash
# Builds the pairs that the tests of comparison use. Needs clang 22 with lld, glslang and nvcc 13.5.
set -euo pipefail
cd "$(dirname "$0")"

hip() { clang-22 -x hip -nogpuinc -nogpulib -O2 -cuid=builds --cuda-device-only --offload-compress -c kernels.hip "$@"; }
hip -o ../old.hipfb --offload-arch=gfx1100 --offload-arch=gfx906
hip -o ../new.hipfb --offload-arch=gfx1100 -DNEW
glslangValidator -V block.comp -o ../old.spv
glslangValidator -V block.comp -o ../new.spv -DNEW
hip -o ../xnack-any.hipfb --offload-arch=gfx90a
hip -o ../xnack-both.hipfb --offload-arch=gfx90a:xnack+ --offload-arch=gfx90a:xnack-
hip -o ../xnack-off.hipfb --offload-arch=gfx90a:xnack-
glslangValidator -V blocks.comp -o ../blocks-old.spv
glslangValidator -V blocks.comp -o ../blocks-new.spv -DNEW
glslangValidator -V -g0 blocks.comp -o ../stripped-old.spv
glslangValidator -V -g0 blocks.comp -o ../stripped-new.spv -DNEW
for bound in 128 512; do nvcc -cubin -arch=sm_86 -DB=$bound lb.cu -o ../lb$bound.cubin; done
for recurses in 0 1; do nvcc -cubin -arch=sm_86 -DREC=$recurses stack.cu -o ../stack$recurses.cubin; done
