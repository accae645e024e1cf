---@meta
{{ header }}
-- It is for editors: no script needs to load it.

---@class xmldef.Peer
---@field id fun(self: xmldef.Peer): integer
---@field address fun(self: xmldef.Peer): string?
---@field version fun(self: xmldef.Peer): string
---@field identity fun(self: xmldef.Peer): string?
---@field authenticate fun(self: xmldef.Peer, identity: string)
---@field is_connected fun(self: xmldef.Peer): boolean
---@field disconnect fun(self: xmldef.Peer, reason: string?)
---@field send fun(self: xmldef.Peer, route: string|integer, message: table): true?, string?, integer?
---@field call fun(self: xmldef.Peer, route: string|integer, message: table): table?, any, integer?

---@class xmldef.Items<T>: { send: fun(self: any, item: T) }

---@class xmldef
---@field state table Lives on across reloads.
---@field sleep fun(seconds: number)
---@field broadcast fun(peers: table<any, xmldef.Peer>, route: string|integer, message: table): integer
---@field attach fun(peer: xmldef.Peer, type: string, key: table, new: table?): integer?, string?
---@field attach_with_password fun(peer: xmldef.Peer, type: string, key: table, hash_property: string, password: string, new: table?): integer?, string?
---@field hash_password fun(peer: xmldef.Peer, password: string): string
---@field turn fun(work: function): ...
---@field checkout fun(type: string, key: table, work: fun(entity: any): ...): ...
---@field entity_of fun(peer: xmldef.Peer): any
xmldef = {}
{% for declaration in declarations %}
{% for line in declaration.doc -%}
--- {{ line }}
{% endfor -%}
{% for line in declaration.lines -%}
---@{{ line }}
{% endfor -%}
{% endfor -%}
