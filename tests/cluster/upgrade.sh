#!/usr/bin/env bash
# Builds an earlier commit, and upgrades three nodes from it, one at a time, under the history
# checker's load and faults.
#   tests/cluster/upgrade.sh [COMMIT]
set -euo pipefail
cd "$(dirname "$0")/../.."

commit=$(git rev-parse --short "${1:-37b7e8e}")
old=$PWD/build-$commit
mkdir -p "$old/source"
git archive "$commit" | tar -x -C "$old/source"
cmake -S "$old/source" -B "$old" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug >/dev/null
cmake --preset release --log-level=WARNING >/dev/null
ninja -C "$old" --quiet detent
ninja -C build-release --quiet detent

PATH=$PATH:$PWD/build-tools DETENT_SOURCE_DIR=$PWD DETENT_BINARY=$PWD/build-release/detent \
    HISTORY_OLD_BINARY=$old/detent node tests/cluster/history.test.mjs
