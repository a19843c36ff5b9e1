#!/usr/bin/env bash
# Spawns, writes, lists and removes single objects, and gets some calls wrong.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

create '{}'

say "Spawn a locked gate, and unlock it unless someone else has changed it."
call PUT /objects/gate '{"preset":"door","locked":true,"tags":["yard"]}'
expect 201 '.object.value == 2 and .object.serial == 1'
call POST /objects/gate/state '{"locked":false,"ifSerial":1}'
expect '.outcome == "changed" and .object.serial == 2'
call POST /objects/gate/state '{"locked":true,"ifSerial":1}'
expect '.reason == "stale"'
call GET '/objects?tag=yard'
expect '[.objects[].id] == ["gate"]'

say "A mistake gets a problem document that names the cause."
call POST /objects/gate/press '{"actr":"ada"}'
expect 400 '.code == "unknown_field" and (.detail | contains("actor"))'
call POST /objects/gate/press '{"actor":'
expect 400 '.code == "syntax"'
call GET /objects/moat
expect 404 '.code == "unknown_object"'

say "Remove it."
call DELETE /objects/gate
expect '.outcome == "changed"'
call POST /objects/gate/press '{"actor":"ada"}'
expect '.reason == "not_available"'
