{{ api.preamble }}
namespace {{ api.namespace }}
{
    /// <summary>A handler that ignores every push and serves no call. Override what you need.</summary>
    public partial class XmldefHandlerBase : IXmldefHandler
    {
{%- for route in api.routes if route.is_inbound %}
        /// <inheritdoc/>
{%- if route.is_send() %}
        public virtual {{ route.handler_signature() }} { }
{%- else %}
        public virtual {{ route.handler_signature() }} =>
            throw new Rt::XmldefStatusException(Rt::XmldefCode.Unimplemented, "{{ route.method.full_name }} has no handler here");
{%- endif %}
{%- endfor %}
    }
}
