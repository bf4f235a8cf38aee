#!/usr/bin/env bash
# usage: run.sh FUZZER SECONDS [PATTERN]
# Fuzzes each target that matches. Its corpus, log and findings stay in a folder beside FUZZER.
set -euo pipefail
fuzzer=$(realpath "$1")
seconds=$2
export fuzzer seconds
ulimit -m 128000 # Linux does not enforce this cap, so ASan runs, but lode obeys it.

fuzz() {
  local folder=$fuzzer-work/${1// /-}
  mkdir -p "$folder/corpus"
  cd "$folder/corpus"
  if LODE_FUZZ=$1 "$fuzzer" . -max_total_time="$seconds" -max_len=4096 -timeout=10 -malloc_limit_mb=600 \
    -rss_limit_mb=3000 -artifact_prefix=../ >../log 2>&1; then
    echo "$1: $(tail -n 1 ../log)"
  else
    echo "$1: FAILED, see $folder/log"
    return 1
  fi
}

export -f fuzz
# shellcheck disable=SC2016
"$fuzzer" | { grep -E "${3:-.}" || true; } |
  xargs -r -d '\n' -n 1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-1}" bash -ec 'fuzz "$0"'
