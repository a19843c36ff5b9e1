---@meta
-- What the engines define, for the type checker alone.

---@type any, any, any
core, ItemStack, SecureRandom = nil, nil, nil

---@type fun(original: table): table
table.copy = nil

---@type any, any, any, any, any
Citizen, GetGameTimer, IsDuplicityVersion, PerformHttpRequest, json = nil, nil, nil, nil, nil

---@type any, any, any
game, task, typeof = nil, nil, nil

---@type table, table
detent, Detent = nil, nil
