#!/usr/bin/env bash
# Builds the image from a clone of the last commit, and runs the curl scripts against it. Then it
# does the same for the Debian package, installed on the bare base.
#
#   deploy/container/try.sh [BASE]
#
# With no BASE it makes one with mmdebstrap, so it needs no registry. It needs no container runtime
# either: run it as root, with podman, buildah and mmdebstrap installed.
set -euo pipefail
cd "$(dirname "$0")/../.."

base=${1:-localhost/detent-base}
image=localhost/detent
work=$(mktemp -d)
containers=()
runner=
export DETENT_KEY
DETENT_KEY=$(openssl rand -hex 32)

clean_up() {
    [[ -z $runner ]] || stop
    ((${#containers[@]} == 0)) || buildah rm "${containers[@]}" >/dev/null
    rm -rf "$work"
}
trap clean_up EXIT

say() { printf '\n== %s\n' "$*"; }

fail() {
    echo "try.sh: $*" >&2
    exit 1
}

create() {
    container=$(buildah from --pull-never "$1")
    containers+=("$container")
}

# inside [OPTION]... -- COMMAND...
inside() {
    local options=()
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    buildah run --isolation chroot --network host "${options[@]}" "$container" "$@"
}

# serve [OPTION]...: starts the demo in the container, and sets `url`. The container shares the
# machine's process ids, so the service says its own.
serve() {
    mkfifo "$work/output"
    # shellcheck disable=SC2016
    inside --env DETENT_KEY="$DETENT_KEY" --env DETENT_LISTEN=127.0.0.1:0 "$@" -- sh -c \
        'echo $$ && exec detent serve --world /usr/share/detent/schemas/examples/demo.json' \
        >"$work/output" &
    runner=$!
    exec 3<"$work/output"
    rm "$work/output"
    read -r -t 60 service <&3
    read -r -t 60 url <&3
    url=${url#listening on }
}

stop() {
    local stopping=$runner
    runner=
    kill -TERM "${service:-$stopping}"
    wait "$stopping"
}

demo() {
    curl --silent --fail --noproxy '*' --header "Authorization: Bearer $DETENT_KEY" \
        "$url/v1/worlds/demo/objects/door$1" "${@:2}" | jq .object.value
}

build() {
    podman build --format docker --isolation chroot --network host --pull-never --layers \
        --build-arg BASE="$base" --file "$work/source/deploy/container/Containerfile" "$@" \
        "$work/source"
}

if (($# == 0)) && ! podman image exists "$base"; then
    say "Making the base"
    mmdebstrap --quiet --variant=apt bookworm "$work/base.tar"
    podman import "$work/base.tar" "$base"
fi

say "Building $image"
git clone --quiet "file://$PWD" "$work/source"
build --target build --tag "$image-build"
build --tag "$image"

say "Checking what is in it"
create "$image"
[[ $(inside -- id -u) == 10001 ]] || fail "the image runs as the wrong user"
inside -- sh -c '! command -v cc && ! command -v cmake && ! ls -d /source /package /etc/detent \
    2>/dev/null | grep .' || fail "something from the build is left in the image"

say "Running the image"
install -d -o 10001 -g 10001 "$work/data"
serve --volume "$work/data:/data"
inside --env DETENT_LISTEN="${url#http://}" -- detent health
tests/curl/all.sh "$url"
[[ $(demo /press --data '{"actor":"ada"}') == 1 ]] || fail "the door did not open"
stop
serve --volume "$work/data:/data"
[[ $(demo "") == 1 ]] || fail "the volume did not keep the door open"
stop

say "Installing the package on the base"
create "$image-build"
cp "$(buildah mount "$container")"/package/detent_*.deb "$work/data/detent.deb"
create "$base"
inside --volume "$work/data:/data" --env DEBIAN_FRONTEND=noninteractive -- sh -c \
    'apt-get update -qq && apt-get install -qq -y --no-install-recommends /data/detent.deb' >/dev/null
DETENT_KEY=$(inside -- cat /etc/detent/keys)
serve --user detent --env DETENT_KEY= --env DETENT_KEY_FILE=/etc/detent/keys --env DETENT_STORE=memory
tests/curl/all.sh "$url"
stop
inside -- sh -c 'apt-get purge -qq -y detent >/dev/null && test ! -e /etc/detent'

say "The image and the package both work"
