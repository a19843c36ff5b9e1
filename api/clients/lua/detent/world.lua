-- One world: its operations, its subscriptions and consumers, and the steps of a match's life.
local Consumer = require("detent.consumer")
local Outbox = require("detent.outbox")
local Subscription = require("detent.subscription")
local wire = require("detent.wire")

---@class detent.World
---@field id detent.Id
---@field private http detent.Http
---@field private path string
---@field private outbox detent.Outbox
---@field private subscriptions table<detent.Subscription, true>
---@field private consumers table<string, detent.Consumer>
local World = {}
World.__index = World

local DOCUMENT_MS = 60000
local RUNS_POLL_MS = 500

---@param http detent.Http
---@param id detent.Id
---@param path string
---@return detent.World
function World.new(http, id, path)
    local self = setmetatable({ id = id, http = http, path = path, subscriptions = {}, consumers = {} }, World)
    self.outbox = Outbox.new(http, path, function()
        return self:expectAnswers()
    end)
    return self
end

---@package
---@return fun(answer: table, sentMs: number?)
function World:expectAnswers()
    local marks = {}
    for subscription in pairs(self.subscriptions) do
        marks[subscription.mirror] = subscription.mirror:mark()
    end
    return function(answer, sentMs)
        for mirror, mark in pairs(marks) do
            mirror:takeTime(answer.now, sentMs)
            mirror:takeAnswer(answer, mark)
        end
    end
end

---Starts following the world. The subscription's mirror also takes the answers to these calls.
---@param options detent.Following?
---@return detent.Subscription
function World:subscribe(options)
    local subscription
    subscription = Subscription.new(self.http, self.path, wire.merge(options), function()
        self.subscriptions[subscription] = nil
    end)
    self.subscriptions[subscription] = true
    return subscription
end

---Any operation that a batch takes, such as `{op = "remove", object = "crate"}`.
---@param operation table
---@param done detent.Done?
---@return string? requestId
function World:call(operation, done)
    return self.outbox:add(wire.merge(operation), done)
end

---@param op string
---@param subject string The field that the method's first argument fills.
---@return fun(self: detent.World, id: detent.Id, fields: (table|detent.Done)?, done: detent.Done?): string?
local function method(op, subject)
    return function(self, id, fields, done)
        if type(fields) == "function" then
            fields, done = nil, fields
        elseif fields ~= nil and type(fields) ~= "table" then
            error("The fields of " .. op .. ' are a table, such as { actor = "ada" }.', 2)
        end
        return self:call(wire.merge(fields --[[@as table?]], { op = op, [subject] = id }), done)
    end
end

World.press = method("press", "object")
World.cancel = method("cancel", "object")
World.commit = method("commit", "object")
World.set = method("set", "object")
World.get = method("get", "object")
World.surface = method("surface", "object")
World.fire = method("fire", "object")
World.spawn = method("spawn", "object")
World.move = method("move", "object")
World.remove = method("remove", "object")
World.setActor = method("actor", "actor")
World.focus = method("focus", "actor")
World.disconnect = method("disconnect", "actor")
World.revoke = method("revoke", "actor")

---@param name detent.Id
---@return detent.Consumer consumer The same one for the same name.
function World:consumer(name)
    local path = self.path .. wire.path("consumer", name)
    self.consumers[path] = self.consumers[path] or Consumer.new(self.http, self, name, path)
    return self.consumers[path]
end

---@param done detent.Done
function World:describe(done)
    self.http:request({ method = "GET", path = self.path, isSafe = true }, done)
end

---Creates the world, or applies a document to it again.
---@param document table|string
---@param query table? Such as `{ifNoneMatch = "*"}`.
---@param done detent.Done?
function World:apply(document, query, done)
    local request = { method = "POST", path = self.path, query = query, body = document }
    self.http:request(wire.merge(request, { isRepeatable = true, extraMs = DOCUMENT_MS }), done)
end

---@param level string
---@param options table? The query of `apply`, and `settings` that replace the level's.
---@param done detent.Done?
function World:applyLevel(level, options, done)
    -- Without a level, the query would ask for an empty world.
    wire.path("level", level)
    local query = wire.merge(options, { level = level })
    query.settings = nil
    self:apply({ settings = options and options.settings }, query, done)
end

---@param fields {actor: detent.Id?, role: string?, ttlMs: integer?}
---@param done detent.Done
function World:mintToken(fields, done)
    local body = wire.merge(fields, { actor = wire.id(fields.actor) })
    self.http:request({ method = "POST", path = self.path .. "/tokens", body = body, isSafe = true }, done)
end

---Refuses every new press. The answer's `runs` is the number that go on.
---@param done detent.Done?
function World:closeMatch(done)
    self:call({ op = "close" }, done)
end

---@param done detent.Done?
function World:openMatch(done)
    self:call({ op = "open" }, done)
end

---It is sent again after a lost answer only with an etag as `ifMatch`, since by then the id may
---be another match's.
---@param query {force: boolean?, ifMatch: string?}?
---@param done detent.Done?
function World:delete(query, done)
    local isRepeatable = query and (query.ifMatch or "*") ~= "*"
    self.http:request({ method = "DELETE", path = self.path, query = query, isRepeatable = isRepeatable }, done)
end

---Closes the match, waits for its runs, drains its consumers and deletes the world. After a failure
---nothing is lost, and it can be called again.
---@param options {consumers: table<string, detent.Book>?, waitMs: number?, keepWorld: boolean?}
---@param done detent.Done?
function World:endMatch(options, done)
    local loop, books = self.http.loop, wire.merge(options.consumers)
    local deadlineMs, etag = loop:now() + (options.waitMs or 60000), nil
    ---@param step fun(answer: table)
    ---@return detent.Done
    local function andThen(step)
        return function(answer, problem)
            if answer then
                return step(answer)
            end
            loop:finish(done, nil, problem)
        end
    end
    local function drainNext()
        local name, book = next(books)
        if not name and options.keepWorld then
            return loop:finish(done, {})
        elseif not name or not book then
            return self:delete({ ifMatch = etag }, done)
        end
        books[name] = nil
        self:consumer(name):drain(book, andThen(function()
            self:consumer(name):stop()
            drainNext()
        end))
    end
    local function close()
        self:closeMatch(andThen(function(answer)
            if answer.runs == 0 then
                return drainNext()
            elseif loop:now() < deadlineMs then
                return loop:after(RUNS_POLL_MS, close)
            end
            local detail = "The match is closed, and still has runs: " .. wire.id(answer.runs) .. "."
            loop:finish(done, nil, wire.problem(409, "runs_pending", detail))
        end))
    end
    self:describe(andThen(function(world)
        etag = world.etag
        close()
    end))
end

return World
