-- For a Luanti mod, which hands over what `core.request_http_api` gave it.
local detent = require("detent")
local wire = require("detent.wire")

---@param http table
---@param url string
---@return detent.Host
local function hostOf(http, url)
    local prefix = url:match("^%s*(.-)/*%s*$") .. "/v1/"
    return {
        encode = core.write_json,
        decode = core.parse_json,
        pageSize = 500,
        now = function()
            return core.get_us_time() / 1000
        end,
        unique = function()
            return core.sha1(assert(SecureRandom(), "There is no source of random bytes."):next_bytes(20))
        end,
        log = function(text)
            core.log("warning", text)
        end,
        request = function(request, respond)
            -- Other mods can reach this function, and must not get the whole network with it.
            local address = request.url
            assert(address:sub(1, #prefix) == prefix, "That address is not Detent's.")
            -- Luanti reuses curl's handles without resetting the method. After a DELETE, later
            -- requests of any mod would be sent as DELETE too.
            if request.method ~= "GET" and request.method ~= "POST" then
                local problem = { code = "method_not_allowed", detail = "Luanti can safely send only GET and POST." }
                return respond({ status = 405, body = core.write_json(problem) })
            end
            local headers = {}
            for name, value in pairs(request.headers) do
                headers[#headers + 1] = name .. ": " .. value
            end
            http.fetch({
                url = address,
                method = request.method,
                -- Without data, curl would read a POST's body from the server's standard input.
                data = request.method == "POST" and ((request.body or "") ~= "" and request.body or "{}") or nil,
                extra_headers = headers,
                timeout = math.ceil(request.timeoutMs / 1000),
            }, function(result)
                respond(result.succeeded and { status = result.code, body = result.data }
                    or { status = 0, body = result.timeout and "timed out" or nil })
            end)
        end,
    }
end

return wire.merge(detent, {
    ---@param url string
    ---@param http table
    ---@param options detent.Options?
    ---@return detent.Service
    connect = function(url, http, options)
        local service = detent.connect(url, hostOf(http, url), options)
        core.register_globalstep(function()
            service:update()
        end)
        return service
    end,
})
