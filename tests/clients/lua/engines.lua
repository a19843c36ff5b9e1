-- Imitations of FiveM and Roblox, written from FiveM's source and Roblox's reference. Each loads
-- the file that pack.sh wrote, among only the globals that its engine has.
local dkjson, socket = require("dkjson"), require("socket")

local engines = { clock = socket.gettime, requests = {} }
local threads, transfers, heartbeats = {}, {}, {}

local function resume(thread, ...)
    local ok, dueAt = coroutine.resume(thread, ...)
    assert(ok, dueAt)
    threads[thread] = dueAt
end

local function spawn(work)
    resume(coroutine.create(work))
end

local function wait(seconds)
    coroutine.yield(engines.clock() + seconds)
end

-- HTTP/1.0 on loopback, whose answer ends where the connection does.
local function fetch(method, url, headers, body, patience, finish)
    local port, target = assert(url:match("^http://127%.0%.0%.1:(%d+)(/.*)$"))
    local lines = { method .. " " .. target .. " HTTP/1.0", "Host: 127.0.0.1", "Content-Length: " .. #body }
    for name, value in pairs(headers) do
        lines[#lines + 1] = name .. ": " .. value
    end
    local transfer = { text = "", endsAt = engines.clock() + patience, finish = finish, isPoll = target:find("waitMs") }
    transfer.link = socket.connect("127.0.0.1", port)
    if transfer.link then
        transfer.link:send(table.concat(lines, "\r\n") .. "\r\n\r\n" .. body)
        transfer.link:settimeout(0)
    end
    transfers[transfer] = true
    table.insert(engines.requests, engines.clock())
end

local function advance(transfer)
    if transfer.link then
        local whole, why, part = transfer.link:receive("*a")
        transfer.text = transfer.text .. (whole or part)
        if why == "timeout" and engines.clock() < transfer.endsAt then
            return
        end
        transfer.link:close()
    end
    transfers[transfer] = nil
    local status, head, body = transfer.text:match("^HTTP/1%.%d (%d+)(.-)\r\n\r\n(.*)$")
    local headers = {}
    for name, value in (head or ""):gmatch("\r\n(.-): ([^\r]*)") do
        headers[name] = value
    end
    transfer.finish(tonumber(status), body, headers)
end

local function keysOf(set)
    local keys = {}
    for key in pairs(set) do
        keys[#keys + 1] = key
    end
    return keys
end

--- Returns whether a request that is no long poll is still under way.
function engines.carry()
    local isBusy = false
    for _, transfer in ipairs(keysOf(transfers)) do
        advance(transfer)
        isBusy = isBusy or (transfers[transfer] and not transfer.isPoll)
    end
    return isBusy
end

function engines.frame()
    engines.carry()
    for _, thread in ipairs(keysOf(threads)) do
        if threads[thread] <= engines.clock() then
            resume(thread)
        end
    end
    for _, heartbeat in ipairs(heartbeats) do
        spawn(heartbeat)
    end
end

local function globals(own)
    for name in ("assert error ipairs math next pairs pcall print select setmetatable string table tonumber tostring type xpcall")
        :gmatch("%S+") do
        own[name] = own[name] or _G[name]
    end
    own.unpack = unpack
    own.debug = { traceback = debug.traceback }
    return own
end

local function run(file, environment)
    return assert(loadfile(file, "t", environment))()
end

-- An engine's own type is opaque to the library.
local kinds = setmetatable({}, { __mode = "k" })
local function opaque(kind, fields)
    local value = newproxy and newproxy(true) or io.tmpfile()
    debug.setmetatable(value, { __index = fields })
    kinds[value] = kind
    return value
end
local function typeof(value)
    return kinds[value] or type(value)
end

--- `isOld` is a server from before error bodies were passed on.
function engines.fivem(file, isOld)
    local environment = globals({
        os = os,
        type = typeof,
        json = { encode = dkjson.encode, decode = dkjson.decode },
        vector3 = function(x, y, z) return opaque("vector3", { x = x, y = y, z = z }) end,
        GetGameTimer = function() return math.floor(engines.clock() * 1000) end,
        GetConvar = function(name, default) return os.getenv(name:upper()) or default end,
        IsDuplicityVersion = function() return true end,
        Citizen = {
            CreateThreadNow = spawn,
            CreateThread = function(work) threads[coroutine.create(work)] = 0 end,
            Wait = function(ms) wait(ms / 1000) end,
        },
        PerformHttpRequest = function(url, callback, method, data, headers)
            assert(#keysOf(transfers) < 8, "a ninth connection would have to wait")
            fetch(method, url, headers, data, 5, function(status, body, answerHeaders)
                if not status then
                    callback(0, nil, {}, "CURL error")
                elseif status >= 400 then
                    callback(status, nil, {}, "HTTP " .. status .. (isOld and "" or ": " .. body))
                else
                    callback(status, body, answerHeaders)
                end
            end)
        end,
    })
    run(file, environment)
    return environment.Detent, environment
end

function engines.roblox(file)
    local HttpService, RunService = {}, { Heartbeat = {} }
    function RunService.IsServer() return true end
    function RunService.Heartbeat.Connect(_, work) heartbeats[#heartbeats + 1] = work end
    function HttpService.JSONEncode(_, value) return dkjson.encode(value) end
    function HttpService.JSONDecode(_, text) return dkjson.decode(text) or error("Can't parse JSON") end
    function HttpService.GenerateGUID() return string.format("%.6f-%s", socket.gettime(), tostring({})) end
    function HttpService.GetSecret(_, name)
        return opaque("Secret", {
            AddPrefix = function(_, prefix) return opaque("Secret", { text = prefix .. os.getenv(name:upper()) }) end,
        })
    end
    function HttpService.RequestAsync(_, options)
        local requests, thread, headers = engines.requests, coroutine.running(), {}
        assert(#requests < 500 or requests[#requests - 499] < engines.clock() - 60, "Number of requests exceeded limit")
        assert(options.Method ~= "GET" or not options.Body, "A GET has no Body")
        for name, value in pairs(options.Headers) do
            assert(name ~= "Content-Length" and name ~= "User-Agent" and name ~= "Roblox-Id", "Header is not allowed")
            headers[name] = typeof(value) == "Secret" and value.text or value
        end
        fetch(options.Method, options.Url, headers, options.Body or "", 30, function(...) resume(thread, ...) end)
        local status, body, answerHeaders = coroutine.yield()
        assert(status, "HttpError: ConnectFail")
        return { Success = status < 300, StatusCode = status, Body = body, Headers = answerHeaders }
    end
    local services = { HttpService = HttpService, RunService = RunService }
    local environment = globals({
        os = { time = os.time, clock = function() return engines.clock() end },
        game = { GetService = function(_, name) return services[name] end },
        task = { spawn = spawn, wait = wait },
        Vector3 = { new = function(x, y, z) return opaque("Vector3", { X = x, Y = y, Z = z }) end },
        typeof = typeof,
        warn = print,
    })
    return run(file, environment), environment, services
end

return engines
