-- The three shared maps. A value that is read is frozen, since an edit inside it would reach no other reader.

local native, modules = ...
local jobs, tasks, values = modules.jobs, modules.tasks, modules.values
local inner_of, new_proxy = native.inner_of, native.new_proxy

local frozen = { __name = "shared value", __metatable = "shared value" }

local function export(inner)
    return inner.data
end

local function freeze(data)
    if type(data) ~= "table" then
        return data
    end
    return new_proxy(frozen, { data = data, export = export })
end

function frozen.__index(proxy, key)
    return freeze(inner_of(proxy).data[key])
end

function frozen.__newindex()
    error("a shared value cannot be edited in place: change an `xmldef.copy` of it, and assign that to its key", 2)
end

function frozen.__len(proxy)
    return #inner_of(proxy).data
end

function frozen.__pairs(proxy)
    local data = inner_of(proxy).data
    return function(_, previous)
        local key, item = next(data, previous)
        return key, freeze(item)
    end
end

local map = { __name = "shared data", __metatable = "shared data" }

function map.__index(proxy, key)
    return freeze(native.get_data(inner_of(proxy).map, key))
end

function map.__newindex(proxy, key, value)
    native.set_data(inner_of(proxy).map, key, values.copy(value))
end

function map.__pairs(proxy)
    local keys = native.data_keys(inner_of(proxy).map)
    local place = 0
    return function()
        -- The loop's body may have deleted some.
        while place < #keys do
            place = place + 1
            local value = proxy[keys[place]]
            if value ~= nil then
                return keys[place], value
            end
        end
    end
end

for place, name in ipairs(native.data_maps) do
    xmldef[name] = new_proxy(map, { map = place })
end

function xmldef.compare_and_set(data, key, expected, new)
    local inner = inner_of(data)
    if not (inner and inner.map) then
        error("`xmldef.compare_and_set` takes `xmldef.global_data`, `base_app_data` or `cell_app_data` first", 2)
    end
    expected, new = values.copy(expected), values.copy(new)
    if tasks.running then
        return tasks.wait("xmldef.compare_and_set", native.swap_in_method(inner.map, key, expected, new))
    end
    return native.swap_in_handler(inner.map, key, expected, new)
end

---@param task Task
---@param name string
---@param key string
---@param json string?
function jobs.run_data_hook(task, name, key, json)
    local hook = task.scripts.main[name]
    if hook then
        hook(key, json and freeze(native.decode_data(json)))
    end
end
