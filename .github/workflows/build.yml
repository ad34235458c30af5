name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  PYTHONUTF8: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # The cached llama.cpp may have been compiled on another processor.
      CMAKE_ARGS: -DGGML_NATIVE=OFF
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.12"
          enable-cache: true
          cache-dependency-glob: pyproject.toml
      - name: Lint, check types and test
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Resolve for the least systems
        if: runner.os == 'Linux'
        run: .ci/platforms
      - name: Test
        if: runner.os != 'Linux'
        run: ./run pytest

  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs on no older C library than it was built with.
        os: [ubuntu-22.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: |
            build/installer/wheels
            build/installer/downloads
          key: installer-${{ matrix.os }}-${{ hashFiles('pyproject.toml', 'installer/environment.py', 'app/model_setup/small_models.py', 'knowledge_base/neural/convert.py') }}
      - uses: jakoch/install-vulkan-sdk-action@v1
        if: runner.os != 'macOS'
        with:
          cache: true
      - name: Build on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb libegl1 libgl1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 \
            libxcb-keysyms1 libxcb-randr0 libxcb-shape0
          xvfb-run -a python build_installer.py
          sudo apt-get install -y ./dist/*.deb
          footnote doctor
          sudo apt-get remove -y footnote
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - name: Build
        if: runner.os != 'Linux'
        run: python build_installer.py
      - uses: actions/upload-artifact@v4
        with:
          name: footnote-${{ runner.os }}
          path: dist/
          compression-level: 0
          if-no-files-found: error
