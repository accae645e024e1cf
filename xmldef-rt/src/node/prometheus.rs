//! The HTTP endpoint for Prometheus and for health checks (feature `prometheus`).

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, thread};

use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;
use metrics_exporter_prometheus::{Matcher, PrometheusBuilder, PrometheusHandle};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::error::{NodeError, Result};
use super::handle::Node;
use super::health::{Health, Pulse};
use super::measures;

/// The upper bounds of the histograms' buckets, in seconds.
const BUCKETS: [f64; 16] = [
    0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0,
    30.0,
];

/// How often the recorder sorts its samples into buckets. Until then it keeps each one.
const UPKEEP: Duration = Duration::from_secs(5);

/// A connection serves one request, within this time. One past the limit waits for its place.
const CONNECTION_TIME: Duration = Duration::from_secs(10);
const MAX_CONNECTIONS: usize = 64;
const MAX_REQUEST_BYTES: usize = 16 << 10;

const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
struct Endpoint {
    recorder: PrometheusHandle,
    pulse: Pulse,
}

impl Node {
    /// Serves `/metrics` for Prometheus and `/health`, over HTTP, and returns the address that it has bound.
    ///
    /// `address` is a port alone, such as `"9100"`, which is on loopback, or a whole address such as
    /// `"0.0.0.0:9100"`. Nothing guards the endpoint, so keep it from the internet. It has a thread of
    /// its own, and answers until the last clone of this `Node` is dropped, even while the node is stuck.
    ///
    /// The first call installs the process's [`metrics`] recorder, so the game's own metrics are served
    /// too. It fails if the game has installed another.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
    /// # use xmldef_rt::{entity::World, node::{self, Node}};
    /// # #[tokio::main]
    /// # async fn main() -> node::Result {
    /// let world = World::new(&game::entities::SCHEMA);
    /// let node = Node::builder(world, game::DESCRIPTOR).start("sqlite::memory:").await?;
    /// let address = node.listen_for_metrics("0").await?;
    /// assert!(address.ip().is_loopback());
    /// # node.stop().await
    /// # }
    /// ```
    pub async fn listen_for_metrics(&self, address: &str) -> Result<SocketAddr> {
        let address = on_loopback_by_default(address);
        let fault =
            |error| NodeError::faulty(format_args!("cannot serve metrics on {address}: {error}"));
        let listener = TcpListener::bind(&address).await.map_err(fault)?;
        let bound = listener.local_addr().map_err(fault)?;
        let endpoint = Endpoint { recorder: recorder()?, pulse: self.shared.pulse.clone() };
        let mut handles = self.shared.handles.subscribe();
        let until = async move { _ = handles.changed().await };
        endpoint.serve_on_own_thread(listener, until).map_err(fault)?;
        Ok(bound)
    }
}

impl Endpoint {
    /// A rule that never returns can hold up all of the game's runtime, and that must show.
    fn serve_on_own_thread(
        self,
        listener: TcpListener,
        until: impl Future<Output = ()> + Send + 'static,
    ) -> io::Result<()> {
        let listener = listener.into_std()?;
        let serve = move || -> io::Result<()> {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async {
                let listener = TcpListener::from_std(listener)?;
                tokio::select! {
                    () = until => {}
                    () = self.accept(listener) => {}
                }
                Ok(())
            })
        };
        thread::Builder::new().name("xmldef-metrics".into()).spawn(|| {
            if let Err(error) = serve() {
                tracing::error!(%error, "cannot serve metrics");
            }
        })?;
        Ok(())
    }

    async fn accept(self, listener: TcpListener) {
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let Ok(place) = places.clone().acquire_owned().await {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let endpoint = self.clone();
                    tokio::spawn(async move {
                        let _ = timeout(CONNECTION_TIME, endpoint.serve(stream)).await;
                        drop(place);
                    });
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection for metrics");
                    sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }

    async fn serve(&self, stream: TcpStream) -> hyper::Result<()> {
        let service = service_fn(|request| {
            let response = self.respond(request.uri().path());
            async { Ok::<_, Infallible>(response) }
        });
        let mut http = http1::Builder::new();
        http.keep_alive(false).half_close(true).max_buf_size(MAX_REQUEST_BYTES);
        http.serve_connection(TokioIo::new(stream), service).await
    }

    fn respond(&self, path: &str) -> Response<String> {
        let (status, body) = match path {
            "/metrics" => (StatusCode::OK, self.recorder.render()),
            "/health" => match self.pulse.health() {
                health @ Health::Healthy => (StatusCode::OK, format!("{health}\n")),
                health => (StatusCode::SERVICE_UNAVAILABLE, format!("{health}\n")),
            },
            _ => (StatusCode::NOT_FOUND, "there are only /metrics and /health\n".into()),
        };
        let mut response = Response::new(body);
        *response.status_mut() = status;
        let text = HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8");
        response.headers_mut().insert(CONTENT_TYPE, text);
        response
    }
}

/// Puts the host before `9100` or `:9100`.
fn on_loopback_by_default(address: &str) -> String {
    let address = address.trim();
    let port = address.strip_prefix(':').unwrap_or(address);
    if port.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("127.0.0.1:{port}")
    } else {
        address.into()
    }
}

/// The process's recorder, which the first call installs.
fn recorder() -> Result<PrometheusHandle> {
    static RECORDER: OnceLock<Result<PrometheusHandle>> = OnceLock::new();
    RECORDER.get_or_init(install_recorder).clone()
}

fn install_recorder() -> Result<PrometheusHandle> {
    let recorder = PrometheusBuilder::new()
        .set_buckets_for_metric(Matcher::Prefix("xmldef_".into()), &BUCKETS)
        .and_then(PrometheusBuilder::install_recorder)
        .map_err(|error| {
            NodeError::faulty(format_args!("cannot install the recorder of metrics: {error}"))
        })?;
    measures::describe();
    // The recorder outlives every node and endpoint, and so must its upkeep.
    let kept = recorder.clone();
    let keep_up = move || {
        loop {
            thread::sleep(UPKEEP);
            kept.run_upkeep();
        }
    };
    thread::Builder::new()
        .name("xmldef-upkeep".into())
        .spawn(keep_up)
        .map_err(NodeError::faulty)?;
    Ok(recorder)
}
