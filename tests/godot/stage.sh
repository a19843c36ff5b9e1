#!/usr/bin/env bash
# Copies the Godot project and the tests' scripts to a folder, and has Godot import them there.
set -euo pipefail
project=$(realpath -m "${1:?usage: stage.sh FOLDER}")
cd "$(dirname "$0")/../.."

rm -rf "$project"/{addons,game,tests,imported}
mkdir -p "$project"
cp -r api/clients/godot/{addons,game,project.godot} "$project"
cp -r tests/godot/scripts "$project/tests"

home=$project/.home
XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home XDG_CACHE_HOME=$home \
    timeout 200 "${GODOT:-build-tools/godot}" --headless --path "$project" --import >/dev/null
touch "$project/imported"
