-- The library on a manual clock, with a host whose every answer the check chooses.
local detent, json = require("detent"), require("dkjson")

local function same(seen, wanted)
    assert(seen == wanted, "wanted " .. tostring(wanted) .. ", and got " .. tostring(seen))
end

local function newGame(limits, options)
    local game = { ms = 0, wall = 1e9, sent = {}, logs = {}, ends = {} }
    local host = limits or {}
    host.encode, host.decode = json.encode, json.decode
    function host.now() return game.ms end
    function host.unixTime() return game.wall + math.floor(game.ms / 1000) end
    function host.log(text) table.insert(game.logs, text) end
    function host.request(request, respond)
        request.ops, request.atMs = request.body and json.decode(request.body).ops, game.ms
        function request.answer(status, body, headers)
            request.isAnswered = true
            respond({ status = status, body = type(body) == "table" and json.encode(body) or body, headers = headers })
        end
        table.insert(game.sent, request)
        return game.serve and game.serve(request)
    end
    game.service = detent.connect(" http://detent.invalid/ ", host, options)
    game.world = game.service:world("w")
    function game.run(ms)
        for _ = 1, ms / 20 do
            game.ms = game.ms + 20
            game.service:update()
        end
    end
    function game.last() return game.sent[#game.sent] end
    function game.done(answer, problem) table.insert(game.ends, answer or problem) end
    function game.press(fields) return game.world:press("door", fields or { actor = "ada" }, game.done) end
    return game
end

local function grant(request)
    local results = {}
    for i, op in ipairs(request.ops) do
        results[i] = { outcome = "committed", echo = op.actor }
    end
    request.answer(200, { results = results, cursor = "c.0" })
end
local function lose(request) request.answer(0) end
local function refuse(status, code, retryAfterMs)
    return function(request) request.answer(status, { code = code, detail = "No.", retryAfterMs = retryAfterMs }) end
end
local function entry(id, value, serial)
    return { id = id, kind = "door", value = value, serial = serial, phase = "idle", phaseStart = 0, phaseEnd = 0 }
end

--- A consumer's side of the service, with two grants waiting.
local function withBacklog(game, backlog)
    backlog = backlog or { { run = "r1" }, { run = "r2" } }
    function game.serve(request)
        if request.ops and request.ops[1].cursor and game.spoilAck then
            game.spoilAck(request)
        elseif request.ops then
            backlog = request.ops[1].cursor and {} or backlog
            game.isAcked = #backlog == 0
            grant(request)
        elseif #backlog > 0 or not request.url:find("waitMs") then
            request.answer(200, { events = backlog, cursor = "c.2" })
        end
    end
    return game.world:consumer("bag")
end

local checks = {}

checks["a frame's calls are one batch, in order, and the next waits for its answer"] = function(game)
    for i = 1, 3 do game.press({ actor = i }) end
    same(#game.sent, 0)
    game.run(20)
    game.press({ actor = 4 })
    game.run(1000)
    same(#game.sent, 1)
    same(game.last().url, "http://detent.invalid/v1/worlds/w/batch")
    game.serve = grant
    grant(game.last())
    same(#game.ends, 0)
    game.run(100)
    for i = 1, 4 do same(game.ends[i].echo, tostring(i)) end
    same(#game.sent, 2)
end

checks["a write keeps its id and bytes for 30 s, and then its outcome is unknown"] = function(game)
    game.serve = lose
    local fields = { actor = "ada", requestId = "" }
    local id = game.press(fields)
    fields.actor = "bob"
    game.run(60000)
    assert(#id > 8 and #game.sent > 5 and #game.sent < 20 and game.last().atMs < 30000)
    same(game.last().body, game.sent[1].body)
    same(game.last().ops[1].actor, "ada")
    same(#game.ends, 1)
    assert(game.ends[1].outcomeUnknown and game.ends[1].requestId == id)
    assert(newGame().press() ~= id)
end

checks["nothing is sent again after the machine has slept"] = function(game)
    game.serve = lose
    game.press()
    game.world:apply({}, nil, game.done)
    game.run(40)
    game.wall = game.wall + 600
    game.run(10000)
    same(#game.sent, 2)
    assert(game.ends[1].outcomeUnknown and game.ends[2].outcomeUnknown)
end

checks["a write whose turn comes too late is not sent"] = function()
    local game = newGame({ requestsPerMinute = 1 })
    game.serve = grant
    for i = 1, 20 do game.service:world(i):fire("x") end
    game.run(20)
    game.press()
    game.run(20)
    game.wall = game.wall + 600
    game.run(200)
    assert(#game.sent == 20 and game.ends[1].code == "not_sent" and not game.ends[1].outcomeUnknown)
end

checks["the mirror has an answer's state by the time of its callback"] = function(game)
    local mirror = game.world:subscribe().mirror
    game.run(20)
    game.last().answer(200, { objects = { entry("door", 0, 1) }, cursor = "c.1" })
    game.run(40)
    game.world:press("door", function() game.done({ mirror.objects.door.value }) end)
    game.run(20)
    game.last().answer(200, { results = { { object = entry("door", 1, 2) } }, cursor = "c.2" })
    game.run(20)
    same(game.ends[1][1], 1)
end

checks["a host's clock that wraps around stops nothing"] = function(game)
    game.serve = lose
    game.press()
    game.run(40)
    game.ms, game.serve = -2 ^ 31, grant
    game.run(1000)
    same(game.ends[1].outcome, "committed")
end

checks["a host that throws, never answers or answers late or twice ends a call once"] = function(game)
    game.serve = error
    game.press()
    game.run(20)
    game.serve = nil
    game.run(5000)
    game.serve = function(request) grant(request) grant(request) end
    game.run(10000)
    grant(game.sent[2])
    game.run(100)
    same(#game.sent, 3)
    same(#game.ends, 1)
end

checks["an answer that is not Detent's is tried again"] = function(game)
    local bodies = { "<html>", "", "3", '{"results":[7],"cursor":"c"}', '{"results":[],"cursor":"c"}' }
    function game.serve(request)
        return bodies[#game.sent] and (request.answer(200, bodies[#game.sent]) or true) or grant(request)
    end
    game.press()
    game.run(20000)
    same(game.ends[1].outcome, "committed")
    same(#game.sent, 6)
end

checks["a refusal is final, and leaves doubt only after a lost answer"] = function(game)
    game.serve = refuse(429, "limit_reached")
    game.press()
    game.run(1000)
    same(game.ends[1].outcomeUnknown, nil)
    game.serve = lose
    game.press()
    game.run(20)
    game.serve = refuse(401, "unauthorized")
    game.run(5000)
    same(#game.sent, 3)
    assert(game.ends[2].code == "unauthorized" and game.ends[2].outcomeUnknown)
end

checks["an operation that is turned away waits as told, and holds up no other"] = function(game)
    game.press()
    game.run(20)
    local problem = { status = 429, code = "rate_limited", retryAfterMs = 3000 }
    game.last().answer(200, { results = { { error = problem } }, cursor = "c" })
    game.serve = grant
    game.press({ actor = "bob" })
    game.run(2900)
    same(#game.ends, 1)
    game.run(400)
    same(game.ends[2].echo, "ada")
end

checks["Retry-After holds a whole batch back"] = function(game)
    game.press()
    game.run(20)
    game.last().answer(503, "busy", { ["Retry-After"] = "4" })
    game.run(3900)
    same(#game.sent, 1)
    game.run(300)
    same(#game.sent, 2)
end

checks["a pose is sent once, and a tag with it makes it a write"] = function(game)
    game.serve = lose
    game.world:setActor("ada", { pose = { position = { 1, 2, 3 } } })
    game.world:setActor("bob", { pose = { position = { 1, 2, 3 } }, addTags = { "a" } })
    game.run(1000)
    same(#game.sent[1].ops, 2)
    same(game.sent[1].ops[1].requestId, nil)
    same(#game.sent[2].ops, 1)
    same(#game.logs, 0)
end

checks["what JSON cannot hold fails alone, by name"] = function(game)
    game.serve = grant
    local ring = {}
    ring.input = ring
    local bad = {
        0 / 0, math.huge, print, ring, { 1, x = 2 }, { [2] = 1 },
        "\255", "a\0", "\237\160\128", "\192\128", "\195\195\169\169",
    }
    for _, input in ipairs(bad) do game.press({ actor = "ada", input = input }) end
    game.press({ actor = 2 ^ 53 - 1, input = "é€😀%1\n", tags = {} })
    game.run(100)
    for i = 1, #bad do assert(game.ends[i].detail:find('^"input" '), game.ends[i].detail) end
    same(game.ends[#bad + 1].echo, "9007199254740991")
    same(game.last().ops[1].input, "é€😀%1\n")
    assert(#game.sent == 1 and game.last().body:find('"tags":[]', 1, true))
end

checks["a batch that is too large or malformed is halved until only the culprit fails"] = function(game)
    function game.serve(request)
        local fault = #request.ops > 10 and refuse(413, "too_large") or request.body:find('"17"') and refuse(400, "syntax")
        return (fault or grant)(request)
    end
    for i = 1, 50 do game.press({ actor = i }) end
    game.run(2000)
    for i = 1, 50 do same(game.ends[i].echo or game.ends[i].code, i == 17 and "syntax" or tostring(i)) end
end

checks["the outbox is bounded, and what never left is in no doubt"] = function(game)
    for _ = 1, 10001 do game.world:fire("x", game.done) end
    game.run(20)
    same(game.ends[1].code, "not_sent")
    game.wall = game.wall + 31
    game.run(200)
    local doubts = 0
    for _, problem in ipairs(game.ends) do doubts = doubts + (problem.outcomeUnknown and 1 or 0) end
    same(#game.ends, 10001)
    same(doubts, 200)
end

checks["errors in callbacks and in the token are reported, and the game goes on"] = function()
    local token
    local game = newGame(nil, { token = function() return assert(token, "no token yet") end })
    game.serve = grant
    game.press()
    game.run(100)
    token = "a\r\nX: y"
    game.press()
    game.run(100)
    assert(game.ends[1].detail:find("no token yet") and game.ends[2].detail:find("control") and #game.sent == 0)
    token = "secret\n"
    game.world:press("door", function() error("oops") end)
    game.press()
    game.run(100)
    assert(game.logs[1]:find("oops") and game.ends[3].outcome)
    same(game.last().headers.Authorization, "Bearer secret")
end

checks["a listing goes on from its first page's cursor, through an outage"] = function(game)
    local subscription = game.world:subscribe({ tag = "a,b", within = 5, around = { x = 1, y = 2, z = 3 }, onStatus = game.done })
    game.run(20)
    same(game.last().url:match("%?.*"), "?around=1,2,3&limit=200&tag=a%2Cb&within=5")
    game.last().answer(200, { objects = { entry("a", 0, 1) }, cursor = "c.1", next = "a/é" })
    game.run(40)
    lose(game.last())
    game.run(300)
    assert(game.last().url:find("after=a%2F%C3%A9", 1, true))
    game.last().answer(200, { objects = { entry("b", 1, 4) }, cursor = "c.9" })
    game.run(40)
    assert(game.last().url:find("events?after=c.1&", 1, true) and subscription.mirror.objects.a)
    same(table.concat(game.ends, " "), "reconnecting live")
end

checks["a page that cannot be applied is listed again, and a closed subscription is silent"] = function(game)
    local subscription, seen = game.world:subscribe(), 0
    game.run(20)
    game.last().answer(200, { objects = { {} }, cursor = "c.1" })
    game.run(300)
    assert(game.logs[1]:find("bad_answer") and #game.sent == 2)
    subscription.mirror:on("value", function()
        seen = seen + 1
        subscription:close()
    end)
    game.last().answer(200, { objects = { entry("a", 0, 1), entry("b", 0, 1) }, cursor = "c.1" })
    game.run(1000)
    assert(seen == 1 and #game.sent == 2 and subscription.status == "closed")
end

checks["polls leave connections for writes, and those that cannot wait are paced"] = function()
    local game, waiting = newGame({ longPolls = 2 }), 0
    function game.serve(request)
        if request.url:find("waitMs") then
            waiting = waiting + 1
        else
            request.answer(200, { objects = {}, events = {}, cursor = "c.1" })
        end
    end
    for i = 1, 3 do game.service:world(i):subscribe() end
    game.run(10000)
    same(waiting, 2)
    assert(#game.sent > 30 and #game.sent < 50, #game.sent)
end

checks["a lost or foreign acknowledgement books nothing again"] = function(game)
    local booked = {}
    game.spoilAck = lose
    withBacklog(game):follow(function(event, stored)
        table.insert(booked, event.run)
        stored()
        stored()
    end)
    game.run(70000)
    game.spoilAck = refuse(409, "foreign_cursor")
    game.run(10000)
    game.spoilAck = nil
    game.run(10000)
    same(table.concat(booked, " "), "r1 r2")
    assert(game.isAcked)
end

checks["an event that was not stored comes again, and those before it do not"] = function(game)
    local given = {}
    withBacklog(game):follow(function(event, stored, failed)
        table.insert(given, event.run)
        assert(not game.isAcked)
        assert(#given ~= 2, "the database is away")
        return #given == 3 and (failed("still away") or true) or stored()
    end, function(problem) game.done(problem) end)
    game.run(5000)
    same(table.concat(given, " "), "r1 r2 r2 r2")
    assert(game.isAcked and game.ends[1].detail:find("database is away") and game.ends[2].code == "book_failed")
end

checks["a slow store is waited for, even by a drain or a second follow"] = function(game)
    local consumer, waiting = withBacklog(game), {}
    local function book(_, stored) table.insert(waiting, stored) end
    consumer:follow(book)
    game.run(200)
    consumer:stop()
    game.world:consumer("bag"):follow(book)
    game.service:world("w"):consumer("bag"):drain(book, game.done)
    game.run(60000)
    assert(#waiting == 1 and game.logs[1]:find("still waits"))
    waiting[1]()
    game.run(200)
    assert(#waiting == 2 and not game.isAcked and #game.ends == 0)
    waiting[2]()
    game.run(200)
    assert(#waiting == 2 and game.isAcked and #game.ends == 1)
    consumer:drain(book, game.done)
    game.run(100)
    same(#game.ends, 2)
end

checks["a poll that a drain has replaced books nothing"] = function(game)
    local consumer, count = withBacklog(game, {}), 0
    local function book() count = count + 1 end
    consumer:follow(book)
    game.run(200)
    local poll, page = game.last(), { events = { { run = "r1" } }, cursor = "c.1" }
    function game.serve(request) request.answer(200, page) end
    consumer:drain(book)
    poll.answer(200, page)
    game.run(200)
    same(count, 1)
end

checks["a stop in the middle of a page acknowledges nothing that is not stored"] = function(game)
    local consumer, given = withBacklog(game), {}
    local function book(event, stored)
        table.insert(given, event.run)
        consumer:stop()
        stored()
    end
    consumer:follow(book)
    game.run(1000)
    assert(#given == 1 and not game.isAcked)
    consumer:drain(book)
    game.run(1000)
    assert(table.concat(given, " ") == "r1 r2" and game.isAcked)
end

checks["a long backlog is booked over several frames"] = function(game)
    local backlog, count = {}, 0
    for i = 1, 150 do backlog[i] = { run = "r" .. i } end
    withBacklog(game, backlog):drain(function(event, stored)
        count = count + 1
        same(event.run, "r" .. count)
        stored()
    end, game.done)
    for _ = 1, 20 do
        local before = count
        game.run(20)
        assert(count - before <= 20)
    end
    assert(count == 150 and game.isAcked and #game.ends == 1)
end

checks["a follower stops when its world is gone"] = function(game)
    withBacklog(game):follow(function(_, stored) stored() end, function(_, hasStopped) game.done({ hasStopped }) end)
    game.run(1000)
    refuse(404, "unknown_world")(game.last())
    local count = #game.sent
    game.run(20000)
    assert(game.ends[1][1] == true and #game.sent == count)
end

checks["a world is deleted again after a lost answer only under its etag"] = function(game)
    game.serve = lose
    game.world:delete(nil, game.done)
    game.run(5000)
    assert(#game.sent == 1 and game.ends[1].outcomeUnknown)
    game.world:delete({ ifMatch = '"a"' })
    game.run(5000)
    assert(#game.sent > 3)
end

checks["a mistake in setting up is named at once"] = function(game)
    local function fault(...) return (select(2, pcall(...))) end
    assert(fault(detent.connect, "localhost:7770", {}):find("Not an http"))
    assert(fault(detent.connect, "http://a", {}):find('"request"'))
    assert(fault(game.service.world, game.service, ".."):find("cannot name the world"))
    assert(fault(game.world.applyLevel, game.world):find("cannot name the level"))
    assert(fault(game.world.press, game.world, "door", "ada"):find("are a table"))
    local mirror = game.world:subscribe().mirror
    assert(fault(mirror.on, mirror, "valeu", print):find("valeu"))
end

local failures = 0
for name, check in pairs(checks) do
    local game = newGame()
    local ok, failure = xpcall(function()
        check(game)
        assert(not table.concat(game.logs):find("internal error"), table.concat(game.logs))
    end, debug.traceback)
    failures = failures + (ok and 0 or 1)
    print(ok and "ok: " .. name or "FAILED: " .. name .. "\n" .. failure)
end
os.exit(failures)
