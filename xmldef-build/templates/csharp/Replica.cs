{{ preamble }}
namespace {{ namespace }}.Entities
{
    /// <summary>This client's copy of a <c>{{ entity.name }}</c>.</summary>
    public sealed partial class {{ class }} : Rt::XmldefReplica
    {
        internal {{ class }}()
        {
{%- for slot in slots %}
            {{ slot.name }} = XmldefHold("{{ slot.spelling }}", new {{ slot.held }}());
{%- endfor %}
{%- for (side, _) in exposed %}
            {{ side }} = new Xmldef{{ side }}Methods(this);
{%- endfor %}
        }

        /// <summary>A property has a new value.</summary>
        public event Sys::Action<Property>? Changed;

        /// <summary>Its properties.</summary>
        public enum Property
        {
{%- for property in properties %}
            /// <summary><c>{{ property.spelling }}</c>.</summary>
            {{ property.name }},
{%- endfor %}
        }
{%- for property in properties %}

        /// <summary>The property <c>{{ property.spelling }}</c>.</summary>
        public {{ property.held }} {{ property.name }} { get; private set; } = {{ property.initial }};
{%- endfor %}
{%- for slot in slots %}

        /// <summary>The component in <c>{{ slot.spelling }}</c>.</summary>
        public {{ slot.held }} {{ slot.name }} { get; }
{%- endfor %}
{%- for (side, _) in exposed %}

        /// <summary>The exposed methods of its {{ side|lower }} part.</summary>
        public Xmldef{{ side }}Methods {{ side }} { get; }
{%- endfor %}

        /// <summary>An event for each method that the server calls on it.</summary>
        public XmldefClientMethods Client { get; } = new XmldefClientMethods();

        internal override (string[] Properties, string[] Methods) XmldefNames => (
            new string[] { {% for property in properties %}"{{ property.spelling }}", {% endfor %}},
            new string[] { {% for method in inbound %}"{{ method.spelling }}", {% endfor %}});

        internal override void XmldefRead(int position, ref Rt::XmldefReader reader)
        {{ read|indent(8) }}

        internal override void XmldefChanged(int position) => Changed?.Invoke((Property)position);

        internal override Sys::Action XmldefCall(int position, Sys::ReadOnlySpan<byte> arguments) => position switch
        {
{%- for method in inbound %}
            {{ loop.index0 }} => Client.XmldefRaise(Replicas.Codec.Decode(arguments, new {{ method.arguments }}())),
{%- endfor %}
            _ => throw new Sys::ArgumentOutOfRangeException(nameof(position)),
        };
{%- for (side, methods) in exposed %}

        /// <summary>Each is false if the server is of a version that has no such method.</summary>
        public sealed class Xmldef{{ side }}Methods
        {
            private readonly Rt::XmldefReplica _replica;

            internal Xmldef{{ side }}Methods(Rt::XmldefReplica replica) => _replica = replica;
{%- for method in methods %}

            /// <summary>Calls <c>{{ method.spelling }}</c>.</summary>
            public bool {{ method.name }}({{ method.parameters }}) =>
                _replica.XmldefSend("{{ side|lower }}.{{ method.spelling }}", new {{ method.arguments }} { {{ method.assignments }} });
{%- endfor %}
        }
{%- endfor %}

        /// <summary>The methods that the server calls.</summary>
        public sealed class XmldefClientMethods
        {
            internal XmldefClientMethods() { }
{%- for method in inbound %}

            /// <summary>The server has called <c>{{ method.spelling }}</c>.</summary>
            public event Sys::Action<{{ method.arguments }}>? {{ method.name }};

            internal Sys::Action XmldefRaise({{ method.arguments }} call) => () => {{ method.name }}?.Invoke(call);
{%- endfor %}
        }
    }
}
