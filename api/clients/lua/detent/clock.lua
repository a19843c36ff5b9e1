-- Estimates a world's time from the times in its answers.

---@class detent.Clock
---@field private isManual boolean
---@field private offset? number World time less local time; for a manual clock, world time.
---@field private bestTripMs number
local Clock = {}
Clock.__index = Clock

---@param isManual boolean
---@return detent.Clock
function Clock.new(isManual)
    return setmetatable({ isManual = isManual, bestTripMs = math.huge }, Clock)
end

---@param localMs number
---@return number?
function Clock:at(localMs)
    return self.offset and self.offset + (self.isManual and 0 or localMs)
end

---The quickest round trip wins, until a later one proves that the clocks have drifted. A time
---without `sentMs` only proves that the world has got at least that far.
---@param worldMs number
---@param receivedMs number
---@param sentMs number?
function Clock:take(worldMs, receivedMs, sentMs)
    local offset, least = self.offset, worldMs - (self.isManual and 0 or receivedMs)
    if self.isManual or not sentMs then
        self.offset = math.max(offset or least, least)
        return
    end
    local tripMs = receivedMs - sentMs
    if not offset or offset < least or offset > least + tripMs or tripMs <= self.bestTripMs then
        self.offset, self.bestTripMs = least + tripMs / 2, tripMs
    end
end

return Clock
