# Tests on real Linux, Windows and macOS machines, and publishes a tagged release.
# It has been checked with actionlint, and has never been run.
name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: cargo test --locked
      - run: scripts/check-targets
      - run: scripts/dist
      - run: scripts/test-dist x86_64-unknown-linux-gnu
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  linux:
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # glibc 2.28, as on RHEL 8.
    container: almalinux:8
    steps:
      - run: dnf install --assumeyes gcc-c++ git python3.11-pip
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Build a kernel with the wheel
        run: |
          python3.11 -m venv venv
          source venv/bin/activate
          pip install --no-index --only-binary cudafind --find-links dist cudafind
          cudafind run --install -- nvcc -run examples/kernel/kernel.cu | grep 'built with CUDA'
          pip install nvidia-cuda-nvrtc
          python platforms/programs/compile.py

  windows:
    needs: build
    runs-on: windows-2022
    defaults:
      run:
        shell: cmd
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: pip install --no-index --only-binary cudafind --find-links dist cudafind
      - uses: ilammy/msvc-dev-cmd@v1
      - run: cudafind run --install -- nvcc -run examples\kernel\kernel.cu
      - name: Link with MSVC to a generated import library
        run: |
          cudafind install --with nvrtc || exit /b
          cudafind run -- cl platforms\programs\compile.c nvrtc.lib || exit /b
          cudafind run -- compile.exe
      - name: Enter the environment in Windows PowerShell
        shell: powershell
        run: |
          cudafind env | Out-String | Invoke-Expression
          nvcc --version
      - run: pip install nvidia-cuda-nvrtc && python platforms\programs\compile.py
      - name: Build the command with MSVC
        run: cargo run --locked -- doctor

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip wheel --wheel-dir dist . && pip install dist/*.whl
      - name: Expect a plain answer
        run: |
          (cudafind find nvcc 2>&1 || true) | grep 'no CUDA for macOS'
          (python -c 'import cudafind; cudafind.load("cudart")' 2>&1 || true) | grep 'NotFoundError'
      - uses: actions/upload-artifact@v4
        with:
          name: dist-macos
          path: dist

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, windows, macos]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: dist*
          path: dist
          merge-multiple: true
      - name: Attach everything to the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum cudafind-* >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dist/*
      - name: Keep the Python packages alone
        run: rm dist/SHA256SUMS dist/*-gnu.tar.gz dist/*.zip
      - uses: pypa/gh-action-pypi-publish@release/v1
      - id: crates
        uses: rust-lang/crates-io-auth-action@v1
      - env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}
        run: |
          cargo publish --locked --package cudafind
          cargo publish --locked --package cudafind-cli
