# A tag such as v0.2.0 makes a draft release. Started by hand, this only builds the archives.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older glibc, so that the program starts on more systems.
          - { runner: ubuntu-22.04, system: linux-x86_64 }
          - { runner: macos-15, system: macos-aarch64 }
          # Without this flag, users would need the Visual C++ redistributable.
          - { runner: windows-2022, system: windows-x86_64, suffix: .exe, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: stable
      RUSTFLAGS: ${{ matrix.flags }}
      PROGRAM: target/release/dxlens${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo build --release --locked
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$("$PROGRAM" --version)" = "dxlens ${GITHUB_REF_NAME#v}"
      - name: Try the program
        run: |
          "$PROGRAM" check assets/examples
          "$PROGRAM" run assets/examples/blur-compute.dxil --engine cpu
      - run: scripts/build-archive "$PROGRAM" ${{ matrix.system }} dist
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.system }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: sha256sum dxlens-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dxlens-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
