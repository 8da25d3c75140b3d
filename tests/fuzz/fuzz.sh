#!/usr/bin/env bash
# fuzz.sh BUILD SECONDS NAME: fuzzes one parser, keeping its corpus and findings in BUILD/NAME.
set -euo pipefail

inputs=$(dirname "${BASH_SOURCE[0]}")/inputs/$3
mkdir -p "$1/$3/corpus"
cd "$1/$3"
if COLLSIM_FUZZ=$3 "$1/tests/fuzz/fuzzer" -max_total_time="$2" -timeout=10 -max_len=4096 \
  -rss_limit_mb=2048 corpus "$inputs" >log 2>&1; then
  echo "$3: $(tail -n 1 log)"
else
  echo "$3: found a fault; see $PWD/log"
  exit 1
fi
