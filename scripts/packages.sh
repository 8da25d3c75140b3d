# shellcheck shell=bash
# The Debian and Ubuntu packages that ./dev needs, and how it gets them.

packages_for() {
  case $1 in
    build)
      echo g++ cmake ninja-build ccache libboost-dev libfmt-dev libyaml-cpp-dev libcli11-dev \
        nlohmann-json3-dev libnlopt-dev zlib1g-dev libsqlite3-dev libpugixml-dev libprotozero-dev
      ;;
    test) echo libgtest-dev libgmock-dev python3 python3-jsonschema python3-yaml \
      libopenmpi-dev openmpi-bin ;;
    python) echo python3-dev pybind11-dev ;;
    notebook) echo python3-pandas python3-matplotlib ;;
    pages)
      # Node.js and browsers often come from outside the distribution.
      has npm || echo nodejs npm
      has chromium || has chromium-browser || has google-chrome || echo chromium
      has firefox-esr || has firefox || echo firefox-esr
      ;;
    package) echo dpkg-dev file git ;;
    fuzz) echo clang-19 libclang-rt-19-dev ;;
    format) echo clang-format-19 ;;
    lint) echo shellcheck mypy python3-numpy ;;
    bench) echo libsimgrid-dev ;;
    accuracy) echo python3-scipy python3-matplotlib ;;
  esac
}

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null |
    grep -x installed >/dev/null
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    has sudo || fail "as root, run: $*"
    sudo "$@"
  fi
}

apt_install() {
  ((EUID == 0)) || has sudo || fail "as root, run: apt-get update && apt-get install $*"
  local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
  say "installing $*"
  # The package lists may be missing or stale. One broken source need not stop the install.
  "${apt[@]}" update >&2 || say "some package lists could not be updated"
  "${apt[@]}" install --no-install-recommends "$@" >&2 || fail "could not install $*"
}

# Installs what is missing for the given purposes.
require() {
  local purpose package wanted=() missing=()
  for purpose; do
    for package in $(packages_for "$purpose"); do wanted+=("$package"); done
  done
  if ! has apt-get || ! has dpkg-query; then
    say "this is not Debian or Ubuntu; install the equivalents of: ${wanted[*]}"
    return
  fi
  for package in "${wanted[@]}"; do
    is_installed "$package" || missing+=("$package")
  done
  if ((${#missing[@]} > 0)); then apt_install "${missing[@]}"; fi
}

# require_linters FOLDER: those from conda-forge. Debian has no ruff, and its clang-tidy takes
# three times as long, as it also checks the system's headers.
require_linters() {
  [[ -x $1/bin/ruff ]] && return
  has micromamba || fail "the linters come from conda-forge; install micromamba"
  say "installing the linters in $1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
    clang-tools=22 clang=22 ruff >&2 || fail "could not install the linters"
}

# offer_disassembler FOLDER: cuobjdump from conda-forge, for a Toolkit that came without it.
# The one test that needs it is skipped otherwise.
offer_disassembler() {
  local PATH=$PATH:/usr/local/cuda/bin:$1/bin
  if has cuobjdump || ! has nvcc || ! has micromamba; then return; fi
  say "installing cuobjdump in $1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
    cuda-cuobjdump cuda-nvdisasm >&2 || say "could not install cuobjdump"
}

# require_wheel_tools FOLDER: a Python that can build the wheel, from conda-forge.
require_wheel_tools() {
  [[ -x $1/bin/pip ]] && return
  has micromamba || fail "the wheel's tools come from conda-forge; install micromamba"
  say "installing the wheel's tools in $1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
    python=3.12 pip scikit-build-core pybind11 >&2 || fail "could not install the wheel's tools"
}

# require_page_tools FOLDER: what tests and lints the pages, at the versions of its lock file.
require_page_tools() {
  require pages
  local folder=$1
  if [[ ! $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]]; then
    (cd "$folder" && npm ci --ignore-scripts >&2) || fail "could not install the tools for pages"
  fi
}
