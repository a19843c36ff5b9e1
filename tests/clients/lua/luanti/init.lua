-- The test's own mod. It takes lines from a file in the world, and prints what happens.
local http, folder = core.request_http_api(), core.get_modpath("tester")

local function say(line)
    io.write("> ", line, "\n")
    io.flush()
end

local hear
if core.settings:get("tester.watch") then
    local library = dofile(folder .. "/detent.lua")
    hear = dofile(folder .. "/watch.lua")(function(options)
        return library.connect(core.settings:get("secure.detent.url"), http, options)
    end, core.settings:get("detent.world"), core.settings:get("secure.detent.key"), say)
else
    hear = dofile(folder .. "/players.lua")(say)
end

local taken = 0
core.register_globalstep(function()
    local file = assert(io.open(core.get_worldpath() .. "/input.txt"))
    file:seek("set", taken)
    local text = file:read("*a")
    file:close()
    for line in text:gmatch("(.-)\n") do
        taken = taken + #line + 1
        hear(line)
    end
end)
