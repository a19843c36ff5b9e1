-- For scripts and tools, on LuaSocket and dkjson. LuaSocket waits for each answer inside `update`,
-- so a game gives `detent.connect` a host of its own instead.
local detent = require("detent")
local http = require("socket.http")
local json = require("dkjson")
local ltn12 = require("ltn12")
local socket = require("socket")
local wire = require("detent.wire")

---@type detent.Host
local host = {
    encode = json.encode,
    decode = json.decode,
    longPolls = 0,
    now = function()
        return socket.gettime() * 1000
    end,
    request = function(request, respond)
        local chunks = {}
        http.TIMEOUT = request.timeoutMs / 1000
        local ok, status, headers = http.request({
            method = request.method,
            url = request.url,
            headers = wire.merge(request.headers, { ["Content-Length"] = request.body and #request.body }),
            source = request.body and ltn12.source.string(request.body),
            sink = ltn12.sink.table(chunks),
            redirect = false,
        })
        respond(ok and { status = status, body = table.concat(chunks), headers = headers } or { status = 0, body = status })
    end,
}

return wire.merge(detent, {
    ---@param url string
    ---@param options detent.Options?
    ---@return detent.Service
    connect = function(url, options)
        return detent.connect(url, host, options)
    end,
})
