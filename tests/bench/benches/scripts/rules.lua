-- The same functions run on entities and on plain tables.

local Sheep = {}

function Sheep:heal(arguments)
    self.hp = self.hp + arguments.amount
end

function Sheep:each_tick(seconds)
    self.hunger = self.hunger + 1
    if self.hunger > 20 and self.hp > 0 then
        self.hunger = 0
        self.speed = -self.speed
    end
    local x, y, z = self:position()
    self:move_to(x + self.speed * seconds, y, z)
end

local chores = {}

function chores.read(flock)
    local total = 0
    for index = 1, #flock do
        local sheep = flock[index]
        total = total + sheep.hp + sheep.hunger + sheep.wool + sheep.age
    end
    return total
end

function chores.write(flock)
    for index = 1, #flock do
        local sheep = flock[index]
        sheep.hp, sheep.hunger, sheep.wool, sheep.age = index, index, index, index
    end
end

function chores.call(flock)
    for index = 1, #flock do
        flock[index].cell:heal{ amount = 1 }
    end
end

--- For plain tables, which no world ticks.
function chores.tick(flock)
    for index = 1, #flock do
        flock[index]:each_tick(0.05)
    end
end

local Plain = { heal = Sheep.heal, each_tick = Sheep.each_tick }
Plain.__index = Plain

function Plain:position()
    return self.x, self.y, self.z
end

function Plain:move_to(x, y, z)
    self.x, self.y, self.z = x, y, z
end

local function plain_flock(count)
    local flock = {}
    for index = 1, count do
        local sheep = { hp = 100, hunger = 0, wool = 0, age = 0, speed = 0.5, x = index, y = 0.0, z = 0.0 }
        sheep.cell = sheep
        flock[index] = setmetatable(sheep, Plain)
    end
    return flock
end

return { Sheep = Sheep, chores = chores, plain_flock = plain_flock }
