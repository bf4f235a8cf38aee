#!/usr/bin/env bash
# Builds the programs in the given build folder, and shows each at work.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/.." && pwd)
build_dir=$(cd "$1" && pwd)
PATH=$build_dir/bin:$PATH
mkdir -p "$build_dir/demo"
cd "$build_dir/demo"

# The first program is shown while the others compile.
touch started
cmake --build "$build_dir" --target make-points lode-{cluster,sketch,graph,learn,infer,factor,wavelet,topology} >build.log &
build=$!
trap 'kill "$build" 2>/dev/null || true' EXIT

await() {
  local program
  for program in "${@/#/$build_dir/bin/}"; do
    until [[ -x $program && $program -nt started ]]; do
      kill -0 "$build" 2>/dev/null || { wait "$build" && return; } || { cat build.log && exit 1; }
      sleep 1
    done
  done
}

family() {
  printf '\n== %s (compiling %s)\n' "$1" "$2"
  await "${@:2}"
}

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

words_of() { find "$1" -name "$2" -exec cat {} + | tr -cs 'A-Za-z' '\n'; }

family "Clustering" lode-cluster make-points
make-points >points.csv
show lode-cluster kmeans points.csv -k 12 --output labels.csv --plot kmeans.svg
show lode-cluster mixture points.csv -k 12 --plot mixture.svg
show lode-cluster tree points.csv -k 12 --plot tree.svg
awk 'BEGIN { srand(1); print "x,y,arm"; for (i = 0; i < 3000; i++) { arm = i % 3; t = 0.5 + 5 * rand(); a = t + 2.094 * arm
  printf "%.3f,%.3f,%s\n", t * cos(a) + rand() / 3, t * sin(a) + rand() / 3, substr("ABC", arm + 1, 1) } }' >arms.csv
show lode-cluster spectral arms.csv -k 3 --compare arm --plot spectral.svg
show lode-cluster embed arms.csv --neighbors 150 --color arm --plot embedding.svg

family "Sketches" lode-sketch
words_of "$source_dir/docs" '*.md' >manual-words.txt
words_of "$source_dir/include" '*.hpp' >code-words.txt
seq 10000000 >ten-million.txt
show lode-sketch distinct ten-million.txt
rm ten-million.txt
show lode-sketch distinct manual-words.txt --save manual.lode
show lode-sketch distinct code-words.txt --save code.lode
show lode-sketch merge manual.lode code.lode --intersection

show lode-sketch top manual-words.txt -n 5 --plot top.svg
find "$source_dir/include" -name '*.hpp' -exec awk 'NF { print length }' {} + >line-lengths.txt
show lode-sketch quantiles line-lengths.txt -q 0.1,0.5,0.9 --plot quantiles.svg
# Ten thousand accounts go up and back down, and three are left with a balance.
{ seq 10000 | sed 's/$/,500/' && printf '7,30\n4242,-40\n9001,120\n' && seq 10000 | sed 's/$/,-500/'; } >ledger.csv
show lode-sketch norm ledger.csv
show lode-sketch norm ledger.csv --largest 3
sed 's/the default/the usual choice/' "$source_dir/docs/sketches.md" >edited-sketches.md
show lode-sketch similar "$source_dir/docs" edited-sketches.md
for percent in 0 1 5; do
  awk -v rate="$percent" 'BEGIN { srand(1); print ">made up"
    for (i = 0; i < 200000; i++) { base = int(4 * rand()); changed = 100 * rand() < rate
      printf "%s", substr("ACGT", 1 + (base + changed) % 4, 1) } }' >"mutated-$percent-percent.fasta"
done
show lode-sketch genomes mutated-{0,1,5}-percent.fasta

family "Graphs" lode-graph
show lode-graph generate preferential -n 1000000 --degree 10 --output web.lode
show lode-graph stats web.lode --plot degrees.svg
rm web.lode
(cd "$source_dir/include" && grep -r '^#include <lode/' lode) | sed 's/:#include </ /; s/>.*//' >includes.txt
show lode-graph pagerank includes.txt -n 5
show lode-graph communities includes.txt -n 5 --plot communities.svg
printf '%s\n' home,away,home_score,away_score Rock,Scissors,3,0 Scissors,Paper,2,1 Paper,Rock,2,1 Rock,Twig,5,0 >matches.csv
show lode-graph rank matches.csv
show lode-graph threshold --plot thresholds.svg

family "Learning" lode-learn
awk 'BEGIN { srand(1); print "x,y,arm"; for (i = 0; i < 3000; i++) { arm = i % 3; t = 0.5 + 5 * rand(); a = t + 2.094 * arm
  printf "%.3f,%.3f,%s\n", t * cos(a) + rand(), t * sin(a) + rand(), substr("ABC", arm + 1, 1) } }' >spiral.csv
show lode-learn train spiral.csv --holdout 0.2 -C 10 --save spiral.lode --plot boundary.svg
printf 'x,y\n2,2\n-3,1\n' >new.csv
show lode-learn predict spiral.lode new.csv
{ cat "$source_dir"/docs/*.md | sed 's/^/manual\t/' && cat "$source_dir"/include/lode/core/*.hpp | sed 's/^/code\t/'; } | awk 'NF > 4' >lines.tsv
show lode-learn train lines.tsv --holdout 0.2 --curve curve.svg

family "Graphical models" lode-infer
awk 'BEGIN { srand(1); print "pulse"; for (i = 0; i < 600; i++) { if (rand() < 0.03) state = int(3 * rand())
  print int(50 + 22 * state + 14 * (rand() + rand())) } }' >pulse.csv
show lode-infer hmm train pulse.csv -k 3 --plot states.svg
awk 'BEGIN { srand(1); print "rain,hose,wet"; for (i = 0; i < 3000; i++) { rain = rand() < 0.3; hose = rand() < 0.4
  print (rain ? "yes" : "no") "," (hose ? "on" : "off") "," (rand() < (rain || hose ? 0.9 : 0.05) ? "yes" : "no") } }' >lawn.csv
show lode-infer learn lawn.csv --output lawn.bif
show lode-infer query lawn.bif --given wet=yes --given hose=off
show lode-infer ising --size 48 --temperatures 1.5,2,2.1,2.2,2.3,2.4,2.6,3 --plot magnetisation.svg
awk 'BEGIN { print "P2 200 200 255"; for (i = -100; i < 100; i++) for (j = -100; j < 100; j++)
  print 60 + 70 * (int(sqrt(i * i + j * j) / 25) % 3) }' >rings.pgm
show lode-infer restore rings.pgm --add-noise 40 --smoothness 45 --plot restored.svg

family "Factorisations" lode-factor
show lode-factor topics "$source_dir/include" -k 6 --words 8 --plot topics.svg
awk 'BEGIN { srand(1); for (i = 0; i < 50; i++) { a = rand() ^ 3; b = rand() ^ 3; c = rand() ^ 3
  for (x = 1; x <= 80; x++) printf "%.4f%s", a / (1 + (x - 20) ^ 2 / 30) + b / (1 + (x - 35) ^ 2 / 60) + c / (1 + (x - 60) ^ 2 / 20),
    (x < 80 ? "," : "\n") } }' >spectra.csv
show lode-factor nmf spectra.csv -k 3 --plot peaks.svg
show lode-factor svd spectra.csv --center -k 4
awk 'BEGIN { srand(1); print "user,film,stars"; for (u = 0; u < 300; u++) for (f = 0; f < 60; f++)
  if (rand() < 0.3) print "user " u "," (f % 2 ? "comedy " : "thriller ") f "," int(1 + 3 * (u % 2 == f % 2) + 2 * rand()) }' >ratings.csv
show lode-factor recommend ratings.csv --holdout 0.1 --top 3

family "Wavelets" lode-wavelet
awk 'BEGIN { print "time,signal"; for (i = 1; i <= 2048; i++) { t = i / 2048
  print t "," 10 * sqrt(t * (1 - t)) * sin(6.6 / (t + 0.05)) } }' >chirp.csv
show lode-wavelet denoise chirp.csv --add-noise 1 --plot denoised.svg
show lode-wavelet scalogram chirp.csv --plot scalogram.svg
show lode-wavelet compress rings.pgm --wavelet haar --keep 0.1 --plot compressed.svg
show lode-wavelet design --wavelet 0.683,1.183,0.317,-0.183 --plot daubechies.svg

family "Topology" lode-topology
awk 'BEGIN { srand(1); print "x,y"; for (i = 0; i < 600; i++) { r = (i % 3 ? 2 : 1) + 0.4 * rand(); a = 6.283 * rand()
  print r * cos(a) + (i % 3 ? 0 : 3.4) "," r * sin(a) } }' >eight.csv
show lode-topology rips eight.csv --top 3 --plot bars.svg --plot-cycles loops.svg
show lode-topology signal pulse.csv --top 3 --simplify 30 --plot-simplified plain.svg
show lode-topology image rings.pgm --top 2

wait "$build"
printf '\nThe results and plots are in %s, and the programs in %s.\n' "$PWD" "$build_dir/bin"
