-- For a ModuleScript on a Roblox server.
local detent = require("detent")
local wire = require("detent.wire")

local HttpService, RunService = game:GetService("HttpService"), game:GetService("RunService")

---@type detent.Host
local host = {
    spawn = task.spawn,
    log = warn,
    -- A server may make 500 requests a minute, and the rest of the game needs some of them.
    requestsPerMinute = 300,
    pageSize = 500,
    waitMs = 20000,
    longPolls = 2,
    encode = function(value)
        return HttpService:JSONEncode(value)
    end,
    decode = function(text)
        return HttpService:JSONDecode(text)
    end,
    now = function()
        return os.clock() * 1000
    end,
    unique = function()
        return HttpService:GenerateGUID(false)
    end,
    convert = function(value)
        return typeof(value) == "Vector3" and { x = value.X, y = value.Y, z = value.Z } or nil
    end,
    request = function(request, respond)
        if typeof(request.token) == "Secret" then
            request.headers.Authorization = request.token:AddPrefix("Bearer ")
        end
        task.spawn(function()
            local options = { Url = request.url, Method = request.method, Headers = request.headers, Body = request.body }
            local ok, result = pcall(HttpService.RequestAsync, HttpService, options)
            respond(ok and { status = result.StatusCode, body = result.Body, headers = result.Headers }
                or { status = 0, body = tostring(result) })
        end)
    end,
}

return wire.merge(detent, {
    ---@param url string
    ---@param options (detent.Options|{requestsPerMinute: number})?
    ---@return detent.Service
    connect = function(url, options)
        if not RunService:IsServer() then
            error("Detent belongs in a server's Script. A client must never have the key.", 2)
        end
        local paced = wire.merge(host, { requestsPerMinute = options and options.requestsPerMinute })
        local service = detent.connect(url, paced, options)
        RunService.Heartbeat:Connect(function()
            service:update()
        end)
        return service
    end,
})
