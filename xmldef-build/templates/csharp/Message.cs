{{ preamble }}
namespace {{ namespace }}
{
{%- if let Some(enumeration) = enumeration %}
    {{ enumeration.doc|indent(4) }}
    public enum {{ enumeration.name }}
    {
{%- for item in enumeration.items %}
        {{ item.attributes|indent(8) }}
        {{ item.name }} = {{ item.number }},
{%- endfor %}
    }
{%- if let Some(reader) = enumeration.closed_reader %}

    internal static class {{ reader }}
    {
        public static {{ enumeration.name }} Read(ref Rt::XmldefReader reader)
        {
            int number = reader.Enum();
            switch (number)
            {
{%- for item in enumeration.items %}
                case {{ item.number }}:
{%- endfor %}
                    return ({{ enumeration.name }})number;
                default:
                    throw new Sys::FormatException(number + " is no item of the closed enum");
            }
        }
    }
{%- endif %}
{%- if dto.is_some() %}
{% endif %}
{%- endif %}
{%- if let Some(dto) = dto %}
    {{ dto.doc|indent(4) }}
    {{ dto.modifiers }} {{ dto.name }} : Rt::IXmldefMessage{% if dto.description.is_some() %}, Rt::IXmldefError{% endif %}{% if dto.validate.is_some() %}, Rt::IXmldefRules{% endif %}
    {
{%- for member in dto.members %}
        {{ member|indent(8) }}
{% endfor %}
        string Rt::IXmldefMessage.XmldefName() => "{{ dto.full_name }}";

        void Rt::IXmldefMessage.XmldefWrite(Rt::XmldefBuffer buffer) => XmldefWrite(buffer);

        void Rt::IXmldefMessage.XmldefRead(ref Rt::XmldefReader reader) => XmldefRead(ref reader);

        void Rt::IXmldefMessage.XmldefReset(Rt::XmldefSpares spares) => XmldefReset(spares);
{%- if let Some(description) = dto.description %}

        string Rt::IXmldefError.XmldefDescribe() => {{ description }};
{%- endif %}
{%- if let Some(size) = dto.heap_bytes %}

        internal static {{ dto.name }} XmldefNew(ref Rt::XmldefReader reader)
        {
            var spare = reader.Take<{{ dto.name }}>({{ size }});
            spare?.XmldefReset(reader.Spares!);
            return spare ?? new {{ dto.name }}();
        }
{%- endif %}

        internal void XmldefWrite(Rt::XmldefBuffer buffer)
        {{ dto.write|indent(8) }}

        internal void XmldefRead(ref Rt::XmldefReader reader)
        {{ dto.read|indent(8) }}

        internal void XmldefReset(Rt::XmldefSpares spares)
        {{ dto.reset|indent(8) }}
{%- if let Some(validate) = dto.validate %}

        Rt::BrokenRule? Rt::IXmldefRules.XmldefValidate(int depth) => XmldefValidate(depth);

        internal Rt::BrokenRule? XmldefValidate(int depth)
        {{ validate|indent(8) }}
{%- endif %}
    }
{%- endif %}
}
