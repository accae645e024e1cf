//! `xmldef call`: a client, or another server, with no generated code.

use std::env::{self, VarError};

use xmldef_build::client_profile;
use xmldef_rt::connection::{Contract, Secret};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::route::Direction;
use xmldef_rt::tokio::remote::Remote;
use xmldef_rt::tokio::{Client, Router};

use crate::args::Call;
use crate::failure::Failure;
use crate::input::load_quietly;
use crate::print;
use crate::request::{self, Request, failure_of};
use crate::server::{self, block_on, dial};
use crate::terminal::printable;

/// Never an argument, which other users of the machine can read.
const SECRET_VARIABLE: &str = "XMLDEF_SECRET";

pub fn run(options: &Call) -> Result<(), Failure> {
    let pairs = request::pairs(&options.requests)?;
    let (descriptor, is_client_profile) = match &options.schema {
        Some(input) => {
            let schema = load_quietly(input)?;
            (schema.descriptor, schema.is_client_profile)
        }
        None => (block_on(server::descriptor(&options.address)).map_err(advise_schema)?, true),
    };
    let contract = if is_client_profile {
        Contract::from_descriptors(&descriptor, &descriptor)
    } else {
        Contract::from_descriptors(&descriptor, &client_profile(&descriptor))
    };
    let registry = DescriptorRegistry::new(descriptor).map_err(Failure::input)?;
    let codec = XmldefBodyCodec::new(&registry);
    let requests = request::prepare(&codec, pairs)?;

    let is_for_servers = |request: &Request| request.method.direction == Direction::ServerToServer;
    if requests.iter().all(is_for_servers) {
        let mut client = Client::link(contract, Router::new());
        if let Some(secret) = secret(options)? {
            client = client.secret(secret);
        }
        block_on(converse(client, &options.address, &requests))
    } else if requests.iter().any(is_for_servers) || options.secret_file.is_some() {
        Err(Failure::Usage("a listener for servers takes only server_to_server routes".into()))
    } else {
        block_on(converse(Client::new(contract, Router::new()), &options.address, &requests))
    }
}

fn advise_schema(failure: Failure) -> Failure {
    let Failure::Input(message) = failure else { return failure };
    Failure::Input(message + "\nnote: a server that shares no descriptor needs `--schema INPUT`")
}

fn secret(options: &Call) -> Result<Option<Secret>, Failure> {
    if let Some(file) = &options.secret_file {
        return Secret::from_file(file).map(Some).map_err(Failure::input);
    }
    let fault = |cause: String| Failure::Input(format!("cannot use {SECRET_VARIABLE}: {cause}"));
    match env::var(SECRET_VARIABLE) {
        Ok(text) => Secret::new(&text).map(Some).map_err(|error| fault(error.to_string())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => Err(fault("it is not UTF-8".into())),
    }
}

async fn converse<End: Remote>(
    client: Client<End>,
    address: &str,
    requests: &[Request<'_>],
) -> Result<(), Failure> {
    let server = client.connect(dial(address).await?).await.map_err(failure_of)?;
    for request in requests {
        request.perform(&server, |reply| print(printable(&reply.to_string()) + "\n")).await?;
    }
    server.disconnect("done");
    server.closed().await;
    Ok(())
}
