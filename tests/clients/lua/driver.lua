-- Runs the steps of drivers.mjs on the Lua mirror. It turns a stream's messages into the mirror's calls.
local Loop, Mirror = require("detent.loop"), require("detent.mirror")
local detent, json, wire = require("detent"), require("dkjson"), require("detent.wire")

local at, mark, askedAt = 0, nil, nil
local loop = Loop.new({ now = os.clock, log = error }, "")
function loop.now()
    return at
end
local mirror = Mirror.new(loop)

local function say(...)
    local words = { ... }
    for i, word in ipairs(words) do
        words[i] = wire.id(word)
    end
    print(table.concat(words, " "))
end

for _, part in ipairs({ "value", "phase" }) do
    mirror:on(part, function(object, previous, first)
        say(part, object.id, previous, object[part], first and "first" or "change")
    end)
end
mirror:on("defined", function(object) say("defined", object.id, object.kind) end)
mirror:on("removed", function(object) say("removed", object.id) end)
mirror:on("snapshot", function() say("snapshot") end)
mirror:on("event", function(event)
    say("event", event.type)
    for _, list in ipairs({ "items", "cost", "counts" }) do
        for _, row in ipairs(event[list] or {}) do
            say(list, row.item or row.tag, row.count)
        end
    end
    if event.type == "blocker" then
        say("blocker", event.id)
    end
end)

local verbs = {}

function verbs.feed(step)
    local message = step.message
    if message.type == "hello" then
        mirror:begin(message.resumed, message.clock == "manual")
    end
    mirror:takeTime(message.now, message.requestId == "time" and askedAt or nil)
    if message.type == "snapshot" then
        mirror:takePage(message.objects, message.last and message.cursor or nil)
    elseif message.type == "events" then
        mirror:takeEvents(message.events, message.cursor)
    elseif message.type == "reply" then
        mirror:takeAnswer(message, mirror:mark())
    end
end

function verbs.track()
    mirror:on("moved", function(object) say("moved", object.id) end)
    mirror:on("defined", function(_, cause) say("cause", cause) end)
    mirror:on("removed", function(_, cause) say("cause", cause) end)
end

function verbs.where(step)
    local place = mirror:locate(mirror.objects[step.object])
    if not place then
        return say("where nowhere")
    end
    local p, q = place.position, place.rotation
    local numbers = { p.x, p.y, p.z, q.x, q.y, q.z, q.w }
    for i, number in ipairs(numbers) do
        numbers[i] = string.format("%d", math.floor(number * 1000 + 0.5))
    end
    say("where", table.concat(numbers, " "), place.restsAt, place.carrier or "-")
end

-- Over HTTP any quick request is a time sample, so the stream's question is the driver's to print.
function verbs.ask()
    askedAt = at
    say('{"op":"time","requestId":"time"}')
end

function verbs.decode(step)
    local door, pickup = detent.decodeDoor(step.value), detent.decodePickup(step.value)
    say("door", door.open and "open" or "closed", door.locked and "locked," or "unlocked,",
        "lever", detent.decodeLever(step.value, step.positions) .. ",",
        "pickup", pickup.taken and "taken" or "there", pickup.count)
end

function verbs.mark() mark = mirror:mark() end
function verbs.answer(step) mirror:takeAnswer(step.message, mark) end
function verbs.cursor() say("cursor", mirror.cursor or "none") end
function verbs.now() say("now", mirror:now() or "none") end
function verbs.countdown(step) say("countdown", mirror:countdown(step.message)) end

for line in io.lines() do
    local step = json.decode(line)
    at = step.at or at
    verbs[step["do"]](step)
    print("--")
end
