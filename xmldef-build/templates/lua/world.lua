---@class xmldef.Placement
---@field position? number[] `{ x, y, z }`
---@field direction? number[] `{ yaw, pitch, roll }`
---@field space? integer

---@class xmldef.Query
---@field equal? table<string, any>
---@field range? table<string, { min: any, max: any }>
---@field order? string[] Properties, each with a `-` before it if it falls.
---@field select? string[]
---@field limit? integer
---@field after? any The cursor that came with the page before.

--- Creates an entity that is not stored.
---@generic T
---@param type entities.`T`
---@param values table?
---@param placement xmldef.Placement?
---@return T
function xmldef.create(type, values, placement) end

--- The live entity with this id, or `nil`.
---@param id integer
---@return any
function xmldef.entity(id) end

--- The entity that a client has, or `nil`.
---@param client integer|xmldef.Peer|nil
---@return any
function xmldef.entity_of(client) end

--- The live entities of this type, with its heirs, by id.
---@generic T
---@param type entities.`T`
---@return T[]
function xmldef.all(type) end

--- The entities in a space, by id.
---@generic T
---@param space integer?
---@param type entities.`T`
---@return T[]
---@overload fun(space: integer?): any[]
function xmldef.members(space, type) end

--- The entities within `radius` of a point, by id.
---@param space integer?
---@param x number
---@param y number
---@param z number
---@param radius number
---@param type string?
---@return any[]
function xmldef.near(space, x, y, z, radius, type) end

--- Waits for the stored entity that has this unique value. It fails with `"NotFound"`.
---@generic T
---@param type entities.`T`
---@param key table
---@return T?, string?
---@overload fun(type: string, key: table, work: fun(entity: any): ...): ...
function xmldef.checkout(type, key) end

--- Waits for the stored entity of this row. It fails with `"NotFound"`.
---@generic T
---@param type entities.`T`
---@param row integer
---@return T?, string?
---@overload fun(type: string, row: integer, work: fun(entity: any): ...): ...
function xmldef.checkout_row(type, row) end

--- Waits for a new stored entity. It fails with `"Taken"`.
---@generic T
---@param type entities.`T`
---@param values table?
---@return T?, string?
---@overload fun(type: string, values: table?, work: fun(entity: any): ...): ...
function xmldef.create_stored(type, values) end

--- The entity of this row, if it is live.
---@generic T
---@param type entities.`T`
---@param row integer
---@return T?
function xmldef.live(type, row) end

--- The entity with this id, on any node. `nil` if this node knows that there is none of that type.
---@generic T
---@param type entities.`T`
---@param id integer
---@return T?
function xmldef.entity_anywhere(type, id) end

--- One of `main.singletons`.
---@generic T
---@param type entities.`T`
---@return T
function xmldef.singleton(type) end

---@class xmldef
---@field extend fun(...: table): any Makes the table of a script with these parents.
---@field turn fun(work: function, ...): ...
---@field copy fun(value: any): any Makes plain tables of a property's containers.
---@field caller fun(): integer?
---@field identity fun(client: integer|xmldef.Peer|nil): string?
---@field time fun(): number
---@field time_of_day fun(): number
---@field create_space fun(name: string): integer
---@field create_instance fun(name: string): integer
---@field find_space fun(name: string): integer?
---@field destroy_space fun(space: integer)
---@field spaces fun(): integer[]
---@field space_name fun(space: integer): string?
---@field is_instance fun(space: integer): boolean
---@field space_data fun(space: integer, key: string): string?
---@field set_space_data fun(space: integer, key: string, text: string?)
---@field set_all_in_view fun(space: integer, is_on: boolean)
---@field durable fun()
---@field wait_for fun(work: function, ...): ...
---@field query fun(type: string, query: xmldef.Query): { row: integer, values: table }[], any
---@field count fun(type: string, query: xmldef.Query?): integer
---@field rank fun(type: string, row: integer, query: xmldef.Query): integer?
---@field base_of_row fun(type: string, row: integer): any
---@field global_data table<string, any>
---@field base_app_data table<string, any>
---@field cell_app_data table<string, any>
---@field compare_and_set fun(data: table<string, any>, key: string, expected: any, new: any): boolean?, string?
---@field unique_id fun(): integer
---@field peers fun(): xmldef.Peer[]
---@field broadcast_to_all fun(route: string|integer, message: table)
---@field send_to_server fun(route: string|integer, message: table): true?, string?, integer?
---@field call_server fun(route: string|integer, message: table): table?, any, integer?
---@field set_unique fun(entity: xmldef.Entity, property: string, value: any, work: function?): ...
---@field reload fun(): true?, string[]?
---@field attach fun(peer: xmldef.Peer, type: string, key: table, new: table?): integer?, string?
---@field attach_with_password fun(peer: xmldef.Peer, type: string, key: table, hash_property: string, password: string, new: table?): integer?, string?
---@field hash_password fun(peer: xmldef.Peer, password: string): string
