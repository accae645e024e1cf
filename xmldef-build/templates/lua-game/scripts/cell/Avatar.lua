-- An avatar in its space.

---@class cell.Avatar: entities.Avatar
local Avatar = {}

--- The schema limits the length of a step, and how many a client may take in a second.
---@param step world.Avatar_cell_step
function Avatar:step(step)
    local x, y, z = self:position()
    self:move_to(x + step.x, y, z + step.z)
end

return Avatar
