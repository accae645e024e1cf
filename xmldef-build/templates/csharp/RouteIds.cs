{{ api.preamble }}
namespace {{ api.namespace }}
{
    /// <summary>The id of each route.</summary>
    public static class RouteIds
    {
{%- for route in api.routes %}
        {{ route.doc|indent(8) }}
        public const uint {{ route.constant }} = {{ route.id }};
{%- endfor %}
    }
}
