-- Which method or hook is running, and how it waits.

---@class Scripts One load of all files.
---@field parts table<integer, { base: table?, cell: table? }> By the kind of the entity or component.
---@field main table

---@class Task A coroutine, with the job that it has now.
---@field thread thread
---@field outer Task|false The one inside which it runs.
---@field scripts Scripts|false Those with which it has started.
---@field side "base"|"cell"|false
---@field caller integer|false
---@field can_wait boolean
---@field runs_calls boolean Whether no method is running, so that each of its calls can run at once.

local error, running, yield = error, coroutine.running, coroutine.yield

local tasks = {
    ---@type Task|false
    running = false,
    ---@type Scripts
    scripts = { parts = {}, main = {} },
    --- Writes the edits of containers back. `trees` provides it.
    ---@type fun()
    write_back = nil,
}

---@param task Task
function tasks.enter(task)
    task.outer = tasks.running
    tasks.running = task
end

---@param task Task
function tasks.leave(task)
    tasks.write_back()
    tasks.running = task.outer
    task.outer = false
end

---@param task Task
---@param succeeded boolean
local function go_on(task, succeeded, ...)
    tasks.enter(task)
    if not succeeded then
        error((...), 0)
    end
    return ...
end

--- Ends the turn here, and returns what the host gives once `awaited` is over.
---@param what string Names the call in an error.
---@param awaited userdata
function tasks.wait(what, awaited)
    local task = tasks.running
    if not (task and task.can_wait) then
        error("`" .. what .. "` waits, which only a method, a hook or a handler can do, and not inside a turn's `work`", 0)
    end
    if running() ~= task.thread or not coroutine.isyieldable() then
        error("`" .. what .. "` waits, which it cannot do in a coroutine of the script's own or in a callback of `table.sort` or `gsub`", 0)
    end
    tasks.leave(task)
    return go_on(task, yield(awaited))
end

return tasks
