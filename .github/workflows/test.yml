name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  ORT_DISABLE_TELEMETRY: '1'

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: buildpack-deps:bookworm-curl
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/java
      # For GCC, Python, actionlint and the real HIP and CUDA libraries.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run
      # The release is packaged on a Mac, which cannot build these.
      - uses: actions/upload-artifact@v7
        with:
          name: linux-libraries
          path: |
            target/native/linux-*/**/*.so
            target/native/objects/linux-*/built

  macos:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-26, macos-15-intel, macos-26-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/java
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - name: Predict in a fresh clone
        timeout-minutes: 15
        run: >-
          bin/coreml4j predict examples/digits/Digits.mlpackage
          pixels=examples/digits/seven.json --compute-units CPU_ONLY
      # Without CI, a check whose tool exists only on Linux is skipped. The Linux job requires it.
      - name: Build against Apple's SDK, and test on Core ML
        run: env -u CI bin/test
      - name: Run the device conformance suite on Metal, with its validation layer
        if: ${{ !cancelled() }}
        timeout-minutes: 15
        env:
          MTL_DEBUG_LAYER: '1'
        run: mvn --batch-mode test '-Dtest=**/device/conformance/*Test' -Dcoreml4j.test.devices=metal
      - name: Verify the signatures
        run: find target/native -name '*.dylib' -exec codesign --verify --strict --verbose {} +
      # These hold the portable engine to other libraries' answers, from which Core ML may depart.
      - name: Report the operation cases on Core ML
        if: ${{ !cancelled() }}
        continue-on-error: true
        timeout-minutes: 20
        run: >-
          find src/test/resources/operations -name '*.zip' -print0 |
          xargs -0 -t -n 1 bin/coreml4j verify --compute-units CPU_ONLY
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.runner }}
          path: |
            target/*.jar
            target/surefire-reports
            **/hs_err_*.log

  # Apple silicon only: the peer, ONNX Runtime, has no library for Intel Macs.
  benchmark:
    if: github.ref == 'refs/heads/main'
    needs: macos
    runs-on: macos-26
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/java
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - name: Time Core ML beside ONNX Runtime
        shell: bash
        env:
          ROUNDS: '1'
        run: bin/bench | tee benchmark.txt
      - uses: actions/upload-artifact@v7
        with:
          name: benchmark
          path: benchmark.txt
