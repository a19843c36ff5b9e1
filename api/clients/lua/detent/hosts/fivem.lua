-- For a FiveM server script. It defines the global `Detent`, since a script returns nothing.
local detent = require("detent")
local wire = require("detent.wire")

---@type detent.Host
local host = {
    encode = json.encode,
    decode = json.decode,
    now = GetGameTimer,
    spawn = Citizen.CreateThreadNow,
    -- FiveM gives up on an answer that has not begun in 5 s, and opens 8 connections to a host.
    waitMs = 4000,
    longPolls = 4,
    unique = function()
        return string.format("%xx%xx%x", os.time(), math.random(0), math.random(0))
    end,
    convert = function(value)
        return type(value) == "vector3" and { x = value.x, y = value.y, z = value.z } or nil
    end,
    request = function(request, respond)
        PerformHttpRequest(request.url, function(status, body, headers, failure)
            -- From 400 up there is no body. Newer servers put it in the failure, after the status.
            respond({ status = status, body = body or (failure and failure:gsub("^HTTP %d+:? ?", "")), headers = headers })
        end, request.method, request.body or "", request.headers, { followLocation = false })
    end,
}

Detent = wire.merge(detent, {
    ---@param url string
    ---@param options detent.Options?
    ---@return detent.Service
    connect = function(url, options)
        if not IsDuplicityVersion() then
            error("Detent belongs in a server_script. A client must never have the key.", 2)
        end
        local service = detent.connect(url, host, options)
        Citizen.CreateThread(function()
            while true do
                service:update()
                Citizen.Wait(0)
            end
        end)
        return service
    end,
})
return Detent
