#!/usr/bin/env bash
# B2: two objects built for different instruction sets must have no function of lode in common, or
# the linker could keep the wider copy for both.
set -euo pipefail
symbols() { "$1" --defined-only --extern-only "$2" | awk '$3 ~ /4lode/ { print $3 }' | sort; }
(($(symbols "$1" "$2" | wc -l) > 100))
! comm -12 <(symbols "$1" "$2") <(symbols "$1" "$3") | grep .
