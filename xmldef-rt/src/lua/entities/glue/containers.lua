-- What a script holds for a struct, a list or a map in a property. Each edit is checked as it is made.

local native, modules = ...
local objects, trees, values = modules.objects, modules.trees, modules.values
local inner_of, new_proxy = native.inner_of, native.new_proxy
local check, fit, note_edit = trees.check, trees.fit, trees.note_edit
local error, next, select, type = error, next, select, type
local insert, remove, sort, to_integer = table.insert, table.remove, table.sort, math.tointeger

local containers = {}

---@type table<string, table>
local metatables = {}

---@param node Node
local function export(node)
    trees.check_copy(node)
    trees.settle_objects(node.root)
    return node.data
end

---@param place Place
---@param data table
---@return Node
local function new_node(place, data)
    local node = {
        place = place, data = data, children = {}, fault = false, removed_in = false, is_plain = true, export = export,
    }
    if place.kind == "map" then
        node.size = 0
        for _ in next, data do
            node.size = node.size + 1
        end
    end
    return node
end

---@param node Node
local function give_value(node)
    node.value = objects.make(node) or new_proxy(metatables[node.place.kind], node)
end

---@param view View
---@param property Property
---@param data table
---@return Root
function containers.new_root(view, property, data)
    local root = new_node(property.place, data) --[[@as Root]]
    root.root, root.view, root.property = root, view, property
    root.is_edited, root.used_objects = false, false
    give_value(root)
    return root
end

--- What a script gets for the item or field `key`.
---@param node Node
---@param place Place
local function read(node, key, place)
    local data = node.data[key]
    if not place.kind or data == nil then
        return data
    end
    local child = node.children[data]
    if not child then
        child = new_node(place, data)
        child.root, child.parent, child.key = node.root, node, key
        give_value(child)
        node.children[data] = child
    end
    return child.value
end

--- Ends the use of what has just been taken out of `node`.
---@param node Node
---@param fault string
local function release(node, data, fault)
    local child = node.children[data]
    if child then
        trees.remove(child, fault)
        node.children[data] = nil
    end
end

---@param node Node
local function put(node, key, data)
    local old = node.data[key]
    note_edit(node.root)
    node.data[key] = data
    release(node, old, data == nil and "has been removed" or "has been replaced")
end

--- Whether `value` is what is at `key` already, as in `list[1] = list[1]`.
---@param node Node
local function is_at(node, key, value)
    local child = node.children[node.data[key]]
    return child ~= nil and rawequal(child.value, value)
end

---@param node Node
---@param size integer
local function check_size(node, size)
    local place = node.place
    if place.has_rules and not native.fit_size(place.number, size) then
        native.fit_size(place.number, size, trees.path(node))
    end
end

---@return Node
local function node_of(proxy)
    local node = inner_of(proxy)
    check(node)
    return node
end

---@param kind string
local function new_metatable(kind)
    local metatable = { __name = kind, __metatable = kind }
    function metatable.__tostring(proxy)
        return trees.path(inner_of(proxy))
    end
    metatables[kind] = metatable
    return metatable
end

local struct = new_metatable("struct")

---@param node Node
---@return Place
local function field_of(node, name)
    local place = node.place.struct.fields[name]
    if not place then
        local hint = native.suggest(tostring(name), node.place.struct.names)
        error("`" .. trees.path(node) .. "` has no field `" .. tostring(name) .. "`" .. hint, 0)
    end
    return place
end

function struct.__index(proxy, name)
    local node = node_of(proxy)
    return read(node, name, field_of(node, name))
end

function struct.__newindex(proxy, name, value)
    local node = node_of(proxy)
    local place = field_of(node, name)
    if is_at(node, name, value) then
        return
    end
    put(node, name, fit(node, name, place, value))
    if place.rivals and value ~= nil then
        for _, rival in ipairs(place.rivals) do
            put(node, rival, nil)
        end
    end
end

--- Steps through those of `keys` that are still there when their time comes.
---@param node Node
---@param keys any[]
local function iterate(node, keys)
    local at = 0
    return function()
        check(node)
        repeat
            at = at + 1
        until keys[at] == nil or node.data[keys[at]] ~= nil
        local key = keys[at]
        if key ~= nil then
            return key, read(node, key, node.place.item or node.place.struct.fields[key])
        end
    end
end

function struct.__pairs(proxy)
    local node = node_of(proxy)
    return iterate(node, node.place.struct.names)
end

local map = new_metatable("map")

function map.__index(proxy, key)
    local node = node_of(proxy)
    return read(node, key, node.place.item)
end

function map.__newindex(proxy, key, value)
    local node = node_of(proxy)
    if node.data[key] == nil then
        key = fit(node, key, node.place.key, key)
    end
    if is_at(node, key, value) then
        return
    end
    local data
    if value ~= nil then
        data = fit(node, key, node.place.item, value)
    end
    local size = node.size
    if data ~= nil then
        size = size + 1
    end
    if node.data[key] ~= nil then
        size = size - 1
    end
    if size ~= node.size then
        check_size(node, size)
    end
    put(node, key, data)
    node.size = size
end

function map.__len(proxy)
    return node_of(proxy).size
end

--- Keys are booleans, integers or strings, and an enum's may be of the last two.
local function is_before(first, second)
    if type(first) ~= type(second) then
        return type(first) < type(second)
    elseif type(first) == "boolean" then
        return second and not first
    end
    return first < second
end

function map.__pairs(proxy)
    local node = node_of(proxy)
    local keys = {}
    local is_uniform = true
    for key in next, node.data do
        keys[#keys + 1] = key
        is_uniform = is_uniform and type(key) == type(keys[1]) and type(key) ~= "boolean"
    end
    sort(keys, not is_uniform and is_before or nil)
    return iterate(node, keys)
end

local list = new_metatable("list")

list.__index = map.__index

---@param node Node
---@param last integer
---@return integer
local function index_in(node, index, last)
    local whole = type(index) == "number" and to_integer(index)
    if not whole or whole < 1 or whole > last then
        error(string.format("`%s` has %d items and no holes, so it has no place `%s`", trees.path(node), #node.data, index), 0)
    end
    return whole
end

function list.__newindex(proxy, index, value)
    local node = node_of(proxy)
    local length = #node.data
    index = index_in(node, index, length + 1)
    if value == nil and index < length then
        error("`" .. trees.path(node, index) .. "` cannot be `nil`, as a list has no holes: use `table.remove`", 0)
    elseif value == nil and index == length then
        check_size(node, length - 1)
        put(node, index, nil)
    elseif value ~= nil and not is_at(node, index, value) then
        local data = fit(node, index, node.place.item, value)
        if index > length then
            check_size(node, index)
        end
        put(node, index, data)
    end
end

function list.__len(proxy)
    return #node_of(proxy).data
end

function list.__pairs(proxy)
    return ipairs(proxy)
end

-- Lua's own `insert`, `remove` and `sort` would move items by assigning them, which copies them.

--- The node of a list in a property, and `nil` for any other value.
---@return Node?
local function list_node(value)
    local node = inner_of(value)
    if node and node.is_plain and node.place.kind == "list" then
        check(node)
        return node
    end
end

function table.insert(target, ...)
    local node = type(target) == "userdata" and list_node(target)
    if not node then
        return insert(target, ...)
    end
    local length = #node.data
    local index, value = length + 1, ...
    if select("#", ...) == 2 then
        index, value = ...
    elseif select("#", ...) ~= 1 then
        error("wrong number of arguments to 'insert'", 2)
    end
    index = index_in(node, index, length + 1)
    local data = fit(node, index, node.place.item, value)
    check_size(node, length + 1)
    note_edit(node.root)
    insert(node.data, index, data)
end

function table.remove(target, ...)
    local node = type(target) == "userdata" and list_node(target)
    if not node then
        return remove(target, ...)
    end
    local length = #node.data
    local index = ... or length
    if index == length + 1 or (index == 0 and length == 0) then
        return nil
    end
    index = index_in(node, index, length)
    check_size(node, length - 1)
    trees.settle_objects(node.root)
    note_edit(node.root)
    local data = remove(node.data, index)
    release(node, data, "has been removed")
    return values.import(node.place.item, values.duplicate(data))
end

function table.sort(target, ...)
    local node = type(target) == "userdata" and list_node(target)
    if not node then
        return sort(target, ...)
    end
    local place = node.place.item
    local items = {}
    local before = {}
    local data_of = {}
    for index, data in ipairs(node.data) do
        items[index] = read(node, index, place)
        before[index] = data
        if place.kind then
            data_of[items[index]] = data
        end
    end
    sort(items, ...)

    check(node)
    for index = 1, #before + 1 do
        -- NaN differs from itself.
        if node.data[index] ~= before[index] and before[index] == before[index] then
            error("`" .. trees.path(node) .. "` was edited while it was being sorted", 0)
        end
    end
    note_edit(node.root)
    for index, item in ipairs(items) do
        node.data[index] = data_of[item] or item
    end
end

return containers
