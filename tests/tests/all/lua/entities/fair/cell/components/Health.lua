local Health = {}

function Health:hurt(blow)
    self.hp = self.hp - blow.damage
    self.all_clients:onHurt{ damage = blow.damage }
    if self.hp <= 0 then
        self.hp = 30
        self:teleport(0, 0, 0)
    end
end

return Health
