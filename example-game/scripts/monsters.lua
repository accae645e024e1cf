-- What the scripts of monsters and lairs share.

local monsters = {}

--- How far wolves and boars roam from the middle of the meadow.
monsters.RANGE = 18

--- A random number from `-most` to `most`.
---@param most number
---@return number
function monsters.spread(most)
    return (math.random() * 2 - 1) * most
end

return monsters
