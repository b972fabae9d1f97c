# shellcheck shell=bash
# What the scripts share. Source it; it leaves the working directory alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
llvm_config=${LLVM_CONFIG:-llvm-config-22}

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# Prints the comment at the top of the running script.
usage() {
  sed -n '2,/^\([^#]\|$\)/s/^# \{0,1\}//p' "$0"
}

# Puts LLVM 22's tools first on PATH: a bare `opt` or `clang` may be another version.
use_llvm() {
  command -v "$llvm_config" >/dev/null || die "$llvm_config is missing; run scripts/setup"
  PATH=$("$llvm_config" --bindir):$PATH
}

# build_plugin debug|checked|release: builds the plugin, and prints its path.
build_plugin() {
  local profile=${1/debug/dev}
  (
    cd "$root" && cargo build --locked --profile "$profile" >&2 &&
      realpath "${CARGO_TARGET_DIR:-target}/$1/libgeppasses.so"
  )
}

version() {
  sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml"
}
