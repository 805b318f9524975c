#!/bin/bash
# Rebuilds the bare code objects. Needs Debian's clang, lld and llvm, 15 and 22.
set -euo pipefail
src=$(cd "$(dirname "$0")" && pwd); out=$(dirname "$src")
work=$(mktemp -d); trap 'rm -rf "$work"' EXIT
cp "$src"/* "$work"; cd "$work"; mkdir -p o/{descriptor,pal,broken}
paths=(-ffile-prefix-map="$work"=. -fdebug-compilation-dir=.)
with() { local v=$1; shift; PATH=/usr/lib/llvm-$v/bin:$PATH "$@"; }
# Each takes: LLVM version, [target, code object version,] source, output, further options.
cl() { with $1 clang -x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -O2 -w -c "${paths[@]}" -mcpu=$2 -mcode-object-version=$3 $4 -o "${@:5}"; }
hipcc() { with $1 clang -x hip -nogpuinc -nogpulib -O2 -cuid=${2%.hip} "${paths[@]}" $2 -o "${@:3}"; }
hip() { hipcc $1 $4 "${@:5}" --offload-arch=$2 -mcode-object-version=$3 --cuda-device-only --no-gpu-bundle-output -c; }
link() { with $1 ld.lld -shared -o "${@:2}"; }
names=-cl-kernel-arg-info

# ---- bare code objects
cl 15 gfx803 2 args.cl t.o $names;                  link 15 o/args-v2-gfx803.hsaco t.o
cl 15 gfx900:xnack+ 2 printf.cl o/printf-v2-gfx900-xnack.o -Xclang -no-opaque-pointers  # with opaque pointers, clang 15 lists no formats
cl 15 gfx906:sramecc+:xnack- 3 args.cl t.o $names;  link 15 o/args-v3-gfx906.hsaco t.o
cl 15 gfx700 4 args.cl o/args-v4-gfx700-unnamed.o
cl 22 gfx1100 5 args.cl t.o $names;                 link 22 o/args-v5-gfx1100.hsaco t.o
cl 22 gfx1030 5 printf.cl t.o $names -mwavefrontsize64; link 22 o/printf-v5-gfx1030-wave64.hsaco t.o
cl 22 gfx900 5 enqueue.cl o/enqueue-v5-gfx900.o $names
cl 22 gfx803 5 implicit.cl o/implicit-v5-gfx803.o $names -O0
cl 15 gfx1010:xnack- 4 enqueue.cl o/enqueue-v4-gfx1010.o -O0
hip 15 gfx90a:xnack- 4 kernels.hip o/kernels-v4-gfx90a.hsaco
hip 22 gfx942:sramecc+:xnack+ 5 kernels.hip o/kernels-v5-gfx942.hsaco
hip 22 gfx11-generic 6 kernels.hip t.co;            with 22 llvm-strip -o o/kernels-v6-gfx11-generic-stripped.hsaco t.co
hip 22 gfx9-4-generic:xnack- 6 scale.hip o/scale-v6-gfx9-4-generic.hsaco
hip 22 gfx1201 6 scale.hip t.co;                    with 22 llvm-objcopy --strip-sections t.co o/scale-v6-gfx1201-no-sections.hsaco
hip 15 gfx940 5 scale.hip o/scale-v5-gfx940.hsaco
hip 22 gfx908 4 pressure.hip o/pressure-v4-gfx908.hsaco
hip 22 gfx950 6 pressure.hip o/pressure-v6-gfx950.hsaco
hip 22 gfx1250 6 newer.hip o/newer-v6-gfx1250.hsaco -fgpu-allow-device-init -w
hip 22 gfx90a 5 buffered_printf.hip o/buffered-printf-v5-gfx90a.hsaco -mprintf-kind=buffered
hip 22 gfx1151 6 no_kernels.hip o/no-kernels-v6-gfx1151.hsaco
cl 22 gfx1200 6 args.cl a.o; cl 22 gfx1200 6 printf.cl b.o; link 22 o/two-notes-v6-gfx1200.hsaco a.o b.o
mc() { with 22 llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj assembly.s -o t.o "$@"; }
mc --defsym WITH_METADATA=1;                        link 22 o/descriptor/assembly-gfx942.hsaco t.o

# ---- kernel descriptors
mc;                                                 link 22 o/descriptor/no-metadata-gfx942.hsaco t.o
hip 22 gfx942 6 scale.hip o/descriptor/preload-gfx942.hsaco -mllvm -amdgpu-kernarg-preload-count=16
hip 22 gfx90a 5 pressure.hip o/descriptor/pressure-gfx90a-tgsplit.hsaco -mtgsplit
cl 22 gfx1030 5 args.cl o/descriptor/args-gfx1030-cumode.o -mcumode -cl-denorms-are-zero
cl 15 gfx803 2 args.cl t.s -S;  sed '/\.amd_amdgpu_hsa_metadata/,/\.end_amd_amdgpu_hsa_metadata/d' t.s > bare.s
with 15 llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx803 --amdhsa-code-object-version=2 -filetype=obj bare.s -o t.o
link 15 o/descriptor/no-metadata-v2-gfx803.hsaco t.o

# ---- PAL
pal() { { cat $1; python3 pal_metadata.py $2; } | with $3 llc -mtriple=amdgcn--amdpal -mcpu=$4 -filetype=obj -o o/pal/$5 "${@:6}"; }
pal compute.ll compute2 22 gfx1030 compute-2.6-gfx1030.elf
pal compute.ll compute3 22 gfx1201 compute-3.0-gfx1201.elf
pal graphics.ll graphics2 22 gfx900 graphics-2.6-gfx900.elf
pal compute.ll legacy 22 gfx803 compute-legacy-gfx803.elf

# ---- damaged files
head -c 3000 o/args-v5-gfx1100.hsaco > o/broken/truncated.hsaco

chmod -R a-x+X o; cp -r o/. "$out"
