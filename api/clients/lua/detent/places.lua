-- Where things are, as the service works it out. No vector or rotation is changed in place.
local places = {}

places.ANCESTORS_MAX = 8
local ORIGIN, UNTURNED = { x = 0, y = 0, z = 0 }, { x = 0, y = 0, z = 0, w = 1 }
local PLACING = { "rotation", "facing", "parent", "local", "from", "moveStart", "moveEnd", "carrier" }

---An entry that has only points has an `origin` in place of a position.
---@param entry table
---@return detent.Frame
local function frameOf(entry)
    return { position = entry.position or entry.origin or ORIGIN, rotation = entry.rotation or UNTURNED }
end

---@param a detent.Vector
---@param ofA number
---@param b detent.Vector
---@param ofB number
---@return detent.Vector
local function mix(a, ofA, b, ofB)
    return { x = a.x * ofA + b.x * ofB, y = a.y * ofA + b.y * ofB, z = a.z * ofA + b.z * ofB }
end

---@param a detent.Vector|detent.Rotation
---@param b detent.Vector|detent.Rotation
---@return detent.Vector
local function cross(a, b)
    return { x = a.y * b.z - a.z * b.y, y = a.z * b.x - a.x * b.z, z = a.x * b.y - a.y * b.x }
end

---@param a detent.Rotation
---@param b detent.Rotation
---@return number
local function dot(a, b)
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w
end

---@param q detent.Rotation
---@param v detent.Vector
---@return detent.Vector
local function rotate(q, v)
    local once = cross(q, v)
    return mix(v, 1, mix(once, q.w, cross(q, once), 1), 2 / dot(q, q))
end

---@param outer detent.Frame
---@param inner detent.Frame
---@return detent.Frame
local function compose(outer, inner)
    local a, b = outer.rotation, inner.rotation
    local axis = mix(mix(b, a.w, a, b.w), 1, cross(a, b), 1)
    return {
        position = mix(outer.position, 1, rotate(a, inner.position), 1),
        rotation = { x = axis.x, y = axis.y, z = axis.z, w = 2 * a.w * b.w - dot(a, b) },
    }
end

---Takes an object's points from where it was to where it is.
---@param object detent.Entry
---@param before detent.Frame
---@return detent.Rotation turn
local function shiftPoints(object, before)
    local q = before.rotation
    local back = { x = -q.x, y = -q.y, z = -q.z, w = q.w }
    local shift = compose(frameOf(object), { position = rotate(back, mix(ORIGIN, 0, before.position, -1)), rotation = back })
    for _, point in ipairs(object.points or {}) do
        point.position = compose(shift, frameOf(point)).position
    end
    return shift.rotation
end

---@param object detent.Entry
---@param event detent.Event A `moved`.
function places.move(object, event)
    local before = frameOf(object)
    object[object.position and "position" or "origin"] = event.position
    for _, name in ipairs(PLACING) do
        object[name] = event[name]
    end
    shiftPoints(object, before)
end

---A child gets no event when its parent moves, so this makes its entry what a late joiner's is.
---@param child detent.Entry
---@param parent detent.Entry
function places.follow(child, parent)
    local own, outer, before = child["local"], frameOf(parent), frameOf(child)
    if not own then
        return
    end
    local after = compose(outer, frameOf(own))
    child[child.position and "position" or "origin"], child.rotation = after.position, after.rotation
    child.from = own.from and compose(outer, frameOf(own.from)) or child.from
    local turn = shiftPoints(child, before)
    child.facing = child.facing and rotate(turn, child.facing)
end

---Evenly, and the shorter way round.
---@param a detent.Rotation
---@param b detent.Rotation
---@param share number
---@return detent.Rotation
local function turnBetween(a, b, share)
    local cosine, ofA, ofB = dot(a, b), 1 - share, share
    local angle = math.acos(math.min(math.abs(cosine), 1))
    -- A slighter arc is as good as its chord, and its sine would divide badly.
    if angle >= 1e-4 then
        ofA, ofB = math.sin(ofA * angle) / math.sin(angle), math.sin(ofB * angle) / math.sin(angle)
    end
    ofB = cosine < 0 and -ofB or ofB
    local axis = mix(a, ofA, b, ofB)
    return { x = axis.x, y = axis.y, z = axis.z, w = a.w * ofA + b.w * ofB }
end

---@param object detent.Entry
---@param own table The entry, or its place in its parent.
---@param now number
---@return detent.Frame
local function frameAt(object, own, now)
    local to, starts, ends = frameOf(own), object.moveStart or 0, object.moveEnd or 0
    if not own.from or now >= ends then
        return to
    end
    local from, share = frameOf(own.from), math.max((now - starts) / (ends - starts), 0)
    return {
        position = mix(from.position, 1 - share, to.position, share),
        rotation = turnBetween(from.rotation, to.rotation, share),
    }
end

---@class detent.Location
---@field position detent.Vector
---@field rotation detent.Rotation
---@field restsAt number The world time from which neither it nor an ancestor is under way.
---@field carrier? string Who carries it. Draw it on that character.

---An object whose parent has not come yet is taken to be where its own entry says.
---@param objects table<string, detent.Entry>
---@param object detent.Entry
---@param now number
---@return detent.Location
function places.locate(objects, object, now)
    local frame, restsAt = frameOf({}), 0
    for depth = 0, places.ANCESTORS_MAX do
        local parent = depth < places.ANCESTORS_MAX and objects[object.parent]
        frame = compose(frameAt(object, parent and object["local"] or object, now), frame)
        restsAt = math.max(restsAt, object.moveEnd or 0)
        if not parent then
            break
        end
        object = parent
    end
    return { position = frame.position, rotation = frame.rotation, restsAt = restsAt, carrier = object.carrier }
end

return places
