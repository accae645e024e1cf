-- The handlers of routes. Here is the way in for players.

local M = {}

M.xmldef = {
    bindings = {
        ["Login.enter"] = "enter",
    },
}

--- The first login of a name makes its avatar, with that password.
---@param peer xmldef.Peer
---@param request login.LoginRequest
---@return login.LoginReply? reply, login.LoginError? error
function M.enter(peer, request)
    local key = { name = request.name }
    if not xmldef.attach_with_password(peer, "Avatar", key, "passwordHash", request.password, {}) then
        return nil, "WrongPassword"
    end
    return {}
end

return M
