rockspec_format = "3.0"
package = "detent"
version = "scm-1"
-- `luarocks make`, run in this folder, builds from the files here and fetches nothing.
source = { url = "file://." }
description = { summary = "A client of Detent, for hosts that have only HTTP" }
dependencies = { "lua >= 5.1, < 5.5" }
build = {
    type = "builtin",
    modules = {
        ["detent"] = "detent/init.lua",
        ["detent.clock"] = "detent/clock.lua",
        ["detent.consumer"] = "detent/consumer.lua",
        ["detent.hosts.luasocket"] = "detent/hosts/luasocket.lua",
        ["detent.http"] = "detent/http.lua",
        ["detent.loop"] = "detent/loop.lua",
        ["detent.mirror"] = "detent/mirror.lua",
        ["detent.outbox"] = "detent/outbox.lua",
        ["detent.places"] = "detent/places.lua",
        ["detent.subscription"] = "detent/subscription.lua",
        ["detent.types"] = "detent/types.lua",
        ["detent.wire"] = "detent/wire.lua",
        ["detent.words"] = "detent/words.lua",
        ["detent.world"] = "detent/world.lua",
    },
}
