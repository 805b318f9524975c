# Builds the wheels and the npm package, tries each, and keeps them as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: universal2-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: "2014"
          args: --release --out wheels
      - run: pip install --no-index --find-links wheels kernscope
      - run: kernscope runs-on gfx1100 tests/corpus/amdhsa/containers/libthree-bundles.so
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: wheels

  npm:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm pack
      - name: Try the package
        working-directory: ${{ runner.temp }}
        run: |
          npm install "$GITHUB_WORKSPACE"/kernscope-*.tgz
          node --input-type=module -e '
            import { runsOn } from "kernscope";
            const { passes } = await runsOn("gfx1100", process.argv[1]);
            process.exit(passes ? 0 : 1);
          ' "$GITHUB_WORKSPACE/tests/corpus/amdhsa/containers/libthree-bundles.so"
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: kernscope-*.tgz
