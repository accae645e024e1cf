-- The user's own object for an `implementedBy` dict in a property.
--
-- Nobody can see an edit of a plain table, so a script gets a guard in its place, and in place of each table
-- inside it. Any use of a guard has the object turned back into its dict, or raises if that is too late.

---@class Guard
---@field node Node
---@field target table
---@field guards table<table, userdata> All those of the same object, by their targets.

local native, modules = ...
local trees, values = modules.trees, modules.values
local inner_of, new_proxy = native.inner_of, native.new_proxy
local getmetatable, pairs, setmetatable, type = getmetatable, pairs, setmetatable, type

local objects = {}

--- The roots with a dict that is, or after a reload may be, an object.
---@type table<Root, boolean>
objects.roots = setmetatable({}, { __mode = "k" })

local guard

---@param inner Guard
---@return table
local function target_of(inner)
    local node = inner.node
    local root = node.root
    trees.check(node)
    trees.note_edit(root)
    root.used_objects = root.used_objects or {}
    root.used_objects[node] = true
    return inner.target
end

---@param inner Guard
local function export(inner)
    trees.check_copy(inner.node)
    return inner.target
end

local forwarding = {}

function forwarding.__index(proxy, key)
    local inner = inner_of(proxy)
    return guard(inner.node, inner.guards, target_of(inner)[key])
end

function forwarding.__newindex(proxy, key, value)
    local inner = inner_of(proxy)
    local assigned = inner_of(value)
    if assigned and assigned.guards == inner.guards then
        value = assigned.target
    else
        value = values.copy(value)
    end
    target_of(inner)[key] = value
end

function forwarding.__len(proxy)
    return #target_of(inner_of(proxy))
end

function forwarding.__pairs(proxy)
    local inner = inner_of(proxy)
    local step, state, key = pairs(target_of(inner))
    return function()
        local item
        target_of(inner)
        key, item = step(state, key)
        return key, guard(inner.node, inner.guards, item)
    end
end

--- The metamethods that belong to the object's life, and not to what it does.
local NOT_COPIED = { __gc = true, __mode = true, __close = true }

--- The metatables of guards, by the metatable of the target, or `false` for none.
local metatables = setmetatable({}, { __mode = "k" })

--- A guard has its object's operators, and `getmetatable` gives the object's.
---@param class table|false
local function metatable_for(class)
    if not metatables[class] then
        local metatable = {}
        for name, method in next, class or {} do
            if type(name) == "string" and name:sub(1, 2) == "__" and not NOT_COPIED[name] then
                metatable[name] = method
            end
        end
        for name, method in next, forwarding do
            metatable[name] = method
        end
        metatable.__metatable = class
        metatables[class] = metatable
    end
    return metatables[class]
end

---@param node Node
---@param guards table<table, userdata>
function guard(node, guards, value)
    if type(value) ~= "table" then
        return value
    end
    if not guards[value] then
        local class = getmetatable(value)
        local inner = { node = node, guards = guards, target = value, export = export }
        guards[value] = new_proxy(metatable_for(type(class) == "table" and class), inner)
    end
    return guards[value]
end

--- What a script gets for a node, if its struct is implemented by an object.
---@param node Node
---@return userdata?
function objects.make(node)
    local struct = node.place.struct
    if not (struct and struct.implemented_by) then
        return nil
    end
    objects.roots[node.root] = true
    if not values.implementations[struct.implemented_by] then
        return nil
    end
    node.object = values.import(node.place, values.duplicate(node.data))
    return guard(node, {}, node.object)
end

return objects
