-- An avatar's gold and energy. Each method is one turn: if it fails or raises, all that it did is undone.

local GOLD_PER_DIG = 10
local SECONDS_TO_RECOVER = 30

---@class base.Avatar: entities.Avatar
local Avatar = {}

---@return world.Find? find, world.DigError? error
function Avatar:dig()
    if self.energy == 0 then
        return nil, "TooTired"
    end
    self.energy = self.energy - 1
    self.gold = self.gold + GOLD_PER_DIG
    -- A stored timer is saved with the avatar, so it outlives a logout and a restart.
    self:call_after_stored(SECONDS_TO_RECOVER, "recover")
    return { gold = GOLD_PER_DIG }
end

function Avatar:recover()
    self.energy = self.energy + 1
end

return Avatar
