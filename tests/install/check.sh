#!/usr/bin/env bash
# check.sh PREFIX: uses the collsim installed there, away from the checkout.
# check.sh --fetch: builds the outside program with FetchContent, from a git URL.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# build_outside CMAKE FLAG...
build_outside() {
  cp -r "$root/tests/install/outside" outside
  cmake -S outside -B build -G Ninja --log-level=WARNING "$@"
  cmake --build build
  build/outside
}

# completions WORD...: what a tab after the last word offers.
completions() {
  local COMP_WORDS=(collsim "$@") COMP_CWORD=$# COMPREPLY=()
  _collsim collsim "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
  echo "${COMPREPLY[*]}"
}

check_prefix() {
  PATH=$1/bin:$PATH
  [[ $(command -v collsim) == "$1/bin/collsim" ]]
  if ldd "$1/bin/collsim" | grep -E "libcuda|not found"; then exit 1; fi
  collsim example superpod -o pod.yaml
  collsim run pod.yaml --json --report pod.html >result.json
  grep -q '"status": "pass"' result.json
  python3 -m json.tool "$1/share/collsim/scenario.schema.json" >/dev/null

  collsim example study-algorithms -o study.yaml
  collsim sweep study.yaml >alone.txt
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
    mpirun -n 2 --oversubscribe --mca btl self,vader --mca pml ob1 --mca oob_tcp_if_include lo \
    collsim sweep study.yaml >shared.txt
  cmp alone.txt shared.txt

  # shellcheck source=scripts/completion.bash
  source "$1/share/bash-completion/completions/collsim"
  [[ $(completions cal) == calibrate ]]
  [[ $(completions run --expl) == --explain ]]
  [[ $(completions example super) == superpod ]]

  build_outside -DCMAKE_PREFIX_PATH="$1"
}

check_fetching() {
  # A repository of its own holds the working tree, committed or not.
  mkdir repository
  cp -r "$root"/{CMakeLists.txt,cmake,topologies,kernels,sim,configs,reports,api} repository
  git -C repository init --quiet --initial-branch main
  git -C repository add .
  git -C repository -c user.name=check -c user.email= commit --quiet --message "Working tree"
  # Unoptimised, and with each layer as one file, it builds in about a minute.
  build_outside -DCOLLSIM_GIT="file://$scratch/repository" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
}

if [[ $1 == --fetch ]]; then check_fetching; else check_prefix "$1"; fi
echo "passed: $1"
