#!/usr/bin/env bash
# Builds Detent and serves the demo room until Ctrl-C. Arguments go to `detent serve`.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/setup.sh
echo "Building build/detent"
cmake -S . -B build --log-level=WARNING >/dev/null
cmake --build build --target detent --parallel "$(nproc)" >/dev/null

# The service prints one line, with its address, once it is ready.
suggest() {
    local line url
    read -r line || return 0
    url=${line##* }
    cat <<EOT
$line

Open the door:

  curl $url/v1/worlds/demo/objects/door/press -d '{"actor":"ada"}'

Watch it in the console at $url/ and stop with Ctrl-C.
EOT
}

export DETENT_STORE=${DETENT_STORE:-build/demo.db}
exec build/detent serve --world schemas/examples/demo.json "$@" > >(suggest)
