//! TLS, with certificates that each test makes for itself.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;
use xmldef_rt::tokio::{Certificate, Roots};

use super::listener::{behind, dial_with, listen};
use super::*;

/// An authority, and a folder with its `root.pem` and the `chain.pem` and `key.pem` that it issued last.
pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "root");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let authority = Self { issuer, folder: tempfile::tempdir().unwrap() };
        fs::write(authority.path("root.pem"), authority.issuer.pem()).unwrap();
        authority.issue("127.0.0.1", 4000);
        authority
    }

    pub fn issue(&self, name: &str, last_year: i32) {
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::new([name.into()]).unwrap();
        params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        let chain = params.signed_by(&key, &self.issuer).unwrap().pem() + &self.issuer.pem();
        fs::write(self.path("chain.pem"), chain).unwrap();
        fs::write(self.path("key.pem"), key.serialize_pem()).unwrap();
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    fn load(&self, chain: &str, key: &str) -> Result<Certificate, String> {
        Certificate::from_pem_files(self.path(chain), self.path(key))
            .map_err(|error| error.to_string())
    }

    pub fn certificate(&self) -> Certificate {
        self.load("chain.pem", "key.pem").unwrap()
    }

    fn client(&self) -> Client {
        client().roots(Roots::from_pem_file(self.path("root.pem")).unwrap())
    }
}

/// A certificate for 127.0.0.1, and the roots that trust it.
pub fn for_loopback() -> (Certificate, Roots) {
    let authority = Authority::new();
    (authority.certificate(), Roots::from_pem_file(authority.path("root.pem")).unwrap())
}

async fn refusal(client: Client, url: String) -> String {
    client.connect_url(&url).await.unwrap_err().to_string()
}

#[tokio::test]
async fn one_port_takes_tls_and_wss_and_tells_the_rest_why_not() {
    let authority = Authority::new();
    let address = listen(&arena().1.tls(authority.certificate())).await;
    for scheme in ["tls", "wss"] {
        let peer = authority.client().connect_url(&format!("{scheme}://{address}")).await.unwrap();
        let blob = peer.call::<routes::ArenaBlob>(&Number { value: 900_000 }).await.unwrap();
        assert_eq!(blob.data.len(), 900_000);
        peer.disconnect("done");
        assert_eq!(peer.closed().await.code(), Code::CLOSED);
    }
    for scheme in ["tcp", "ws"] {
        let refusal = refusal(client(), format!("{scheme}://{address}")).await;
        assert!(refusal.contains("this server needs TLS"), "{refusal}");
    }
}

#[tokio::test]
async fn the_listeners_of_one_framing_need_tls_too() {
    let authority = Authority::new();
    let server = arena().1.tls(authority.certificate());
    let (tcp, tcp_address) = loopback().await;
    let (websocket, websocket_address) = loopback().await;
    tokio::spawn(server.serve_tcp(tcp));
    tokio::spawn(server.serve_websocket(websocket));
    let client = authority.client();
    assert!(client.connect_url(&format!("tls://{tcp_address}")).await.is_ok());
    assert!(client.connect_websocket(&format!("wss://{websocket_address}")).await.is_ok());
    assert_eq!(client.connect_tcp(tcp_address).await.unwrap_err().code(), Code::REFUSED);
    assert!(client.connect_websocket(&format!("ws://{websocket_address}")).await.is_err());
}

#[tokio::test]
async fn a_client_says_what_is_wrong_with_a_server() {
    let authority = Authority::new();
    let certificate = authority.certificate();
    let url = format!("tls://{}", listen(&arena().1.tls(certificate.clone())).await);
    let stranger = refusal(Authority::new().client(), url.clone()).await;
    assert!(stranger.contains("is not signed by a root in") && stranger.contains("root.pem"));
    let system = refusal(client(), url.clone()).await;
    assert!(system.contains("the system's"), "{system}");

    authority.issue("game.example", 4000);
    certificate.reload().unwrap();
    let misnamed = refusal(authority.client(), url).await;
    assert!(misnamed.contains("wrong name") && misnamed.contains("game.example"), "{misnamed}");

    let plain = refusal(authority.client(), format!("wss://{}", listen(&arena().1).await)).await;
    assert!(plain.contains("it has no TLS"), "{plain}");
}

#[tokio::test]
async fn a_renewal_that_fails_leaves_the_old_certificate_in_use() {
    let authority = Authority::new();
    let certificate = authority.certificate();
    let address = listen(&arena().1.tls(certificate.clone())).await;
    authority.issue("127.0.0.1", 2001);
    let error = certificate.reload().unwrap_err().to_string();
    assert!(error.contains("chain.pem`: certificate expired"), "{error}");
    assert!(authority.client().connect_url(&format!("tls://{address}")).await.is_ok());
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_the_cause() {
    let authority = Authority::new();
    let key = fs::read_to_string(authority.path("key.pem")).unwrap();
    let write = |file: &str, bytes: &[u8]| fs::write(authority.path(file), bytes).unwrap();
    write("other.pem", KeyPair::generate().unwrap().serialize_pem().as_bytes());
    write("locked.pem", key.replace("PRIVATE", "ENCRYPTED PRIVATE").as_bytes());
    write("legacy.pem", key.replacen('\n', "\nProc-Type: 4,ENCRYPTED\n", 1).as_bytes());
    write("cut.pem", &key.as_bytes()[..100]);
    write("root.der", authority.issuer.der());
    for (chain, key, cause) in [
        ("missing.pem", "key.pem", "missing.pem`: "),
        ("key.pem", "chain.pem", "key.pem`: it has no certificate"),
        ("root.der", "key.pem", "root.der`: it is a binary file"),
        ("chain.pem", "chain.pem", "chain.pem`: it has no private key"),
        ("chain.pem", "other.pem", "other.pem`: the key does not match"),
        ("chain.pem", "locked.pem", "locked.pem`: the key is encrypted"),
        ("chain.pem", "legacy.pem", "legacy.pem`: the key is encrypted"),
        ("chain.pem", "cut.pem", "cut.pem`: its PEM is malformed"),
    ] {
        let error = authority.load(chain, key).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn pem_is_read_as_people_save_it() {
    let authority = Authority::new();
    let key = fs::read_to_string(authority.path("key.pem")).unwrap();
    let chain = fs::read_to_string(authority.path("chain.pem")).unwrap();
    let joined = format!("\u{feff}{key}\u{feff}{chain}").replace('\n', " \r\n  ");
    let utf16 = Vec::from_iter(joined.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [joined.into_bytes(), utf16] {
        fs::write(authority.path("both.pem"), bytes).unwrap();
        authority.load("both.pem", "both.pem").unwrap();
        Roots::from_pem_file(authority.path("both.pem")).unwrap();
    }
}

/// The start of a ClientHello.
const HALF_A_HANDSHAKE: &[u8] = b"\x16\x03\x01\x02\x00\x01";

/// Waits for the server to hang up, which must be well before the default time for a handshake.
async fn assert_dropped(mut stream: tokio::net::TcpStream) {
    let mut rest = Vec::new();
    let read = tokio::time::timeout(Duration::from_secs(9), stream.read_to_end(&mut rest)).await;
    assert!(read.is_ok());
}

#[tokio::test]
async fn a_slow_handshake_is_timed_out() {
    let brief = settings(|settings| settings.handshake_timeout = Duration::from_millis(50));
    let server = arena().1.tls(Authority::new().certificate()).settings(brief);
    assert_dropped(dial_with(listen(&server).await, HALF_A_HANDSHAKE).await).await;
}

#[tokio::test]
async fn a_slow_handshake_holds_up_nobody_and_gives_up_its_place() {
    let authority = Authority::new();
    let small = settings(|settings| settings.max_connections = 1);
    let server = arena().1.tls(authority.certificate()).settings(small);
    let address = listen(&server).await;
    let slow = dial_with(address, HALF_A_HANDSHAKE).await;
    let peer = authority.client().connect_url(&format!("tls://{address}")).await.unwrap();
    assert_eq!(echo(&peer, "hi").await.unwrap(), "hi");
    assert_dropped(slow).await;
    assert_eq!(server.stats().turned_away, 1);
}

#[tokio::test]
async fn a_proxy_s_header_comes_before_tls() {
    let authority = Authority::new();
    let (server, mut addresses) = behind(&["127.0.0.1"]);
    let address = listen(&server.tls(authority.certificate())).await;
    let (proxy, proxy_address) = loopback().await;
    tokio::spawn(async move {
        let (mut near, _) = proxy.accept().await.unwrap();
        let mut far = dial_with(address, b"PROXY TCP4 203.0.113.7 192.0.2.1 4711 443\r\n").await;
        let _ = tokio::io::copy_bidirectional(&mut near, &mut far).await;
    });
    let _peer = authority.client().connect_url(&format!("wss://{proxy_address}")).await.unwrap();
    assert_eq!(addresses.recv().await.unwrap(), "203.0.113.7:4711");
}
