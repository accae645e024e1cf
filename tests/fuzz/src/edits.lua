-- Edits tables as a fuzzer's bytes say, with values of every kind that a script can make.

---@type string[]
local words = ...

local NUMBERS = {
    0, 1, -1, 127, 128, 255, 256, -129, 65536, 1 << 31, 1 << 32, (1 << 53) + 1, math.maxinteger, math.mininteger,
    0.0, -0.0, 0.5, 2.0, 2.0 ^ 31, 2.0 ^ 63, 2.0 ^ 64, 1e39, 1e-46, math.huge, -math.huge, 0 / 0,
}
local OTHERS = { print, coroutine.create(print), io.stdout, true, false }

local edits = {}

local input, at = "", 0

--- The tables that have been met, so that a value can be shared, or hold itself.
---@type any[]
local met = {}

---@return integer
local function byte()
    at = at + 1
    return input:byte(at) or 0
end

---@param items any[]
---@return any
local function pick(items)
    return items[byte() % #items + 1]
end

---@param depth integer
---@return any
local function new_value(depth)
    local kind = byte() % 10
    if kind == 1 then
        return byte()
    elseif kind == 2 then
        return pick(NUMBERS)
    elseif kind == 3 then
        return pick(words)
    elseif kind == 4 then
        local len = byte() % 8
        at = at + len
        return input:sub(at - len + 1, at)
    elseif kind == 5 then
        return pick(OTHERS)
    elseif kind == 6 then
        return pick(met)
    elseif kind == 0 or depth > 4 then
        return nil
    end
    local made = {}
    met[#met + 1] = made
    for index = 1, byte() % 4 do
        local key = index
        if kind > 7 then
            key = new_value(depth + 1)
        end
        if key ~= nil and key == key then
            made[key] = new_value(depth + 1)
        end
    end
    if kind == 9 then
        return setmetatable({}, { __index = made })
    end
    return made
end

---@param value any
---@return boolean
local function is_container(value)
    return (type(value) == "table" or type(value) == "userdata") and value ~= io.stdout
end

---@param bytes string
---@param holder any
function edits.start(bytes, holder)
    input, at, met = bytes, 0, { holder }
end

---@return boolean
function edits.are_left()
    return at < #input
end

--- Makes one edit at or below `holder[key]`. It may raise.
---@param holder any
---@param key any
function edits.make(holder, key)
    for _ = 1, byte() % 4 do
        if not is_container(holder[key]) then
            break
        end
        holder, key = holder[key], new_value(5)
        met[#met + 1] = holder
    end
    local kind = byte() % 8
    if kind == 1 then
        table.insert(holder[key], new_value(0))
    elseif kind == 2 then
        table.insert(holder[key], byte(), new_value(0))
    elseif kind == 3 then
        met[#met + 1] = table.remove(holder[key], byte())
    elseif kind == 4 then
        pick(met)[new_value(5)] = new_value(0)
    else
        holder[key] = new_value(0)
    end
end

return edits
