#!/usr/bin/env bash
# Reserve, then commit, with calls that are safe to send twice.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

create '{"objects":[{"id":"ore","preset":"pickup","item":"ore.iron","payload":{"kind":"manual"}}]}'

say "The press reserves the ore. Sent again, it finds the same run."
call POST /objects/ore/press '{"actor":"ada","requestId":"press-1"}'
expect '.outcome == "started"'
run=$(field .run.id)
call POST /objects/ore/press '{"actor":"ada","requestId":"press-1"}'
expect ".repeat and .run.id == \"$run\""
call POST /objects/ore/press '{"actor":"bob"}'
expect '.reason == "in_use"'

say "The game has found room in the bag, and commits. A retry hears the same; a new call does not."
call POST /objects/ore/commit '{"actor":"ada","requestId":"commit-1"}'
expect '.outcome == "committed" and .item == "ore.iron"'
call POST /objects/ore/commit '{"actor":"ada","requestId":"commit-1"}'
expect '.outcome == "committed" and .repeat'
call POST /objects/ore/commit '{"actor":"ada","requestId":"commit-2"}'
expect '.reason == "already_committed"'

say "An id belongs to one request."
call POST /objects/ore/cancel '{"actor":"ada","requestId":"commit-1"}'
expect 422 '.code == "request_id_reused"'

say "A key-up that overtakes its key-down still wins."
call POST /objects/ore/cancel '{"actor":"bob","press":"press-2"}'
expect '.reason == "no_run"'
call POST /objects/ore/press '{"actor":"bob","requestId":"press-2"}'
expect '.reason == "already_cancelled"'
