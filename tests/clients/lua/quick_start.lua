-- Runs a script of docs/lua.md in its imitated engine, where a player uses the door:
--     quick_start.lua fivem|roblox PACKED_FILE SCRIPT
local engines, socket = require("engines"), require("socket")
local detent, engine, services = engines[arg[1]](arg[2])
local door, use = {}, nil

if services then
    services.ServerScriptService = { Detent = detent }
    door.ProximityPrompt = { Triggered = { Connect = function(_, listener) use = listener end } }
    engine.script, engine.require = { Parent = door }, function(module) return module end
else
    engine.GlobalState = door
    function engine.RegisterCommand(_, listener) use = listener end
    function engine.GetPlayerIdentifierByType() return "license:5eed" end
end
assert(load(arg[3], "docs/lua.md", "t", engine))()
use(services and { UserId = 7654321098 } or 1)

for _ = 1, 3000 do
    engines.frame()
    if door["door:door"] or door.CanCollide == false then
        os.exit(0)
    end
    socket.sleep(0.01)
end
error("the door never opened")
