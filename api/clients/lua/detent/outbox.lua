-- A world's operations, which go out in order as one batch at a time.
local wire = require("detent.wire")

---@class detent.Letter
---@field json string
---@field requestId? string
---@field isWrite boolean
---@field isFleeting boolean
---@field deadlineMs number
---@field done? detent.Done
---@field dueMs? number Set when the service has turned it away for now.
---@field failures integer
---@field failure? detent.Problem
---@field isInDoubt? boolean
---@field isOut? boolean
---@field isOver? boolean

---Called as a batch leaves. What it returns gets each of that batch's answers.
---@alias detent.Expect fun(): fun(answer: table, sentMs: number?)

---@class detent.Outbox
---@field private http detent.Http
---@field private path string
---@field private expect detent.Expect
---@field private letters detent.Letter[]
---@field private limit integer
---@field private failures integer
---@field private failure? detent.Problem
---@field private isBusy? boolean
---@field private isWatching? boolean
local Outbox = {}
Outbox.__index = Outbox

local LETTERS_MAX = 10000
local BATCH_BYTES = 256 * 1024
local FLEETING_MS = 2000
local WATCH_MS = 100
local READS = { get = true, list = true, get_actor = true, get_run = true, time = true, surface = true }
local IDS = { "object", "actor", "carrier", "parent", "blocker", "consumer", "requestId", "press" }

---A pose is out of date before a retry could carry it.
---@param operation table
---@return boolean
local function isFleeting(operation)
    if operation.op ~= "actor" then
        return operation.op == "focus"
    end
    for name in pairs(operation) do
        if name ~= "op" and name ~= "actor" and name ~= "pose" then
            return false
        end
    end
    return true
end

---@param http detent.Http
---@param path string The world's.
---@param expect detent.Expect
---@return detent.Outbox
function Outbox.new(http, path, expect)
    local outbox = { http = http, path = path, expect = expect, letters = {}, limit = http.pageSize, failures = 0 }
    return setmetatable(outbox, Outbox)
end

---@param operation table It is changed.
---@param done detent.Done?
---@return string? requestId
function Outbox:add(operation, done)
    local http = self.http
    local fleeting = isFleeting(operation)
    local isWrite = not fleeting and not READS[operation.op]
    for _, name in ipairs(IDS) do
        operation[name] = wire.id(operation[name])
    end
    -- The service reads an empty id as none, and a retry would then count again.
    if isWrite and (operation.requestId or "") == "" then
        operation.requestId = http:newRequestId()
    end
    local json, problem = http:encode(operation)
    if #self.letters >= LETTERS_MAX then
        problem = wire.problem(0, "not_sent", LETTERS_MAX .. " operations are already waiting.")
    end
    if problem or not json then
        http.loop:after(0, function()
            http.loop:finish(done, nil, problem)
        end)
        return operation.requestId
    end
    self.letters[#self.letters + 1] = {
        json = json,
        requestId = operation.requestId,
        isWrite = isWrite,
        isFleeting = fleeting,
        deadlineMs = http.loop:now() + (fleeting and FLEETING_MS or http.retryForMs),
        done = done,
        failures = 0,
    }
    self:send()
    self:watch()
    return operation.requestId
end

---@private
---@param letter detent.Letter
---@param answer table?
---@param problem detent.Problem?
function Outbox:finish(letter, answer, problem)
    letter.isOver = true
    -- An outage would otherwise log every pose of every player.
    if letter.done or not (letter.isFleeting and problem and wire.mayPass(problem)) then
        self.http.loop:finish(letter.done, answer, problem and wire.verdict(problem, letter.isInDoubt, letter.requestId))
    end
end

---Forgets what is over, and gives up what is too old to send.
---@private
function Outbox:sweep()
    local now, kept, late = self.http.loop:now(), {}, {}
    for _, letter in ipairs(self.letters) do
        if not letter.isOver then
            table.insert((letter.isOut or now < letter.deadlineMs) and kept or late, letter)
        end
    end
    self.letters = kept
    for _, letter in ipairs(late) do
        local unsent = wire.problem(0, "not_sent", "The operation's turn did not come in time.")
        self:finish(letter, nil, letter.failure or self.failure or unsent)
    end
end

---@private
function Outbox:watch()
    if self.isWatching or #self.letters == 0 then
        return
    end
    self.isWatching = true
    self.http.loop:after(WATCH_MS, function()
        self.isWatching = false
        self:sweep()
        self:send()
        self:watch()
    end)
end

---@private
---@return detent.Letter[]
function Outbox:take()
    local now, batch, bytes = self.http.loop:now(), {}, 0
    for _, letter in ipairs(self.letters) do
        if now >= (letter.dueMs or 0) and now < letter.deadlineMs then
            bytes = bytes + #letter.json
            if #batch >= self.limit or (#batch > 0 and bytes > BATCH_BYTES) then
                break
            end
            letter.isOut = true
            batch[#batch + 1] = letter
        end
    end
    return batch
end

---@private
function Outbox:send()
    if self.isBusy or #self.letters == 0 then
        return
    end
    self.isBusy = true
    local batch, show
    self.http:attempt(function()
        batch, show = self:take(), self.expect()
        if #batch == 0 then
            self.isBusy = false
            return nil
        end
        local texts = {}
        for i, letter in ipairs(batch) do
            texts[i] = letter.json
        end
        local body = '{"ops":[' .. table.concat(texts, ",") .. "]}"
        return { method = "POST", path = self.path .. "/batch", body = body, list = "results" }
    end, function(answer, problem, sentMs)
        local pauseMs = 0
        if answer and #answer.results == #batch then
            self:takeResults(batch, answer.results, show, sentMs)
        else
            pauseMs = self:takeFailure(batch, problem or wire.readProblem(nil, 200))
        end
        self:sweep()
        self.http.loop:after(pauseMs, function()
            self.isBusy = false
            self:send()
        end)
    end)
end

---Keeps the letter for another attempt, if that can help.
---@private
---@param letter detent.Letter
---@param problem detent.Problem
function Outbox:fail(letter, problem)
    letter.isOut, letter.failure = false, problem
    letter.isInDoubt = letter.isInDoubt or (letter.isWrite and wire.leavesDoubt(problem))
    if letter.isFleeting or not wire.mayPass(problem) then
        self:finish(letter, nil, problem)
    end
end

---@private
---@param batch detent.Letter[]
---@param results table[]
---@param show fun(answer: table, sentMs: number?)
---@param sentMs number?
function Outbox:takeResults(batch, results, show, sentMs)
    local loop = self.http.loop
    self.failures, self.failure, self.limit = 0, nil, math.min(self.limit * 2, self.http.pageSize)
    for i, letter in ipairs(batch) do
        local result = results[i]
        if result.error then
            local problem = wire.readProblem(result.error)
            letter.dueMs = loop:now() + loop:backoffMs(letter.failures, problem)
            letter.failures = letter.failures + 1
            self:fail(letter, problem)
        else
            loop:guard(show, result, sentMs)
            self:finish(letter, result)
        end
    end
end

---@private
---@param batch detent.Letter[]
---@param problem detent.Problem
---@return number pauseMs
function Outbox:takeFailure(batch, problem)
    -- Nothing was done. Halving finds a size that fits, or the one operation that is to blame.
    if #batch > 1 and (problem.status == 400 or problem.status == 413) then
        self.limit = math.floor(#batch / 2)
        for _, letter in ipairs(batch) do
            letter.isOut = false
        end
        return 0
    end
    for _, letter in ipairs(batch) do
        self:fail(letter, problem)
    end
    if not wire.mayPass(problem) then
        return 0
    end
    self.failures, self.failure = self.failures + 1, problem
    return self.http.loop:backoffMs(self.failures - 1, problem)
end

return Outbox
