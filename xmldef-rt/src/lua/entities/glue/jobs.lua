-- What the host calls: the jobs that coroutines run, and the upkeep around them.

local native, modules = ...
local handles, objects, tasks, trees, values = modules.handles, modules.objects, modules.tasks, modules.trees, modules.values
local DONE = native.DONE
local next, yield = next, coroutine.yield

local SIDES = { [0] = "base", [1] = "cell" }

local jobs = {
    catch_up = handles.catch_up,
    close_handles = handles.close_all,
    write_back = trees.write_back,
    close = coroutine.close,
    extend = xmldef.extend,
}

--- The body of each coroutine. It runs one job after another, as making a coroutine costs more than most methods.
---@param first_job function
function jobs.worker(first_job, ...)
    ---@type Task
    local task = {
        thread = coroutine.running(),
        outer = false, scripts = false, side = false, caller = false, can_wait = false, runs_calls = false,
    }

    local function finish(...)
        tasks.leave(task)
        task.scripts = false
        return yield(DONE, ...)
    end

    ---@param job function
    local function serve(job, ...)
        task.scripts = tasks.scripts
        task.side = false
        task.caller = false
        task.can_wait = true
        task.runs_calls = false
        tasks.enter(task)
        return serve(finish(job(task, ...)))
    end

    return serve(first_job, ...)
end

--- The view of a part that is to run, and its script if it has one.
---@param task Task
---@return View, table?
local function find_part(task, id, holder, side)
    local view = handles.view(handles.entity(id), holder)
    local scripts = task.scripts.parts[view.class.declarer]
    task.side = SIDES[side]
    return view, scripts and scripts[task.side]
end

---@param task Task
function jobs.run_method(task, id, holder, side, position, arguments, caller)
    local view, script = find_part(task, id, holder, side)
    local method = view.entity.kind.methods[position]
    task.caller = caller or false
    local response, refusal = script[method.function_name](view.handle, values.import(method.arguments, arguments))
    -- What is exported may share tables with a property, and the host encodes it before any other code runs.
    if response == nil and refusal ~= nil then
        return nil, method.error and values.export(method.error, refusal) or refusal
    end
    return method.response and values.export(method.response, response)
end

---@param task Task
function jobs.run_hook(task, id, holder, side, name, detail, other)
    local view, script = find_part(task, id, holder, side)
    local hook = script and script[name]
    if hook and other then
        hook(view.handle, detail, handles.of(other))
    elseif hook then
        hook(view.handle, detail)
    end
end

---@param task Task
---@param failed table
---@param kind integer? With `position`, the method that was called, if the schema still has it.
---@param position integer?
function jobs.run_call_failed(task, id, holder, failed, kind, position)
    local view, script = find_part(task, id, holder, 0)
    if not (script and script.call_failed) then
        return native.pass_failed_call()
    end
    if kind then
        local method = native.kinds[kind].methods[position]
        failed.arguments = values.import(method.arguments, failed.arguments)
        if failed.error ~= nil then
            failed.error = values.import(method.error, failed.error)
        end
    end
    script.call_failed(view.handle, failed)
end

---@param task Task
function jobs.run_main(task, name, id)
    local hook = task.scripts.main[name]
    if hook then
        hook(handles.find(id))
    end
end

---@param task Task
function jobs.fill_space(task, name, space)
    -- A reload may have taken it out.
    local fill = (task.scripts.main.spaces or {})[name]
    if fill then
        fill(space)
    end
end

local function detach_all(...)
    local results = table.pack(...)
    for index = 1, results.n do
        results[index] = values.detach(results[index])
    end
    return table.unpack(results, 1, results.n)
end

--- Runs the `work` of a turn. An outermost one is a handler's, whose results are used outside the world.
---@param task Task
---@param work function
---@param is_outermost boolean
---@param id integer?
function jobs.run_work(task, work, is_outermost, id)
    local outer = task.outer
    if outer then
        task.scripts, task.side, task.caller = outer.scripts, outer.side, outer.caller
    end
    task.can_wait = false
    task.runs_calls = is_outermost
    if id then
        return detach_all(work(handles.of(id)))
    elseif is_outermost then
        return detach_all(work())
    end
    return work()
end

---@param thread thread
function jobs.is_running(thread)
    return tasks.running and tasks.running.thread == thread
end

--- Clears up after a coroutine that has failed.
---@param thread thread
function jobs.abandon(thread)
    if jobs.is_running(thread) then
        tasks.running = tasks.running.outer
    end
    trees.drop_edits()
end

--- Has each job that starts from now on use these scripts.
---@param scripts Scripts
---@param implementations table<string, Implementation>
function jobs.adopt(scripts, implementations)
    tasks.scripts = scripts
    values.implementations = implementations
    for root in next, objects.roots do
        trees.drop(root, "has had its class reloaded")
        objects.roots[root] = nil
    end
end

--- Returns a function that puts a table, and each table in it, back as they are now.
---@param state table
---@return function
function jobs.snapshot(state)
    local contents = {}
    local waiting = { state }
    while waiting[1] do
        local source = table.remove(waiting)
        if not contents[source] then
            contents[source] = {}
            for key, item in next, source do
                contents[source][key] = item
                if type(item) == "table" then
                    waiting[#waiting + 1] = item
                end
            end
        end
    end
    return function()
        for target, content in next, contents do
            for key in next, target do
                rawset(target, key, nil)
            end
            for key, item in next, content do
                rawset(target, key, item)
            end
        end
    end
end

return jobs
