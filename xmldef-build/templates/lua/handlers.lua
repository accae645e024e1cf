-- The handlers of the package `{{ package }}`. This file is yours: once edited, it is never overwritten.

local M = {}

M.xmldef = {
    bindings = {
{%- for route in routes %}
        ["{{ route.method.full_name }}"] = {{ route.binding }},
{%- endfor %}
    },
}
{% for handler in handlers %}
{% for line in handler.doc -%}
--- {{ line }}
{% endfor -%}
---@param peer xmldef.Peer
---@param request {{ handler.request }}
{%- if let Some(item) = handler.item %}
---@param items xmldef.Items<{{ item }}>
{%- endif %}
{%- if let Some(returned) = handler.returned %}
---@return {{ returned }}
{%- endif %}
{{ handler.definition }}(peer, request{% if handler.item.is_some() %}, items{% endif %})
    error("{{ handler.method.full_name }} is not written yet")
end
{% endfor %}
return M
