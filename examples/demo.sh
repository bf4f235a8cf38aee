#!/usr/bin/env bash
# Builds the programs one family at a time in the given build folder, and shows each at work.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/.." && pwd)
build_dir=$(cd "$1" && pwd)
PATH=$build_dir/bin:$PATH
mkdir -p "$build_dir/demo"
cd "$build_dir/demo"

family() {
  printf '\n== %s (compiling %s)\n' "$1" "$2"
  cmake --build "$build_dir" --target "${@:2}" >build.log || { cat build.log && exit 1; }
}

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

words_of() { find "$1" -name "$2" -exec cat {} + | tr -cs 'A-Za-z' '\n'; }

family "Sketches" lode-sketch
words_of "$source_dir/docs" '*.md' >manual-words.txt
words_of "$source_dir/include" '*.hpp' >code-words.txt
seq 10000000 >ten-million.txt
show lode-sketch distinct ten-million.txt
rm ten-million.txt
show lode-sketch distinct manual-words.txt --save manual.lode
show lode-sketch distinct code-words.txt --save code.lode
show lode-sketch merge manual.lode code.lode --intersection

family "Clustering" lode-cluster make-points
make-points >points.csv
show lode-cluster kmeans points.csv -k 12 --output labels.csv --plot kmeans.svg

printf '\nThe results and plots are in %s, and the programs in %s.\n' "$PWD" "$build_dir/bin"
