#!/usr/bin/env bash
# usage: check_symbols.sh NM OBJECT...
set -euo pipefail
symbols=$("$1" --defined-only --extern-only "${@:2}" | awk '$3 ~ /4lode/ { print $2, $3 }')
(($(wc -l <<<"$symbols") > 1000))

echo "B3: two files can both include a header only if it defines nothing that is not inline."
if grep -E '^[TDBR] _ZNK?4lode' <<<"$symbols"; then exit 1; fi

echo "B2: every name is in one inner namespace, which is that of the instruction set."
if grep -E ' _ZNK?4lode[^0-9]' <<<"$symbols"; then exit 1; fi
inner=$(grep -oE '4lode[0-9]+[a-zA-Z_]{1,3}' <<<"$symbols" | sort -u)
echo "$inner"
(($(wc -l <<<"$inner") == 1))
