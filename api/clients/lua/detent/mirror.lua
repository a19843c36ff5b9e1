-- A copy of a world's objects, kept in step by pages, events and answers. It does no I/O.
local Clock = require("detent.clock")
local places = require("detent.places")

---@class detent.Mirror
---@field objects table<string, detent.Entry> By id. Read it, and do not change it.
---@field cursor? string Where to go on. There is none until a snapshot is whole.
---@field private loop detent.Loop
---@field private clock detent.Clock
---@field private listeners table<string, function[]>
---@field private children table<string, table<string, true>>
---@field private deliveredAt table<string, integer> The mark at which each was first delivered.
---@field private marks integer
---@field private snapshotMark integer
local Mirror = {}
Mirror.__index = Mirror

local STATE = { "value", "phase", "phaseStart", "phaseEnd", "serial" }

---@param loop detent.Loop
---@return detent.Mirror
function Mirror.new(loop)
    return setmetatable({
        objects = {},
        loop = loop,
        clock = Clock.new(false),
        listeners = { defined = {}, value = {}, phase = {}, moved = {}, removed = {}, snapshot = {}, event = {} },
        children = {},
        deliveredAt = {},
        marks = 0,
        snapshotMark = 0,
    }, Mirror)
end

---@param name string
---@param listener function
---@return fun() stop
---@overload fun(self, name: "defined"|"removed", listener: fun(object: detent.Entry, cause: detent.Cause)): fun()
---@overload fun(self, name: "value", listener: fun(object: detent.Entry, previous: integer, first: boolean)): fun()
---@overload fun(self, name: "phase", listener: fun(object: detent.Entry, previous: string, first: boolean)): fun()
---@overload fun(self, name: "moved", listener: fun(object: detent.Entry)): fun()
---@overload fun(self, name: "event", listener: fun(event: detent.Event)): fun()
function Mirror:on(name, listener)
    if not self.listeners[name] then
        error('A mirror has no callback "' .. tostring(name) .. '".', 2)
    end
    table.insert(self.listeners[name], listener)
    return function()
        -- A new list, since the old one may be in the middle of being called.
        local others = {}
        for _, other in ipairs(self.listeners[name]) do
            others[#others + 1] = other ~= listener and other or nil
        end
        self.listeners[name] = others
    end
end

---@return number? worldMs Nothing before the first answer.
function Mirror:now()
    return self.clock:at(self.loop:now())
end

---Milliseconds left of the object's phase: 0 if it has no deadline.
---@param object detent.State
---@return number
function Mirror:countdown(object)
    local length = math.max(object.phaseEnd - object.phaseStart, 0)
    return math.min(math.max(object.phaseEnd - (self:now() or -math.huge), 0), length)
end

---Where an object is just now, if it has a position.
---@param object detent.Entry
---@return detent.Location?
function Mirror:locate(object)
    return object.position and places.locate(self.objects, object, self:now() or math.huge)
end

---Starts over after an outage. Unless it is resumed, the pages of a snapshot follow.
---@param isResumed boolean
---@param isManual boolean
function Mirror:begin(isResumed, isManual)
    self.clock, self.snapshotMark = Clock.new(isManual), self.marks
    self.cursor = isResumed and self.cursor or nil
end

---@param worldMs any
---@param sentMs number?
function Mirror:takeTime(worldMs, sentMs)
    if type(worldMs) == "number" then
        self.clock:take(worldMs, self.loop:now(), sentMs)
    end
end

---@param entries detent.Entry[]
---@param cursor string? Given with the last page.
function Mirror:takePage(entries, cursor)
    for _, entry in ipairs(entries) do
        self:deliver(entry, "snapshot")
    end
    if not cursor then
        return
    end
    local missing = {}
    for id, mark in pairs(self.deliveredAt) do
        missing[#missing + 1] = mark <= self.snapshotMark and id or nil
    end
    table.sort(missing)
    for _, id in ipairs(missing) do
        self:remove(id, "snapshot")
    end
    self.cursor = cursor
    self:emit("snapshot")
end

---@param events detent.Event[]
---@param cursor string?
function Mirror:takeEvents(events, cursor)
    for _, event in ipairs(events) do
        local object, cause = self.objects[event.object], event.cause == "view" and "view" or "change"
        if event.type == "spawned" and event.entry then
            self:spawn(event.entry, cause)
        elseif object and event.type == "state" then
            self:update(object, event)
        elseif object and event.type == "removed" then
            self:remove(object.id, cause)
        elseif object and event.type == "moved" then
            self:hang(object, nil)
            places.move(object, event)
            self:hang(object, true)
            self:announce(self:bringAlong(object, { object }, 0))
        end
        self:emit("event", event)
    end
    self.cursor = cursor or self.cursor
end

---Take a mark before a request leaves, and pass it to `takeAnswer`.
---@return integer
function Mirror:mark()
    return self.marks
end

---Serials start again when an object is made anew, so one delivered since `mark` is left alone.
---@param answer table
---@param mark integer
function Mirror:takeAnswer(answer, mark)
    local state = answer.object
    if type(state) == "table" and (self.deliveredAt[state.id] or math.huge) <= mark then
        self:update(self.objects[state.id], state)
    end
end

---Calls no listener from now on, even in the middle of a page.
function Mirror:silence()
    for _, listeners in pairs(self.listeners) do
        for i = #listeners, 1, -1 do
            listeners[i] = nil
        end
    end
end

---@private
---@param name string
---@param ... any
function Mirror:emit(name, ...)
    for _, listener in ipairs(self.listeners[name]) do
        self.loop:call(listener, ...)
    end
end

---@private
---@param moved detent.Entry[]
function Mirror:announce(moved)
    for _, object in ipairs(moved) do
        self:emit("moved", object)
    end
end

---@private
---@param object detent.Entry?
---@param isHanging true?
function Mirror:hang(object, isHanging)
    if object and object.parent then
        local siblings = self.children[object.parent] or {}
        siblings[object.id] = isHanging
        self.children[object.parent] = next(siblings) and siblings
    end
end

---@private
---@param parent detent.Entry
---@param family detent.Entry[] Gets the descendants.
---@param depth integer In the middle of a snapshot, old and new entries can make a ring.
---@return detent.Entry[] family
function Mirror:bringAlong(parent, family, depth)
    for id in pairs(depth < places.ANCESTORS_MAX and self.children[parent.id] or {}) do
        local child = self.objects[id]
        places.follow(child, parent)
        family[#family + 1] = child
        self:bringAlong(child, family, depth + 1)
    end
    return family
end

---@private
---@param object detent.Entry
---@param cause detent.Cause
function Mirror:define(object, cause)
    self:hang(self.objects[object.id], nil)
    self.objects[object.id] = object
    self:hang(object, true)
    local descendants = self:bringAlong(object, {}, 0)
    self:emit("defined", object, cause)
    self:announce(descendants)
end

---@private
---@param object detent.Entry
---@param cause detent.Cause
function Mirror:deliver(object, cause)
    self.marks = self.marks + 1
    self.deliveredAt[object.id] = self.marks
    self:define(object, cause)
    self:emit("value", object, object.value, true)
    self:emit("phase", object, object.phase, true)
end

---@private
---@param entry detent.Entry
---@param cause detent.Cause
function Mirror:spawn(entry, cause)
    local known, object = self.objects[entry.id], {}
    for name, value in pairs(entry) do
        object[name] = value
    end
    if not known then
        return self:deliver(object, cause)
    end
    for _, name in ipairs(STATE) do
        object[name] = known[name]
    end
    self:define(object, cause)
    self:update(object, entry)
end

---@private
---@param object detent.Entry
---@param state table
function Mirror:update(object, state)
    if (state.serial or 0) <= object.serial then
        return
    end
    local value, phase = object.value, object.phase
    local isRetimed = state.phaseStart ~= object.phaseStart or state.phaseEnd ~= object.phaseEnd
    for _, name in ipairs(STATE) do
        object[name] = state[name]
    end
    if object.value ~= value then
        self:emit("value", object, value, false)
    end
    if object.phase ~= phase or isRetimed then
        self:emit("phase", object, phase, false)
    end
end

---@private
---@param id string
---@param cause detent.Cause
function Mirror:remove(id, cause)
    local object = self.objects[id]
    self.objects[id], self.deliveredAt[id] = nil, nil
    self:hang(object, nil)
    self:emit("removed", object, cause)
end

return Mirror
