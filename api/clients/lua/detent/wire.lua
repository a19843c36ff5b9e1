-- Turns the game's values into JSON and URLs, and the host's responses into answers and problems.
local wire = {}

local DEPTH_MAX = 32
local EXACT_MAX = 2 ^ 53
local PASSING = { [0] = true, [408] = true, [429] = true, [502] = true, [503] = true, [504] = true }

---@param status integer
---@param code string
---@param detail string
---@return detent.Problem
function wire.problem(status, code, detail)
    return { status = status, code = code, detail = detail }
end

---Whether the same request may succeed later.
---@param problem detent.Problem
---@return boolean
function wire.mayPass(problem)
    return problem.retryAfterMs ~= nil or (PASSING[problem.status] == true and problem.code ~= "limit_reached")
end

---Whether the service may have carried the request out all the same.
---@param problem detent.Problem
---@return boolean
function wire.leavesDoubt(problem)
    return problem.status < 400 or problem.status >= 500
end

---@param problem detent.Problem
---@param isInDoubt boolean?
---@param requestId string?
---@return detent.Problem problem A copy, since one failure can end a whole batch.
function wire.verdict(problem, isInDoubt, requestId)
    local copy = wire.merge(problem, { requestId = requestId })
    if isInDoubt then
        copy.outcomeUnknown, copy.detail = true, "The outcome is unknown. " .. problem.detail
    end
    return copy
end

---@param base table?
---@param more table?
---@return table
function wire.merge(base, more)
    local merged = {}
    for _, source in ipairs({ base or {}, more or {} }) do
        for name, value in pairs(source) do
            merged[name] = value
        end
    end
    return merged
end

---A number as an id, with all its digits: tostring and some encoders round to 14.
---@param id any
---@return any
function wire.id(id)
    if type(id) ~= "number" or id % 1 ~= 0 then
        return id
    end
    -- Beyond 2^53, only the integers of Lua 5.3 and later are exact.
    local isExact = id > -EXACT_MAX and id < EXACT_MAX
    return isExact and string.format("%.0f", id) or tostring(id):match("^-?%d+$") or id
end

local SEQUENCES = {
    "[\194-\223][\128-\191]",
    "\224[\160-\191][\128-\191]",
    "[\225-\236\238\239][\128-\191][\128-\191]",
    "\237[\128-\159][\128-\191]",
    "\240[\144-\191][\128-\191][\128-\191]",
    "[\241-\243][\128-\191][\128-\191][\128-\191]",
    "\244[\128-\143][\128-\191][\128-\191]",
}

---Lua 5.1 has no utf8 library.
---@param text string
---@return boolean
local function isText(text)
    if not text:find("[^\1-\127]") then
        return true
    end
    for _, sequence in ipairs(SEQUENCES) do
        text = text:gsub(sequence, ".")
    end
    return not text:find("[^\1-\127]")
end

---A copy that every host encodes alike. What JSON cannot hold would spoil the batch around it.
---@param host detent.Host
---@param value any
---@param empty string Stands for an empty table.
---@param name any
---@param depth integer
---@return any
local function plain(host, value, empty, name, depth)
    local kind, fault = type(value), nil
    if kind == "string" then
        fault = not isText(value) and "is not UTF-8 text"
    elseif kind == "number" then
        fault = value - value ~= 0 and "is not a finite number"
    elseif kind == "table" then
        fault = depth > DEPTH_MAX and "is nested too deeply, or holds itself"
    elseif kind ~= "boolean" then
        value = host.convert and host.convert(value)
        fault = not value and "is a " .. kind .. ", which JSON cannot hold"
    end
    if fault then
        error('"' .. tostring(name) .. '" ' .. fault .. ".", 0)
    elseif type(value) ~= "table" then
        return value
    end
    local copy, count, named = {}, 0, 0
    for key, member in pairs(value) do
        local isNamed = type(key) == "string"
        copy[plain(host, key, empty, name, depth + 1)] = plain(host, member, empty, isNamed and key or name, depth + 1)
        count, named = count + 1, named + (isNamed and 1 or 0)
    end
    for i = 1, named < count and count or 0 do
        if copy[i] == nil then
            error('"' .. tostring(name) .. '" is neither a list without gaps nor a table of names.', 0)
        end
    end
    return count == 0 and empty or copy
end

---@param host detent.Host
---@param value table
---@param marker string Letters and digits that no player can know.
---@return string? json
---@return detent.Problem? problem
function wire.encode(host, value, marker)
    if next(value) == nil then
        return "{}"
    end
    -- Luanti writes an empty table as null, which would turn "no tags" into "leave the tags".
    local ok, json = pcall(function()
        local text = assert(host.encode(plain(host, value, marker, "the request", 1)))
        return (text:gsub('"' .. marker .. '"', "[]"))
    end)
    if ok then
        return json
    end
    return nil, wire.problem(400, "wrong_type", tostring(json))
end

---@param value any
---@return string
function wire.escape(value)
    return (tostring(wire.id(value)):gsub("[^A-Za-z0-9._~-]", function(byte)
        return string.format("%%%02X", byte:byte())
    end))
end

---Such as "/worlds/a%20b". URLs drop the segments "." and "..", and an empty one is another route.
---@param noun string
---@param id any
---@return string
function wire.path(noun, id)
    if type(wire.id(id)) ~= "string" or wire.id(id):find("^%.?%.?$") then
        error("A URL cannot name the " .. noun .. ' "' .. tostring(id) .. '".', 3)
    end
    return "/" .. noun .. "s/" .. wire.escape(id)
end

---@param fields table<string, any>?
---@return string
function wire.query(fields)
    local parts = {}
    for name, value in pairs(fields or {}) do
        local items = {}
        if type(value) ~= "table" then
            value = { value }
        end
        for i, item in ipairs(value.x and { value.x, value.y, value.z or 0 } or value) do
            items[i] = wire.escape(item)
        end
        parts[#parts + 1] = wire.escape(name) .. "=" .. table.concat(items, ",")
    end
    table.sort(parts)
    return #parts > 0 and "?" .. table.concat(parts, "&") or ""
end

---@param response detent.HostResponse
---@param wanted string
---@return string?
local function header(response, wanted)
    for name, value in pairs(type(response.headers) == "table" and response.headers or {}) do
        if tostring(name):lower() == wanted then
            return tostring(value)
        end
    end
    return nil
end

---@param answer table
---@param list string
---@return boolean
local function hasList(answer, list)
    if type(answer[list]) ~= "table" or type(answer.cursor) ~= "string" then
        return false
    end
    for _, item in pairs(answer[list]) do
        if type(item) ~= "table" then
            return false
        end
    end
    return true
end

---@param document any
---@param status integer? The response's, if this is not one result of a batch.
---@return detent.Problem
function wire.readProblem(document, status)
    document = type(document) == "table" and document or {}
    status = status or tonumber(document.status) or 0
    if type(document.code) ~= "string" then
        -- A proxy's page, or a host that drops the body. After a 200 that was cut short, try again.
        local detail = "The answer (HTTP " .. status .. ") is not Detent's."
        return wire.problem(status < 300 and 0 or status, "bad_answer", detail)
    end
    local problem = wire.merge(document, wire.problem(status, document.code, tostring(document.detail)))
    problem.retryAfterMs = tonumber(document.retryAfterMs)
    return problem
end

---@param host detent.Host
---@param response detent.HostResponse
---@param list string? The list that the answer must have, with a cursor.
---@return table? answer
---@return detent.Problem? problem
function wire.read(host, response, list)
    local status = math.floor(tonumber(response.status) or 0)
    if status < 100 then
        return nil, wire.problem(0, "no_answer", "No answer from Detent: " .. tostring(response.body or "no connection"))
    end
    local ok, answer = pcall(host.decode, response.body or "")
    if status < 300 and ok and type(answer) == "table" and (not list or hasList(answer, list)) then
        answer.etag = header(response, "etag")
        return answer
    end
    local problem = wire.readProblem(status >= 300 and answer, status)
    local seconds = tonumber(header(response, "retry-after") or "")
    problem.retryAfterMs = problem.retryAfterMs or (seconds and seconds * 1000)
    return nil, problem
end

return wire
