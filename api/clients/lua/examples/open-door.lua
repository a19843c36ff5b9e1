-- Presses a world's door, and prints what happens. DETENT_KEY holds the key, if there is one.
--
--     lua open-door.lua http://127.0.0.1:7770 demo
local detent = require("detent.hosts.luasocket")
local socket = require("socket")

if #arg ~= 2 then
    io.stderr:write("usage: open-door.lua URL WORLD\n")
    os.exit(2)
end

local service = detent.connect(arg[1], { token = os.getenv("DETENT_KEY") })
service:world(arg[2]):press("door", { actor = "ada" }, function(answer, problem)
    if problem then
        io.stderr:write(problem.detail, "\n")
        os.exit(1)
    end
    print(answer.text or (detent.decodeDoor(answer.object.value).open and "The door is open." or "The door is shut."))
    os.exit(0)
end)

while true do
    service:update()
    socket.sleep(0.02)
end
