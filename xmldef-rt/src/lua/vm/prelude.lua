-- Runs once in each state, before any script.

---@type fun(): string?
local overdue = ...

local error, load, require, setmetatable = error, load, require, setmetatable
local raw_pcall, raw_xpcall, raw_resume, running = pcall, xpcall, coroutine.resume, coroutine.running

--- Passes on what a protected call gave, unless the turn is over: that error must not be caught.
---@param succeeded boolean
---@return boolean, any ...
local function unless_overdue(succeeded, ...)
    local reason = not succeeded and overdue()
    if reason then
        error(reason, 0)
    end
    return succeeded, ...
end

---@param work function
function pcall(work, ...)
    return unless_overdue(raw_pcall(work, ...))
end

---@param work function
---@param on_error function
function xpcall(work, on_error, ...)
    -- Lua would run `on_error` inside the hook that raised, where nothing could stop it.
    ---@param fault any
    local function in_time(fault)
        return overdue() or on_error(fault)
    end
    return unless_overdue(raw_xpcall(work, in_time, ...))
end

---@param thread thread
function coroutine.resume(thread, ...)
    return unless_overdue(raw_resume(thread, ...))
end

local prelude = {}

--- Calls a handler, and leaves its coroutine where the host can take a traceback from it.
---@param handler function
function prelude.enter(handler, ...)
    prelude.entered = running()
    return handler(...)
end

--- Makes globals and modules for one load, so that scripts that are refused replace nothing.
---@param read_module fun(module: string): string?, string? The name and source of a module's file.
---@return fun(module: string): any require
---@return fun(name: string, source: string, ...): any run
function prelude.new_environment(read_module)
    local globals = setmetatable({}, { __index = _G })
    local by_module, by_path, is_loading = {}, {}, {}

    ---@param chunk_name string
    ---@param text string
    local function run(chunk_name, text, ...)
        local chunk, fault = load(text, "@" .. chunk_name, "t", globals)
        if not chunk then
            error(fault, 0)
        end
        return chunk(...)
    end

    ---@param module string
    function globals.require(module)
        if by_module[module] ~= nil then
            return by_module[module]
        end
        local path, text = read_module(module)
        if not path then
            -- So that an error names the script's line, and not this one.
            local is_found, exported = pcall(require, module)
            if not is_found then
                error(exported, 2)
            end
            return exported
        end
        if is_loading[path] then
            error(path .. " requires itself, directly or through other modules", 2)
        end
        -- One file may go by several names.
        if by_path[path] == nil then
            is_loading[path] = true
            local _ <close> = setmetatable({}, { __close = function() is_loading[path] = nil end })
            local exported = run(path, text, module)
            by_path[path] = exported == nil or exported
        end
        by_module[module] = by_path[path]
        return by_path[path]
    end

    return globals.require, run
end

--- Runs a script in an environment of its own.
---@param name string
---@param source string
---@param read_module fun(module: string): string?, string?
---@return any
function prelude.run_script(name, source, read_module)
    local _, run = prelude.new_environment(read_module)
    return run(name, source)
end

return prelude
