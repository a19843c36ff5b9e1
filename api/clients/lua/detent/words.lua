-- What a state word means. Lua 5.1 has no bit operators, so this divides.
local words = {}

---@param value integer
---@return {open: boolean, locked: boolean}
function words.decodeDoor(value)
    return { open = value % 2 == 1, locked = value % 4 >= 2 }
end

---@param value integer
---@param positions integer
---@return integer position From 0, or -1 if the word is not one of the lever's positions.
function words.decodeLever(value, positions)
    return value >= 0 and value < positions and value or -1
end

---@param value integer
---@return {taken: boolean, count: integer}
function words.decodePickup(value)
    return { taken = value % 2 == 1, count = math.floor(value / 2) % 0x40000000 }
end

return words
