#!/usr/bin/env bash
# The end of a match: close it, drain its consumer, and find out who took the sword.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

create '{"settings":{"auditMs":60000},"consumers":["inventory"],"objects":[
    {"id":"rack","preset":"instant","item":"sword"},
    {"id":"safe","preset":"hold","holdMs":2000,"item":"gold"}]}'

say "Ada takes the sword, and Bo is at the safe when the match closes. His run goes on."
call POST /objects/rack/press '{"actor":"ada"}'
call POST /objects/safe/press '{"actor":"bo"}'
call POST /close
expect '.runs == 1'
call POST /objects/rack/press '{"actor":"cy"}'
expect '.reason == "not_available"'
pass 2000
call POST /close
expect '.runs == 0'

say "A cheat is sent away, and its tokens with it."
call POST /actors/cy/revoke
expect '.outcome == "changed"'

say "The world cannot be deleted until its consumer has both grants."
call DELETE ""
expect 409 '.code == "backlog_pending"'
call GET /consumers/inventory
expect '[.events[].item] == ["sword", "gold"]'
call PUT /consumers/inventory "{\"cursor\":\"$(field .cursor)\"}"
expect '.consumer.backlog == 0'

say "Who took the sword?"
call GET '/commits?item=sword'
expect '[.commits[].actor] == ["ada"]'

say "The audit trail outlives the world."
call DELETE ""
expect '.outcome == "changed"'
call_at "$service/commits" GET "?world=${world##*/}&actor=bo"
expect '[.commits[].item] == ["gold"]'
