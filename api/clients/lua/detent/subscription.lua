-- Keeps a mirror in step: lists the objects, and then polls for the events that follow.
local Mirror = require("detent.mirror")
local wire = require("detent.wire")

---@alias detent.Status "connecting"|"live"|"reconnecting"|"closed"

---@class detent.Following
---@field tag? string Only the objects that have it.
---@field within? number Only those this near to `around`, or to `actor`.
---@field around? table
---@field actor? detent.Id
---@field manualClock? boolean The world's time stands still between answers.
---@field outlivesWorld? boolean If the world is deleted, wait for another with its id.
---@field onStatus? fun(status: detent.Status, cause: detent.Problem?) The default logs each new cause.

---@class detent.Subscription
---@field mirror detent.Mirror
---@field status detent.Status
---@field private http detent.Http
---@field private path string
---@field private options detent.Following
---@field private onClose function
---@field private failures integer
---@field private causeCode? string
---@field private listing? {cursor: string, next: string}
local Subscription = {}
Subscription.__index = Subscription

---@param http detent.Http
---@param path string The world's.
---@param options detent.Following
---@param onClose function
---@return detent.Subscription
function Subscription.new(http, path, options, onClose)
    local self = setmetatable({
        mirror = Mirror.new(http.loop),
        status = "connecting",
        http = http,
        path = path,
        options = options,
        onClose = onClose,
        failures = 0,
    }, Subscription)
    self:ask(0)
    return self
end

---@param cause detent.Problem?
function Subscription:close(cause)
    if self.status ~= "closed" then
        self.mirror:silence()
        self.onClose()
        self:report("closed", cause)
    end
end

---@private
---@param status detent.Status
---@param cause detent.Problem?
function Subscription:report(status, cause)
    local isNews = cause and cause.code ~= self.causeCode
    self.status, self.causeCode = status, cause and cause.code
    if self.options.onStatus then
        self.http.loop:call(self.options.onStatus, status, cause)
    elseif cause and isNews then
        self.http.loop:log(status .. ", " .. cause.code .. ": " .. cause.detail)
    end
end

---@private
---@return detent.Request?
function Subscription:request()
    if self.status == "closed" then
        return nil
    end
    local options, cursor = self.options, self.mirror.cursor
    local query = { limit = self.http.pageSize, within = options.within, around = options.around, actor = options.actor }
    if cursor then
        query.after, query.tags = cursor, options.tag
        -- After an outage it does not wait, so that the game hears at once that it is live again.
        local isPoll = self.status == "live"
        return { method = "GET", path = self.path .. "/events", query = query, list = "events", isPoll = isPoll }
    end
    query.after, query.tag = self.listing and self.listing.next, options.tag
    return { method = "GET", path = self.path .. "/objects", query = query, list = "objects" }
end

---@private
---@param answer table
---@param sentMs number?
function Subscription:take(answer, sentMs)
    local mirror, isManual = self.mirror, self.options.manualClock == true
    local isResumed = mirror.cursor ~= nil and not answer.reset
    if not self.listing and not (isResumed and self.status == "live") then
        mirror:begin(isResumed, isManual)
    end
    mirror:takeTime(answer.now, sentMs)
    if isResumed then
        mirror:takeEvents(answer.events, answer.cursor)
    elseif not answer.reset then
        -- A change during the listing is among the events after the first page.
        local cursor = (self.listing or answer).cursor
        self.listing = answer.next and { cursor = cursor, next = answer.next }
        mirror:takePage(answer.objects, not answer.next and cursor or nil)
    end
end

---@private
---@param problem detent.Problem
function Subscription:fail(problem)
    if problem.code == "unknown_world" and self.status == "live" and not self.options.outlivesWorld then
        return self:close(wire.problem(404, "world_deleted", "The world was deleted."))
    end
    self:ask(self.http.loop:backoffMs(self.failures, problem))
    self.failures = self.failures + 1
    self:report("reconnecting", problem)
end

---@private
---@param delayMs number
function Subscription:ask(delayMs)
    local http, askedMs = self.http, 0
    local function settle(answer, problem, sentMs)
        if self.status == "closed" then
            return
        elseif problem then
            return self:fail(problem)
        end
        local isPoll = self.status == "live" and self.mirror.cursor
        local ok, failure = pcall(self.take, self, answer, sentMs)
        if self.status == "closed" then
            return
        elseif not ok then
            self.listing, self.mirror.cursor = nil, nil
            return self:fail(wire.problem(0, "bad_answer", "The answer cannot be applied: " .. tostring(failure)))
        end
        self:ask(isPoll and http:pollPauseMs(answer, askedMs) or 0)
        self.failures = 0
        if self.mirror.cursor and self.status ~= "live" then
            self:report("live")
        end
    end
    http.loop:after(delayMs, function()
        http:attempt(function()
            askedMs = http.loop:now()
            return self:request()
        end, settle)
    end)
end

return Subscription
