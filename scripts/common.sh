# shellcheck shell=bash
# Shared by the scripts beside it.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/faro
arrow_version=25
snappy_version=1.2.2

# Open MPI refuses to start as root without these.
if [ "$(id -u)" = 0 ]; then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi

# Installs those of the Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed for you. You need the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing the missing packages: ${missing[*]}" >&2
  if [ "$(id -u)" != 0 ]; then
    as_root=(sudo)
    if ! command -v sudo >/dev/null || ! sudo true; then
      echo "That needs root. Ask an administrator to run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends --no-remove "${missing[@]}" >&2
}

# Installs what the library needs, and any further packages.
need_library_packages() {
  need_packages ninja-build ccache openmpi-bin libopenmpi-dev libhdf5-openmpi-dev \
    libboost1.81-dev libboost-context1.81-dev libboost-json1.81-dev libboost-mpi1.81-dev libboost-serialization1.81-dev \
    libfmt-dev libxxhash-dev zlib1g-dev libdeflate-dev libisal-dev libzstd-dev libcli11-dev \
    libicu-dev libre2-dev libnetcdf-mpi-dev libblosc-dev liblzf-dev pkgconf curl "$@"
}

find_conda() {
  command -v micromamba || command -v mamba || command -v conda
}

# Prints the folder that has Arrow, or nothing if there is no way to get it.
need_arrow() {
  local bundle=$cache/arrow-$arrow_version-snappy-$snappy_version
  if [ -d "$bundle" ] || { find_conda >/dev/null && "$root/scripts/get-arrow" "$bundle"; }; then
    echo "$bundle"
  else
    echo "For Parquet, put micromamba, mamba or conda on the PATH, with access to conda-forge, and run this again." >&2
  fi
}

# build NAME TARGET [CMAKE_OPTION...] builds a target in build/NAME.
build() {
  local folder=$root/build/$1 target=$2
  shift 2
  # With paths relative to the root, every clone shares the user's one cache.
  if command -v ccache >/dev/null; then
    set -- "-DCMAKE_CXX_COMPILER_LAUNCHER=env;CCACHE_BASEDIR=$root;ccache" "$@"
  fi
  cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING "-DFARO_ARROW_BUNDLE=$(need_arrow)" "$@" >&2
  cmake --build "$folder" --target "$target" --parallel "$(nproc)" >&2
}
