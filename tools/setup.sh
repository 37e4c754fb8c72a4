# Sourced by the scripts that install packages and build pcc. All messages go to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${PCC_BUILD_DIR:-$root/build}

# install_packages PURPOSE...: lists, then installs, what packages.txt names for these purposes and the system lacks.
install_packages() {
  command -v dpkg-query >/dev/null && [[ -z ${PCC_SKIP_PACKAGES:-} ]] || return 0
  local wanted missing
  wanted=$(for purpose; do sed -n "s/^$purpose //p" "$root/tools/packages.txt"; done | tr ' ' '\n' | sort -u)
  missing=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u |
    comm -13 - <(echo "$wanted") | xargs)
  [[ -n $missing ]] || return 0

  echo "Installing these packages: $missing"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "error: there is no sudo; install them as root and try again"; return 1; }
    as_root=(sudo "${as_root[@]}")
  fi
  "${as_root[@]}" apt-get update -qq || echo "warning: some package lists could not be updated"
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends $missing || {
    echo "error: the packages could not be installed. LLVM 22 is in bookworm-security; see docs/building.md"
    return 1
  }
} >&2

# build_pcc TARGET [CMAKE_OPTION...]: configures when needed and builds. Says nothing when all is up to date.
build_pcc() (
  target=$1
  shift
  mkdir -p "$build"
  exec 9>"$build/.lock"
  flock 9
  # The tests need more packages, so they are left out until someone asks for them.
  [[ -e $build/build.ninja || -e $build/Makefile ]] || set -- -DPCC_BUILD_TESTS=OFF "$@"
  if (($#)); then
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    cmake -S "$root" -B "$build" --log-level=WARNING "$@" || exit
  fi
  set -o pipefail
  cmake --build "$build" --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" |
    sed -uE '/Re-checking globbed|no work to do|Built target/d'
) >&2

# prepare_example [PURPOSE...]: installs and builds what a program needs, and makes $scratch, which ends with the script.
prepare_example() {
  install_packages build "$@"
  build_pcc pcc_tools
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}

java_home() { echo "${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")}"; }
