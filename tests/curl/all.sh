#!/usr/bin/env bash
# Runs every script in this folder against a service, and shows the calls of those that fail.
#
#   tests/curl/all.sh [URL]    The default is DETENT_URL. Set DETENT_KEY if the service has a key.
set -euo pipefail

export DETENT_URL=${1:-${DETENT_URL:-http://127.0.0.1:7770}}
failures=0
for script in "$(dirname "$0")"/*.sh; do
    name=$(basename "$script")
    [[ $name == all.sh || $name == test_* ]] && continue
    if transcript=$(bash "$script" 2>&1); then
        echo "ok      $name"
    else
        printf '%s\nFAILED  %s\n' "$transcript" "$name"
        failures=$((failures + 1))
    fi
done
((failures == 0))
