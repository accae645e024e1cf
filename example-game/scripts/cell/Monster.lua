-- Wolves and boars roam, and ghouls bite. Their `combat` is Rust, as are the avatars.

local monsters = require("monsters")

--- How near one must be to bite or to loot. `main.rs` has it too, for attacks.
local REACH = 3
local SPEED = 2
local BITE_DAMAGE = 4
local SECONDS_TO_BITE = 1

---@class cell.Monster: entities.Monster
local Monster = {}

---@return boolean
function Monster:is_dead()
    return self.combat.hp == 0
end

function Monster:created()
    if self.kind == "ghoul" then
        self:add_trigger(REACH, "Avatar")
    else
        self:set_ticking(true)
    end
end

---@param seconds number
function Monster:each_tick(seconds)
    if self:is_dead() then
        self:set_ticking(false)
        return
    end
    local x, _, z = self:position()
    local yaw = self:direction() + monsters.spread(0.3)
    if math.sqrt(x * x + z * z) > monsters.RANGE then
        yaw = math.atan(-x, -z)
    end
    local stride = SPEED * seconds
    self:turn_to(yaw)
    self:move_to(x + math.sin(yaw) * stride, 0, z + math.cos(yaw) * stride)
end

---@param prey entities.Avatar
function Monster:entered_trigger(_, prey)
    self:call_every(SECONDS_TO_BITE, "bite", { prey = prey.id })
end

function Monster:left_trigger()
    -- A dungeon has only one player, so no other is being bitten.
    self:cancel_timers("bite")
end

---@param bite world.Monster_cell_bite
function Monster:bite(bite)
    ---@type entities.Avatar?
    local prey = xmldef.entity(bite.prey)
    if prey and not self:is_dead() and prey:space() == self:space() then
        prey.combat.cell:suffer{ damage = BITE_DAMAGE }
    end
end

function Monster:loot()
    local client = xmldef.caller()
    ---@type entities.Avatar?
    local looter = client and xmldef.entity_of(client)
    if looter and self:is_dead() and self:distance_to(looter) <= REACH then
        looter.base:stow{ item = self.treasure }
        self:destroy()
    end
end

return Monster
