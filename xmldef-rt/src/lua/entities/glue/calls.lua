-- What `entity.base`, `entity.all_clients` and the like give: a receiver, whose functions are methods.

---@class Method
---@field path string Such as `Avatar.base.buy`.
---@field function_name string
---@field position integer
---@field is_durable boolean
---@field arguments Place
---@field response Place?
---@field error Place?

---@class Receiver
---@field methods table<string, Method>
---@field call fun(receiver: Receiver, method: Method, arguments: table): any ...
---@field entity Entity?

local native, modules = ...
local handles, tasks, values = modules.handles, modules.tasks, modules.values
local inner_of, new_proxy = native.inner_of, native.new_proxy
local error = error

local calls = {}

local NO_ARGUMENTS = {}

--- The arguments as the natives take them.
---@param method Method
function calls.export(method, arguments)
    if arguments == nil then
        return NO_ARGUMENTS
    end
    return values.export(method.arguments, arguments)
end

---@param class Class
---@param sides string[]
function calls.refuse_method(class, sides, name)
    local known = {}
    for _, side in ipairs(sides) do
        for method in next, class[side] do
            known[#known + 1] = name:find(".", 1, true) and side .. "." .. method or method
        end
    end
    table.sort(known)
    error("`" .. class.name .. "` has no method `" .. name .. "`" .. native.suggest(name, known), 0)
end

--- The metatables of receivers, by a class's methods of one side.
---@type table<table, table>
local metatables = {}

---@param class Class
---@param side string
local function new_metatable(class, side)
    local methods = class[side]
    local functions = {}
    for name, method in next, methods do
        functions[name] = function(proxy, arguments)
            local receiver = inner_of(proxy)
            if not (receiver and receiver.methods == methods) then
                error("call `" .. method.path .. "` with a colon", 0)
            end
            return receiver:call(method, calls.export(method, arguments))
        end
    end
    local function refuse(_, name)
        calls.refuse_method(class, { side }, side .. "." .. tostring(name))
    end
    return { __index = setmetatable(functions, { __index = refuse }), __name = side, __metatable = side }
end

---@param class Class
---@param side "base"|"cell"|"client"
---@param receiver Receiver
---@return userdata
function calls.new_receiver(class, side, receiver)
    local methods = class[side]
    if not methods then
        error("this node does not know the entity's type: get its handle from `xmldef.entity_anywhere(type, id)`", 0)
    end
    metatables[methods] = metatables[methods] or new_metatable(class, side)
    receiver.methods = methods
    return new_proxy(metatables[methods], receiver)
end

--- What a call returns to the script, once its method has answered.
---@param method Method
---@param outcome "response"|"error"|"undelivered"|"unknown"|"later"|"abroad"
function calls.answer(method, outcome, value)
    if outcome == "abroad" and not (tasks.running and tasks.running.can_wait) then
        error("`" .. method.path .. "` must be answered by another node, and a turn's `work` cannot wait for that", 0)
    elseif outcome == "later" or outcome == "abroad" then
        return calls.answer(method, tasks.wait(method.path, value))
    elseif outcome == "undelivered" then
        return nil, "Undelivered"
    elseif outcome == "unknown" then
        return nil, "OutcomeUnknown"
    elseif outcome == "error" then
        return nil, values.import(method.error, value)
    elseif method.response then
        return values.import(method.response, value)
    end
    return true
end

--- Calls a base or cell method.
---@param entity Entity
---@param method Method
---@param arguments table
function calls.call_part(entity, method, arguments)
    if method.is_durable then
        native.call_durable(entity.id, entity.kind.number, method.position, arguments)
        return true
    end
    local runs_calls = tasks.running and tasks.running.runs_calls
    if not entity.is_open and not native.is_abroad(entity.id) then
        entity:open()
    end
    if method.response or runs_calls then
        return calls.answer(method, native.ask(entity.id, entity.kind.number, method.position, arguments, runs_calls))
    end
    native.call(entity.id, entity.kind.number, method.position, arguments)
    return true
end

---@param receiver Receiver
local function call_part(receiver, method, arguments)
    return calls.call_part(receiver.entity, method, arguments)
end

for _, side in ipairs({ "base", "cell" }) do
    handles.fields[side] = function(view)
        return calls.new_receiver(view.class, side, { entity = view.entity, call = call_part })
    end
end

for _, audience in ipairs({ "own_client", "other_clients", "all_clients" }) do
    local send = native[audience]

    ---@param receiver Receiver
    ---@param method Method
    local function call_clients(receiver, method, arguments)
        send(receiver.entity.id, receiver.entity.kind.number, method.position, arguments)
    end

    handles.fields[audience] = function(view)
        return calls.new_receiver(view.class, "client", { entity = view.entity, call = call_clients })
    end
end

return calls
