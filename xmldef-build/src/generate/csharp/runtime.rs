//! The C# run time, which is written out beside the generated code.

use super::names;
use super::options::DEFAULT_RUNTIME_NAMESPACE;
use super::schema::Schema;
use crate::generate::common::Generated;

macro_rules! sources {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../../runtimes/csharp/", $path))),)*] };
}

const SOURCES: &[(&str, &str)] = sources![
    "Codec/IXmldefCodec.cs",
    "Codec/IXmldefMessage.cs",
    "Codec/MapOrder.cs",
    "Codec/XmldefBuffer.Fields.cs",
    "Codec/XmldefBuffer.cs",
    "Codec/XmldefCodecBase.cs",
    "Codec/XmldefCodecException.cs",
    "Codec/XmldefReader.cs",
    "Codec/XmldefSpares.cs",
    "Connection/ErrorText.cs",
    "Connection/Frame.cs",
    "Connection/Hello.cs",
    "Connection/Inbox.cs",
    "Connection/Link.cs",
    "Connection/LinkHeartbeat.cs",
    "Connection/OurCalls.cs",
    "Connection/OurStream.cs",
    "Connection/Pacer.cs",
    "Connection/Reconnector.cs",
    "Connection/ServerRequest.cs",
    "Connection/XmldefClient.cs",
    "Connection/XmldefDeclaredException.cs",
    "Connection/XmldefOptions.cs",
    "Connection/XmldefState.cs",
    "Connection/XmldefStatusException.cs",
    "Pump/DeliveryQueue.cs",
    "Pump/Herald.cs",
    "Pump/IMainThreadDispatcher.cs",
    "Pump/PumpClock.cs",
    "Pump/ThreadPump.cs",
    "Pump/UnityPump.cs",
    "Pump/Waiter.cs",
    "Pump/WaiterList.cs",
    "Pump/WorkerThread.cs",
    "Transports/BrowserSockets.cs",
    "Transports/BufferedTransport.cs",
    "Transports/IXmldefTransport.cs",
    "Transports/SocketRace.cs",
    "Transports/XmldefBrowserTransport.cs",
    "Transports/XmldefEndpoint.cs",
    "Transports/XmldefTcpTransport.cs",
    "Transports/XmldefWebSocketTransport.cs",
    "Validation/BrokenRule.cs",
    "Validation/XmldefValidation.cs",
    "Validation/XmldefValidationException.cs",
    "XmldefException.cs",
];

const ENTITY_SOURCES: &[(&str, &str)] = sources![
    "Entities/Answer.cs",
    "Entities/Asks.cs",
    "Entities/HeldEntity.cs",
    "Entities/Numbering.cs",
    "Entities/Records.cs",
    "Entities/RoundedPose.cs",
    "Entities/Seats.cs",
    "Entities/Track.cs",
    "Entities/XmldefClientMethods.cs",
    "Entities/XmldefClock.cs",
    "Entities/XmldefRefusedCall.cs",
    "Entities/XmldefReplica.cs",
    "Entities/XmldefReplicas.cs",
    "Entities/XmldefServerMethods.cs",
    "Entities/XmldefSpace.cs",
];

const BROWSER_SOCKETS: &str = include_str!("../../../runtimes/csharp/Transports/Sockets.jslib");

pub(super) fn add_files(schema: &Schema<'_>, generated: &mut Generated) {
    let ours = format!("namespace {DEFAULT_RUNTIME_NAMESPACE}");
    let theirs = format!("namespace {}", names::namespace(&schema.options.runtime_namespace));
    let mut sources = SOURCES.to_vec();
    if schema.descriptor.entities.is_some() {
        sources.extend(ENTITY_SOURCES);
    }
    for (path, source) in sources {
        let text = schema.header() + &source.replacen(&ours, &theirs, 1);
        generated.add_file(format!("Runtime/{path}"), text);
    }
    // Unity refuses two plug-ins of one file name, and a project may have two schemas.
    let path = format!("Runtime/Transports/{}.jslib", schema.namespace);
    generated.add_file(path, schema.header() + BROWSER_SOCKETS);
}
