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
    container: debian:12
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        steps:
          - test format demo headers consumers
          - clang tidy
          - sanitize
          - portable baseline
          - newest
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - if: matrix.steps == 'newest'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run ${{ matrix.steps }}
