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
xmldef = {}
{% if has_entities %}
{% include "lua/handle.lua" %}

{% include "lua/world.lua" %}
{% endif -%}
{% for declaration in declarations %}
{% for line in declaration.doc -%}
--- {{ line }}
{% endfor -%}
{% for line in declaration.lines -%}
---@{{ line }}
{% endfor -%}
{% endfor -%}
