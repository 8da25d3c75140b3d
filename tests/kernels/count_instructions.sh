#!/usr/bin/env bash
# count_instructions.sh OBJECT TOOL_PATH
# Holds the sm_90 code of one_sum.cu to a budget, and to the GPU's own conversions.
set -euo pipefail

object=$1
PATH=$2:$PATH
if ! command -v cuobjdump >/dev/null || ! command -v nvdisasm >/dev/null; then
  echo "skipped: cuobjdump or nvdisasm is missing"
  exit 77
fi

status=0

# check KERNEL BUDGET CONVERSION
check() {
  local code count
  # Instructions follow their address. NOPs only pad the end.
  code=$(cuobjdump --dump-sass --gpu-architecture sm_90 --function "$1" "$object" |
    grep -E '^ +/\*[0-9a-f]+\*/' | grep -vw NOP)
  count=$(wc -l <<<"$code")
  echo "$1: $count instructions, of at most $2"
  ((count <= $2)) || status=1
  if [[ $code != *"$3"* ]]; then
    echo "$1: no $3"
    status=1
  fi
}

check fp16 220 F2FP.F16.F32
check bf16 220 F2FP.BF16.F32
check fp8_e4m3 350 F2FP.SATFINITE.E4M3.F32
check fp8_e5m2 350 F2FP.SATFINITE.E5M2.F32
exit "$status"
