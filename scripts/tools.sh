# shellcheck shell=bash
# Sourced by the other scripts. Each need_* function gets a tool if it is missing, and says so.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=${KERNSCOPE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/kernscope}
export PATH="$tools/bin:$tools/conda/bin:$tools/trunk/bin:$tools/node/bin:$tools/python/bin:$PATH"

# `quick` rebuilds much sooner and runs nearly as fast; `dev` rebuilds soonest.
profile=${KERNSCOPE_PROFILE:-release}
wasm_profile=${profile/#release/wasm}
trunk_version=0.21.14
conda_rust_version=1.96.0

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }
can_apt() { has apt-get && [ "$(id -u)" = 0 ]; }

# Usage: start_in_background LABEL COMMAND. One at a time; it is stopped when the script ends.
start_in_background() {
  # Job control gives it a process group of its own, so that its children are stopped too.
  set -m
  ("$2" 2>&1 </dev/null | while IFS= read -r line; do echo "[$1] $line"; done) &
  background_job=$!
  set +m
  trap 'kill -- -$background_job 2>/dev/null || true' EXIT
}

wait_for_background() {
  wait "$background_job"
  trap - EXIT
}

apt_install() {
  say "Installing $* with apt-get"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

conda_install() {
  local prefix=$tools/$1
  shift
  say "Installing $* from conda-forge into $prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
  hash -r
}

# Unoptimised, since these tools run for a moment and take minutes to optimise.
cargo_install() {
  say "Building $1 into $tools (once; a few minutes)"
  CARGO_PROFILE_DEV_DEBUG=0 cargo install --quiet --locked --debug --force --root "$tools" "$@"
  hash -r
}

add_target() {
  [ ! -d "$(rustc --print target-libdir --target "$1")" ] || return 0
  say "Adding Rust's target $1 with rustup"
  RUSTUP_MAX_RETRIES=0 rustup target add "$1" && [ -d "$(rustc --print target-libdir --target "$1")" ]
}

want_target() {
  add_target "$1" && return
  say "SKIPPED: the check for $1, since Rust's library for it cannot be had"
  return 1
}

need_wasm_target() {
  has cargo || fail "Rust is needed: see https://rustup.rs"
  ! add_target wasm32-unknown-unknown || return 0
  has micromamba || fail "rustup could not add wasm32-unknown-unknown, and there is no micromamba to get it with"
  # The wasm library must match its compiler, so this is a whole second toolchain.
  conda_install conda "rust=$conda_rust_version" "rust-std-wasm32-unknown-unknown=$conda_rust_version" "trunk=$trunk_version"
}

need_web_tools() {
  need_wasm_target
  if ! has trunk; then
    # A ready build saves minutes.
    if has micromamba; then conda_install trunk "trunk=$trunk_version"; else cargo_install trunk --version "$trunk_version"; fi
  fi
  local version
  version=$(sed -n '/^name = "wasm-bindgen"/{n;s/[^0-9.]//gp;}' Cargo.lock)
  [ "$(wasm-bindgen -V 2>/dev/null)" = "wasm-bindgen $version" ] ||
    cargo_install wasm-bindgen-cli --version "$version" --bin wasm-bindgen --no-default-features
  # Trunk then runs offline, which keeps it from downloading tools of its own.
  cargo fetch --locked
}

need_linters() {
  if ! cargo fmt --version >/dev/null 2>&1 || ! cargo clippy --version >/dev/null 2>&1; then
    say "Adding rustfmt and clippy with rustup"
    rustup component add rustfmt clippy
  fi
}

need_node_packages() {
  if ! has npm; then
    has micromamba || fail "Node.js 20 or later is needed: see https://nodejs.org"
    conda_install node nodejs
  fi
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    say "Installing the JavaScript test tools with npm"
    npm ci --no-audit --no-fund --loglevel=error
  fi
}

# Usage: need_python_package COMMAND PACKAGE
need_python_package() {
  [ ! -x "$tools/python/bin/$1" ] || return 0
  say "Installing $2 with pip into $tools/python"
  [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python" || fail "Python 3 with its venv module is needed"
  "$tools/python/bin/pip" install --quiet "$2"
}

find_chromium() { command -v chromium || command -v google-chrome || command -v chromium-browser || true; }

# Sets CHROMIUM, or leaves it empty for Playwright's own build.
need_browser() {
  need_node_packages
  export CHROMIUM=${CHROMIUM:-$(find_chromium)}
  [ -z "$CHROMIUM" ] || return 0
  if can_apt && apt_install chromium fonts-dejavu-core; then
    CHROMIUM=$(find_chromium)
  else
    say "Getting Playwright's Chromium"
    npx playwright-core install chromium
  fi
}

find_firefox() { command -v firefox-esr || command -v firefox || true; }

# Sets FIREFOX. Where it cannot be had, its one test is skipped and says so.
want_firefox() {
  export FIREFOX=${FIREFOX:-$(find_firefox)}
  if [ -z "$FIREFOX" ] && can_apt && apt_install firefox-esr; then FIREFOX=$(find_firefox); fi
}

# Before version 16, clang lays out some C++ structs otherwise than GCC does.
oldest_clang=16

# Debian's and LLVM's packages can have only a numbered command.
find_clang() {
  local name
  for name in $(compgen -c clang | grep -xE 'clang(-[0-9]+)?' | sort -ruV) "$tools/clang/bin/clang"; do
    if has "$name" && [ "$("$name" -dumpversion | cut -d. -f1)" -ge $oldest_clang ]; then
      command -v "$name"
      return
    fi
  done
}

# Sets CLANG, which compiles and lays out structs for Linux and Windows. Where it cannot be had, the tests skip that and say so.
want_clang() {
  export CLANG=${CLANG:-$(find_clang)}
  if [ -z "$CLANG" ] && can_apt && apt_install clang-19; then CLANG=$(find_clang); fi
  if [ -z "$CLANG" ] && has micromamba && conda_install clang clang; then CLANG=$(find_clang); fi
}

# Just as Trunk would, so that it finds the work done.
compile_wasm() {
  cargo build --locked --profile "$wasm_profile" --target wasm32-unknown-unknown --features web --bin app "$@"
}

build_site() {
  say "Building the page into dist/"
  trunk build --offline --locked --cargo-profile "$wasm_profile"
}

# The package holds the page's own wasm, so after build_site this compiles nothing.
build_package() {
  say "Building the JavaScript package's wasm into pkg/"
  compile_wasm --quiet
  rm -rf pkg
  wasm-bindgen --target web --out-dir pkg \
    "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/${wasm_profile/#dev/debug}/app.wasm"
}
