#!/usr/bin/env bash
# Builds the inputs of the tests of findings. Needs clang 22 with lld.
set -euo pipefail
cd "$(dirname "$0")"
clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib handwritten.s -o ../handwritten.hsaco
clang-22 -x hip --offload-device-only --no-gpu-bundle-output --offload-arch=gfx942 -nogpulib -nogpuinc -O2 -g \
  -fdebug-compilation-dir=. wide.hip -o ../wide.hsaco
