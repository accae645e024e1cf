local Coin = {}

function Coin:created()
    self:add_trigger(6, "Player")
    self:set_ticking(true)
    self:call_after(2, "rust")
end

function Coin:each_tick()
    self.age = self.age + 1
    self:turn_to(self.age / 4)
end

function Coin:entered_trigger(_, finder)
    finder.base:earn{ gold = 9 }
    self:destroy()
end

function Coin:rust()
    self:destroy()
end

return Coin
