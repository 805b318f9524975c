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

# ---- containers
c=o/containers; mkdir -p $c
two="--offload-arch=gfx90a:xnack- --offload-arch=gfx1100"
hipcc 22 scale.hip $c/bundle.hipfb --cuda-device-only --offload-arch={gfx90a:xnack+,gfx90a:xnack-,gfx1100,gfx12-generic}
hipcc 15 fill.hip $c/bundle-v3-clang15.hipfb --cuda-device-only -c --offload-arch={gfx803,gfx906} -mcode-object-version=3
hipcc 22 scale.hip $c/ccob3-zstd.hipfb --cuda-device-only $two --offload-compress
COMPRESSED_BUNDLE_FORMAT_VERSION=2 hipcc 22 fill.hip $c/ccob2-zstd.hipfb --cuda-device-only $two --offload-compress
hipcc 22 fill.hip fill.hipfb --cuda-device-only $two
python3 rewrap.py 1 zstd < fill.hipfb > $c/ccob1-zstd.hipfb
python3 rewrap.py 2 zlib < fill.hipfb > $c/ccob2-zlib.hipfb
hipcc 22 scale.hip $c/bundle-bitcode.bc --cuda-device-only $two -emit-llvm -c --gpu-bundle-output
hipcc 22 fill.hip $c/bundle-spirv.hipfb --cuda-device-only --offload-arch={gfx942,amdgcnspirv} -use-spirv-backend
hipcc 22 fill.hip fill.o -c -fPIC $two;  cp fill.o $c/host.o
hipcc 22 scale.hip scale.o -c -fPIC $two
hipcc 22 no_kernels.hip none.o -c -fPIC $two
hipcc 22 scale.hip scale-z.o -c -fPIC $two --offload-arch=gfx950 --offload-compress
COMPRESSED_BUNDLE_FORMAT_VERSION=2 hipcc 22 no_kernels.hip none-z.o -c -fPIC $two --offload-compress
with 22 clang -shared -fuse-ld=lld -s fill.o none.o scale.o -o $c/libthree-bundles.so
with 22 clang -fuse-ld=lld host.c scale-z.o fill.o none-z.o -o $c/executable-mixed-compression
mkdir x y; cp fill.o x/kernels_with_a_long_name.o; cp scale-z.o y/kernels_with_a_long_name.o; with 22 clang -c host.c
with 22 llvm-ar qcD $c/libstatic.a x/*.o host.o y/*.o
hipcc 22 fill.hip $c/host-rdc.o -c $two -fgpu-rdc --no-offload-new-driver
hipcc 22 fill.hip $c/host-new-driver-rdc.o -c $two -fgpu-rdc --offload-new-driver
for unit in kernels scale; do hipcc 22 $unit.hip $unit-rdc.o -c -fPIC --offload-arch=gfx942 -fgpu-rdc --offload-new-driver; done
with 22 clang --hip-link -fgpu-rdc --offload-new-driver --offload-arch=gfx942 -no-hip-rt -nogpulib -shared -s {kernels,scale}-rdc.o -o $c/librdc-seven-notes.so
with 22 llvm-offload-binary -o $c/package.bin --image=file=o/scale-v6-gfx9-4-generic.hsaco,triple=amdgcn-amd-amdhsa,arch=gfx9-4-generic:xnack-,kind=hip \
  --image=file=o/enqueue-v5-gfx900.o,triple=amdgcn-amd-amdhsa,arch=gfx900,kind=openmp
with 22 clang -c -fPIC host.c -Xclang -fembed-offload-object=$c/package.bin -o $c/host-package.o
with 22 clang -shared -nostdlib -fuse-ld=lld arrays.s -o $c/arrays.so
with 22 llvm-objcopy --only-keep-debug $c/libthree-bundles.so $c/libthree-bundles.debug
(cd $c; with 22 llvm-ar qcDT libthin.a host.o)
win="--target=x86_64-pc-windows-msvc -c -fno-stack-protector"
hipcc 22 fill.hip fill.obj $win --offload-arch={gfx1100,gfx1201};  cp fill.obj $c/windows.obj
hipcc 22 scale.hip scale.obj $win --offload-arch={gfx1100,gfx1201} --offload-compress
with 22 clang $win host.c -o host.obj
with 22 lld-link /dll /noentry /nodefaultlib /opt:noref /brepro fill.obj scale.obj host.obj /out:$c/windows.dll
with 22 llvm-lib fill.obj scale.obj /out:$c/windows.lib
python3 - <<'PY'
import zipfile
with zipfile.ZipFile("o/containers/demo-1.0-py3-none-linux_x86_64.whl", "w") as wheel:
    for name, data, method in [("demo/__init__.py", b"MAGIC = '__CLANG_OFFLOAD_BUNDLE__'\n", zipfile.ZIP_DEFLATED),
                               ("demo/libdemo.so", open("o/containers/libthree-bundles.so", "rb").read(), zipfile.ZIP_DEFLATED),
                               ("demo/kernels/scale.co", open("o/scale-v5-gfx940.hsaco", "rb").read(), zipfile.ZIP_STORED),
                               ("demo-1.0.dist-info/METADATA", b"Name: demo\nVersion: 1.0\n", zipfile.ZIP_DEFLATED)]:
        wheel.writestr(zipfile.ZipInfo(name), data, method)
PY

# ---- DWARF
mkdir -p o/debug
hip 22 gfx90a 6 kernels.hip o/debug/kernels-dwarf5-gfx90a.hsaco -g
hip 22 gfx1100 5 kernels.hip t.co -gdwarf-4 -O0;    with 22 llvm-objcopy --compress-debug-sections=zlib t.co o/debug/kernels-dwarf4-zlib-gfx1100.hsaco
hip 15 gfx906 4 kernels.hip o/debug/kernels-clang15-gfx906.hsaco -g
hip 22 gfx942 6 scale.hip o/debug/scale-line-tables-gfx942.hsaco -gline-tables-only
cl 22 gfx1030 5 args.cl o/debug/args-relocatable-gfx1030.o -g
gcc -g -fdebug-prefix-map="$PWD"=. -c types.cpp -o o/debug/types-x86_64.o
with 22 clang --target=aarch64-linux-gnu -gdwarf-4 -fdebug-compilation-dir=. -c types.cpp -o t.o
with 22 llvm-objcopy --compress-debug-sections=zstd t.o o/debug/types-aarch64-zstd.o

# ---- damaged files
head -c 6000 $c/bundle.hipfb > o/broken/truncated.hipfb
{ head -c 60 $c/ccob3-zstd.hipfb; head -c 40 /dev/zero; tail -c +101 $c/ccob3-zstd.hipfb; } > o/broken/bad-zstd.hipfb
head -c 3000 o/args-v5-gfx1100.hsaco > o/broken/truncated.hsaco

chmod -R a-x+X o; cp -r o/. "$out"
