#!/usr/bin/env bash
# Doors by job, and loot that each player gets for themselves.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

create_from_example roleplay.json

say "A job is a tag. Ada signs up in the world; the game server gives Bob his."
call POST /objects/station-door/press '{"actor":"ada"}'
expect '.text == "Police only"'
call POST /objects/police-board/press '{"actor":"ada"}'
expect '.outcome == "started"'
pass 1000
call GET /actors/ada
expect '.actor.tags == ["job.police"]'
call PUT /actors/bob '{"addTags":["job.medic"]}'
expect '.outcome == "changed"'

say "Each door lets in its own people, and lets anyone out."
call POST /objects/station-door/press '{"actor":"ada"}'
expect '.outcome == "committed"'
call POST /objects/station-door/press '{"actor":"bob"}'
expect '.reason == "requirement"'
call POST /objects/clinic-door/press '{"actor":"bob"}'
expect '.outcome == "committed"'
call POST /objects/station-door/press '{"actor":"eve","pose":{"position":[-600,100,160]}}'
expect '.outcome == "committed"'

say "Two players search the dumpster at once. Each gets a lockpick, once a day."
call POST /objects/dumpster/press '{"actor":"bob"}'
expect '.outcome == "started"'
call POST /objects/dumpster/press '{"actor":"cy"}'
expect '.outcome == "started"'
before=$(field .cursor)
pass 1500
call GET "/events?after=$before&types=committed"
expect '[.events[] | [.actor, .item]] == [["bob", "item.lockpick"], ["cy", "item.lockpick"]]'
call POST /objects/dumpster/press '{"actor":"cy"}'
expect '.reason == "cooldown" and .retryAfterMs == 86400000'

say "Logging out and in again keeps a player's tags, and does not end the wait."
call POST /actors/cy/disconnect
expect '.outcome != "refused"'
call GET /actors/cy
expect '.actor.tags != []'
call POST /objects/dumpster/press '{"actor":"cy"}'
expect '.reason == "cooldown"'

say "The cell's prompt depends on who looks at it."
call POST /actors/ada/focus '{"pose":{"position":[-250,150,160],"facing":[0,1,0]}}'
expect '.focus == "cell-door" and [.surface.commands[] | select(.usable).id] == ["unlock"]'
call POST /actors/cy/focus '{"pose":{"position":[-250,150,160],"facing":[0,1,0]}}'
expect '[.surface.commands[] | select(.usable).id] == ["pick"]'

say "A thief picks it in three seconds instead of eight, and uses up the lockpick."
call POST /objects/cell-door/press '{"actor":"cy","tags":["skill.thief"]}'
expect '.run.command == "pick" and .run.holdMs == 3000'
pass 3000
call GET /actors/cy
expect '.actor.tags == []'
call GET /objects/cell-door
expect '.object.value == 0'

say "It locks itself again."
pass 10000
call POST /objects/cell-door/press '{"actor":"cy"}'
expect '.reason == "locked"'
