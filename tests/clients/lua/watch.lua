-- The game of hosts.mjs, for any engine. It returns the function that takes a line of input.
return function(connect, worldId, token, say)
    local world = connect({ token = function() return token end }):world(worldId)
    local mirror = world:subscribe({
        onStatus = function(status, cause)
            say(cause and status .. " " .. cause.code .. ": " .. cause.detail or status)
        end,
    }).mirror
    mirror:on("value", function(object, previous, first)
        say(first and object.id .. " is " .. object.value or object.id .. " goes from " .. previous .. " to " .. object.value)
    end)
    mirror:on("removed", function(object)
        say(object.id .. " is gone")
    end)
    return function(line)
        if line:find("^token ") then
            token = line:sub(7)
            return
        end
        world:press(line, { actor = "ada" }, function(answer, problem)
            local more = answer and (answer.text or answer.item)
            say(problem and problem.code .. ": " .. problem.detail or answer.outcome .. (more and " " .. more or ""))
        end)
    end
end
