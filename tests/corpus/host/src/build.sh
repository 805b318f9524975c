#!/usr/bin/env bash
# Builds host files with DWARF: linked or not, by three compilers, in two versions, compressed or not.
set -euo pipefail
cd "$(dirname "$0")"
gcc -gdwarf-5 -gz=zlib -fdebug-prefix-map="$PWD"=. blocks.c -o ../blocks-gcc
clang++-22 -gdwarf-4 -fdebug-prefix-map="$PWD"=. -c launch.cpp -o ../launch-clang.o
rustc -g --crate-type lib --emit obj --remap-path-prefix "$PWD"=. launch.rs -o ../launch-rustc.o
