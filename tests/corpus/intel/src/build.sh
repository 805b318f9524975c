#!/bin/sh
# Rebuilds the files in the folder above. Three releases of Intel's offline compiler are needed:
#   ocloc-22  22.43.24595 with IGC 1.0.12504.6  (Debian 12: intel-opencl-icd)
#   ocloc-24  24.35.30872 with IGC 1.0.17791.18 (Debian unstable: intel-ocloc-legacy, libigc1, libigdfcl1)
#   ocloc-26  26.27.39122 with IGC 2.40.14      (Debian unstable: intel-ocloc, libigc2, libigdfcl2)
# Names are SOURCE.DEVICE.RELEASE[.VARIANT].EXT: zebin, elf (patch tokens in an OpenCL ELF), gen (bare), ar, spv.
set -eu
cd "$(dirname "$0")"
rm -f ../truncated.*
INFO=-cl-kernel-arg-info
CL2=-cl-std=CL2.0
SMALL=-force_stos_opt

# one OUTPUT OPTIONS [ocloc arguments]
one() {
  out=$1 options=$2; shift 2
  source=${out%%.*}; rest=${out#*.}; device=${rest%%.*}; rest=${rest#*.}; release=${rest%%.*}
  input=$source.cl
  if [ -f "../$source.spv" ]; then input=../$source.spv; set -- "$@" -spirv_input -exclude_ir; fi
  case $out in
    *.zebin) set -- "$@" --format zebin ;;
    *.elf) set -- "$@" --format patchtokens ;;
    *.gen) set -- "$@" --format patchtokens -gen_file ;;
  esac
  rm -rf o
  "ocloc-$release" compile -q -file "$input" -device "$device" -options "$options" -out_dir o -output k -output_no_suffix "$@"
  case $out in
    *.gen) mv o/k.gen "../$out" ;;
    *) mv o/k "../$out" 2>/dev/null || mv o/k.bin "../$out" ;;
  esac
  rm -rf o
}

# fat OUTPUT RELEASE SOURCE DEVICES OPTIONS [ocloc arguments]
fat() {
  out=$1 release=$2 source=$3 devices=$4 options=$5; shift 5
  rm -rf o; mkdir o
  "ocloc-$release" compile -q -file "$source.cl" -device "$devices" -options "$options" -out_dir o -output k -output_no_suffix "$@"
  mv o/k* "../$out"; rm -rf o
}

# zebin
one basic.skl.22.zebin "$INFO"
one basic.cri.26.zebin "$INFO" -exclude_ir
one basic.icllp.24.stateful.zebin "$INFO" $SMALL -internal_options -cl-intel-has-buffer-offset-arg
one basic.kbl.22.32bit.zebin "$INFO" -32
one basic.mtl.26.bindless.zebin "" $SMALL -stateful_address_mode bindless -exclude_ir
one structs.tgllp.22.zebin "$INFO"
one structs.bmg.26.zebin "$INFO"
one local.pvc.22.zebin "$INFO -DNO_SIMD8"
one images.dg2.22.zebin "$INFO $CL2"
one images.lnl-m.26.zebin "$INFO $CL2"
one data.adl-p.22.zebin "$INFO $CL2"
one data.ptl.26.zebin "$INFO $CL2"
one private.nvl-p.26.zebin "" -exclude_ir
one pipes.skl.24.zebin "$INFO $CL2"

# patch tokens
one basic.skl.22.gen ""
one basic.dg2.22.stateful.gen "$INFO" $SMALL -internal_options -cl-intel-has-buffer-offset-arg
one structs.icllp.22.elf "$INFO"
one images.skl.22.elf "$INFO $CL2"
one data.icllp.24.elf "$INFO $CL2" -exclude_ir
one private.skl.22.gen "$INFO -DNO_CALLS"

# fat binaries
fat fat.22.ar 22 local skl,icllp,dg1 "$INFO" --format patchtokens

# SPIR-V inputs and what the compiler makes of them, to test a predicted layout
for source in predict-values predict-mixed; do
  ocloc-22 compile -q -file $source.cl -device skl -options "$INFO" -spv_only -out_dir o -output k -output_no_suffix
  mv o/k.spv ../$source.spv; rm -rf o
  for device in skl dg2 pvc; do one $source.$device.22.zebin "$INFO"; done
  one $source.bmg.26.zebin "$INFO"
done

# SYCL host libraries: icpx 2025.3.2 (conda-forge: dpcpp_impl_linux-64), with ocloc-26 on PATH as "ocloc"
icpx -fsycl -O2 -fPIC -ffile-prefix-map="$PWD"=. -c -fsycl-targets=spir64,spir64_gen sycl.cpp -o sycl.o
link() {
  out=$1; shift
  icpx -fsycl -shared -s -fsycl-device-code-split=per_kernel sycl.o -o "../$out" "$@"
}
link sycl.aot.so -fsycl-targets=spir64,spir64_gen -Xsycl-target-backend=spir64_gen "-device dg2,pvc"
link sycl.zstd.lld.so -fsycl-targets=spir64,spir64_gen -Xsycl-target-backend=spir64_gen "-device bmg" --offload-compress -fuse-ld=lld
rm sycl.o
icpx -fsycl -O2 -fPIC -ffile-prefix-map="$PWD"=. -shared -s -fsycl-targets=spir64_gen -Xs "-device pvc" esimd.cpp -o ../esimd.aot.so

# Files that end too soon
head -c 9000 ../basic.skl.22.zebin > ../truncated.zebin
head -c 3000 ../basic.skl.22.gen > ../truncated.gen
echo '{"_oracle": "the first 9000 bytes of basic.skl.22.zebin; ocloc validate 26.27 refuses it", "_error": true}' > ../truncated.zebin.expected.json
echo '{"_oracle": "no tool: the first 3000 bytes of basic.skl.22.gen, which end inside the second of 7 kernels", "_error": true}' > ../truncated.gen.expected.json
