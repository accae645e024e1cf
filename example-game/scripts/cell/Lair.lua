-- Stocks a space with monsters: the meadow with wolves and boars, and a dungeon with ghouls.

local monsters = require("monsters")

local MONSTERS_IN_THE_MEADOW = 12
local SECONDS_TO_BREED = 0.5
local TREASURES = { "sword", "bread", "shield" }

---@param space integer
---@param kind string
---@param x number
---@param z number
local function spawn(space, kind, x, z)
    local values = { kind = kind, treasure = TREASURES[math.random(#TREASURES)] }
    xmldef.create("Monster", values, { space = space, position = { x, 0, z } })
end

---@class cell.Lair: entities.Lair
local Lair = {}

function Lair:created()
    self.cell:breed()
    self:call_every(SECONDS_TO_BREED, "breed")
end

function Lair:breed()
    local space = self:space()
    if not space then
        return
    end
    if xmldef.is_instance(space) then
        for z = 8, 24, 8 do
            spawn(space, "ghoul", 0, z)
        end
        -- A dungeon is stocked only once.
        self:destroy()
        return
    end
    for _ = #xmldef.members(space, "Monster") + 1, MONSTERS_IN_THE_MEADOW do
        local kind = math.random(2) == 1 and "wolf" or "boar"
        spawn(space, kind, monsters.spread(monsters.RANGE), monsters.spread(monsters.RANGE))
    end
end

return Lair
