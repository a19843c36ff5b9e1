-- Hands a world's grants and payments to the game one at a time, and acknowledges what is stored.
local wire = require("detent.wire")

---Stores one event, unless its `run` is already stored, and then calls `stored`, now or later.
---After `failed`, or an error, the same event comes again.
---@alias detent.Book fun(event: detent.Event, stored: fun(), failed: fun(cause: any))

---@alias detent.OnProblem fun(problem: detent.Problem, hasStopped: boolean)

---Following and draining share one cycle of read, book and acknowledge. Two cycles could have the
---same event with the game at once, and both find it not yet stored.
---@class detent.Consumer
---@field private http detent.Http
---@field private world detent.World
---@field private name detent.Id
---@field private path string
---@field private follower? {book: detent.Book, onProblem: detent.OnProblem?, isCreated: boolean?}
---@field private drains {book: detent.Book, done: detent.Done?}[]
---@field private booked table<string, true> Runs that are stored and not yet acknowledged.
---@field private reading? table Stands for the read under way, which another may replace.
---@field private isBusy? boolean
---@field private failures integer
local Consumer = {}
Consumer.__index = Consumer

local SLOW_BOOK_MS = 30000
local BOOKINGS_PER_FRAME = 20
local GONE = { unknown_world = true, unknown_consumer = true }

---@param http detent.Http
---@param world detent.World
---@param name detent.Id
---@param path string
---@return detent.Consumer
function Consumer.new(http, world, name, path)
    local consumer = { http = http, world = world, name = name, path = path, drains = {}, booked = {}, failures = 0 }
    return setmetatable(consumer, Consumer)
end

---It leaves a consumer that exists alone.
---@param done detent.Done?
function Consumer:create(done)
    self.world:call({ op = "ack", consumer = self.name }, done)
end

---Creates the consumer, and books each event as it comes, through any outage. It ends at `stop`,
---or when the world or the consumer is deleted.
---@param book detent.Book
---@param onProblem detent.OnProblem? The default logs the first of each run of failures.
function Consumer:follow(book, onProblem)
    self.follower = { book = book, onProblem = onProblem }
    self:wake()
end

---An event that the game has already been given is still acknowledged once it is stored.
function Consumer:stop()
    self.follower = nil
end

---Books until nothing waits.
---@param book detent.Book
---@param done detent.Done?
function Consumer:drain(book, done)
    self.drains[#self.drains + 1] = { book = book, done = done }
    self:wake()
end

---@private
function Consumer:wake()
    if self.reading or not self.isBusy then
        self:cycle()
    end
end

---@private
---@param delayMs number
function Consumer:rest(delayMs)
    self.http.loop:after(delayMs, function()
        self:cycle()
    end)
end

---@private
---@param answer table?
---@param problem detent.Problem?
function Consumer:endDrains(answer, problem)
    local drains = self.drains
    self.drains = {}
    for _, drain in ipairs(drains) do
        self.http.loop:finish(drain.done, answer, problem)
    end
end

---@private
---@param problem detent.Problem
function Consumer:fail(problem)
    local loop, follower = self.http.loop, self.follower
    self:rest(loop:backoffMs(self.failures, problem))
    self.failures = self.failures + 1
    if follower then
        local hasStopped = follower.isCreated == true and GONE[problem.code] == true
        self.follower = not hasStopped and follower or nil
        if follower.onProblem then
            loop:call(follower.onProblem, problem, hasStopped)
        elseif hasStopped or self.failures == 1 then
            loop:log("consumer " .. self.name .. ", " .. problem.code .. ": " .. problem.detail)
        end
    end
    self:endDrains(nil, problem)
end

---@private
function Consumer:cycle()
    local http, follower, isDraining = self.http, self.follower, #self.drains > 0
    self.reading, self.isBusy = nil, isDraining or follower ~= nil
    if not self.isBusy then
        return
    elseif follower and not follower.isCreated then
        return self:create(function(_, problem)
            if problem then
                return self:fail(problem)
            end
            follower.isCreated = true
            self:cycle()
        end)
    end
    local reading, askedMs, query = {}, http.loop:now(), { limit = http.pageSize }
    local request = { method = "GET", path = self.path, query = query, list = "events", isSafe = true }
    local function settle(page, problem)
        if self.reading ~= reading then
            return
        end
        self.reading = nil
        if problem then
            return self:fail(problem)
        elseif #page.events > 0 then
            return self:bookSoon(page, 1)
        end
        self.failures, self.booked = 0, {}
        self:rest(isDraining and 0 or http:pollPauseMs(page, askedMs))
        self:endDrains(page)
    end
    self.reading = reading
    if isDraining then
        return http:request(request, settle)
    end
    request.isPoll = true
    http:attempt(function()
        return self.reading == reading and request or nil
    end, settle)
end

---@private
---@param page table
---@param first integer
function Consumer:bookSoon(page, first)
    self.http.loop:after(0, function()
        self:bookFrom(page, first)
    end)
end

---@private
---@param page table
---@param first integer
function Consumer:bookFrom(page, first)
    for i = first, #page.events do
        local event, reader = page.events[i], self.drains[1] or self.follower
        if not reader then
            return self:cycle()
        elseif i - first == BOOKINGS_PER_FRAME then
            return self:bookSoon(page, i)
        elseif not self.booked[event.run] and not self:bookOne(reader.book, page, i) then
            return
        end
    end
    self.world:call({ op = "ack", consumer = self.name, cursor = page.cursor }, function(_, problem)
        if problem and problem.code ~= "foreign_cursor" then
            return self:fail(problem)
        end
        -- After a restored backup the same events may come again, so their runs are kept.
        self.failures, self.booked = 0, problem and self.booked or {}
        self:cycle()
    end)
end

---@private
---@param book detent.Book
---@param page table
---@param i integer
---@return boolean isStored If not yet, the page goes on or fails by itself.
function Consumer:bookOne(book, page, i)
    local loop, event = self.http.loop, page.events[i]
    local run, outcome, isLate = event.run, nil, false
    local function stored()
        if outcome then
            return
        end
        outcome = "stored"
        self.booked[run or event] = true
        if isLate then
            self:bookSoon(page, i + 1)
        end
    end
    local function failed(cause)
        if outcome then
            return
        end
        outcome = "failed"
        loop:after(0, function()
            self:fail(wire.problem(0, "book_failed", "Run " .. tostring(run) .. " was not booked: " .. tostring(cause)))
        end)
    end
    loop:call(function()
        local ok, failure = pcall(book, event, stored, failed)
        if not ok and outcome then
            error(failure, 0)
        elseif not ok then
            failed(failure)
        end
    end)
    isLate = true
    if not outcome then
        -- It is never given again unasked, since the first may yet be stored.
        loop:after(SLOW_BOOK_MS, function()
            if not outcome then
                loop:log("consumer " .. self.name .. " still waits for stored() or failed() of run " .. tostring(run))
            end
        end)
    end
    return outcome == "stored"
end

return Consumer
