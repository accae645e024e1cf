//! The server's side, for one player.

use xmldef_rt::route::ClientToServer;
use xmldef_rt::{Message, Packet};

use crate::Outcome;
use crate::protocol::chat::Heard;
use crate::protocol::common::{PlayerId, Vector3};
use crate::protocol::inventory::{Bag, Item};
use crate::protocol::login::{LoginError, LoginReply, LoginRequest};
use crate::protocol::movement::{MoveRequest, PlayerMoved};
use crate::protocol::routes;

pub const PASSWORD: &str = "open sesame";
const PLAYER_ID: PlayerId = 7;

#[derive(Default)]
pub struct Server {
    account: Option<String>,
}

pub enum Answer {
    Reply(Vec<u8>),
    LoginFailed(Vec<u8>),
    Push(Packet),
}

impl Server {
    pub fn handle(&mut self, packet: &Packet) -> Outcome<Answer> {
        Ok(match packet.route_id {
            routes::LOGIN_ENTER => match self.log_in(self.receive::<routes::LoginEnter>(packet)?) {
                Ok(reply) => Answer::Reply(reply.encode_to_vec()),
                Err(error) => Answer::LoginFailed(error.encode_to_vec()),
            },
            routes::AVATAR_MOVE => {
                let MoveRequest { position, mode } = self.receive::<routes::AvatarMove>(packet)?;
                Answer::Push(Packet::to_client::<routes::AvatarMoved>(&PlayerMoved {
                    player_id: PLAYER_ID,
                    position,
                    mode,
                }))
            }
            routes::CHAT_SAY => {
                let said = self.receive::<routes::ChatSay>(packet)?;
                let speaker = self.account.clone().unwrap_or_default();
                Answer::Push(Packet::to_client::<routes::ChatHeard>(&Heard { speaker, said }))
            }
            routes::BAG_OPEN => {
                self.receive::<routes::BagOpen>(packet)?;
                Answer::Reply(starting_bag().encode_to_vec())
            }
            unknown => return Err(format!("unknown route {unknown:#x}").into()),
        })
    }

    /// Decodes a request, and holds it against what the schema demands.
    fn receive<R: ClientToServer>(&self, packet: &Packet) -> Outcome<R::Request> {
        if R::REQUIRES_AUTH && self.account.is_none() {
            return Err(format!("{} needs a login", R::FULL_NAME).into());
        }
        let request = R::Request::decode(&packet.body)?;
        request.validate()?;
        Ok(request)
    }

    fn log_in(&mut self, request: LoginRequest) -> Result<LoginReply, LoginError> {
        if self.account.is_some() {
            return Err(LoginError::AlreadyLoggedIn);
        }
        if request.password != PASSWORD {
            return Err(LoginError::WrongPassword);
        }
        self.account = Some(request.account);
        Ok(LoginReply { player_id: PLAYER_ID, position: Vector3::default() })
    }
}

fn starting_bag() -> Bag {
    let sword = Item { name: "sword".into(), durability: Some(80), ..Item::default() };
    let bread = Item { name: "bread".into(), count: 5, durability: None };
    Bag { items: vec![sword, bread], currencies: [("gold".into(), 25)].into() }
}
