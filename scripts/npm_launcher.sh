#!/bin/sh
# The `clbench` command of the npm package. It becomes the Deno that npm has installed beside the
# package, so that signals and exit statuses pass through unchanged.
set -e
package=$(dirname "$(realpath "$0")")
launcher=$(cd "$package" && node --print 'require.resolve("deno/bin.cjs")')
deno=$(node "$launcher" eval --no-config 'console.log(Deno.execPath())')
export CLBENCH_COMMAND="${CLBENCH_COMMAND:-$0}" DENO_NO_UPDATE_CHECK=1
exec "$deno" run --allow-all --no-config "$package/mod.js" "$@"
