#!/usr/bin/env bash
# Linux on 64-bit Arm: Debian 12's PoCL and Deno for it, under QEMU, all in .cache/.
#   arm.sh install       unpacks them, unless that has been done
#   arm.sh deno ARGS…    runs Deno for Arm
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"
# shellcheck source=scripts/systems/unpack.sh
source "$ROOT/scripts/systems/unpack.sh"

mkdir -p "$ROOT/.cache/arm"
SYSTEM=$(realpath "$ROOT/.cache/arm")
INSTALLED=$SYSTEM/installed-with-deno-$PINNED_DENO

# The kernel cannot start a program for Arm by itself, so each gets a script in bin/ that starts QEMU.
# shellcheck disable=SC2016
write_launchers() {
  local emulate='"$system/qemu/usr/bin/qemu-aarch64-static" -L "$system/root" -cpu cortex-a72'
  mkdir -p "$SYSTEM/bin"
  cat >"$SYSTEM/bin/ld" <<END
#!/bin/sh
system=\${0%/bin/*}
exec $emulate "\$system/root/usr/bin/aarch64-linux-gnu-ld.bfd" "\$@"
END
  cat >"$SYSTEM/bin/deno" <<END
#!/bin/sh
system=\${0%/bin/*}
# PoCL looks for its linker here.
export COMPILER_PATH="\$system/bin"
# It finds its data from its library's path, with a call that QEMU does not redirect.
export LD_LIBRARY_PATH="\$system/root/usr/lib/aarch64-linux-gnu"
# QEMU would leave a file behind after each crash.
ulimit -c 0
[ "\$1" = run ] && shift && set -- run --preload "\$system/bin/exec_path.js" "\$@"
exec $emulate "\$system/deno/deno" "\$@"
END
  # Workers are started from Deno.execPath().
  echo 'Deno.execPath = () => `${import.meta.dirname}/deno`;' >"$SYSTEM/bin/exec_path.js"
  chmod +x "$SYSTEM"/bin/{ld,deno}
}

install() {
  unpack_debian "$SYSTEM/qemu" bookworm "$(dpkg --print-architecture)" qemu-user-static
  unpack_debian "$SYSTEM/root" bookworm arm64 pocl-opencl-icd ocl-icd-libopencl1
  unpack_npm "$SYSTEM/deno" "@deno/linux-arm64-glibc@$PINNED_DENO"
  chmod +x "$SYSTEM/deno/deno"
  rm -r "$SYSTEM"/*.apt
  touch "$INSTALLED"
}

case ${1-} in
  install)
    [[ -e $INSTALLED ]] || install
    write_launchers
    ;;
  deno) exec "$SYSTEM/bin/deno" "${@:2}" ;;
  *) say "usage: arm.sh install | deno ARGS…" && exit 2 ;;
esac
