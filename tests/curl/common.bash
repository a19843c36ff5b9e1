# shellcheck shell=bash
# What the scripts in this folder share. Each prints the curl lines that it runs and their answers,
# in a world of its own, which it deletes at the end. They need curl and jq.
#
#   DETENT_URL  where the service is (default http://127.0.0.1:7770)
#   DETENT_KEY  its key, if it has one
set -euo pipefail

examples=$(dirname "${BASH_SOURCE[0]}")/../../schemas/examples
service=${DETENT_URL:-http://127.0.0.1:7770}
service=${service%/}/v1
world=$service/worlds/curl-$(basename "$0" .sh)-$$-$RANDOM
answer=
status=

send() {
    curl --silent --show-error --max-time 30 --write-out '\n%{http_code}' \
        ${DETENT_KEY:+--header "Authorization: Bearer $DETENT_KEY"} \
        --request "$1" "$world$2" ${3:+--data-binary "$3"}
}

keep_answer() {
    answer=$(send "$@")
    status=${answer##*$'\n'}
    answer=${answer%$'\n'*}
    printf '%s %s\n' "$status" "$answer"
}

# call METHOD PATH [BODY]: one request to the script's world.
call() {
    printf '$ curl -X %s %s%s\n' "$1" "'$world$2'" "${3:+ -d \'$3\'}"
    keep_answer "$@"
}

# call_at URL METHOD PATH [BODY]: the same for what lies outside the world.
call_at() {
    world=$1 call "${@:2}"
}

# create DOCUMENT: makes the world, with a manual clock so that the script need not wait.
create() {
    printf '$ curl -X PUT %s -d @world.json\n' "'$world'"
    trap 'send DELETE "?force=true" >/dev/null' EXIT
    keep_answer PUT "" "$(jq -c '.settings.clock = "manual"' <<<"$1")"
    expect 201 '.findings == []'
}

create_from_example() {
    create "$(cat "$examples/$1")"
}

# expect [STATUS] FILTER: the last answer has this status (default 200), and jq finds this true.
expect() {
    local wanted=200
    if (($# == 2)); then
        wanted=$1
        shift
    fi
    if [[ $status != "$wanted" || $(jq "$1" <<<"$answer") != true ]]; then
        echo "$0:${BASH_LINENO[-2]}: expected status $wanted and $1" >&2
        exit 1
    fi
}

# field FILTER: a value from the last answer.
field() {
    jq --exit-status --raw-output "$1" <<<"$answer"
}

# pass MS: moves the world's clock on.
pass() {
    call POST /clock "{\"advanceMs\":$1}"
    expect '.now > 0'
}

say() {
    printf '\n# %s\n' "$*"
}
