-- Connects the map to one Detent world, and gives other mods the global `detent`.
local http = core.request_http_api and core.request_http_api()
if not http then
    error("The mod detent needs HTTP. Add this line to minetest.conf: secure.http_mods = detent", 0)
end

local folder = core.get_modpath(core.get_current_modname())
local CONSUMER = "luanti"

---@param name string
---@return string?
local function setting(name)
    return (core.settings:get(name) or ""):match("^%s*(%S.-)%s*$")
end

local library = dofile(folder .. "/detent.lua")
local url = setting("secure.detent.url") or "http://127.0.0.1:7770"
---@type detent.Service
local service = library.connect(url, http, { token = setting("secure.detent.key") or os.getenv("DETENT_KEY") })
local world = service:world(setting("detent.world") or "luanti")
local nodes = dofile(folder .. "/nodes.lua")(world)
local book = dofile(folder .. "/loot.lua")

detent = {
    service = service,
    world = world,
    bind = nodes.bind,
    decodeDoor = library.decodeDoor,
    decodeLever = library.decodeLever,
    decodePickup = library.decodePickup,
}

local lastCause, isCreating
---@param status detent.Status
---@param cause detent.Problem?
local function onStatus(status, cause)
    local code = cause and cause.code
    if code == "unknown_world" and not isCreating then
        isCreating = true
        world:apply({ consumers = { CONSUMER } }, { ifNoneMatch = "*" }, function(_, problem)
            isCreating = false
            if problem and problem.code ~= "precondition_failed" then
                core.log("warning", "detent: cannot create the world: " .. problem.detail)
            end
        end)
    elseif status == "live" then
        core.log("action", "detent: in step with the world " .. world.id)
    elseif cause and code ~= lastCause then
        core.log("warning", "detent: " .. status .. ", " .. code .. ": " .. cause.detail)
    end
    lastCause = code
end

local function follow()
    local lastProblem
    world:consumer(CONSUMER):follow(book, function(problem, hasStopped)
        if hasStopped then
            follow()
        elseif problem.code == "book_failed" and problem.detail ~= lastProblem then
            -- The subscription reports an outage.
            lastProblem = problem.detail
            core.log("error", "detent: " .. problem.detail)
        end
    end)
end

local subscription = world:subscribe({ onStatus = onStatus, outlivesWorld = true })
detent.mirror = subscription.mirror
nodes.follow(subscription)
-- The world may be another's, or new. This goes out ahead of any press, so no grant is missed.
subscription.mirror:on("snapshot", function()
    world:consumer(CONSUMER):create()
end)
follow()
dofile(folder .. "/samples.lua")
