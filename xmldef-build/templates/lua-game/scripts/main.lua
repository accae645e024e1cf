-- The game's own hooks.

local main = {}

function main.started()
    xmldef.create_space("field")
end

--- Runs for a player's avatar that is in no space yet.
---@param avatar entities.Avatar
function main.place(avatar)
    avatar:enter_space(xmldef.find_space("field"))
end

return main
