-- Ties nodes to objects. An object's id is its node's position, such as "3,9,-4".
local GROUP = "detent_bound"

---@class detent.Binding
---@field object table The fields of the object that each such node gets, such as `preset`.
---@field nodes string[] The node for each value, from 0. With two, only the lowest bit counts.

---@param position detent.Vector
---@return string
local function idOf(position)
    return string.format("%d,%d,%d", position.x, position.y, position.z)
end

---@param id string
---@return detent.Vector?
local function positionOf(id)
    local x, y, z = id:match("^(-?%d+),(-?%d+),(-?%d+)$")
    local position = x and { x = x + 0, y = y + 0, z = z + 0 }
    local isOnMap = position and math.max(math.abs(position.x), math.abs(position.y), math.abs(position.z)) < 2 ^ 15
    return isOnMap and idOf(position) == id and position or nil
end

---@param world detent.World
return function(world)
    ---@type table<string, detent.Binding>
    local bindings = {}
    ---@type detent.Subscription
    local subscription
    ---@type table<string, true>
    local pressing = {}

    ---@param id string
    local function draw(id)
        local position, object = positionOf(id), subscription.mirror.objects[id]
        local node = position and object and core.get_node_or_nil(position)
        local binding = node and bindings[node.name]
        if not node or not binding then
            return
        end
        core.get_meta(position):set_int("detent_spawned", 1)
        -- A pickup's lowest bit is set only for a moment. From then on it is disabled.
        local value = object.kind == "pickup" and object.phase == "disabled" and 1 or object.value
        local name = binding.nodes[value % #binding.nodes + 1]
        if name ~= node.name then
            node.name = name
            core.swap_node(position, node)
        end
    end

    ---@param position detent.Vector
    ---@param name string
    local function spawn(position, name)
        local operation = table.copy(bindings[name].object)
        operation.op, operation.object, operation.ifNoneMatch = "spawn", idOf(position), "*"
        world:call(operation, function(_, problem)
            if problem and problem.code ~= "precondition_failed" then
                core.log("warning", "detent: cannot spawn " .. operation.object .. ": " .. problem.detail)
            end
        end)
    end

    ---@param position detent.Vector
    local function remove(position)
        world:remove(idOf(position), function(_, problem)
            if problem and problem.code ~= "unknown_object" then
                core.log("warning", "detent: cannot remove " .. idOf(position) .. ": " .. problem.detail)
            end
        end)
    end

    ---@param position detent.Vector
    ---@param node {name: string}
    ---@param actor string
    local function press(position, node, actor)
        -- One at a time for each player, so that a fast clicker cannot fill the outbox.
        if pressing[actor] then
            return
        elseif subscription.status ~= "live" then
            return core.chat_send_player(actor, "That does not work just now. Try again soon.")
        end
        local id = idOf(position)
        -- For a node from the map generator, or one that was placed during an outage. One whose
        -- object has been removed gets no other, or a chest could be emptied twice.
        if not subscription.mirror.objects[id] and core.get_meta(position):get_int("detent_spawned") == 0 then
            spawn(position, node.name)
        end
        pressing[actor] = true
        world:press(id, { actor = actor }, function(answer, problem)
            pressing[actor] = nil
            draw(id)
            if problem then
                core.log("warning", "detent: cannot press " .. id .. ": " .. problem.detail)
                core.chat_send_player(actor, "That did not work.")
            elseif answer and answer.outcome == "refused" then
                core.chat_send_player(actor, answer.text)
            end
        end)
    end

    core.register_lbm({
        name = "detent:draw",
        nodenames = { "group:" .. GROUP },
        run_at_every_load = true,
        action = function(position)
            draw(idOf(position))
        end,
    })

    local nodes = {}

    ---Call it once the nodes are registered. It takes over their right click.
    ---@param binding detent.Binding
    function nodes.bind(binding)
        for _, name in ipairs(binding.nodes) do
            local old = core.registered_nodes[name] or error("detent.bind: there is no node " .. name, 2)
            local construct, destruct, groups = old.on_construct, old.on_destruct, table.copy(old.groups or {})
            bindings[name], groups[GROUP] = binding, 1
            core.override_item(name, {
                groups = groups,
                on_construct = function(position)
                    -- A crash can take the map back to before a node that still has its object.
                    remove(position)
                    spawn(position, name)
                    return construct and construct(position)
                end,
                on_destruct = function(position)
                    remove(position)
                    return destruct and destruct(position)
                end,
                on_rightclick = function(position, node, clicker, stack)
                    if clicker and clicker:is_player() then
                        press(position, node, clicker:get_player_name())
                    end
                    return stack
                end,
            })
        end
    end

    ---@param followed detent.Subscription
    function nodes.follow(followed)
        subscription = followed
        for _, part in ipairs({ "value", "phase" }) do
            subscription.mirror:on(part, function(object)
                draw(object.id)
            end)
        end
    end

    return nodes
end
