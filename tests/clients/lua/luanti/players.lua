-- Runs each line as Lua, and prints its value. No client connects, so the players are stand-ins:
-- a real inventory and real metadata, which reach the disk together when the test says "save".
local online, chat = {}, {}
local game = setmetatable({ noted = false }, { __index = _G })

function core.get_player_by_name(name) return online[name] end
function core.chat_send_player(name, text) chat[name] = text end
local function savePath(name) return core.get_worldpath() .. "/" .. name .. ".save" end

function game.join(name)
    local inventory, meta = core.create_detached_inventory(name, {}), ItemStack("air"):get_meta()
    inventory:set_size("main", 2)
    local file = io.open(savePath(name))
    if file then
        local saved = core.deserialize(file:read("*a"))
        file:close()
        inventory:set_list("main", saved.items)
        meta:from_table(saved.meta)
    end
    online[name] = {
        is_player = function() return true end,
        get_player_name = function() return name end,
        get_inventory = function() return inventory end,
        get_meta = function() return meta end,
    }
    for _, callback in ipairs(core.registered_on_joinplayers) do
        if core.callback_origins[callback].mod == "detent" then callback(online[name]) end
    end
end

local function stacks(name)
    local items = {}
    for i, stack in ipairs(online[name]:get_inventory():get_list("main")) do
        items[i] = stack:to_string()
    end
    return items
end

function game.save(name)
    core.safe_file_write(savePath(name), core.serialize({ items = stacks(name), meta = online[name]:get_meta():to_table() }))
end

local function at(x) return { x = x, y = 0, z = -1 } end
function game.bag(name) return table.concat(stacks(name), ",") end
function game.fill(name, list) online[name]:get_inventory():set_list("main", list) end
function game.note(_, problem) game.noted = problem and problem.code or "done" end
function game.heard(name) return chat[name] end
function game.node(x) return core.get_node(at(x)).name end
function game.place(x, name) core.set_node(at(x), { name = name }) end
function game.generate(x, name) core.swap_node(at(x), { name = name }) end
function game.click(x, name)
    local node = core.get_node(at(x))
    core.registered_nodes[node.name].on_rightclick(at(x), node, online[name], ItemStack())
end

core.after(0, core.emerge_area, at(0), at(0), function() core.forceload_block(at(0), true) end)

return function(say)
    return function(line)
        say(tostring((setfenv(assert(loadstring("return " .. line)), game)())))
    end
end
