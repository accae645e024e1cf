-- The routes that Lua serves: chat. `xmldef generate lua-stub` writes the types that these annotations name.

local M = {}

M.xmldef = {
    bindings = {
        ["Chat.say"] = "on_chat_say",
    },
}

local FORBIDDEN = { "dragon", "goblin" }

---@param text string
---@return string
local function censor(text)
    for _, word in ipairs(FORBIDDEN) do
        text = text:gsub(word, ("*"):rep(#word))
    end
    return text
end

---@param peer xmldef.Peer
---@param said chat.Say
function M.on_chat_say(peer, said)
    said.text = said.text and censor(said.text)
    xmldef.broadcast_to_all("Chat.heard", { speaker = peer:identity(), said = said })
end

return M
