//! Real `nats-server` processes on loopback, for tests and benchmarks.
//!
//! Include this file with `#[path]`. It needs the crate `tempfile`, and `nats-server` on the path.

#![allow(dead_code, reason = "each includer uses a part")]

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// One server, or several that form a cluster. They are killed when this is dropped.
pub struct NatsServers {
    servers: Vec<Server>,
    folder: TempDir,
}

struct Server {
    port: u16,
    monitor_port: u16,
    route_port: u16,
    process: Option<Child>,
}

impl NatsServers {
    /// Starts this many servers with JetStream. They listen on return, but may have no leader yet.
    pub fn start(count: usize) -> Self {
        Self::start_with(count, "jetstream {}")
    }

    /// Starts servers with these lines in their configuration. JetStream is off unless they name it.
    pub fn start_with(count: usize, configuration: &str) -> Self {
        let mut servers = Vec::new();
        for _ in 0..count {
            servers.push(Server {
                port: free_port(),
                monitor_port: free_port(),
                route_port: free_port(),
                process: None,
            });
        }
        let mut started = Self { servers, folder: tempfile::tempdir().unwrap() };
        for index in 0..count {
            started.configure(index, configuration);
            started.spawn(index);
        }
        for index in 0..count {
            started.wait_until_listening(index);
        }
        started
    }

    /// The URLs of all the servers, separated by commas.
    pub fn urls(&self) -> String {
        Vec::from_iter((0..self.servers.len()).map(|index| self.url(index))).join(",")
    }

    /// The URL of one server.
    pub fn url(&self, index: usize) -> String {
        format!("nats://127.0.0.1:{}", self.port(index))
    }

    /// The port on which a server takes clients.
    pub fn port(&self, index: usize) -> u16 {
        self.servers[index].port
    }

    /// Ends a server with SIGKILL.
    pub fn kill(&mut self, index: usize) {
        if let Some(mut process) = self.servers[index].process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    /// Asks a server to shut down, and waits until it has.
    pub fn stop(&mut self, index: usize) {
        self.signal(index, "INT");
        let process = self.servers[index].process.as_mut().unwrap();
        wait_for("nats-server to stop", || process.try_wait().unwrap());
        self.servers[index].process = None;
    }

    /// Freezes a server with SIGSTOP. Its connections stay open.
    pub fn pause(&self, index: usize) {
        self.signal(index, "STOP");
    }

    /// Lets a paused server go on.
    pub fn resume(&self, index: usize) {
        self.signal(index, "CONT");
    }

    /// Starts a server again with its ports and its data, after killing it if it runs.
    pub fn restart(&mut self, index: usize) {
        self.kill(index);
        self.spawn(index);
        self.wait_until_listening(index);
    }

    /// Kills a server and deletes its data.
    pub fn wipe(&mut self, index: usize) {
        self.kill(index);
        fs::remove_dir_all(self.folder.path().join(format!("data{index}"))).unwrap();
    }

    /// In a cluster that has one bucket, waits until a server leads it, and gives that server.
    pub fn leader(&self) -> usize {
        wait_for("a leader", || {
            (0..self.servers.len()).find(|&index| {
                let report = self.monitor(index, "/jsz?streams=true").unwrap_or_default();
                let streams = report.split_once("\"stream_detail\"").unwrap_or_default().1;
                streams.contains(&format!("\"leader\": \"server{index}\""))
            })
        })
    }

    /// A page of a server's monitoring, such as `/varz`, or `None` if it does not answer.
    pub fn monitor(&self, index: usize, page: &str) -> Option<String> {
        let server = &self.servers[index];
        server.process.as_ref()?;
        let mut stream = TcpStream::connect(("127.0.0.1", server.monitor_port)).ok()?;
        stream.set_read_timeout(Some(Duration::from_secs(2))).ok()?;
        stream.write_all(format!("GET {page} HTTP/1.0\r\n\r\n").as_bytes()).ok()?;
        let mut response = String::new();
        stream.read_to_string(&mut response).ok()?;
        Some(response.split_once("\r\n\r\n")?.1.to_owned())
    }

    /// What a server has logged since it last started.
    pub fn log(&self, index: usize) -> String {
        fs::read_to_string(self.folder.path().join(format!("{index}.log"))).unwrap()
    }

    fn configure(&self, index: usize, configuration: &str) {
        let server = &self.servers[index];
        let mut text = format!(
            "server_name: server{index}\nlisten: 127.0.0.1:{}\nhttp: 127.0.0.1:{}\n{configuration}\n",
            server.port, server.monitor_port,
        );
        if self.servers.len() > 1 {
            let mut routes = Vec::new();
            for other in &self.servers {
                routes.push(format!("nats://127.0.0.1:{}", other.route_port));
            }
            let port = server.route_port;
            text += &format!(
                "cluster {{ name: test, listen: 127.0.0.1:{port}, routes: {routes:?} }}\n"
            );
        }
        fs::write(self.folder.path().join(format!("{index}.conf")), text).unwrap();
    }

    fn spawn(&mut self, index: usize) {
        let folder = self.folder.path();
        let process = Command::new("nats-server")
            .arg("--config")
            .arg(folder.join(format!("{index}.conf")))
            .arg("--store_dir")
            .arg(folder.join(format!("data{index}")))
            .stdout(Stdio::null())
            .stderr(File::create(folder.join(format!("{index}.log"))).unwrap())
            .spawn()
            .expect("nats-server must be on the path; Debian's is in /usr/sbin");
        self.servers[index].process = Some(process);
    }

    fn wait_until_listening(&mut self, index: usize) {
        wait_for("nats-server to listen", || {
            let exit = self.servers[index].process.as_mut().unwrap().try_wait().unwrap();
            let log = self.log(index);
            assert!(exit.is_none(), "nats-server exited:\n{log}");
            log.find("Server is ready")
        });
    }

    fn signal(&self, index: usize, name: &str) {
        let process = self.servers[index].process.as_ref().expect("the server runs");
        let command = format!("kill -{name} {}", process.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }
}

impl Drop for NatsServers {
    fn drop(&mut self) {
        for index in 0..self.servers.len() {
            self.kill(index);
        }
    }
}

/// A port below those that the system hands out, so that nothing takes it while its server is down.
pub fn free_port() -> u16 {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    loop {
        let offset = std::process::id() % 120 * 100 + TRIED.fetch_add(1, Ordering::Relaxed);
        let port = 20_000 + (offset % 12_000) as u16;
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

fn wait_for<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(Instant::now() < deadline, "waited a minute for {what}");
        sleep(Duration::from_millis(10));
    }
}
