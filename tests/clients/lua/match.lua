-- A busy match from its level to its deletion, in an imitated engine whose time runs fast:
--     match.lua fivem|roblox PACKED_FILE URL
local engines, socket = require("engines"), require("socket")
local frames = 0
function engines.clock()
    return frames / 30
end
local detent, engine, services = engines[arg[1]](arg[2], os.getenv("OLD_FIVEM"))
local token = services and services.HttpService:GetSecret("detent_key") or os.getenv("DETENT_KEY")
local vector = engine.vector3 or engine.Vector3.new
local service = detent.connect(arg[3], { token = token })

local function playUntil(isOver, eachFrame)
    for _ = 1, 30 * 120 do
        if isOver() then
            return
        end
        frames = frames + 1
        if eachFrame then eachFrame() end
        engines.frame()
        while engines.carry() do socket.sleep(0.001) end
    end
    error("it never happened")
end

local function await(start)
    local result
    start(function(answer, problem) result = answer or problem end)
    playUntil(function() return result end)
    return result
end

local objects = { { id = "valve", preset = "hold", holdMs = 1000, item = "water" } }
for i = 1, 600 do
    objects[#objects + 1] = { id = "gem" .. i, preset = "pickup", item = "gem" }
end
local level = { settings = { clock = "manual" }, consumers = { "bag" }, objects = objects }
assert(await(function(done) service:putLevel("keep", level, done) end).revision)
local match = service:world("match")
assert(await(function(done) match:applyLevel("keep", { ifNoneMatch = "*" }, done) end).objectCount == 601)
assert(await(function(done) match:applyLevel("keep", { ifNoneMatch = "*" }, done) end).status == 412)
assert(await(function(done) match:mintToken({ actor = 123456789012345 }, done) end).token)

-- The game's database makes its thread wait, as a DataStore or MySQL does.
local bookings, count = {}, 0
local function book(event, stored)
    assert(not bookings[event.run]);
    (engine.task and engine.task.wait or engine.Citizen.Wait)(0)
    bookings[event.run], count = true, count + 1
    stored()
end
match:consumer("bag"):follow(book, function(problem) print("problem " .. problem.detail) end)
local subscription = match:subscribe({ manualClock = true, onStatus = print })
playUntil(function() return subscription.status == "live" end)

-- Two players race for a gem in every frame or so. Roblox's run lasts beyond its minute.
local gem, answers, wins, every = 0, 0, 0, services and 4 or 1
local gems = services and 500 or 60
playUntil(function() return answers == 2 * gems end, function()
    if frames % every == 0 and gem < gems then
        gem = gem + 1
        for actor = 1, 2 do
            match:press("gem" .. gem, { actor = actor, pose = { position = vector(1, 2, 3) } }, function(answer, problem)
                answers = answers + 1
                wins = wins + (assert(answer, problem and problem.detail).outcome == "committed" and 1 or 0)
            end)
        end
    end
end)
assert(wins == gems and detent.decodePickup(subscription.mirror.objects["gem" .. gems].value).taken)

assert(await(function(done) match:press("valve", { actor = "ada" }, done) end).outcome == "started")
assert(subscription.mirror:countdown(subscription.mirror.objects.valve) == 1000)
local ending = { consumers = { bag = book }, waitMs = 1000 }
assert(await(function(done) match:endMatch(ending, done) end).code == "runs_pending")
assert(await(function(done) match:press("gem600", { actor = "bob" }, done) end).outcome == "refused")
match:call({ op = "advance", advanceMs = 1000 })
subscription:close()
assert(not await(function(done) match:endMatch(ending, done) end).code)
assert(await(function(done) match:describe(done) end).status == 404)
assert(count == gems + 1, count)

local busiest, first = 0, 1
for i, time in ipairs(engines.requests) do
    while engines.requests[first] < time - 60 do first = first + 1 end
    busiest = math.max(busiest, i - first + 1)
end
print("busiest minute " .. busiest)
