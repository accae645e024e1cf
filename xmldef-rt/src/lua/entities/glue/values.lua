-- Between what scripts hold and the plain tables that the codec takes and gives.

---@class Place The type of a property, a field, an item, a key or a method's message.
---@field number integer What the natives know it by.
---@field kind "struct"|"list"|"map"|nil
---@field struct Struct?
---@field item Place?
---@field key Place?
---@field has_rules boolean?
---@field rivals string[]? The other members of its oneof.

---@class Struct
---@field names string[]
---@field fields table<string, Place>
---@field nested table<string, Place> The fields that have a `kind`.
---@field implemented_by string?

---@class Implementation
---@field createObjFromDict fun(dict: table): table
---@field getDictFromObj fun(object: table): table
---@field isSameType fun(value: any): boolean

local native = ...
local inner_of = native.inner_of
local error, getmetatable, next, setmetatable, type = error, getmetatable, next, setmetatable, type

--- Deeper than the encoder goes, so that a table that holds itself is left for it to report.
local MAX_DEPTH = 200

local values = {
    --- By the name that `implementedBy` gives.
    ---@type table<string, Implementation>
    implementations = {},
}

--- A copy of a table of plain data, with all that is in it.
local function duplicate(data)
    if type(data) ~= "table" then
        return data
    end
    local copy = {}
    for key, item in next, data do
        copy[key] = duplicate(item)
    end
    return copy
end
values.duplicate = duplicate

local export

--- Exports one item of `source`. The first that differs makes `result` a copy, so no script's table changes.
---@param source table
---@param result table
---@param place Place
---@param depth integer
local function export_item(source, result, key, item, place, depth)
    local exported = export(place, item, depth + 1)
    if rawequal(exported, item) then
        return result
    end
    if rawequal(result, source) then
        result = {}
        for each_key, each_item in next, source do
            result[each_key] = each_item
        end
    end
    result[key] = exported
    return result
end

--- The value as the encoder takes it: with no container and no user's object in it. It may share tables
--- with `value` and with properties, so it must not be kept.
---@param place Place
---@param depth integer?
function export(place, value, depth)
    if not place.kind then
        return value
    end
    local inner = inner_of(value)
    if inner and inner.export then
        value = inner:export()
    end
    depth = depth or 0
    if type(value) ~= "table" or depth > MAX_DEPTH then
        return value
    end

    local struct = place.struct
    local implementation = struct and values.implementations[struct.implemented_by]
    if implementation and not (inner and inner.is_plain) and implementation.isSameType(value) then
        value = implementation.getDictFromObj(value)
        if type(value) ~= "table" then
            error("`" .. struct.implemented_by .. ".getDictFromObj` returned a " .. type(value) .. ", not a table", 0)
        end
    end

    local result = value
    if inner and inner.is_plain then
        return result
    elseif struct then
        for name, field in next, struct.nested do
            result = export_item(value, result, name, rawget(value, name), field, depth)
        end
    elseif place.item.kind then
        for key, item in next, value do
            result = export_item(value, result, key, item, place.item, depth)
        end
    end
    return result
end
values.export = export

---@param place Place
local function make_objects(place, data)
    if not place.kind or data == nil then
        return data
    end
    local struct = place.struct
    if not struct then
        if place.item.kind then
            for key, item in next, data do
                data[key] = make_objects(place.item, item)
            end
        end
        return data
    end

    for name, field in next, struct.nested do
        data[name] = make_objects(field, data[name])
    end
    local implementation = values.implementations[struct.implemented_by]
    if not implementation then
        return data
    end
    local object = implementation.createObjFromDict(data)
    if type(object) ~= "table" or not implementation.isSameType(object) then
        error("`" .. struct.implemented_by .. ".createObjFromDict` must return a table that `isSameType` accepts", 0)
    end
    return object
end

--- Puts the user's objects in place of their dicts, in plain data that nobody else has.
---@param place Place
function values.import(place, data)
    if next(values.implementations) == nil then
        return data
    end
    return make_objects(place, data)
end

---@param copies table<table, table>
local function copy(value, copies)
    local inner = inner_of(value)
    if inner and inner.is_plain then
        return values.import(inner.place, duplicate(inner:export()))
    elseif inner and inner.export then
        value = inner:export()
    end
    if type(value) ~= "table" then
        return value
    end
    if not copies[value] then
        local result = {}
        copies[value] = result
        for key, item in next, value do
            result[key] = copy(item, copies)
        end
        local metatable = getmetatable(value)
        setmetatable(result, type(metatable) == "table" and metatable or nil)
    end
    return copies[value]
end

--- A copy of a value, with plain tables in place of its containers.
function values.copy(value)
    return copy(value, {})
end

---@param seen table<table, boolean>
local function holds_container(value, seen)
    local inner = inner_of(value)
    if inner then
        return inner.export ~= nil
    end
    if type(value) ~= "table" or seen[value] then
        return false
    end
    seen[value] = true
    for _, item in next, value do
        if holds_container(item, seen) then
            return true
        end
    end
    return false
end

--- The value itself, or a copy if it has a container in it.
function values.detach(value)
    if holds_container(value, {}) then
        return values.copy(value)
    end
    return value
end

return values
