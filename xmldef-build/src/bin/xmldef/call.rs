//! `xmldef call`: a client that learns the schema from its server.

use std::ops::ControlFlow;
use std::time::Duration;

use xmldef_build::descriptor::Method;
use xmldef_rt::connection::{Answer, Contract};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::route::{Direction, Kind};
use xmldef_rt::tokio::{Client, Peer, Router, remote};

use crate::failure::Failure;
use crate::server::{self, dial};
use crate::{convert, print};

/// `requests` holds a name and its JSON, again and again.
pub fn run(address: &str, requests: &[String]) -> Result<(), Failure> {
    let (requests, []) = requests.as_chunks() else {
        return Err(Failure::Usage("each route's name needs JSON after it, if only `{}`".into()));
    };
    server::block_on(converse(address, requests))
}

async fn converse(address: &str, requests: &[[String; 2]]) -> Result<(), Failure> {
    let descriptor = server::descriptor(address).await?;
    let registry = DescriptorRegistry::new(descriptor).map_err(Failure::input)?;
    let codec = XmldefBodyCodec::new(&registry);
    // Nothing is sent unless all of it is right.
    let requests: Vec<_> = requests
        .iter()
        .map(|[name, json]| prepare(&codec, name, json))
        .collect::<Result<_, _>>()?;

    let contract = Contract::from_descriptors(registry.descriptor(), registry.descriptor());
    let server = Client::new(contract, Router::new())
        .connect(dial(address).await?)
        .await
        .map_err(Failure::input)?;
    for (method, body) in requests {
        perform(&server, &codec, method, &body).await?;
    }
    server.disconnect("done");
    server.closed().await;
    Ok(())
}

fn prepare<'a>(
    codec: &'a XmldefBodyCodec,
    name: &str,
    json: &str,
) -> Result<(&'a Method, Vec<u8>), Failure> {
    let method = convert::method(codec.registry(), name)?;
    if method.direction == Direction::ServerToClient {
        return Err(Failure::Input(format!(
            "`{name}` is server_to_client, so a client cannot send it"
        )));
    }
    let ty = codec.request_type(method.route_id).map_err(Failure::input)?;
    let request = ty.parse_json(json).map_err(Failure::input)?;
    // The server would drop such a send without a word.
    request.validate().map_err(Failure::input)?;
    Ok((method, request.encode_to_vec()))
}

async fn perform(
    server: &Peer<remote::Server>,
    codec: &XmldefBodyCodec,
    method: &Method,
    body: &[u8],
) -> Result<(), Failure> {
    let Method { route_id, full_name, .. } = method;
    let wait = method.timeout_ms.map(|milliseconds| Duration::from_millis(milliseconds.into()));
    let show = |reply: &[u8]| {
        print(format!(
            "{}\n",
            codec.decode_reply(*route_id, reply).map_err(Failure::input)?.message
        ))
    };
    let answer = match method.kind {
        Kind::Call => server.call_raw(*route_id, body, wait).await,
        Kind::Stream => {
            let mut items = server.stream_raw(*route_id, body, wait);
            loop {
                match items.next().await {
                    ControlFlow::Continue(item) => show(&item)?,
                    ControlFlow::Break(Answer::Done(_)) => return Ok(()),
                    ControlFlow::Break(failure) => break failure,
                }
            }
        }
        _ => return server.send_raw(*route_id, body).map_err(Failure::input),
    };
    let reason = match (answer, codec.error_type(*route_id)) {
        (Answer::Done(reply), _) => return show(&reply),
        (Answer::Failed(error), Some(ty)) => {
            format!("{} {}", ty.full_name(), ty.decode(&error).map_err(Failure::input)?)
        }
        (Answer::Status(status), _) => status.to_string(),
        _ => "an error that the schema does not declare".into(),
    };
    Err(Failure::Input(format!("`{full_name}` failed with {reason}")))
}
