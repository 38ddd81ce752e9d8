# shellcheck shell=bash
# What the scripts share: finding the checkout, installing packages, and building.
# Everything here writes to stderr, so that a command's own output stays clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Stops unless CMake is new enough or, given `or-apt`, the one that apt would install is.
require_cmake() {
  local least=3.25 versions newest
  versions=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
  if [[ ${1:-} == or-apt ]]; then
    versions+=$'\n'$(LC_ALL=C apt-cache policy cmake | sed -n 's/^ *Candidate: \([0-9]\)/\1/p')
  fi
  newest=$(sort --version-sort <<<"$versions" | tail -n 1)
  printf '%s\n' "$least" "$newest" | sort --version-sort --check=quiet && return
  echo "Tessera needs CMake $least and GCC 12, or later ones, but this system has" \
    "${newest:+CMake }${newest:-no CMake}. Put a newer one first in PATH, as after" \
    "\`pip install cmake\`, and run this again. Debian 12 and Ubuntu 24.04 have both." >&2
  exit 1
}

# install_packages run|test|full
install_packages() {
  local last_line='$' package missing=() as_root=()
  [[ $1 != run ]] || last_line='/^# tests/'
  [[ $1 != test ]] || last_line='/^# slow tests/'
  mapfile -t packages < <(sed -n "1,${last_line}p" "$root/scripts/packages.txt" | grep -v '^#')

  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    [[ -f $root/build/build.ninja ]] && return
    echo "This is not Debian, so install your system's equivalents of these packages:" >&2
    printf '  %s\n' "${packages[@]}" >&2
    return
  fi

  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing: ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || {
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  require_cmake or-apt
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Makes $python_tools, a virtual environment with the packages of python-packages.txt.
python_tools=$root/build-python
install_python_packages() {
  local wanted=$root/scripts/python-packages.txt
  cmp -s "$wanted" "$python_tools/installed.txt" && return
  python3 -m venv "$python_tools"
  "$python_tools/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$wanted" >&2
  cp "$wanted" "$python_tools/installed.txt"
}

# configure PRESET [OPTION...]
configure() {
  require_cmake
  (cd "$root" && cmake --log-level=WARNING --preset "$@" >&2)
}
