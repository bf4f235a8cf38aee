name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: gcc:16
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        steps:
          - test format demo images reference consumers
          - headers
          - sanitize
          - newest baseline
          - neon
          - tidy
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: cmake=4.4
      - run: .ci/run ${{ matrix.steps }}
        shell: bash -leo pipefail {0}
