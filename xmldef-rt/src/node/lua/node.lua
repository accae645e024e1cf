-- What a node adds to handles and to `xmldef`. A call that waits does so in one of two ways: a method or a hook
-- ends its turn, and a handler, which has no turn, awaits an async native.

local native, modules = ...
local api, calls, handles, tasks, values = modules.api, modules.calls, modules.handles, modules.tasks, modules.values

--- How many rows a query gives if it sets no `limit`.
local DEFAULT_LIMIT = 100

handles.add_functions(native.entity_functions)

local inner_turn = xmldef.turn

function xmldef.turn(work, ...)
    if tasks.running then
        return inner_turn(work, ...)
    end
    return native.turn(api.bind(work, ...))
end

local function itself(entity)
    return entity
end

--- Waits for the entity that `request` gives.
---@param name string
---@param request userdata
---@param work function? A handler's turn.
local function await_entity(name, request, work)
    if not tasks.running then
        return native.in_handler(request, work or itself)
    end
    if work and tasks.running.can_wait then
        error("in a method or a hook, `" .. name .. "` takes no function: it returns the entity, and what follows is the turn", 0)
    end
    local id, failure = tasks.wait(name, native.in_method(request))
    if not id then
        return nil, failure
    end
    return handles.of(id)
end

function xmldef.checkout(name, key, work)
    local kind = api.kind(name)
    return await_entity("xmldef.checkout", native.by_key(kind.number, api.assignments(kind, key)), work)
end

function xmldef.checkout_row(name, row, work)
    return await_entity("xmldef.checkout_row", native.by_row(api.kind(name).number, row), work)
end

function xmldef.create_stored(name, given, work)
    local kind = api.kind(name)
    return await_entity("xmldef.create_stored", native.creation(kind.number, api.assignments(kind, given)), work)
end

function handles.functions.set_unique(handle, name, value, work)
    local view = handles.view_of(handle, "set_unique")
    local entity = view.entity
    local property = api.property(entity.kind, view.class.prefix .. tostring(name))
    value = values.export(property.place, value)
    return await_entity("set_unique", native.unique_value(entity.id, entity.kind.number, property.position, value), work)
end

-- A handler has a handle's functions only inside a turn, where it cannot wait.
xmldef.set_unique = handles.functions.set_unique

function xmldef.live(name, row)
    return handles.find(native.live(api.kind(name).number, row))
end

function xmldef.singleton(name)
    local row = native.singleton_row(api.kind(name).number)
    if not row then
        error("`" .. name .. "` is not among the singletons, or has not been loaded yet", 2)
    end
    local kind = api.kind(name)
    return xmldef.live(name, row) or handles.find_anywhere(kind, native.singleton_entity(kind.number))
end

---@param method Method
---@param arguments table
local function call_row(receiver, method, arguments)
    local kind, row = receiver.kind.number, receiver.row
    if method.is_durable then
        native.send_to_row(kind, row, method.position, arguments)
        return true
    end
    local id = native.callee(kind, row)
    if id then
        return calls.call_part(handles.entity(id), method, arguments)
    end
    local awaited = native.call_row(kind, row, method.position, arguments, method.response ~= nil)
    if awaited then
        return calls.answer(method, "later", awaited)
    end
    return true
end

function xmldef.base_of_row(name, row)
    local kind = api.kind(name)
    return calls.new_receiver(kind.classes[0], "base", { kind = kind, row = row, call = call_row })
end

function xmldef.durable()
    if tasks.running then
        return tasks.wait("xmldef.durable", native.when_durable())
    end
    return native.durable()
end

---@param name string
---@param work function
local function wait_for(name, work, ...)
    if not tasks.running then
        return work(...)
    end
    local arguments = values.detach(table.pack(...))
    return tasks.wait(name, native.wait_for(api.bind(work, table.unpack(arguments, 1, arguments.n))))
end

function xmldef.wait_for(work, ...)
    return wait_for("xmldef.wait_for", work, ...)
end

function xmldef.reload()
    return wait_for("xmldef.reload", native.reload)
end

for name, verb in pairs({ call_server = "call", send_to_server = "send" }) do
    local function request(route, message)
        local link, reason, code = native.link_for(route)
        if not link then
            return nil, reason, code
        end
        return link[verb](link, route, message)
    end

    xmldef[name] = function(route, message)
        return wait_for("xmldef." .. name, request, route, message)
    end
end

local QUERY_KEYS = { "equal", "range", "order", "select", "limit", "after" }
local RANGE_KEYS = { "min", "max" }

--- Waits for the answer to a question about the rows of a query.
---@param question "query"|"count"|"rank"
---@param name string
---@param query table?
---@param row integer?
local function ask_store(question, name, query, row)
    query = query or {}
    api.check_keys("a query", query, QUERY_KEYS)
    for _, range in pairs(query.range or {}) do
        api.check_keys("a range", range, RANGE_KEYS)
    end
    local function list(names)
        return type(names) == "string" and { names } or names or {}
    end
    local tidy = values.copy({
        equal = query.equal or {}, range = query.range or {}, order = list(query.order), select = list(query.select),
        limit = query.limit or DEFAULT_LIMIT, after = query.after, row = row,
    })
    if tasks.running then
        return tasks.wait("xmldef." .. question, native.query_in_method(question, api.kind(name).number, tidy))
    end
    return native.query_in_handler(question, api.kind(name).number, tidy)
end

function xmldef.query(name, query)
    local kind = api.kind(name)
    local rows, cursor = ask_store("query", name, query)
    for _, row in ipairs(rows) do
        for property, value in next, row.values do
            row.values[property] = values.import(api.property(kind, property).place, value)
        end
    end
    return rows, cursor
end

function xmldef.count(name, query)
    return ask_store("count", name, query)
end

function xmldef.rank(name, row, query)
    return ask_store("rank", name, query, row)
end

function xmldef.attach(peer, name, key, new)
    local kind = api.kind(name)
    return native.attach(peer, kind.number, api.assignments(kind, key), new and api.assignments(kind, new))
end

if native.hash_password then
    xmldef.hash_password = native.hash_password

    function xmldef.attach_with_password(peer, name, key, hash_property, password, new)
        local kind = api.kind(name)
        local position = api.property(kind, hash_property).position
        new = new and api.assignments(kind, new)
        return native.attach_with_password(peer, kind.number, api.assignments(kind, key), position, password, new)
    end
end
