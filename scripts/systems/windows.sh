#!/usr/bin/env bash
# Windows programs on Linux: Debian 13's Wine and PoCL, in a root of their own under .cache/.
# Debian 12's Wine cannot start Deno.
#   windows.sh install          unpacks them, with Deno for Windows and MinGW, unless that has been done
#   windows.sh start | stop     keeps Wine's server running in between, which saves seconds for each program
#   windows.sh deno ARGS…       runs deno.exe
#   windows.sh wine PROGRAM…    runs any Windows program
#   windows.sh cc ARGS…         compiles C for Windows
# Programs see the checkout and /tmp under their usual paths, on the drive Z.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"
# shellcheck source=scripts/systems/unpack.sh
source "$ROOT/scripts/systems/unpack.sh"

SYSTEM=$ROOT/.cache/windows/root
INSTALLED=$SYSTEM/installed-with-deno-$PINNED_DENO
WINE=/usr/lib/wine/wine64
WINESERVER=/usr/lib/wine/wineserver64

# The mounts are private to the command, and go when it ends.
# shellcheck disable=SC2016
ENTER='
  system=$1 checkout=$2 folder=$3
  shift 3
  for path in /dev /proc /sys /tmp "$checkout"; do
    mkdir -p "$system$path"
    mount --rbind "$path" "$system$path"
  done
  exec chroot "$system" env --chdir "$folder" "$@"'
IN_SYSTEM=(unshare --mount)
[[ $(id -u) == 0 ]] || IN_SYSTEM+=(--map-root-user)
IN_SYSTEM+=(
  env --unset TMPDIR --unset XDG_CACHE_HOME --unset XDG_RUNTIME_DIR --unset DISPLAY --unset DENO_DIR
  HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 "WINEDEBUG=${WINEDEBUG--all}"
  # Without these, Wine offers to fetch .NET and a browser, and opens a debugger after each crash.
  "WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe="
  # Under Wine, each start of Deno would leave a copy of itself behind, to stand in for Node.
  DENO_DISABLE_NODE_SHIM=1
  sh -ec "$ENTER" sh "$SYSTEM" "$ROOT" "$PWD"
)

install() {
  unpack_debian "$SYSTEM" trixie amd64 \
    wine64 pocl-opencl-icd dash coreutils gcc-mingw-w64-x86-64-win32 opencl-c-headers
  unpack_npm "$SYSTEM/opt/deno" "@deno/win32-x64@$PINNED_DENO"
  mkdir -p "$SYSTEM/root"
  echo "root:x:0:0::/root:/bin/sh" >"$SYSTEM/etc/passwd"
  ln -s /usr/include/CL "$SYSTEM/usr/x86_64-w64-mingw32/include/CL"
  # This makes Wine's zlib1.dll, without which wineboot hangs.
  dpkg-deb --control "$SYSTEM".apt/archives/libwine_*.deb "$SYSTEM/opt/libwine"
  "${IN_SYSTEM[@]}" /opt/libwine/postinst configure
  "${IN_SYSTEM[@]}" "$WINE" wineboot --init
  "${IN_SYSTEM[@]}" "$WINESERVER" --wait
  rm -r "$SYSTEM.apt"
  touch "$INSTALLED"
}

case ${1-} in
  install) [[ -e $INSTALLED ]] || install ;;
  start)
    "$0" stop
    "${IN_SYSTEM[@]}" "$WINESERVER" --persistent
    # Wine's services would keep the first program's output open.
    "${IN_SYSTEM[@]}" "$WINE" cmd /c exit </dev/null &>/dev/null
    ;;
  stop) "${IN_SYSTEM[@]}" "$WINESERVER" --kill || true ;;
  deno) exec "${IN_SYSTEM[@]}" WINEPATH=/opt/deno "$WINE" /opt/deno/deno.exe "${@:2}" ;;
  wine) exec "${IN_SYSTEM[@]}" WINEPATH=/opt/deno "$WINE" "${@:2}" ;;
  cc) exec "${IN_SYSTEM[@]}" x86_64-w64-mingw32-gcc-win32 "${@:2}" ;;
  *) say "usage: windows.sh install | start | stop | deno ARGS… | wine PROGRAM… | cc ARGS…" && exit 2 ;;
esac
