{{ header }}

-- The id of each route. `peer:send` takes one, or the route's full name.
return {
{%- for route in routes %}
    {{ route.constant }} = {{ "{:#06x}"|format(route.method.route_id) }}, -- {{ route.method.full_name }}
{%- endfor %}
}
