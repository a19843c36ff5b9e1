-- Sends requests through the host, within its limits, and tries them again where that is safe.
local Loop = require("detent.loop")
local wire = require("detent.wire")

---@class detent.Request
---@field method "GET"|"POST"|"DELETE"
---@field path string
---@field query? table<string, any>
---@field body? string|table
---@field list? string The list that the answer must have.
---@field isPoll? boolean It waits for news, if the host has a connection to spare.
---@field extraMs? number How long it may take, beyond the timeout.
---@field isSafe? boolean It changes nothing.
---@field isRepeatable? boolean A second copy has no second effect.

---`sentMs` is left out after a long poll, whose round trip says nothing about the world's clock.
---@alias detent.Settle fun(answer: table?, problem: detent.Problem?, sentMs: number?)

---@class detent.Attempt
---@field prepare fun(): detent.Request?
---@field settle detent.Settle
---@field list? string
---@field isWaiting? boolean
---@field sentMs? number
---@field deadlineMs? number
---@field response? detent.HostResponse

---@class detent.Http
---@field loop detent.Loop
---@field pageSize integer
---@field retryForMs number
---@field private url string
---@field private host detent.Host
---@field private options detent.Options
---@field private unique string
---@field private idsMade integer
---@field private queue detent.Attempt[]
---@field private open detent.Attempt[]
---@field private waiting integer
---@field private pacedUntilMs number
local Http = {}
Http.__index = Http

local BURST = 20
local OPEN_MAX = 32
-- Between polls that found nothing, when they cannot wait at the service.
local IDLE_POLL_MS = 250

---@param host detent.Host
---@return string
local function uniqueOf(host)
    local parts = { os.time(), host.now(), os.clock(), tostring({}) }
    return (tostring(host.unique and host.unique() or table.concat(parts, "x")):gsub("[^A-Za-z0-9]", ""))
end

---@param url string
---@param host detent.Host
---@param options detent.Options
---@return detent.Http
function Http.new(url, host, options)
    local unique = uniqueOf(host)
    return setmetatable({
        loop = Loop.new(host, unique),
        pageSize = host.pageSize or 200,
        retryForMs = options.retryForMs or 30000,
        url = url,
        host = host,
        options = options,
        unique = unique,
        idsMade = 0,
        queue = {},
        open = {},
        waiting = 0,
        pacedUntilMs = 0,
    }, Http)
end

---@return string
function Http:newRequestId()
    self.idsMade = self.idsMade + 1
    return self.unique .. "-" .. wire.id(self.idsMade)
end

---@param value table
---@return string? json
---@return detent.Problem? problem
function Http:encode(value)
    return wire.encode(self.host, value, "empty" .. self.unique)
end

---One attempt. The request is made only when its turn comes, so it is never stale.
---@param prepare fun(): detent.Request? Gives nothing to withdraw.
---@param settle detent.Settle
function Http:attempt(prepare, settle)
    self.queue[#self.queue + 1] = { prepare = prepare, settle = settle }
end

---How long to leave before the next poll.
---@param answer table
---@param askedMs number
---@return number
function Http:pollPauseMs(answer, askedMs)
    return #answer.events > 0 and 0 or math.max(askedMs + IDLE_POLL_MS - self.loop:now(), 0)
end

---Sends the same bytes again while the failure may pass, and never after `retryForMs`.
---@param request detent.Request
---@param done detent.Done?
function Http:request(request, done)
    local loop, body = self.loop, request.body
    local deadlineMs, failures, isInDoubt = loop:now() + self.retryForMs, 0, false
    local failure = wire.problem(0, "not_sent", "The request's turn did not come in time.")
    local function giveUp()
        loop:finish(done, nil, wire.verdict(failure, isInDoubt))
    end
    if type(body) == "table" then
        local json, problem = self:encode(body)
        if problem then
            failure = problem
            return loop:after(0, giveUp)
        end
        request.body = json
    end
    local function prepare()
        if loop:now() < deadlineMs then
            return request
        end
        return giveUp()
    end
    local function settle(answer, problem)
        if not problem then
            return loop:finish(done, answer)
        end
        failure, isInDoubt = problem, isInDoubt or (not request.isSafe and wire.leavesDoubt(problem))
        local delayMs = loop:backoffMs(failures, problem)
        failures = failures + 1
        if not wire.mayPass(problem) or (isInDoubt and not request.isRepeatable) or loop:now() + delayMs >= deadlineMs then
            return giveUp()
        end
        loop:after(delayMs, function()
            self:attempt(prepare, settle)
        end)
    end
    self:attempt(prepare, settle)
end

---@private
---@return any token
---@return table<string, any> headers
function Http:credentials()
    local token, headers = self.options.token, { ["Content-Type"] = "application/json" }
    if type(token) == "function" then
        token = token()
    end
    if type(token) == "string" then
        token = token:match("^%s*(.-)%s*$")
        if token:find("%c") then
            error("it has a control character in it", 0)
        end
        headers.Authorization = token ~= "" and "Bearer " .. token or nil
    end
    return token, headers
end

---@private
---@param attempt detent.Attempt
---@return boolean isSent
function Http:start(attempt)
    local host = self.host
    local hasToken, token, headers = pcall(self.credentials, self)
    local request = attempt.prepare()
    if not request then
        return false
    elseif not hasToken then
        attempt.settle(nil, wire.problem(401, "unauthorized", "There is no usable token: " .. tostring(token)))
        return false
    end
    attempt.isWaiting = request.isPoll and self.waiting < (host.longPolls or 4)
    self.waiting = self.waiting + (attempt.isWaiting and 1 or 0)
    local waitMs = attempt.isWaiting and (host.waitMs or 25000) or nil
    local timeoutMs = (self.options.timeoutMs or 10000) + (waitMs or request.extraMs or 0)
    attempt.list, attempt.sentMs = request.list, self.loop:now()
    attempt.deadlineMs = attempt.sentMs + timeoutMs
    self.open[#self.open + 1] = attempt
    local function respond(response)
        attempt.response = attempt.response or response
    end
    local ok, failure = pcall(function()
        host.request({
            method = request.method,
            url = self.url .. request.path .. wire.query(wire.merge(request.query, { waitMs = waitMs })),
            headers = headers,
            body = request.body --[[@as string?]],
            token = token,
            timeoutMs = timeoutMs,
        }, respond)
    end)
    if not ok then
        respond({ status = 0, body = tostring(failure) })
    end
    return true
end

---@private
---@param attempt detent.Attempt
function Http:settle(attempt)
    self.waiting = self.waiting - (attempt.isWaiting and 1 or 0)
    local response = type(attempt.response) == "table" and attempt.response or { status = 0, body = "timed out" }
    local answer, problem = wire.read(self.host, response, attempt.list)
    attempt.settle(answer, problem, not attempt.isWaiting and attempt.sentMs or nil)
end

function Http:update()
    local loop, open, i = self.loop, self.open, 1
    local now = loop:now()
    while open[i] do
        if open[i].response or now >= open[i].deadlineMs then
            loop:guard(self.settle, self, table.remove(open, i))
        else
            i = i + 1
        end
    end
    loop:runTimers()
    local gapMs = 60000 / (self.host.requestsPerMinute or math.huge)
    for _ = 1, #self.queue do
        if #open - self.waiting >= OPEN_MAX or self.pacedUntilMs - now > (BURST - 1) * gapMs then
            break
        end
        loop:guard(function()
            if self:start(table.remove(self.queue, 1)) then
                self.pacedUntilMs = math.max(self.pacedUntilMs, now) + gapMs
            end
        end)
    end
end

return Http
