//! Plays a short exchange between a client and a server, and prints it.
//!
//! The two sides share nothing but the protocol: all that passes between them
//! is route ids and bytes.

mod server;

mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use std::error::Error;
use std::fmt::Debug;

use protocol::chat::{Heard, Say, say::Content};
use protocol::common::Vector3;
use protocol::inventory::OpenBag;
use protocol::login::LoginRequest;
use protocol::movement::{MoveMode, MoveRequest, PlayerMoved};
use protocol::routes;
use server::{Answer, Server};
use xmldef_rt::route::{CallRoute, ClientToServer, SendRoute};
use xmldef_rt::{Message, Packet};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let mut server = Server::default();
    for password in ["guess", server::PASSWORD] {
        let login = LoginRequest { account: "ranger".into(), password: password.into() };
        call::<routes::LoginEnter>(&mut server, &login)?;
    }
    let position = Vector3 { x: 12.5, y: 0.0, z: -3.0 };
    send::<routes::AvatarMove>(&mut server, &MoveRequest { position, mode: MoveMode::Run })?;
    for content in [Content::Text("Well met! 你好".into()), Content::Text(String::new())] {
        send::<routes::ChatSay>(&mut server, &Say { content: Some(content) })?;
    }
    call::<routes::BagOpen>(&mut server, &OpenBag {})
}

fn deliver<R: ClientToServer<Request: Debug>>(
    server: &mut Server,
    request: &R::Request,
) -> Option<Answer> {
    let packet = Packet::to_server::<R>(request);
    println!("client  {} ({} bytes)  {request:?}", R::FULL_NAME, packet.body.len());
    server.handle(&packet).inspect_err(|refusal| println!("server    refuses: {refusal}")).ok()
}

fn call<R>(server: &mut Server, request: &R::Request) -> Outcome
where
    R: ClientToServer<Request: Debug> + CallRoute<Response: Debug>,
{
    match deliver::<R>(server, request) {
        Some(Answer::Reply(body)) => {
            println!("server    replies {:?}", R::Response::decode(&body)?)
        }
        Some(Answer::LoginFailed(body)) => {
            println!("server    fails with {:?}", protocol::login::LoginError::decode(&body)?)
        }
        _ => {}
    }
    Ok(())
}

fn send<R: ClientToServer<Request: Debug> + SendRoute>(
    server: &mut Server,
    request: &R::Request,
) -> Outcome {
    if let Some(Answer::Push(Packet { route_id, body, .. })) = deliver::<R>(server, request) {
        match route_id {
            routes::AVATAR_MOVED => println!("server    pushes {:?}", PlayerMoved::decode(&body)?),
            routes::CHAT_HEARD => println!("server    pushes {:?}", Heard::decode(&body)?),
            unknown => println!("server    pushes the unknown route {unknown:#x}"),
        }
    }
    Ok(())
}
