-- The fields and functions of handles and of `xmldef` that need more than one native.

local native, modules = ...
local calls, handles, tasks, values = modules.calls, modules.handles, modules.tasks, modules.values
local fields, functions, view_of = handles.fields, handles.functions, handles.view_of

local api = {}

local DAY = 24 * 60 * 60

handles.add_functions(native.entity_functions)

function fields.id(view)
    return view.entity.id
end

function fields.type(view)
    return view.class.type
end

function fields.entity(view)
    return view.entity.views[0].handle
end

function fields.scratch(view)
    view.scratch = view.scratch or {}
    return view.scratch
end

function functions.is_alive(handle)
    return native.is_staying(view_of(handle, "is_alive").entity.id)
end

function functions.distance_to(handle, other)
    return native.distance(view_of(handle, "distance_to").entity.id, view_of(other, "distance_to").entity.id)
end

function functions.near(handle, radius, family)
    return handles.list(native.near_entity(view_of(handle, "near").entity.id, radius, family))
end

function functions.set_visibility_for(handle, viewer, name)
    local id = view_of(handle, "set_visibility_for").entity.id
    native.set_visibility_for(id, view_of(viewer, "set_visibility_for").entity.id, name)
end

function functions.add_trigger(handle, radius, family)
    local view = view_of(handle, "add_trigger")
    return native.add_trigger(view.entity.id, view.class.prefix .. "cell", radius, family)
end

--- The side that is meant when a script names none: the one that is running, if the class has it.
---@param class Class
---@return "base"|"cell"
local function likely_side(class)
    local is_base_running = tasks.running and tasks.running.side == "base"
    if not class.has_cell or (is_base_running and class.has_base) then
        return "base"
    end
    return "cell"
end

function functions.set_ticking(handle, is_ticking, side)
    local view = view_of(handle, "set_ticking")
    native.set_ticking(view.entity.id, view.class.prefix .. (side or likely_side(view.class)), is_ticking)
end

--- The method that a timer names, such as `hurt` or `cell.hurt`.
---@param class Class
---@return Method
local function timer_method(class, name)
    if type(name) ~= "string" then
        error("a timer takes the name of a declared method, not a " .. type(name) .. "; to run other code later, use `xmldef.sleep`", 0)
    end
    local side, short_name = name:match("^(%a+)%.(.*)")
    local method = class[likely_side(class)][name] or class.base[name] or class.cell[name]
    if side == "base" or side == "cell" then
        method = class[side][short_name]
    end
    return method or calls.refuse_method(class, { "base", "cell" }, name)
end

---@param function_name string
---@param seconds number
---@param period number?
local function start_timer(function_name, handle, seconds, period, name, arguments)
    local view = view_of(handle, function_name)
    local entity = view.entity
    local method = timer_method(view.class, name)
    arguments = calls.export(method, arguments)
    return native.start_timer(entity.id, entity.kind.number, method.position, arguments, function_name, seconds, period)
end

for _, function_name in ipairs({ "call_after", "call_every", "call_at", "call_after_stored" }) do
    functions[function_name] = function(handle, seconds, name, arguments)
        return start_timer(function_name, handle, seconds, nil, name, arguments)
    end
end

function functions.call_daily(handle, after_midnight, name, arguments)
    return start_timer("call_daily", handle, after_midnight, DAY, name, arguments)
end

function functions.call_at_every(handle, first, period, name, arguments)
    return start_timer("call_at_every", handle, first, period, name, arguments)
end

function functions.timers(handle, name)
    local view = view_of(handle, "timers")
    return native.timers(view.entity.id, timer_method(view.class, name).position)
end

function functions.cancel_timers(handle, name)
    local numbers = functions.timers(handle, name)
    for _, number in ipairs(numbers) do
        functions.cancel_timer(handle, number)
    end
    return #numbers
end

---@param name string
---@return Kind
function api.kind(name)
    return native.kinds[native.kind(name)]
end

--- The property called `name`, such as `hp` or `combat.hp`.
---@param kind Kind
---@param name string
---@return Property
function api.property(kind, name)
    local slot, short_name = tostring(name):match("^(.-)%.(.*)")
    local class = kind.classes[slot and kind.classes[0].slots[slot] or 0]
    local property = class.properties[class.prefix == "" and name or short_name]
    if not property then
        local known = {}
        for _, each in next, kind.properties do
            known[each.position + 1] = each.path:sub(#kind.name + 2)
        end
        error("`" .. kind.name .. "` has no property `" .. tostring(name) .. "`" .. native.suggest(tostring(name), known), 0)
    end
    return property
end

--- A script's table of values as the natives take it: by the positions of their properties.
---@param kind Kind
---@param given table?
---@return table<integer, any>
function api.assignments(kind, given)
    local assignments = {}
    local function assign(name, value)
        local property = api.property(kind, name)
        assignments[property.position] = values.export(property.place, value)
    end
    for name, value in pairs(given or {}) do
        if kind.classes[0].slots[name] then
            for inner_name, inner_value in pairs(value) do
                assign(name .. "." .. inner_name, inner_value)
            end
        else
            assign(name, value)
        end
    end
    return assignments
end

--- Raises if a table has a key that would be ignored.
---@param what string
---@param given table
---@param known string[]
function api.check_keys(what, given, known)
    for key in pairs(given) do
        local is_known = false
        for _, name in ipairs(known) do
            is_known = is_known or key == name
        end
        if not is_known then
            error(what .. " has no `" .. tostring(key) .. "`, only `" .. table.concat(known, "`, `") .. "`", 0)
        end
    end
end

--- Takes `{ 1, 2, 3 }`, or a vector with the fields `x`, `y` and `z`.
local function coordinates(vector)
    vector = values.copy(vector)
    return vector and { vector[1] or vector.x, vector[2] or vector.y, vector[3] or vector.z }
end

local CREATE_OPTIONS = { "position", "direction", "space" }

function xmldef.create(name, given, options)
    local kind = api.kind(name)
    options = options or {}
    api.check_keys("the table of options", options, CREATE_OPTIONS)
    local id = native.create(kind.number, api.assignments(kind, given), coordinates(options.position), coordinates(options.direction))
    if options.space then
        native.entity_functions.enter_space(id, options.space)
    end
    return handles.of(id)
end

function xmldef.entity(id)
    return handles.find(id)
end

function xmldef.entity_anywhere(name, id)
    return handles.find_anywhere(api.kind(name), id)
end

function xmldef.entity_of(client)
    return client and handles.find(native.owned_by(client))
end

function xmldef.all(family)
    return handles.list(native.all(family))
end

function xmldef.members(space, family)
    return handles.list(native.members(space, family))
end

function xmldef.near(space, x, y, z, radius, family)
    return handles.list(native.near(space, x, y, z, radius, family))
end

function xmldef.caller()
    return tasks.running and tasks.running.caller or nil
end

xmldef.copy = values.copy

--- `work` with its arguments bound.
---@param work function
---@return function
function api.bind(work, ...)
    if select("#", ...) == 0 then
        return work
    end
    local arguments = table.pack(...)
    return function()
        return work(table.unpack(arguments, 1, arguments.n))
    end
end

function xmldef.turn(work, ...)
    return native.turn(api.bind(work, ...))
end

local handler_sleep = xmldef.sleep

function xmldef.sleep(seconds)
    if tasks.running then
        return tasks.wait("xmldef.sleep", native.sleep(seconds))
    end
    return handler_sleep(seconds)
end

function xmldef.extend(...)
    local parents = table.pack(...)
    for index = 1, parents.n do
        if type(parents[index]) ~= "table" then
            error("`xmldef.extend` takes scripts, such as `require(\"cell.Unit\")`, not a " .. type(parents[index]), 2)
        end
    end
    local function inherited(_, key)
        for _, parent in ipairs(parents) do
            local value = parent[key]
            if value ~= nil then
                return value
            end
        end
    end
    return setmetatable({}, { __index = parents.n == 1 and parents[1] or inherited })
end

return api
