#!/usr/bin/env bash
# Two players go from the lobby to the bullion.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

create_from_example heist.json

say "The staff door wants the keycard, and closes by itself."
call POST /objects/staff-door/press '{"actor":"ada"}'
expect '.reason == "requirement" and .text == "Needs the red keycard"'
call POST /objects/keycard/press '{"actor":"ada"}'
expect '.item == "card.red"'
call POST /objects/staff-door/press '{"actor":"ada"}'
expect '.outcome == "committed" and .object.value == 1'
pass 5000
call GET /objects/staff-door
expect '.object.value == 0'

say "The terminal unlocks the airlock. Ada gives up, so the turn passes to Bob."
call POST /objects/airlock-outer/press '{"actor":"ada"}'
expect '.reason == "locked"'
call POST /objects/terminal/press '{"actor":"ada"}'
expect '.outcome == "started" and .run.payload.name == "HackMinigame"'
call POST /objects/terminal/press '{"actor":"bob"}'
expect '.outcome == "queued" and .place == 1'
call POST /objects/terminal/cancel '{"actor":"ada"}'
expect '.outcome == "cancelled"'
call GET /actors/bob
expect '.actor.run.stage == "turn"'
call POST /objects/terminal/press '{"actor":"bob"}'
expect '.outcome == "started"'
call POST /objects/terminal/commit '{"actor":"bob"}'
expect '.reason == "too_early" and .retryAfterMs == 2000'
pass 2000
call POST /objects/terminal/commit '{"actor":"bob"}'
expect '.outcome == "committed"'

say "One airlock door opens only once the other has shut and stopped moving."
call POST /objects/airlock-outer/press '{"actor":"ada"}'
expect '.object.value == 1 and .object.phase == "busy"'
pass 1500
call POST /objects/airlock-outer/press '{"actor":"ada"}'
expect '.object.value == 0'
call POST /objects/airlock-inner/press '{"actor":"bob"}'
expect '.text == "The other door is not sealed"'
pass 1500
call POST /objects/airlock-inner/press '{"actor":"bob"}'
expect '.outcome == "committed"'

say "The vault needs two holders, each at a point of their own."
call POST /objects/vault/press '{"actor":"ada","point":"left"}'
expect '.outcome == "started" and .run.holders == 1'
call POST /objects/vault/press '{"actor":"bob","point":"left"}'
expect '.reason == "in_use"'
call POST /objects/vault/press '{"actor":"bob","point":"right"}'
expect '.run.holders == 2'
before=$(field .cursor)
pass 3000
call GET "/events?after=$before&types=committed"
expect '[.events[] | [.value, .participants]] == [[1, ["ada", "bob"]]]'

say "The chest pays out at the mark in its animation, and only once."
call POST /objects/chest/press '{"actor":"ada"}'
expect '.run.payload.name == "OpenChest"'
before=$(field .cursor)
pass 1200
call GET "/events?after=$before&types=committed"
expect '[.events[] | [.actor, .item]] == [["ada", "loot.bullion"]]'
pass 800
call POST /objects/chest/press '{"actor":"bob"}'
expect '.reason == "not_available"'
