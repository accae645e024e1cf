{{ preamble }}
namespace {{ namespace }}
{
    /// <summary>The replicas of this schema's entities. A <c>GatewayClient</c> has one as <c>Entities</c>.</summary>
    public sealed class XmldefEntities : Rt::XmldefReplicas
    {
        internal const uint RouteId = 0;

        /// <summary>What a server of the same schema numbers its members by.</summary>
        private const string Names =
{%- for line in lines %}
            "{{ line }}\n" +
{%- endfor %}
            "";

        /// <summary>For bytes that come another way than through a <c>GatewayClient</c>.</summary>
        public XmldefEntities(Rt::XmldefCodecBase? codec = null) : base(codec ?? new XmldefCodec(), Names) { }

        private protected override Rt::XmldefReplica? New(string name) => name switch
        {
{%- for (name, class) in classes %}
            "{{ name }}" => new {{ class }}(),
{%- endfor %}
            _ => null,
        };
    }

    /// <summary>Decodes properties, for all the replicas that have them.</summary>
    internal static class XmldefProperties
    {
{%- for reader in readers.all %}
{%- if !loop.first %}
{% endif %}
        internal static {{ reader.held }} {{ reader.name }}(ref Rt::XmldefReader reader)
        {{ reader.body|indent(8) }}
{%- endfor %}
    }
}
