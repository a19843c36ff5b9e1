#!/usr/bin/env bash
# Ada trades her way from one coin to the crown, and a consumer keeps her books.
# shellcheck source=tests/curl/common.bash
source "$(dirname "$0")/common.bash"

# press OBJECT X,Y [MEMBERS]: Ada presses it from where she stands.
press() {
    call POST "/objects/$1/press" "{\"actor\":\"ada\",\"pose\":{\"position\":[$2,160]}${3:+,$3}}"
}

mine_and_sell() {
    for _ in $(seq "$1"); do
        press vein -750,-250
        expect '.outcome == "started"'
        pass 1000
        press assayer 0,-350
        expect '.items == [{item: "coin", count: 4}]'
    done
}

create_from_example market.json
call PUT /consumers/books
expect 201 '.consumer.backlog == 0'

say "The first coin buys a pickaxe."
press toolsmith -450,-350
expect '.text == "Not enough coins"'
press fountain 0,-280
expect '.items == [{item: "coin", count: 1}]'
press toolsmith -450,-350
expect '.cost == [{tag: "coin", count: 1}] and .object.value == 1'

say "The vein has three ore, and grows one back every ten seconds."
mine_and_sell 3
press vein -750,-250
expect '.reason == "exhausted"'
pass 10000
mine_and_sell 1

say "Ten coins buy a key, which the storeroom's lock uses up."
press locksmith 450,-350
expect '.item == "key"'
press storeroom -600,-80 '"command":"unlock"'
expect '.cost == [{tag: "key", count: 1}]'
press storeroom -600,-80
expect '.object.value == 1'

say "The chest's table is rolled once, however often the press is sent."
press chest -750,440 '"requestId":"chest-1"'
roll=$(field .items)
press chest -750,440 '"requestId":"chest-1"'
expect ".repeat and .items == $roll"

say "The ledger tells the guild's code. A wrong one costs two seconds."
press ledger -450,440
expect '.item == "note.0451"'
press guild-door 0,-80 '"input":"1234"'
expect '.text == "Wrong code"'
press guild-door 0,-80 '"input":"0451"'
expect '.reason == "cooldown"'
pass 2000
press guild-door 0,-80 '"input":"0451"'
expect '.object.value == 1'

say "Three bells open the treasury."
press gate 220,300
expect '.text == "Ring all three bells"'
press bell-1 -180,460
press bell-2 0,460
press bell-3 180,460
call GET /objects/gate
expect '.object.value == 1'
pass 1500

say "There is one crown."
press jeweller 740,300
expect '.item == "crown"'
press jeweller 740,300
expect '.reason == "exhausted"'

say "What the consumer read comes to what Ada has left: one coin."
call GET /actors/ada
expect '.actor.tags == ["pickaxe", "coin", "crown"] and .actor.counts == null'
call GET /consumers/books
expect '[.events[] | (.items[]? | select(.item == "coin").count),
    -(.cost[]? | select(.tag == "coin").count)] | add == 1'
