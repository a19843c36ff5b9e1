-- A client of Detent for hosts that have only HTTP. The game calls `service:update()` in each
-- frame, and nothing else sends, waits or calls back.
local Http = require("detent.http")
local World = require("detent.world")
local wire = require("detent.wire")
local words = require("detent.words")

---@class detent.Service
---@field private http detent.Http
---@field private worlds table<string, detent.World>
---@field private isUpdating? boolean
local Service = {}
Service.__index = Service

function Service:update()
    if not self.isUpdating then
        self.isUpdating = true
        self.http.loop:guard(self.http.update, self.http)
        self.isUpdating = false
    end
end

---@param id detent.Id
---@return detent.World world The same one for the same id.
function Service:world(id)
    local path = "/v1" .. wire.path("world", id)
    local world = self.worlds[path] or World.new(self.http, id, path)
    self.worlds[path] = world
    return world
end

---Stores a world document as a level's next revision. An equal one keeps its number.
---@param id string
---@param document table|string
---@param done detent.Done?
function Service:putLevel(id, document, done)
    local path = "/v1" .. wire.path("level", id)
    self:request({ method = "POST", path = path, body = document, isRepeatable = true, extraMs = 60000 }, done)
end

---Calls any route, such as `{method = "GET", path = "/v1/worlds"}`.
---@param request detent.Request
---@param done detent.Done?
function Service:request(request, done)
    self.http:request(wire.merge({ isSafe = request.method == "GET" }, request), done)
end

local detent = { decodeDoor = words.decodeDoor, decodeLever = words.decodeLever, decodePickup = words.decodePickup }

---@param url string Such as "http://127.0.0.1:7770".
---@param host detent.Host
---@param options detent.Options?
---@return detent.Service
function detent.connect(url, host, options)
    local address = tostring(url):match("^%s*(https?://%S-[^%s/])/*%s*$")
    if not address then
        error('Not an http or https address: "' .. tostring(url) .. '".', 2)
    end
    for _, name in ipairs({ "request", "encode", "decode", "now" }) do
        if type(host) ~= "table" or not host[name] then
            error('The host has no function "' .. name .. '".', 2)
        end
    end
    -- A world that nothing uses any more is let go.
    local worlds = setmetatable({}, { __mode = "v" })
    return setmetatable({ http = Http.new(address, host, options or {}), worlds = worlds }, Service)
end

return detent
