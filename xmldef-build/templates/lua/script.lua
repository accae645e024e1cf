-- The {{ side }} part of `{{ name }}`. This file is yours: once edited, it is never overwritten.

---@class {{ module }}: {{ classes|join(", ") }}
{% if extended.is_empty() -%}
local {{ table }} = {}
{% else -%}
local {{ table }} = xmldef.extend(
{%- for parent in extended %}
    require("{{ parent }}"){% if !loop.last %},{% endif %}
{%- endfor %}
)
{% endif -%}
{% for function in functions %}
{% for line in function.doc -%}
--- {{ line }}
{% endfor -%}
{% if function.has_explicit_self -%}
---@param self {{ module }}
{% endif -%}
---@param arguments {{ function.arguments }}
{%- if let Some(returned) = function.returned %}
---@return {{ returned }}
{%- endif %}
{{ function.definition }}arguments)
    error("{{ module }}.{{ function.name }} is not written yet")
end
{% endfor %}
return {{ table }}
