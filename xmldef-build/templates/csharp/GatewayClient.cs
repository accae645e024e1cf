{{ api.preamble }}
namespace {{ api.namespace }}
{
    /// <summary>A session with the server, with a method for each route that a client may send.</summary>
    public sealed partial class GatewayClient : Rt::XmldefClient
    {
{%- if api.has_handler %}
        private readonly IXmldefHandler? _handler;
{% endif %}
        /// <summary>A client that dials a URL such as <c>tls://game.example:7777</c>, or one of several. Call <c>ConnectAsync</c> next.</summary>
        public GatewayClient(Rt::XmldefEndpoint endpoint, {% if api.has_handler %}IXmldefHandler? handler = null, {% endif %}Rt::XmldefOptions? options = null)
            : base(endpoint, options, new XmldefCodec(), XmldefSchemaInfo.Hello())
        {
{%- if api.has_handler %}
            _handler = handler;
{%- endif %}
{%- if api.has_entities %}
            Entities = new XmldefEntities(Codec)
            {
                Send = call => Post(DeliveredLink, XmldefEntities.RouteId, call),
                OnError = Report,
                CallTimeout = CallTimeout,
                Asks = new Rt::Asks(Waiters),
            };
{%- endif %}
        }

        /// <summary>A client that owns an open <paramref name="transport"/>, and so cannot reconnect. Call <c>ConnectAsync</c> next.</summary>
        public GatewayClient(Rt::IXmldefTransport transport, {% if api.has_handler %}IXmldefHandler? handler = null, {% endif %}Rt::XmldefOptions? options = null)
            : this(new Rt::XmldefEndpoint(transport), {% if api.has_handler %}handler, {% endif %}options) { }
{%- if api.has_entities %}

        /// <summary>The entities that this client sees.</summary>
        public XmldefEntities Entities { get; }
{%- endif %}
{%- for route in api.routes if route.is_outbound %}

        {{ route.doc|indent(8) }}
{%- if route.method.deprecated %}
        [Sys::Obsolete]
{%- endif %}
{%- if route.is_send() %}
        public void Send{{ route.name }}({{ route.request }} request) => Post({{ route.id }}, request);
{%- else %}
{%- if route.is_call() %}
        public Tasks::Task<{{ route.reply }}> Call{{ route.name }}Async(
{%- else %}
        public Generic::IAsyncEnumerable<{{ route.reply }}> Stream{{ route.name }}Async(
{%- endif %}
            {{ route.request }} request, Sys::Threading.CancellationToken cancellation = default, Sys::TimeSpan? timeout = null) =>
            {% if route.is_call() %}Ask({{ route.id }}, request, {% else %}Open({{ route.id }}, request, () => {% endif %}new {{ route.reply }}(),
{%- if let Some(error) = route.error %}
                error => new Rt::XmldefDeclaredException<{{ error.name }}>({{ error.read }}),
{%- else %}
                null,
{%- endif %}
                timeout{% if let Some(milliseconds) = route.method.timeout_ms %} ?? Sys::TimeSpan.FromMilliseconds({{ milliseconds }}){% endif %}, cancellation);
{%- endif %}
{%- endfor %}

        private protected override bool IsPush(uint routeId) => routeId switch
        {
{%- for route in api.routes if route.is_inbound && route.is_send() %}
            {{ route.id }} => true,
{%- endfor %}
            _ => false,
        };

        private protected override bool Handle(Rt::Frame push)
        {
            switch (push.Number)
            {
{%- if api.has_entities %}
                case XmldefEntities.RouteId:
                    ReceiveEntities(push);
                    return true;
{%- endif %}
{%- for route in api.routes if api.has_handler && route.is_inbound && route.is_send() %}
                case {{ route.id }} when _handler != null:
                    _handler.On{{ route.name }}(ReadPush(push, () => new {{ route.request }}()));
                    return true;
{%- endfor %}
                default:
                    return false;
            }
        }

        private protected override Tasks::Task? Handle(Rt::FrameKind kind, Rt::ServerRequest request) => (kind, request.RouteId) switch
        {
{%- for route in api.routes if api.has_handler && route.is_inbound && !route.is_send() %}
            (Rt::FrameKind.{% if route.is_call() %}Call{% else %}Open{% endif %}, {{ route.id }}) when _handler != null => Serve{{ route.name }}(_handler, request),
{%- endfor %}
            _ => null,
        };
{%- if api.has_entities %}

        private protected override void Forget(bool isSilent)
        {
            if (isSilent) Entities.Silence();
            else Entities.Reset();
        }

        private void ReceiveEntities(Rt::Frame push)
        {
            try
            {
                Entities.Receive(push.Body);
                Entities.Clock.Follow(DeliveredLink!);
            }
            catch (Rt::XmldefCodecException error)
            {
                // Every later update would build on what is missing.
                Entities.IgnoreUntilReset();
                DeliveredLink!.Close(Rt::XmldefCode.ProtocolError, error.Message);
            }
        }
{%- endif %}
{%- for route in api.routes if api.has_handler && route.is_inbound && !route.is_send() %}

        private static async Tasks::Task Serve{{ route.name }}(IXmldefHandler handler, Rt::ServerRequest request)
        {
{%- if let Some(error) = route.error %}
            try
            {
                {{ route.serving() }}
            }
            catch (Rt::XmldefDeclaredException<{{ error.name }}> failure)
            {
                request.Fail({{ error.write }});
            }
{%- else %}
            {{ route.serving() }}
{%- endif %}
        }
{%- endfor %}
    }
}
