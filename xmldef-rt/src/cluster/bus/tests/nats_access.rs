//! Credentials and TLS, and what a user is told when the broker cannot be used.

use std::fs;
use std::net::TcpListener;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use nkeys::KeyPair;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa};
use serde_json::{Value, json};

use super::contract::{soon, text};
use super::servers::NatsServers;
use crate::cluster::bus::Broker;
use crate::cluster::error::BusErrorKind::{self, Invalid, NoJetStream, Refused, Tls, Unreachable};

/// Each secret in these tests has this in it.
const SECRET: &str = "sesame";

async fn assert_works(broker: Broker) {
    assert!(!format!("{broker:?}").contains(SECRET));
    let bus = soon(broker.connect("game")).await.unwrap();
    let expected = bus.read("a").await.unwrap().map(|entry| entry.revision);
    assert!(bus.swap("a", expected, text("1")).await.unwrap().is_some());
}

async fn assert_fails(broker: Broker, kind: BusErrorKind, cause: &str) {
    let error = soon(broker.connect("game")).await.err().unwrap();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(cause), "{error}");
    assert!(!format!("{error} {error:?} {broker:?}").contains(SECRET), "{error}");
}

fn with_login(servers: &NatsServers, login: &str) -> Broker {
    Broker::nats(format!("nats://{login}@127.0.0.1:{}", servers.port(0)))
}

#[tokio::test]
async fn an_address_where_no_broker_answers_is_named() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let broker = Broker::nats(format!("nats://ann:sesame@{address}"));
    assert_fails(broker.clone(), Unreachable, &format!("nats://{address} (timed out)")).await;

    assert_fails(broker.clone().replicas(0), Invalid, "1 to 5 replicas").await;
    assert_fails(broker.clone().credentials_file("no.creds"), Invalid, "no.creds").await;
    assert_fails(broker.root_certificate("no.pem"), Invalid, "no.pem").await;
    assert_fails(Broker::nats("nats://ann:sesame"), Invalid, "URL 1 is not like").await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_broker_that_cannot_serve_says_what_to_change() {
    let mut servers = NatsServers::start_with(1, "");
    assert_fails(Broker::nats(servers.urls()), NoJetStream, "nats-server -js").await;
    servers.kill(0);
    assert_fails(Broker::nats(servers.urls()), Unreachable, "refused").await;

    let servers = NatsServers::start_with(1, "jetstream {}\nmax_payload: 65536");
    assert_fails(Broker::nats(servers.urls()), Invalid, "max_payload of 65536").await;
    let servers = NatsServers::start(1);
    assert_fails(Broker::nats(servers.urls()).replicas(3), Invalid, "only 1 replica").await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn passwords_tokens_and_nkeys_log_in() {
    let user = KeyPair::new_user();
    let configuration = format!(
        r#"jetstream {{}}
        accounts {{
            games {{ jetstream: enabled, users: [
                {{ user: ann, password: "sesame,@/%" }}
                {{ user: bob, password: sesame, permissions: {{ publish: "chat.>" }} }}
                {{ user: eve, password: sesame, permissions: {{
                    publish: ["$JS.API.>", "$KV.>", "xmldef.>"], subscribe: ["_INBOX.>", "xmldef.>"]
                }} }}
                {{ nkey: {} }}
            ] }}
            chat {{ users: [{{ user: cat, password: sesame }}] }}
        }}"#,
        user.public_key(),
    );
    let servers = NatsServers::start_with(1, &configuration);
    let anonymous = Broker::nats(servers.urls());
    assert_works(with_login(&servers, "ann:sesame%2C@/%25")).await;
    assert_works(with_login(&servers, "eve:sesame")).await;
    assert_works(anonymous.clone().nkey(user.seed().unwrap() + "\r\n")).await;
    assert_fails(anonymous.clone(), Refused, "refuses the credentials").await;
    assert_fails(with_login(&servers, "ann:sesame"), Refused, "refuses the credentials").await;
    assert_fails(with_login(&servers, "bob:sesame"), Refused, "Let it publish to").await;
    assert_fails(with_login(&servers, "cat:sesame"), NoJetStream, "accounts").await;
    let stranger = KeyPair::new_user().seed().unwrap();
    assert_fails(anonymous.clone().nkey(stranger), Refused, "refuses the credentials").await;
    assert_fails(anonymous.nkey("sesame"), Invalid, "not a user's seed").await;

    let servers = NatsServers::start_with(1, "jetstream {}\nauthorization { token: sesame }");
    assert_works(with_login(&servers, "sesame")).await;
    assert_fails(with_login(&servers, "sesame2"), Refused, "refuses the credentials").await;
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, nats: Value) -> String {
    let header = json!({ "typ": "JWT", "alg": "ed25519-nkey" });
    let claims = json!({ "iss": issuer.public_key(), "sub": subject.public_key(), "nats": nats });
    let signed = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let signature = URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap());
    format!("{signed}.{signature}")
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_credentials_file_logs_in() {
    let operator = KeyPair::new_operator();
    let system = KeyPair::new_account();
    let account = KeyPair::new_account();
    let user = KeyPair::new_user();
    let limits = json!({
        "subs": -1, "data": -1, "payload": -1, "conn": -1,
        "mem_storage": -1, "disk_storage": -1, "streams": -1, "consumer": -1,
    });
    let configuration = format!(
        "jetstream {{}}\noperator: {:?}\nsystem_account: {system_key}\nresolver: MEMORY\n\
         resolver_preload {{ {system_key}: {:?}, {}: {:?} }}",
        jwt(&operator, &operator, json!({ "type": "operator", "version": 2 })),
        jwt(&operator, &system, json!({ "type": "account", "version": 2 })),
        account.public_key(),
        jwt(&operator, &account, json!({ "type": "account", "version": 2, "limits": limits })),
        system_key = system.public_key(),
    );
    let servers = NatsServers::start_with(1, &configuration);
    let claims = json!({ "type": "user", "version": 2, "subs": -1, "data": -1, "payload": -1 });
    // As an editor on Windows may save it: a byte order mark, CRLF and no last line break.
    let credentials = format!(
        "\u{feff}-----BEGIN NATS USER JWT-----\r\n{}\r\n------END NATS USER JWT------\r\n\r\n\
         -----BEGIN USER NKEY SEED-----\r\n  {}\r\n------END USER NKEY SEED------",
        jwt(&account, &user, claims),
        user.seed().unwrap(),
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.creds");
    let broker = Broker::nats(servers.urls());
    fs::write(&path, credentials).unwrap();
    assert_works(broker.clone().credentials_file(&path)).await;
    assert_fails(broker.clone(), Refused, "refuses the credentials").await;
    fs::write(&path, "sesame").unwrap();
    assert_fails(broker.credentials_file(&path), Invalid, "game.creds").await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn tls_checks_both_ends() {
    let folder = tempfile::tempdir().unwrap();
    let path = |file: &str| folder.path().join(file);
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "root");
    let root = CertifiedIssuer::self_signed(params, rcgen::KeyPair::generate().unwrap()).unwrap();
    fs::write(path("root.pem"), root.pem()).unwrap();
    for (file, name) in [("server", "127.0.0.1"), ("client", "node")] {
        let key = rcgen::KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([name.into()]).unwrap().signed_by(&key, &root);
        fs::write(path(&format!("{file}.pem")), certificate.unwrap().pem()).unwrap();
        fs::write(path(&format!("{file}.key")), key.serialize_pem()).unwrap();
    }
    let start = |file: &str, verifies: bool| {
        let configuration = format!(
            "jetstream {{}}\ntls {{ cert_file: {:?}, key_file: {:?}, ca_file: {:?}, \
             verify: {verifies}, timeout: 30 }}",
            path(&format!("{file}.pem")),
            path(&format!("{file}.key")),
            path("root.pem"),
        );
        NatsServers::start_with(1, &configuration)
    };
    let trusting =
        |servers: &NatsServers| Broker::nats(servers.urls()).root_certificate(path("root.pem"));

    let servers = start("server", false);
    assert_works(trusting(&servers)).await;
    assert_fails(Broker::nats(servers.urls()), Tls, "root").await;

    let servers = start("server", true);
    let with_key = |key| trusting(&servers).client_certificate(path("client.pem"), path(key));
    assert_works(with_key("client.key")).await;
    assert_fails(with_key("server.key"), Invalid, "does not match").await;
    assert_fails(trusting(&servers), Tls, "client certificate").await;

    assert_fails(trusting(&start("client", false)), Tls, "not valid for").await;
    assert_fails(trusting(&NatsServers::start(1)), Tls, "does not offer it").await;
}
