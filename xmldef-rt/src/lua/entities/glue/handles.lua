-- Handles of entities and components.
--
-- While an entity is open, the `__index` of its handle is a table of the values that were read, so a read
-- runs no function. The world tells of each write by others, and the value is then taken out of that table.

---@class Kind An entity of the schema.
---@field number integer
---@field name string
---@field classes table<integer, Class> By holder: 0 is the entity itself, and the others are its slots.
---@field properties table<integer, Property> By position.
---@field methods table<integer, Method> By position.

---@class Class The members of an entity, or of the component in one of its slots.
---@field name string Such as `Avatar.combat`.
---@field type string Such as `Combat`.
---@field declarer integer The kind of `type`.
---@field prefix string Such as `combat.`.
---@field has_durable_methods boolean?
---@field has_base boolean
---@field has_cell boolean
---@field properties table<string, Property>
---@field scalars table<string, integer> The positions of the properties that are no containers.
---@field slots table<string, integer>
---@field base table<string, Method>
---@field cell table<string, Method>
---@field client table<string, Method>

---@class Property
---@field name string
---@field path string
---@field position integer
---@field holder integer
---@field place Place

---@class Entity
---@field id integer
---@field kind Kind
---@field is_open boolean Whether it is known to live, and a world is lent or none has been asked for since.
---@field is_gone boolean? Whether it has left this world, or has never been in it. It may come from another node.
---@field is_guessed boolean? Whether only a script has said what its kind is.
---@field views table<integer, View> By holder.
---@field open fun(entity: Entity)

---@class View What is behind a handle.
---@field entity Entity
---@field class Class
---@field handle userdata
---@field metatable table
---@field cache table<string, any>
---@field trees table<string, Root>
---@field scratch table?

local native, modules = ...
local containers, tasks, trees, values = modules.containers, modules.tasks, modules.trees, modules.values
local inner_of, new_proxy, set = native.inner_of, native.new_proxy, native.set
local error, next, setmetatable, type = error, next, setmetatable, type

--- The codes of news beside the positions of properties.
local ENDED, GONE = -1, -2

--- The key under which a cache has its view.
local VIEW = {}

--- Stands for an entity that had ended before any script saw it.
local NO_KIND = { name = "entity", classes = { [0] = { name = "entity", properties = {}, scalars = {}, slots = {} } } }

local handles = {
    --- What a handle has beside properties. Each is asked once, and gives a value that never changes.
    ---@type table<string, fun(view: View): any>
    fields = {},
    ---@type table<string, function>
    functions = {},
}

---@type table<integer, Entity>
local entities = {}

---@type table<Entity, boolean>
local opened = {}

--- The handles of entities that have ended or are on another node, for as long as a script holds them.
---@type table<integer, userdata>
local ended = setmetatable({}, { __mode = "v" })

local renew

---@param entity Entity
local function open(entity)
    local kind = native.watch(entity.id)
    if not kind then
        local fault = native.is_abroad(entity.id)
            and " is not on this node, so only its methods can be called; to reach its properties, check it out"
            or " has ended"
        error(entity.kind.name .. " #" .. entity.id .. fault, 0)
    end
    if entity.is_gone then
        renew(entity, native.kinds[kind])
    end
    opened[entity] = true
    for _, view in next, entity.views do
        view.metatable.__index = view.cache
    end
    entity.is_open = true
end

--- What an entity still has when it has ended.
local LASTING = { id = true, _id = true, type = true, _type = true, is_alive = true, _is_alive = true, is_here = true, _is_here = true }

--- What else an entity has while it is on another node, beside its slots.
local REMOTE = {}
for _, name in ipairs({ "entity", "base", "cell", "own_client", "other_clients", "all_clients" }) do
    REMOTE[name], REMOTE["_" .. name] = true, true
end

local read_member

local function read_closed(handle, key)
    local view = inner_of(handle)
    -- A durable call to an entity that has ended fails to its sender. Any other call raises.
    local is_lasting = LASTING[key] or (view.class.has_durable_methods and (key == "base" or key == "_base"))
    if is_lasting and not view.class.properties[key] then
        return read_member(view, key)
    end
    if (REMOTE[key] or view.class.slots[key]) and not view.class.properties[key] and native.is_abroad(view.entity.id) then
        return read_member(view, key)
    end
    open(view.entity)
    return view.cache[key]
end

---@param entity Entity
local function close(entity)
    entity.is_open = false
    for _, view in next, entity.views do
        view.metatable.__index = read_closed
    end
    opened[entity] = nil
end

--- Closes every open entity, so that code that has no world cannot read what may be out of date.
function handles.close_all()
    for entity in next, opened do
        close(entity)
    end
    opened = {}
end

---@param view View
---@param property Property
local function read_property(view, property)
    local entity, name = view.entity, property.name
    local value = native.get(entity.id, entity.kind.number, property.position)
    if property.place.kind and value ~= nil then
        local root = containers.new_root(view, property, value)
        view.trees[name] = root
        value = root.value
    end
    view.cache[name] = value
    return value
end

--- A function or a value of the entity's scripts, as they were when the running method started.
---@param class Class
local function read_script(class, key)
    local task = tasks.running
    local scripts = task and task.scripts.parts[class.declarer]
    if not scripts then
        return nil
    end
    local first, second = scripts.base, scripts.cell
    if task.side == "cell" then
        first, second = second, first
    end
    local value = first and first[key]
    if value == nil then
        value = second and second[key]
    end
    return value
end

---@param class Class
---@param advice string
local function refuse_name(class, key, advice)
    local known = {}
    for _, names in ipairs({ class.properties, class.slots, handles.fields, handles.functions }) do
        for name in next, names do
            known[#known + 1] = name
        end
    end
    table.sort(known)
    local hint = native.suggest(tostring(key), known)
    for _, side in ipairs({ "base", "cell" }) do
        if class[side] and class[side][key] then
            hint = "; call the method as `entity." .. side .. ":" .. key .. "{ ... }`"
        end
    end
    if handles.fields[key] or handles.functions[key] then
        hint = ", and this name cannot be assigned"
    end
    error("`" .. class.name .. "` has no property `" .. tostring(key) .. "`" .. (hint == "" and advice or hint), 0)
end

---@param view View
function read_member(view, key)
    local class = view.class
    local property = class.properties[key]
    if property then
        return read_property(view, property)
    end
    local holder = class.slots[key]
    if holder then
        view.cache[key] = handles.view(view.entity, holder).handle
        return view.cache[key]
    end
    local field = handles.fields[key]
    if field then
        local value = field(view)
        view.cache[key] = value
        return value
    end
    local value = read_script(class, key)
    if value == nil then
        value = handles.functions[key]
    end
    if value ~= nil then
        return value
    end

    local hidden = type(key) == "string" and key:match("^_(.*)")
    if handles.fields[hidden] then
        return handles.fields[hidden](view)
    end
    return handles.functions[hidden] or refuse_name(class, key, "")
end

local cache_metatable = {}

function cache_metatable.__index(cache, key)
    return read_member(cache[VIEW], key)
end

---@param view View
local function assign_container(view, key, value)
    local entity = view.entity
    if not entity.is_open then
        open(entity)
    end
    local property = view.class.properties[key]
    if not property then
        refuse_name(view.class, key, "; keep what the schema does not declare in `scratch`")
    end
    local root = view.trees[key]
    if root and rawequal(root.value, value) then
        return
    end
    native.replace(entity.id, entity.kind.number, property.position, values.export(property.place, value))
    root = view.trees[key]
    if root then
        trees.remove(root, "has been replaced")
        trees.drop(root, "has been replaced")
    end
end

local function describe(handle)
    local view = inner_of(handle)
    return view.class.name .. " #" .. view.entity.id
end

--- Gives a view its class, with nothing read yet.
---@param view View
---@param class Class
local function set_class(view, class)
    local entity = view.entity
    local cache = setmetatable({ [VIEW] = view }, cache_metatable)
    local id, kind, scalars = entity.id, entity.kind.number, class.scalars

    local function assign(_, key, value)
        local position = scalars[key]
        if position then
            cache[key] = set(id, kind, position, value)
        else
            assign_container(view, key, value)
        end
    end

    view.class = class
    view.cache = cache
    view.trees = {}
    view.scratch = nil
    view.metatable.__index = entity.is_open and cache or read_closed
    view.metatable.__newindex = assign
end

---@param entity Entity
---@param holder integer
---@return View
function handles.view(entity, holder)
    local view = entity.views[holder]
    if view then
        return view
    end
    view = { entity = entity, metatable = { __tostring = describe, __metatable = "entity" } }
    set_class(view, entity.kind.classes[holder])
    view.handle = new_proxy(view.metatable, view)
    entity.views[holder] = view
    return view
end

--- Forgets all that was read of an entity that is gone. Its handles stay.
---@param entity Entity
---@param kind Kind
local function set_kind(entity, kind)
    entity.kind = kind
    for holder, view in next, entity.views do
        for _, root in next, view.trees do
            trees.drop(root, "has been on another node")
        end
        set_class(view, kind.classes[holder] or NO_KIND.classes[0])
    end
end

--- Brings back to life the handles that a script has kept of an entity, which has now come from another node.
---@param entity Entity
---@param kind Kind
function renew(entity, kind)
    set_kind(entity, kind)
    entity.is_gone, entity.is_guessed = false, false
    entities[entity.id] = entity
    ended[entity.id] = nil
end

--- The entity with this id if a script has seen it or if it lives, and else `nil`.
---@param id integer
---@return Entity?
function handles.entity(id)
    local entity = entities[id]
    if entity then
        return entity
    end
    local kind = native.watch(id)
    if not kind then
        return nil
    end
    local kept = ended[id]
    if kept then
        entity = inner_of(kept).entity
        renew(entity, native.kinds[kind])
        return entity
    end
    entity = { id = id, kind = native.kinds[kind], is_open = false, views = {}, open = open }
    handles.view(entity, 0)
    entities[id] = entity
    return entity
end

--- The handle of an entity, which may have ended.
---@param id integer
---@return userdata
function handles.of(id)
    local entity = handles.entity(id)
    if entity then
        return entity.views[0].handle
    end
    local handle = ended[id]
    if not handle then
        handle = handles.view({ id = id, kind = NO_KIND, is_gone = true, is_guessed = true, views = {}, open = open }, 0).handle
        ended[id] = handle
    end
    return handle
end

--- The handle of a live entity, or `nil`.
---@param id integer?
---@return userdata?
function handles.find(id)
    if id and native.watch(id) then
        return handles.of(id)
    end
    return nil
end

--- The handle of an entity on any node. It is `nil` if this node knows that there is none of that kind.
---@param kind Kind
---@param id integer?
---@return userdata?
function handles.find_anywhere(kind, id)
    local handle = handles.find(id) or (id and native.is_abroad(id) and handles.of(id))
    if not handle then
        return nil
    end
    local entity = inner_of(handle).entity
    if entity.is_guessed and entity.kind ~= kind then
        set_kind(entity, kind)
    end
    return entity.kind == kind and handle or nil
end

--- Puts handles in place of the ids of live entities.
---@param ids any[]
---@return userdata[]
function handles.list(ids)
    for index, id in ipairs(ids) do
        ids[index] = handles.of(id)
    end
    return ids
end

--- What is behind a handle that a function was given.
---@param function_name string
---@return View
function handles.view_of(handle, function_name)
    local view = inner_of(handle)
    if not (view and view.cache) then
        error("`" .. function_name .. "` needs an entity, not a " .. type(handle) .. ": is it called with a colon?", 0)
    end
    return view
end

--- Gives handles functions whose natives take the entity's id.
---@param natives table<string, function>
function handles.add_functions(natives)
    for name, run in next, natives do
        handles.functions[name] = function(handle, ...)
            return run(handles.view_of(handle, name).entity.id, ...)
        end
    end
end

---@param entity Entity
---@param position integer
local function forget_property(entity, position)
    local property = entity.kind.properties[position]
    local view = entity.views[property.holder]
    if view then
        local root = view.trees[property.name]
        if root then
            trees.drop(root, "has changed")
        end
        view.cache[property.name] = nil
    end
end

---@param news integer[] Pairs of an id and a property's position, `ENDED` or `GONE`.
function handles.catch_up(news)
    for at = 1, #news, 2 do
        local id, code = news[at], news[at + 1]
        local entity = entities[id]
        if entity and (code == ENDED or code == GONE) then
            close(entity)
        elseif entity then
            forget_property(entity, code)
        end
        if entity and code == GONE then
            entity.is_gone = true
            entities[id] = nil
            ended[id] = entity.views[0].handle
        end
    end
end

return handles
