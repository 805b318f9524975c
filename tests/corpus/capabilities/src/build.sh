#!/usr/bin/env bash
# Builds the shader. Each JSON file beside it names the vendor's tool that gave its answers.
set -euo pipefail
cd "$(dirname "$0")"
glslangValidator -V demanding.comp -o ../demanding.spv
