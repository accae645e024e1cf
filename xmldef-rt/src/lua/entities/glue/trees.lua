-- A container property as Lua holds it: a tree of plain tables, which is edited in place and written back
-- once. Encoding it for each edit would make filling a list take the square of its length.

---@class Node A table of the tree that a script has reached.
---@field place Place
---@field data table
---@field root Root
---@field parent Node?
---@field key any Where it was in its parent when it was reached.
---@field children table<table, Node> By their data, so that an item is found wherever it has moved.
---@field fault string|false Why it can no longer be used.
---@field removed_in integer|false The epoch in which the script removed it.
---@field value userdata What the script holds.
---@field object table? The user's object, if its struct is `implementedBy` one.
---@field size integer? The number of a map's items.

---@class Root: Node
---@field view View
---@field property Property
---@field is_edited boolean
---@field used_objects table<Node, boolean>|false

local native, modules = ...
local tasks, values = modules.tasks, modules.values
local error, next = error, next

local trees = {}

--- The roots that are to be written back, in the order of their first edits.
---@type Root[]
local edited = {}

--- Rises whenever other code may run.
local epoch = 0

---@param node Node
---@return string
local function path_of(node)
    local parent = node.parent
    if not parent then
        return node.root.property.path
    end
    local key = node.key
    if parent.place.kind == "list" then
        for index, item in ipairs(parent.data) do
            if item == node.data then
                key = index
            end
        end
    end
    return trees.path(parent, key)
end

--- The path of the item or field `key` of `node`, such as `Avatar.bag["axe"].count`.
---@param node Node
---@return string
function trees.path(node, key)
    if key == nil then
        return path_of(node)
    elseif node.place.kind == "struct" then
        return path_of(node) .. "." .. tostring(key)
    elseif type(key) == "string" then
        return string.format("%s[%q]", path_of(node), key)
    end
    return path_of(node) .. "[" .. tostring(key) .. "]"
end

--- Raises unless the node is still a part of a live entity.
---@param node Node
function trees.check(node)
    local root = node.root
    local entity = root.view.entity
    if not entity.is_open then
        entity:open()
    end
    local fault = node.fault or root.fault
    if fault then
        error("`" .. path_of(node) .. "` " .. fault .. " since this was read from it: read it again", 0)
    end
end

--- Checks a node that is to be copied. One that was just removed still has its last contents.
---@param node Node
function trees.check_copy(node)
    if node.removed_in ~= epoch then
        trees.check(node)
    end
end

--- Marks a tree to be written back. Call it before the edit, so that a limit cannot come between the two.
---@param root Root
function trees.note_edit(root)
    if not root.is_edited then
        edited[#edited + 1] = root
        root.is_edited = true
    end
end

--- Ends the use of a node and of all in it.
---@param node Node
---@param fault string
function trees.remove(node, fault)
    for _, child in next, node.children do
        trees.remove(child, fault)
    end
    node.fault = fault
    node.removed_in = epoch
end

--- Makes the next read of the property ask the world.
---@param root Root
---@param fault string
function trees.drop(root, fault)
    local view, name = root.view, root.property.name
    root.fault = root.fault or fault
    if view.trees[name] == root then
        view.cache[name] = nil
        view.trees[name] = nil
    end
end

--- A checked copy of `value`, as it will read from the item or field `key` of `node`.
---@param node Node
---@param place Place
function trees.fit(node, key, place, value)
    value = values.export(place, value)
    local fits, copy = native.fit(place.number, value)
    if not fits then
        native.fit(place.number, value, trees.path(node, key))
    end
    return copy
end

--- Brings the dicts of a tree up to date with the user's objects that were used.
---@param root Root
function trees.settle_objects(root)
    if not root.used_objects then
        return
    end
    for node in next, root.used_objects do
        local dict = trees.fit(node, nil, node.place, node.object)
        local data = node.data
        for key in next, data do
            data[key] = nil
        end
        for key, item in next, dict do
            data[key] = item
        end
    end
    root.used_objects = false
end

--- Writes the edited trees to the world.
--- If this raises, the tree stays among the edited, so that catching the error loses no edit.
function trees.write_back()
    epoch = epoch + 1
    if not edited[1] then
        return
    end
    for _, root in ipairs(edited) do
        if root.is_edited and not root.fault then
            local entity = root.view.entity
            trees.settle_objects(root)
            native.write_back(entity.id, entity.kind.number, root.property.position, root.data)
        end
        root.is_edited = false
    end
    edited = {}
end
tasks.write_back = trees.write_back

--- Forgets the edits of a job that has failed.
function trees.drop_edits()
    for _, root in ipairs(edited) do
        trees.drop(root, "has had an edit undone")
    end
    edited = {}
    epoch = epoch + 1
end

return trees
