#!/usr/bin/env bash
# Plays through the six stations of the demo room.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

create_from_example demo.json
start=$(field .cursor)

say "A press opens the door, and another closes it."
call POST /objects/door/press '{"actor":"ada"}'
expect '.outcome == "committed" and .object.value == 1'
call POST /objects/door/press '{"actor":"ada"}'
expect '.object.value == 0'

say "Both changes are in the world's history."
call GET "/events?after=$start&types=state"
expect '[.events[] | [.object, .value]] == [["door", 1], ["door", 0]]'

say "The lever locks the door. A game's no is an answer, with status 200."
call POST /objects/lever/press '{"actor":"ada"}'
expect '.object.value == 1'
call POST /objects/door/press '{"actor":"bob"}'
expect '.outcome == "refused" and .reason == "locked"'
call POST /objects/lever/press '{"actor":"ada"}'
expect '.object.value == 0'

say "With a pose, the service checks reach: the key is behind the closed door."
call POST /objects/key/press '{"actor":"bob","pose":{"position":[0,150,160]}}'
expect '.reason == "no_line_of_sight"'
call POST /objects/door/press '{"actor":"bob"}'
expect '.outcome == "committed"'

say "One player gets the key. It comes back after its grace and five seconds."
call POST /objects/key/press '{"actor":"bob"}'
expect '.outcome == "committed" and .item == "key.gold"'
call POST /objects/key/press '{"actor":"ada"}'
expect '.reason == "already_taken"'
pass 2000
call GET /objects/key
expect '.object.phase == "disabled" and .object.phaseEnd == 7000'
pass 5000
call GET /objects/key
expect '.object.phase == "idle"'

say "The valve is a hold. Letting go cancels it; holding on commits it."
call POST /objects/valve/press '{"actor":"ada"}'
expect '.outcome == "started" and .object.phase == "busy"'
call POST /objects/valve/cancel '{"actor":"ada"}'
expect '.outcome == "cancelled" and .run.reason == "released"'
call POST /objects/valve/press '{"actor":"ada"}'
run=$(field .run.id)
pass 2000
call GET "/runs/$run"
expect '.run.result == "committed"'

say "The lamp toggles, and the bell has a cooldown."
call POST /objects/lamp/press '{"actor":"ada"}'
expect '.object.value == 1'
call POST /objects/bell/press '{"actor":"ada"}'
expect '.object.phase == "cooldown"'
call POST /objects/bell/press '{"actor":"ada"}'
expect '.reason == "cooldown" and .retryAfterMs == 3000'
