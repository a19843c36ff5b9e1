-- A door and a chest that need no other mod and no image. `/giveme` hands them out.

---@param colour string
---@return string
local function paint(colour)
    return "[combine:16x16^[noalpha^[colorize:" .. colour .. ":255"
end

---@param name string
---@param colour string
---@param box number[]
---@param definition table
local function register(name, colour, box, definition)
    definition.tiles, definition.drawtype = { paint(colour) }, "nodebox"
    definition.node_box = { type = "fixed", fixed = box }
    definition.paramtype, definition.paramtype2 = "light", "facedir"
    definition.groups = { oddly_breakable_by_hand = 2, not_in_creative_inventory = definition.description and 0 or 1 }
    core.register_node(name, definition)
end

register("detent:door", "#8b5a2b", { -0.5, -0.5, -0.5, 0.5, 1.5, -0.375 }, { description = "Detent Door" })
register("detent:door_open", "#8b5a2b", { -0.5, -0.5, -0.5, -0.375, 1.5, 0.5 }, { drop = "detent:door" })
detent.bind({ object = { preset = "door" }, nodes = { "detent:door", "detent:door_open" } })

-- A chest drops nothing, since each one that is placed is full.
register("detent:chest", "#d4a017", { -0.4, -0.5, -0.3, 0.4, 0.1, 0.3 }, { description = "Detent Chest", drop = "" })
register("detent:chest_empty", "#5c4a1e", { -0.4, -0.5, -0.3, 0.4, -0.2, 0.3 }, { drop = "" })
core.register_craftitem("detent:gem", { description = "Gem", inventory_image = paint("#d0203a") })
detent.bind({
    object = { preset = "pickup", mode = "disable", item = core.settings:get("detent.chest_item") or "detent:gem" },
    nodes = { "detent:chest", "detent:chest_empty" },
})
