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
        if: runner.os == 'macOS'
        run: ./run pytest -m "slow or not slow"
      - name: Test from PowerShell
        if: runner.os == 'Windows'
        shell: pwsh
        run: ./run pytest -m "slow or not slow"

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
        include:
          # A Linux bundle runs on no older C library than it was built with.
          - os: ubuntu-24.04
            container: ubuntu:22.04
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - name: Equip the container
        if: runner.os == 'Linux'
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update
          apt-get install -y git sudo ca-certificates xz-utils zstd build-essential python3-venv python-is-python3 \
            xvfb xauth fonts-dejavu-core libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 \
            libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        # The runner's own Pythons need its newer C library. In the container, uv fetches one.
        if: runner.os != 'Linux'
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
          xvfb-run -a python build_installer.py
          apt-get install -y ./dist/*.deb
          footnote doctor
          apt-get remove -y footnote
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
