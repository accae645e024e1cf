{{ preamble }}
namespace {{ namespace }}.Entities
{
    {{ doc|indent(4) }}
    public sealed partial class {{ class }} : Rt::XmldefReplica
    {
        internal {{ class }}()
        {
{%- for slot in slots %}
            {{ slot.name }} = XmldefHold("{{ slot.spelling }}", new {{ slot.class }}());
{%- endfor %}
{%- for (side, methods) in exposed %}
            {{ side }} = new {{ methods }}(this);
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

        {{ property.attributes|indent(8) }}
        public {{ property.held }} {{ property.name }} { get; private set; } = {{ property.initial }};
{%- endfor %}
{%- for slot in slots %}

        {{ slot.doc|indent(8) }}
        public {{ slot.class }} {{ slot.name }} { get; }
{%- endfor %}
{%- for (side, methods) in exposed %}

        /// <summary>The methods of its {{ side|lower }} part that clients call.</summary>
        public {{ methods }} {{ side }} { get; }
{%- endfor %}
{%- if let Some(events) = events %}

        /// <summary>An event for each method that the server calls on it.</summary>
        public {{ events }} Client { get; } = new {{ events }}();

        internal override Rt::XmldefClientMethods XmldefEvents => Client;
{%- endif %}

        internal override string[] XmldefPropertyNames => new string[] { {% for property in properties %}"{{ property.spelling }}", {% endfor %}};

        internal override void XmldefRead(int position, ref Rt::XmldefReader reader)
        {
{%- if !properties.is_empty() %}
            switch (position)
            {
{%- for property in properties %}
                case {{ loop.index0 }}: {{ property.name }} = XmldefProperties.{{ property.reader }}(ref reader); break;
{%- endfor %}
            }
{%- endif %}
        }

        internal override void XmldefChanged(int position) => XmldefRaise(Changed, (Property)position);
    }
}
