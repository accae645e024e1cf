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
    "Connection/IMainThreadDispatcher.cs",
    "Connection/IXmldefTransport.cs",
    "Connection/Inbox.cs",
    "Connection/Link.cs",
    "Connection/OurCalls.cs",
    "Connection/Pacer.cs",
    "Connection/ServerRequest.cs",
    "Connection/XmldefClient.cs",
    "Connection/XmldefDeclaredException.cs",
    "Connection/XmldefOptions.cs",
    "Connection/XmldefStatusException.cs",
    "XmldefException.cs",
];

const ENTITY_SOURCES: &[(&str, &str)] = sources![
    "Entities/Answer.cs",
    "Entities/Asks.cs",
    "Entities/HeldEntity.cs",
    "Entities/Numbering.cs",
    "Entities/Records.cs",
    "Entities/RoundedPose.cs",
    "Entities/Track.cs",
    "Entities/XmldefClientMethods.cs",
    "Entities/XmldefClock.cs",
    "Entities/XmldefRefusedCall.cs",
    "Entities/XmldefReplica.cs",
    "Entities/XmldefReplicas.cs",
    "Entities/XmldefServerMethods.cs",
    "Entities/XmldefSpace.cs",
];

pub(super) fn add_files(schema: &Schema<'_>, generated: &mut Generated) {
    let [ours, theirs] = [DEFAULT_RUNTIME_NAMESPACE, &schema.options.runtime_namespace]
        .map(|name| format!("namespace {}", names::namespace(name)));
    let for_entities = schema.descriptor.entities.iter().flat_map(|_| ENTITY_SOURCES);
    for (path, source) in SOURCES.iter().chain(for_entities) {
        generated.add_file(
            format!("Runtime/{path}"),
            schema.header() + &source.replacen(&ours, &theirs, 1),
        );
    }
}
