-- A host of hosts.mjs:  host.lua fivem|roblox|luasocket PACKED_FILE URL WORLD
local engines, socket, watch = require("engines"), require("socket"), require("watch")
local engine, file, url, worldId = arg[1], arg[2], arg[3], arg[4]
io.stdin:setvbuf("no")
io.stdout:setvbuf("line")

local detent = engines[engine] and engines[engine](file) or require("detent.hosts.luasocket")
local service
local hear = watch(function(options)
    service = detent.connect(url, options)
    return service
end, worldId, os.getenv("DETENT_TOKEN"), print)

local input = { getfd = function() return 0 end }
while true do
    if socket.select({ input }, nil, 0.01)[1] then
        hear(io.read() or os.exit(0))
    end
    if engines[engine] then
        engines.frame()
    else
        service:update()
    end
end
