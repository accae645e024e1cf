//! The echo, on gRPC.

use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};
use tonic::{Request, Response, Status};

use generated::bench_client::BenchClient;
use generated::bench_server::{Bench, BenchServer};
use generated::{MoveMode, MoveRequest, Vector3};

#[allow(warnings, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/prost_hash/bench.workloads.rs"));
    include!(concat!(env!("OUT_DIR"), "/bench.Bench.rs"));
}

struct Echo;

#[tonic::async_trait]
impl Bench for Echo {
    async fn echo(&self, request: Request<MoveRequest>) -> Result<Response<MoveRequest>, Status> {
        Ok(Response::new(request.into_inner()))
    }
}

pub async fn serve(listener: TcpListener) {
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    Server::builder().serve_with_incoming(BenchServer::new(Echo), incoming).await.unwrap();
}

pub struct Connection(BenchClient<Channel>);

impl crate::Caller for Connection {
    const NAME: &'static str = "tonic";

    async fn connect(address: &str) -> Self {
        Self(BenchClient::connect(format!("http://{address}")).await.unwrap())
    }

    async fn echo(&mut self, entity_id: u64) -> u64 {
        let position = Some(Vector3 { x: 1.0, y: 2.0, z: 3.0 });
        let request = MoveRequest { entity_id, position, mode: MoveMode::Run.into() };
        self.0.echo(request).await.unwrap().into_inner().entity_id
    }
}
