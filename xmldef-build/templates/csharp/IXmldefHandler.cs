{{ api.preamble }}
namespace {{ api.namespace }}
{
    /// <summary>Takes all that the server may send. A handler owns the message that it is given.</summary>
    public interface IXmldefHandler
    {
{%- for route in api.routes if route.is_inbound %}
        {{ route.doc|indent(8) }}
        {{ route.handler_signature() }};
{%- endfor %}
    }
}
