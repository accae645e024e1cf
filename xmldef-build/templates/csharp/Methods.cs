{{ preamble }}
namespace {{ namespace }}.Entities
{
{%- for class in classes %}
{%- let side = class.group.side.as_str() %}
{%- if !loop.first %}
{% endif %}
{%- if class.group.side == Side::Client %}
    /// <summary>An event for each client method of <c>{{ class.group.declarer }}</c>.</summary>
    public class {{ class.name }} : {{ class.parent }}
    {
        internal {{ class.name }}() { }
{%- for method in class.group.methods %}

        {{ method.doc|indent(8) }}
        public event Sys::Action<{{ method.class }}>? {{ method.name }};
{%- endfor %}

        internal override Sys::Action<Rt::Herald>? XmldefCall(string method, Rt::XmldefCodecBase codec, Sys::ReadOnlySpan<byte> arguments) => method switch
        {
{%- for method in class.group.methods %}
            "{{ method.spelling }}" => XmldefRaise(() => {{ method.name }}, codec.Decode(arguments, new {{ method.class }}())),
{%- endfor %}
            _ => base.XmldefCall(method, codec, arguments),
        };
    }
{%- else %}
    /// <summary>The {{ side }} methods of <c>{{ class.group.declarer }}</c> that clients call.</summary>
    public class {{ class.name }} : {{ class.parent }}
    {
        internal {{ class.name }}(Rt::XmldefReplica replica) : base(replica) { }
{%- for method in class.group.methods %}

        {{ method.doc|indent(8) }}
{%- if let Some(answer) = method.answer %}
        public Tasks::Task<{{ answer.response }}> {{ method.name }}(
            {% for parameter in method.parameters %}{{ parameter }}, {% endfor %}Sys::Threading.CancellationToken cancellation = default, Sys::TimeSpan? timeout = null) =>
            XmldefAsk("{{ side }}.{{ method.spelling }}", {{ method.arguments }}, new {{ answer.response }}(),
{%- if let Some((error, read)) = answer.error %}
                answer => new Rt::XmldefDeclaredException<{{ error }}>({{ read }}),
{%- else %}
                null,
{%- endif %}
                timeout, cancellation);
{%- else %}
        public bool {{ method.name }}({{ method.parameters.join(", ") }}) =>
            XmldefSend("{{ side }}.{{ method.spelling }}", {{ method.arguments }});
{%- endif %}
{%- endfor %}
    }
{%- endif %}
{%- endfor %}
}
