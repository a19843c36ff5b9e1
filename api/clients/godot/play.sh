#!/usr/bin/env bash
# Builds and starts Detent, the sample's server and a partner, and opens the game. Each run is a new
# game. GODOT may name Godot 4, and DETENT_BINARY the service.
set -euo pipefail
cd "$(dirname "$0")/../../.."

case "$*" in
    "") ada=() bob=(--headless -- --bot=partner) ;;
    --watch) ada=(--bot=lead) bob=(--headless -- --bot=partner) ;;
    --two-windows) ada=() bob=(--) ;;
    *)
        echo "Usage: api/clients/godot/play.sh [--watch | --two-windows]" >&2
        exit 2
        ;;
esac

if [[ ! ${DETENT_BINARY:-} ]]; then
    deploy/setup.sh
    echo "Building build/detent"
    cmake -S . -B build --log-level=WARNING >/dev/null
    cmake --build build --target detent --parallel "$(nproc)" >/dev/null
fi
[[ ${GODOT:-} ]] || deploy/unpack-godot.sh --window
godot=("${GODOT:-build-tools/godot}" --no-header --path api/clients/godot)

work=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT

# Runs a command in the background, and sets `address` to the last word of its first line.
start() {
    local line
    mkfifo "$work/lines"
    "$@" >"$work/lines" &
    started+=($!)
    exec {lines}<"$work/lines"
    rm "$work/lines"
    read -r -u "$lines" line || {
        echo "play: $1 did not start" >&2
        exit 1
    }
    echo "$line"
    address=${line##* }
    cat <&"$lines" &
}

echo "Importing the project"
"${godot[@]}" --headless --import >/dev/null

# Only Detent and the game's server are given the key.
unset DETENT_KEY
key=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
DETENT_KEY=$key start "${DETENT_BINARY:-build/detent}" serve --listen 127.0.0.1:0 --store "$work/detent.db"
DETENT_KEY=$key start "${godot[@]}" --headless -- --serve --detent="$address" --port=0 --save="$work/bags.json"

"${godot[@]}" "${bob[@]}" --name=bob --port="$address" >/dev/null &
started+=($!)
"${godot[@]}" -- "${ada[@]}" --name=ada --port="$address"
