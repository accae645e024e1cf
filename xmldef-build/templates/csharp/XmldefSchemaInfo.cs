{{ api.preamble }}
namespace {{ api.namespace }}
{
    /// <summary>The schema that this code was generated from.</summary>
    public static class XmldefSchemaInfo
    {
        /// <summary>The manifest's <c>packageId</c>.</summary>
        public const string PackageId = {{ literal(api.descriptor.package.id.as_str()) }};

        /// <summary>The manifest's <c>version</c>.</summary>
        public const string Version = {{ literal(api.descriptor.package.version.as_str()) }};

        /// <summary>The hash of the client profile, which the handshake presents.</summary>
        public const string SchemaRootHash = "{{ api.descriptor.package.schema_root_hash }}";

        internal static Rt::Hello Hello() => new Rt::Hello
        {
            PackageId = PackageId,
            Version = Version,
            Hash = SchemaRootHash,
            Modules = new (string, string)[]
            {
{%- for module in api.descriptor.modules %}
                ("{{ module.name }}", "{{ module.hash }}"),
{%- endfor %}
            },
        };
    }
}
