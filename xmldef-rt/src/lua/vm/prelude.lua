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

--- Runs a script with globals and modules of its own, so that one that is refused replaces nothing.
---@param name string
---@param source string
---@param read_module fun(module: string): string?, string? The name and source of one beside the script.
---@return any
function prelude.run_script(name, source, read_module)
    local globals, modules = setmetatable({}, { __index = _G }), {}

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
        if modules[module] == nil then
            local path, text = read_module(module)
            if not path then
                return require(module)
            end
            local exported = run(path, text, module)
            modules[module] = exported == nil or exported
        end
        return modules[module]
    end

    return run(name, source)
end

return prelude
