#!/usr/bin/env bash
# Ada fetches the fuse and rides the lift to the bell, while Bob holds the gate open.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

# walk ACTOR X Y Z: puts the actor's feet there, and its eye 1.7 m higher.
walk() {
    local pose
    pose=$(jq -cn --argjson at "[$2,$3,$4]" '{pose: {position: $at, eye: ($at | .[1] += 1.7)}}')
    call PUT "/actors/$1" "$pose"
    expect '.actor != null'
}

press() {
    call POST "/objects/$1/press" '{"actor":"ada"}'
}

create_from_example tower.json

say "The notice lies on the sloped wall, which hides the fuse until Ada has gone behind it."
walk ada -1.5 0 -1
press notice
expect '.outcome == "committed"'
press fuse
expect '.reason == "no_line_of_sight"'
walk ada -4.8 0 -1
press fuse
expect '.item == "fuse"'

say "The bell is in reach from downstairs, but the floor is in the way."
walk ada 0 0 0
press bell
expect '.reason == "no_line_of_sight"'

say "The gate is open only while someone is on the plate."
walk ada 2.8 0 0
press gate
expect '.text == "Someone must stand on the plate"'
press lift-button
expect '.reason == "no_line_of_sight"'
walk bob 0 0 2.5
call GET /objects/gate
expect '.object.value == 1'
walk ada 4.5 0 0
walk bob -2 0 2.5
call GET /objects/gate
expect '.object.value == 0'

say "The button sends the lift up, and rides with it."
before=$(field .cursor)
press lift-button
expect '.outcome == "committed"'
call GET "/events?after=$before&types=moved"
expect '[.events[] | [.object, .from.position.y, .position.y, .moveEnd - .moveStart]] == [["lift", 0, 4, 4000]]'
pass 4000
press lift-button
expect '.reason == "out_of_range"'

say "Upstairs, Ada rings the bell."
walk ada 1 4 0
press bell
expect '.outcome == "started"'
before=$(field .cursor)
pass 1000
call GET "/events?after=$before&types=committed"
expect '[.events[] | [.object, .actor]] == [["bell", "ada"]]'
