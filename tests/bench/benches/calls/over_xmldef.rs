//! The echo, on xmldef's connections.

use tokio::net::TcpListener;
use xmldef_rt::connection::Settings;
use xmldef_rt::tokio::{Client, Peer, Router, Server, remote};

use schema::workloads::{MoveMode, MoveRequest, Vector3};
use schema::{handlers, routes};

#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/manifest.xml");
}

pub async fn serve(listener: TcpListener) {
    let mut settings = Settings::default();
    settings.max_requests_per_second = 1_000_000;
    let router = Router::new().on_call(routes::BenchEcho, |_, request| async move { Ok(request) });
    let server = Server::for_clients(handlers::contract(), router).unwrap();
    server.settings(settings).serve_tcp(listener).await;
}

pub struct Connection(Peer<remote::Server>);

impl crate::Caller for Connection {
    const NAME: &'static str = "xmldef";

    async fn connect(address: &str) -> Self {
        Self(Client::new(handlers::contract(), Router::new()).connect_tcp(address).await.unwrap())
    }

    async fn echo(&mut self, entity_id: u64) -> u64 {
        let position = Vector3 { x: 1.0, y: 2.0, z: 3.0 };
        let request = MoveRequest { entity_id, position, mode: MoveMode::Run };
        self.0.call::<routes::BenchEcho>(&request).await.unwrap().entity_id
    }
}
