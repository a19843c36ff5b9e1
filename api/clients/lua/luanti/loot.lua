-- Books grants and payments into inventories, once each.
--
-- Luanti saves a player only now and then, and no mod can make it. So an event first goes into the
-- player's ledger, a file that is written at once. Its run is then recorded in the player's metadata,
-- which is saved together with the inventory. The ledger keeps it until the player joins with that
-- record, which proves that the items were saved too.
local RUNS = "detent:runs"
local RUNS_KEPT_S = 30 * 24 * 3600
local RETRY_S = 2
local folder = core.get_worldpath() .. "/detent"
core.mkdir(folder)

---@alias detent.Debt {run: string, items: {item: string, count: integer}[], cost: {tag: string, count: integer}[]}

---Players who are owed more than they have room for.
---@type table<string, true>
local full = {}

---@param name string
---@return string
local function ledgerPath(name)
    return folder .. "/" .. core.sha1(name) .. ".txt"
end

---@param name string
---@return detent.Debt[]
local function readLedger(name)
    local file = io.open(ledgerPath(name), "rb")
    if not file then
        return {}
    end
    local text = file:read("*a")
    file:close()
    return core.deserialize(text, true) or error("The ledger " .. ledgerPath(name) .. " is damaged.")
end

---@param name string
---@param ledger detent.Debt[]
local function writeLedger(name, ledger)
    assert(core.safe_file_write(ledgerPath(name), core.serialize(ledger)), "Cannot write " .. ledgerPath(name))
end

---@param player table
---@return table<string, integer> runs When each was delivered.
local function runsOf(player)
    return core.deserialize(player:get_meta():get_string(RUNS), true) or {}
end

---@param name string
---@param count integer
---@return table stack As much of the count as one stack holds.
local function stackOf(name, count)
    local stack = ItemStack({ name = name, count = 1 })
    stack:set_count(math.min(count, stack:get_stack_max()))
    return stack
end

---All of it, or nothing.
---@param inventory table
---@param debt detent.Debt
---@return boolean fits
local function transfer(inventory, debt)
    local before = inventory:get_list("main")
    for _, cost in ipairs(debt.cost) do
        local left, taken = cost.count, 1
        while left > 0 and taken > 0 do
            taken = inventory:remove_item("main", stackOf(cost.tag, left)):get_count()
            left = left - taken
        end
    end
    for _, grant in ipairs(debt.items) do
        local left = grant.count
        while left > 0 do
            local stack = stackOf(grant.item, left)
            left = left - math.max(stack:get_count(), 1)
            if not inventory:add_item("main", stack):is_empty() then
                inventory:set_list("main", before)
                return false
            end
        end
    end
    return true
end

---In order, since a payment may be of what an earlier grant gives.
---@param name string
local function deliver(name)
    local player, wasFull = core.get_player_by_name(name), full[name]
    full[name] = nil
    if not player then
        return
    end
    local ledger, runs = readLedger(name), runsOf(player)
    for _, debt in ipairs(ledger) do
        if not runs[debt.run] then
            if not transfer(player:get_inventory(), debt) then
                full[name] = true
                break
            end
            runs[debt.run] = os.time()
            player:get_meta():set_string(RUNS, core.serialize(runs))
        end
    end
    if full[name] and not wasFull then
        core.chat_send_player(name, "Your inventory is full. Make room, and the rest will come.")
    end
end

---An error in one of Luanti's callbacks would end the server.
---@param work fun(subject: any)
---@param subject any
local function guarded(work, subject)
    local ok, failure = pcall(work, subject)
    if not ok then
        core.log("error", "detent: " .. tostring(failure))
    end
end

---@param player table
local function welcome(player)
    local name, runs, unsaved = player:get_player_name(), runsOf(player), {}
    local ledger = readLedger(name)
    for _, debt in ipairs(ledger) do
        unsaved[#unsaved + 1] = not runs[debt.run] and debt or nil
    end
    if #unsaved < #ledger then
        writeLedger(name, unsaved)
    end
    for run, time in pairs(runs) do
        runs[run] = os.time() - time < RUNS_KEPT_S and time or nil
    end
    player:get_meta():set_string(RUNS, next(runs) and core.serialize(runs) or "")
    deliver(name)
end

core.register_on_joinplayer(function(player)
    guarded(welcome, player)
end)

local function retry()
    for name in pairs(table.copy(full)) do
        guarded(deliver, name)
    end
    core.after(RETRY_S, retry)
end
core.after(RETRY_S, retry)

---@param name string
---@param debt detent.Debt
local function owe(name, debt)
    local ledger = readLedger(name)
    for _, other in ipairs(ledger) do
        if other.run == debt.run then
            return
        end
    end
    ledger[#ledger + 1] = debt
    writeLedger(name, ledger)
    guarded(deliver, name)
end

---@type detent.Book
return function(event, stored)
    local cost = event.cost or {}
    if event.items or event.cost then
        owe(event.actor, { run = event.run, items = event.items or {}, cost = cost })
    end
    for _, name in ipairs(#cost > 0 and event.participants or {}) do
        owe(name, { run = event.run, items = {}, cost = cost })
    end
    stored()
end
