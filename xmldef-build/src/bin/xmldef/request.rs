//! A request from the command line, for `call` and `watch`.

use std::ops::ControlFlow;
use std::time::Duration;

use xmldef_build::descriptor::Method;
use xmldef_rt::connection::{Answer, Status};
use xmldef_rt::dynamic::{DynamicMessage, XmldefBodyCodec};
use xmldef_rt::route::{Direction, Kind};
use xmldef_rt::tokio::Peer;
use xmldef_rt::tokio::remote::Remote;

use crate::failure::Failure;
use crate::lookup;
use crate::terminal::printable;

/// A request that fits its route's type and rules.
pub struct Request<'a> {
    pub method: &'a Method,
    codec: &'a XmldefBodyCodec,
    body: Vec<u8>,
}

/// Checks all the `pairs` of a name and its JSON, so that nothing is sent unless all is right.
pub fn prepare<'a>(
    codec: &'a XmldefBodyCodec,
    pairs: &[[String; 2]],
) -> Result<Vec<Request<'a>>, Failure> {
    pairs.iter().map(|[name, json]| Request::new(codec, name, json)).collect()
}

pub fn pairs(arguments: &[String]) -> Result<&[[String; 2]], Failure> {
    let (pairs, []) = arguments.as_chunks() else {
        return Err(Failure::Usage("each route's name needs JSON after it, if only `{}`".into()));
    };
    Ok(pairs)
}

/// A status has the server's words in it.
pub fn failure_of(status: Status) -> Failure {
    Failure::Input(printable(&status.to_string()))
}

impl<'a> Request<'a> {
    fn new(codec: &'a XmldefBodyCodec, name: &str, json: &str) -> Result<Self, Failure> {
        let method = lookup::method(codec.registry(), name)?;
        if method.direction == Direction::ServerToClient {
            return Err(Failure::Input(format!(
                "`{name}` is server_to_client, so a client cannot send it"
            )));
        }
        let request_type = codec.request_type(method.route_id).map_err(Failure::input)?;
        let request = request_type.parse_json(json).map_err(Failure::input)?;
        request.validate().map_err(Failure::input)?;
        Ok(Self { method, codec, body: request.encode_to_vec() })
    }

    /// Sends it, and has `show` print its response or each of its items.
    pub async fn perform<End: Remote>(
        &self,
        server: &Peer<End>,
        show: impl Fn(&DynamicMessage) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let route_id = self.method.route_id;
        let wait = self.method.timeout_ms.map(|timeout| Duration::from_millis(timeout.into()));
        let show = |reply: &[u8]| {
            show(&self.codec.decode_reply(route_id, reply).map_err(Failure::input)?.message)
        };
        let answer = match self.method.kind {
            Kind::Call => server.call_raw(route_id, &self.body, wait).await,
            Kind::Stream => {
                let mut items = server.stream_raw(route_id, &self.body, wait);
                loop {
                    match items.next().await {
                        ControlFlow::Continue(item) => show(&item)?,
                        ControlFlow::Break(Answer::Done(_)) => return Ok(()),
                        ControlFlow::Break(failure) => break failure,
                    }
                }
            }
            _ => return server.send_raw(route_id, &self.body).map_err(failure_of),
        };
        let reason = match (answer, self.codec.error_type(route_id)) {
            (Answer::Done(reply), _) => return show(&reply),
            (Answer::Failed(error), Some(error_type)) => {
                let error = error_type.decode(&error).map_err(Failure::input)?;
                format!("{} {error}", error_type.full_name())
            }
            (Answer::Status(status), _) => status.to_string(),
            _ => "an error that the schema does not declare".into(),
        };
        let name = &self.method.full_name;
        Err(Failure::Input(printable(&format!("`{name}` failed with {reason}"))))
    }
}
