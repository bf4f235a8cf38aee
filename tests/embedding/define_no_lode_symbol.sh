#!/usr/bin/env bash
# B3: two files can both include all of lode only if it defines nothing that is not inline.
set -euo pipefail
symbols=$("$1" --defined-only --extern-only "$2" | awk '$3 ~ /^_ZNK?4lode/')
(($(wc -l <<<"$symbols") > 100))
! grep ' [TDBR] ' <<<"$symbols"
