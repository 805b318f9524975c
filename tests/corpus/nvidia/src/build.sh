#!/bin/bash
# Rebuilds the binaries in the folder above. Each variable names a toolkit folder that holds bin/:
#   CUDA132 (13.2.51), CUDA129 (12.9.86), CUDA124 (12.4.131): conda-forge's cuda-nvcc-impl, cuda-cuobjdump, cuda-cudart-dev
#   CUDA135 (13.5.37), CUDA118 (11.8.89): ptxas from PyPI's nvidia-cuda-nvcc and nvidia-cuda-nvcc-cu11
# Also needs g++, ar, zip, clang-22 and lld-link-22. No GPU.
set -eu
src=$(cd "$(dirname "$0")" && pwd); out=$(dirname "$src")
work=$(mktemp -d); trap 'rm -r "$work"' EXIT
cd "$work"; cp "$src"/*.cu "$src"/*.ptx .; mkdir o
# Links and PWD keep the builder's folders out of the output.
ln -s "$CUDA132" c132; ln -s "$CUDA129" c129; ln -s "$CUDA124" c124
nv() { PWD=/proc/self/cwd "/proc/self/cwd/c$1/bin/nvcc" -w -Wno-deprecated-gpu-targets "${@:2}"; }
cubin() { nv "$1" -cubin -arch="$2" "$3.cu" "${@:4}" -o "o/$3-$2-cuda$1.cubin"; }
code() { for a; do echo "-gencode arch=compute_$a,code=sm_$a"; done; }
ptx() { for a; do echo "-gencode arch=compute_$a,code=compute_$a"; done; }
link="-cudart shared -cudadevrt none -Xlinker -s"

cubin 129 sm_50 params; cubin 124 sm_70 params; cubin 132 sm_90 params; cubin 132 sm_120 params
cubin 129 sm_61 banks; cubin 132 sm_75 banks; cubin 132 sm_100f banks
cubin 129 sm_52 resources; cubin 129 sm_80 resources; cubin 132 sm_90 resources
cubin 124 sm_90a hopper; cubin 132 sm_90a hopper; cubin 129 sm_100a hopper; cubin 132 sm_103a hopper
cubin 124 sm_70 large
cubin 132 sm_87 texture
cubin 132 sm_90 rdc_main -rdc=true; cubin 129 sm_60 rdc_lib -rdc=true; cubin 132 sm_80 launcher -rdc=true
nv 132 -cubin -rdc=true -arch=sm_90 rdc_lib.cu -o lib.cubin
c132/bin/nvlink -arch=sm_90 o/rdc_main-sm_90-cuda132.cubin lib.cubin -o linked.cubin; mv linked.cubin o/linked-sm_90-cuda132.cubin
nv 132 -cubin -rdc=true -arch=sm_86 resources.cu -o r.cubin
c132/bin/nvlink -w -arch=sm_86 r.cubin -o linked.cubin; mv linked.cubin o/linked-recursive-sm_86-cuda132.cubin
"$CUDA135/bin/ptxas" -arch=sm_107 spaces.ptx -o o/spaces-sm_107-cuda135.cubin
sed 's/^.version 8.0/.version 7.8/; s/^.target sm_80/.target sm_35/' spaces.ptx > kepler.ptx
"$CUDA118/bin/ptxas" -w -arch=sm_35 kepler.ptx -o o/spaces-sm_35-cuda118.cubin

cp spaces.ptx o/spaces-sm_80.ptx
nv 129 -ptx -arch=sm_50 hopper.cu -DALIGNED_ONLY -o o/aligned-sm_50.ptx
nv 132 -ptx -arch=sm_90a hopper.cu -o o/hopper-sm_90a.ptx
nv 132 -ptx -arch=sm_120f params.cu -o o/params-sm_120f.ptx
nv 132 -ptx -arch=sm_75 -lineinfo banks.cu -o o/banks-lineinfo-sm_75.ptx

nv 132 -fatbin --no-compress $(code 75 90a 100f 120) $(ptx 120) tiny.cu -o o/plain.fatbin
nv 124 -fatbin -Xfatbin=-compress-all $(code 52 70 90 90a) $(ptx 52 90a) tiny.cu -o o/lz4.fatbin
nv 132 -fatbin -Xfatbin=-compress-all -lineinfo $(code 80 100a 110f 121a) $(ptx 80 100f) tiny.cu -o o/zstd.fatbin
nv 132 -fatbin -rdc=true $(code 90) $(ptx 90) -gencode arch=compute_90,code=lto_90 tiny.cu -o o/lto.fatbin
nv 132 -fatbin -gencode arch=compute_75,code=[sm_86,compute_75] other.cu -o other.fatbin
cat o/lz4.fatbin other.fatbin o/plain.fatbin > o/concatenated.fatbin
"$CUDA135/bin/nvcc" -w --concat -fatbin -Xptxas -O1 $(code 80 100a 120) $(ptx 80 100a) tiny.cu -o o/concat-options.fatbin

for f in tiny other main; do nv 132 -c -Xcompiler -fPIC $(code 80 120) $(ptx 120) $f.cu; done
nv 132 -dc -Xcompiler -fPIC -arch=sm_80 rdc_main.cu rdc_lib.cu
cp tiny.o o/host.o; cp rdc_main.o o/host-rdc.o
nv 132 -shared -arch=sm_80 --no-device-link $link tiny.o other.o -o o/libtwo.so
nv 132 -shared -arch=sm_80 $link rdc_main.o rdc_lib.o -o o/librdc.so
nv 132 -dlink -Xcompiler -fPIC -arch=sm_80 -cudadevrt none rdc_main.o rdc_lib.o -o dlink.o
g++ -shared -s rdc_main.o rdc_lib.o dlink.o -o o/librdc-rel-first.so
nv 132 -arch=sm_80 $link main.o other.o -o o/program
echo 'int host_only(void) { return 1; }' > host_only.c; gcc -c host_only.c
cp other.o a_member_with_a_long_name.o
ar rcD o/libmixed.a tiny.o host_only.o a_member_with_a_long_name.o rdc_lib.o
mkdir -p demo/lib; cp o/libtwo.so demo/lib/libtwo.so.1; cp spaces.ptx demo/; echo > demo/__init__.py
zip -qX o/demo-1.0-py3-none-any.whl demo/__init__.py demo/lib/libtwo.so.1 demo/spaces.ptx
# The section that nvcc makes on Windows, with padding as in real DLLs, around fatbins made above.
printf '.section .nv_fatb,"dr"\n.balign 8\n.incbin "other.fatbin"\n.zero 8\n.incbin "o/zstd.fatbin"\n' > windows.s
clang-22 --target=x86_64-pc-windows-msvc -c windows.s -o windows.obj
lld-link-22 /dll /noimplib /noentry /brepro windows.obj /out:o/windows.dll

export PATH="$CUDA132/bin:$CUDA129/bin:$CUDA135/bin:$CUDA118/bin:$PATH"
nv 132 -cubin -arch=sm_86 params.cu -o whole.cubin
head -c 3000 whole.cubin > o/truncated.cubin; head -c 3000 o/lz4.fatbin > o/truncated.fatbin
for f in o/truncated.*; do
  if cuobjdump -elf "$f" > /dev/null 2>&1; then exit 1; fi
  echo '{"_oracle": "cuobjdump 13.2.51 refuses it", "_error": true}' > "$f.expected.json"
done
mkdir -p o/debug; cubin 132 sm_86 names -G; cubin 129 sm_61 names -G; cubin 132 sm_120 names -G; mv o/names-* o/debug/
cp -r o/. "$out"
