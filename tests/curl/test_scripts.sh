#!/usr/bin/env bash
# Starts the binary with a key, runs the curl scripts against it, and requires a clean stop.
set -euo pipefail

directory=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill -KILL "$server"; rm -rf "$directory"' EXIT
export DETENT_KEY=a-key-for-the-curl-scripts-0123456789
export no_proxy=127.0.0.1

mkfifo "$directory/output"
"${DETENT_BINARY:?}" serve --listen 127.0.0.1:0 --store "$directory/detent.db" \
    >"$directory/output" &
server=$!
exec 3<"$directory/output"
read -r -t 30 line <&3

bash "$(dirname "$0")/all.sh" "${line#listening on }"

kill -TERM "$server"
stopping=$server
server=
wait "$stopping"
