# Builds the wheels and npm packages for a tag, and keeps them as artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux binary needs a C library as new as the one that it was built with, and these images have an old one.
          - { os: ubuntu-24.04, image: quay.io/pypa/manylinux_2_28_x86_64 }
          - { os: ubuntu-24.04-arm, image: quay.io/pypa/manylinux_2_28_aarch64 }
          - { os: macos-15 }
          - { os: macos-15-intel }
          - { os: windows-2025 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.image }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false && git config --global core.symlinks true
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: ${{ !matrix.image }}
        uses: actions/setup-python@v6
        with:
          python-version: '3.11'
      - if: ${{ matrix.image }}
        run: |
          curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp311-cp311/bin >>"$GITHUB_PATH"
      - run: rustup update stable
      - run: scripts/package
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist
