#!/usr/bin/env bash
# A level: make a match from it, preview a patch, roll that out, and take it back.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

id=${world##*/}
level=$service/levels/$id
trap 'send DELETE "" >/dev/null; world=$level send DELETE "" >/dev/null' EXIT
first='{"objects":[{"id":"gate","preset":"door"}]}'

say "Store the map once, and start a match from it."
call_at "$level" PUT "" "$first"
expect 201 '.revision == 1'
call PUT "?level=$id" '{"settings":{"publicRuns":true}}'
expect 201 '.revision == 1 and .changes.added.ids == ["gate"]'
call POST /objects/gate/press '{"actor":"ada"}'

say "A patch adds a bell. A dry run shows what it would do."
call_at "$level" PUT "" "$(jq -c '.objects += [{"id":"bell","preset":"instant"}]' <<<"$first")"
expect '.revision == 2'
call_at "$level" POST '/rollout?dryRun=true'
expect '.worlds[0].changes.added.ids == ["bell"]'
call GET /objects/bell
expect 404 '.code == "unknown_object"'

say "The rollout leaves the gate open, and the match its own settings."
call_at "$level" POST /rollout
expect '.updated == 1 and .failed == []'
call GET /objects/gate
expect '.object.value == 1'
call GET ""
expect '.revision == 2 and .settings.publicRuns'

say "To roll back, put the older document again."
call_at "$level" PUT "" "$first"
expect '.revision == 3'
call_at "$level" POST /rollout
expect '.worlds[0].changes.removed.ids == ["bell"]'

say "The match outlives its level."
call_at "$level" DELETE ""
call POST /objects/gate/press '{"actor":"ada"}'
expect '.outcome == "committed"'
