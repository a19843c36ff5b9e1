#!/usr/bin/env bash
# Builds the benchmark, installs Bun beside it, and runs it. Try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."

bun_version=1.5.0
case $(uname -m) in
aarch64) bun_package=@oven/bun-linux-aarch64 ;;
*) bun_package=@oven/bun-linux-x64 ;;
esac

export DETENT_SOURCE_DIR=$PWD
export DETENT_BUILD_DIR=$PWD/build-release
export DETENT_BINARY=${DETENT_BINARY:-$DETENT_BUILD_DIR/detent}
export BUN=$PWD/build-bench/node_modules/$bun_package/bin/bun

cmake --preset release --log-level=WARNING >/dev/null
ninja -C build-release detent detent-import bench_load bench_bare bench_core bench_areas bench_movement bench_sight \
    clients_driver clients_csharp godot_project >&2
if [[ ! -x $BUN || $("$BUN" --version) != "$bun_version" ]]; then
    mkdir -p build-bench
    npm install --prefix build-bench --no-save --ignore-scripts "$bun_package@$bun_version" >&2
fi

ulimit -n "$(ulimit -Hn)"
exec node tests/bench/main.mjs "$@"
