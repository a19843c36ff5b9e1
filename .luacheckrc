-- The library may use only what Lua 5.1 to 5.4 and LuaJIT all have.
std = "min"
max_line_length = 130
self = false
include_files = { "api/**/*.lua", "api/**/*.rockspec", "tests/**/*.lua", ".luacheckrc" }
exclude_files = { "**/*.d.lua" }

local luanti = {
    globals = { "detent" },
    read_globals = { "core", "ItemStack", "SecureRandom", table = { fields = { "copy" } } },
}
files["api/clients/lua/luanti"] = luanti
files["api/clients/lua/detent/hosts/luanti.lua"] = luanti
files["api/clients/lua/detent/hosts/roblox.lua"] = { read_globals = { "game", "task", "typeof", "warn" } }
files["api/clients/lua/detent/hosts/fivem.lua"] = {
    globals = { "Detent" },
    read_globals = { "Citizen", "GetGameTimer", "IsDuplicityVersion", "PerformHttpRequest", "json" },
}
files["tests/clients/lua"] = { std = "max" }
files["tests/clients/lua/luanti"] = { globals = { "core" }, read_globals = { "ItemStack" } }
