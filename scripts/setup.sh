# shellcheck shell=bash
# What scripts/start and scripts/test share. Nothing here uses the network unless something is missing.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PINNED_DENO=2.9.6
OLDEST_DENO=2.7
export DENO_NO_UPDATE_CHECK=1

say() { echo "clbench: $*" >&2; }

is_recent_deno() {
  local version
  version=$("$1" --version 2>/dev/null | awk 'NR == 1 { print $2 }')
  [[ -n $version ]] && printf '%s\n' "$OLDEST_DENO" "$version" | sort -C -V
}

# Sets DENO to the one on the PATH, or else to a pinned one inside the checkout.
find_deno() {
  local folder=$ROOT/.cache/deno-$PINNED_DENO
  DENO=$(command -v deno) && is_recent_deno "$DENO" && return
  DENO=$folder/node_modules/deno/deno
  [[ -x $DENO ]] && return
  if ! command -v npm >/dev/null; then
    say "Deno $OLDEST_DENO or later is needed, and there is no npm to fetch it. Run:"
    echo "  sudo apt-get install npm" >&2
    exit 2
  fi
  say "no Deno $OLDEST_DENO or later on the PATH; installing Deno $PINNED_DENO from npm into .cache/"
  mkdir -p "$folder"
  npm install --prefix "$folder" --no-save --silent "deno@$PINNED_DENO" >&2 &&
    # Where npm runs no install scripts, the launcher's first run puts the binary in place.
    node "$folder/node_modules/deno/bin.cjs" --version >/dev/null && return
  say "that failed. Put Deno on the PATH; for example, run:"
  echo "  npm install --global deno@$PINNED_DENO" >&2
  exit 2
}

# Puts promtool on the PATH. Debian's package would also start a server, so it is only unpacked.
find_promtool() {
  local folder=$ROOT/.cache/prometheus
  PATH=$PATH:$folder/usr/bin
  command -v promtool >/dev/null && return
  say "the tests need promtool; unpacking Debian's prometheus into .cache/"
  mkdir -p "$folder"
  # A machine that has never installed anything has no list of packages yet.
  apt-cache show prometheus &>/dev/null || install_packages "the list of packages is missing" dpkg
  (cd "$folder" && apt-get download -qq prometheus && dpkg-deb --extract prometheus_*.deb .)
}

# Installs Debian packages, saying why first. Fails with the command to run where it cannot.
install_packages() {
  local reason=$1 as_root=(env DEBIAN_FRONTEND=noninteractive)
  shift
  say "$reason; installing Debian's $*"
  [[ $(id -u) == 0 ]] || as_root=(sudo --non-interactive "${as_root[@]}")
  if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" </dev/null >&2 && return
  fi
  say "that cannot be done from here. Run:"
  echo "  sudo apt-get install $*" >&2
  return 1
}
