{{ api.preamble }}
namespace {{ api.namespace }}
{
    /// <summary>Encodes and decodes this schema's messages, by type or by route.</summary>
    public sealed partial class XmldefCodec : Rt::XmldefCodecBase
    {
        private protected override Rt::IXmldefMessage? NewRequest(uint routeId) => routeId switch
        {
{%- for route in api.routes %}
            {{ route.id }} => new {{ route.request }}(),
{%- endfor %}
            _ => null,
        };

        private protected override Rt::IXmldefMessage? NewReply(uint routeId) => routeId switch
        {
{%- for route in api.routes if !route.is_send() %}
            {{ route.id }} => new {{ route.reply }}(),
{%- endfor %}
            _ => null,
        };
    }
}
