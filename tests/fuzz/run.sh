#!/usr/bin/env bash
# usage: run.sh FUZZER SECONDS [PATTERN]
# Fuzzes each target that matches, in rounds of SECONDS, until a round reaches no new code. Its corpus,
# log and findings stay in a folder beside FUZZER.
set -euo pipefail
fuzzer=$(realpath "$1")
seconds=$2
export fuzzer seconds
export ASAN_OPTIONS=malloc_context_size=2 # Run a finding again to see where its memory came from.
ulimit -m 128000 # Linux does not enforce this cap, so ASan runs, but lode obeys it.

edges_when() { sed -n "s/.*$1 *cov: \([0-9]*\).*/\1/p" ../log; }

fuzz() {
  local folder=$fuzzer-work/${1// /-} round=0
  mkdir -p "$folder/corpus"
  cd "$folder/corpus"
  while LODE_FUZZ=$1 "$fuzzer" . -max_total_time="$seconds" -max_len=4096 -timeout=10 -malloc_limit_mb=600 \
    -rss_limit_mb=3000 -entropic_scale_per_exec_time=1 -artifact_prefix="$folder/" >../log 2>&1; do
    ((++round))
    if (($(edges_when DONE) == $(edges_when INITED))); then
      echo "$1: quiet in round $round, at $(edges_when DONE) edges. $(tail -n 1 ../log)"
      return
    fi
  done
  echo "$1: FAILED, see $folder/log"
  return 1
}

export -f edges_when fuzz
# shellcheck disable=SC2016
"$fuzzer" | { grep -E "${3:-.}" || true; } |
  xargs -r -d '\n' -n 1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-1}" bash -ec 'fuzz "$0"'
