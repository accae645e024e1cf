-- The game's own hooks.

local main = {}

--- The spaces that are always there. Each one's function puts into it what it starts with.
main.spaces = {
    field = function(_space) end,
}

--- Runs for a player's avatar that is in no space yet.
---@param avatar entities.Avatar
function main.place(avatar)
    avatar:enter_space(xmldef.find_space("field"))
end

return main
