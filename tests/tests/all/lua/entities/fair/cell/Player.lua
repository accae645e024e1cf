local Player = {}

function Player:walk(step)
    self:move_to(step.x, 0, step.z)
end

function Player:dropCoin()
    local x, y, z = self:position()
    xmldef.create("Coin", {}, { position = { x + 8, y, z }, space = self:space() })
end

function Player:poison()
    if self.health:cancel_timers("hurt") == 0 then
        self.health:call_every(0.25, "hurt", { damage = 3 })
    end
end

return Player
