#!/usr/bin/env bash
# check.sh PREFIX: uses the collsim installed there, away from the checkout.
# check.sh --fetch: builds the outside program with FetchContent, from a git URL.
# check.sh --python PYTHON: installs the Python package from a wheel and from a git URL.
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

# check_links FOLDER: each file that a page there links to is there too.
check_links() {
  local page link
  while read -r page; do
    while read -r link; do
      [[ -e $(dirname "$page")/$link ]] || { echo "$page links to $link" && return 1; }
    done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page")
  done < <(find "$1" -name '*.md')
}

check_prefix() {
  PATH=$1/bin:$PATH
  [[ $(command -v collsim) == "$1/bin/collsim" ]]
  if ldd "$1/bin/collsim" | grep -E "libcuda|not found"; then exit 1; fi
  collsim example superpod -o pod.yaml
  collsim run pod.yaml --json --report pod.html >result.json
  grep -q '"status": "pass"' result.json
  python3 -m json.tool "$1/share/collsim/scenario.schema.json" >/dev/null
  check_links "$1/share/doc/collsim"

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

# A repository of its own holds the working tree, committed or not.
make_repository() {
  mkdir repository
  cp -r "$root"/{CMakeLists.txt,cmake,topologies,kernels,sim,configs,reports,api,python} repository
  cp "$root"/{pyproject.toml,README.md,LICENSE} repository
  git -C repository init --quiet --initial-branch main
  git -C repository add .
  git -C repository -c user.name=check -c user.email= commit --quiet --message "Working tree"
}

check_fetching() {
  make_repository
  # Unoptimised, and with each layer as one file, it builds in about a minute.
  build_outside -DCOLLSIM_GIT="file://$scratch/repository" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
}

check_python() {
  make_repository
  # Unoptimised, as above. Under one base folder, ccache knows the second build from the first.
  export SKBUILD_CMAKE_BUILD_TYPE=None SKBUILD_BUILD_DIR=build/wheel TMPDIR=$scratch CCACHE_BASEDIR=$scratch
  export CMAKE_ARGS="-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache"
  local flags=(--quiet --no-index --no-build-isolation --no-cache-dir --disable-pip-version-check)
  "$1" -m pip wheel "${flags[@]}" --wheel-dir wheels ./repository
  "$1" -m pip install "${flags[@]}" --target from-wheel wheels/collsim-*.whl
  "$1" -m pip install "${flags[@]}" --target from-git "git+file://$scratch/repository"
  for installed in from-wheel from-git; do
    [[ -f $installed/collsim/__init__.pyi && -f $installed/collsim/py.typed ]]
    PYTHONPATH=$installed "$1" -B "$root/tests/install/outside/main.py"
  done
}

case $1 in
  --fetch) check_fetching ;;
  --python) check_python "$2" ;;
  *) check_prefix "$1" ;;
esac
echo "passed: $1"
