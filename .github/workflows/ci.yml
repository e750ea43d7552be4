name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    # Ubuntu has its browsers only as snaps. Some tests make namespaces and mounts of their own.
    container:
      image: rust:1.95-bookworm
      options: --init --privileged --shm-size=2g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  # The other Rust tests read /proc, so these systems run the portable ones, and the clients' tests on their own Chrome.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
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
      - uses: actions/setup-python@v6
        with:
          python-version: '3.11'
      - run: rustup update stable
      - run: cargo test --locked --package tabhand-platform --package tabhand-flow
      - run: scripts/package --test
