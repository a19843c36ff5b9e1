-- Time, timers and the game's callbacks. Everything here runs inside the game's call of `update`.

---@class detent.Loop
---@field private host detent.Host
---@field private timers {dueMs: number, work: function}[]
---@field private elapsedMs number
---@field private hostMs number
---@field private unixTime number
---@field private seed number
local Loop = {}
Loop.__index = Loop

local BACKOFF_FIRST_MS, BACKOFF_MAX_MS = 200, 5000
-- The wall clock counts whole seconds, so it may seem this far ahead without being so.
local WALL_SLACK_MS = 2000
local PRIME = 2147483647
---@diagnostic disable-next-line: deprecated
local unpack = table.unpack or unpack -- luacheck: ignore 113 143

---@param host detent.Host
---@param unique string Seeds the jitter, which leaves the game's own random numbers alone.
---@return detent.Loop
function Loop.new(host, unique)
    local seed = 0
    for i = 1, #unique do
        seed = (seed * 31 + unique:byte(i)) % (PRIME - 1)
    end
    return setmetatable({
        host = host,
        timers = {},
        elapsedMs = 0,
        hostMs = host.now(),
        unixTime = (host.unixTime or os.time)(),
        seed = seed + 1,
    }, Loop)
end

---Milliseconds that never go back, and that include a sleep of the machine. Without that, a press
---could be sent again after the service has forgotten its request id.
---@return number
function Loop:now()
    local hostMs, unixTime = self.host.now(), (self.host.unixTime or os.time)()
    local byHost, byWall = math.max(hostMs - self.hostMs, 0), (unixTime - self.unixTime) * 1000
    self.elapsedMs = self.elapsedMs + (byWall > byHost + WALL_SLACK_MS and byWall or byHost)
    self.hostMs, self.unixTime = hostMs, unixTime
    return self.elapsedMs
end

---@param text string
function Loop:log(text)
    pcall(self.host.log or print, "detent: " .. text)
end

---Calls the game. Its error is logged, and its yield holds up nothing here.
---@param callback function
---@param ... any
function Loop:call(callback, ...)
    local count, arguments = select("#", ...), { ... }
    local function work()
        local ok, failure = xpcall(function()
            callback(unpack(arguments, 1, count))
        end, debug and debug.traceback or tostring)
        if not ok then
            self:log("a callback failed: " .. tostring(failure))
        end
    end
    if self.host.spawn then
        self.host.spawn(work)
    else
        work()
    end
end

---Ends a call of the game's. A failure that nobody listens for is logged.
---@param done detent.Done?
---@param answer table?
---@param problem detent.Problem?
function Loop:finish(done, answer, problem)
    if done then
        self:call(done, answer, problem)
    elseif problem then
        self:log(problem.code .. ": " .. problem.detail)
    end
end

---@param delayMs number
---@param work function
function Loop:after(delayMs, work)
    self.timers[#self.timers + 1] = { dueMs = self:now() + delayMs, work = work }
end

---@param failures integer How many came in a row before this one.
---@param problem detent.Problem
---@return number
function Loop:backoffMs(failures, problem)
    self.seed = self.seed * 16807 % PRIME
    local ceiling = math.min(BACKOFF_FIRST_MS * 2 ^ failures, BACKOFF_MAX_MS)
    return math.max(ceiling * (1 + self.seed / PRIME) / 2, problem.retryAfterMs or 0)
end

---A timer that is set meanwhile waits for the next frame.
function Loop:runTimers()
    local timers, now, kept, due = self.timers, self:now(), 0, nil
    for i = 1, #timers do
        local timer = timers[i]
        timers[i] = nil
        if timer.dueMs <= now then
            due = due or {}
            due[#due + 1] = timer.work
        else
            kept = kept + 1
            timers[kept] = timer
        end
    end
    for i = 1, due and #due or 0 do
        self:guard(assert(due)[i])
    end
end

---Runs a step of the library's own, so that a fault in it cannot end the game's frame.
---@param work function
---@param ... any
function Loop:guard(work, ...)
    local ok, failure = pcall(work, ...)
    if not ok then
        self:log("internal error: " .. tostring(failure))
    end
end

return Loop
