//! The node, which ticks, replicates and saves the world, and the way in for players.

use std::sync::Arc;

use xmldef_rt::connection::{Failure, Policy};
use xmldef_rt::entity::{Ref, SpaceId};
use xmldef_rt::node::{self, Node, NodeBuilder, NodeErrorKind};
use xmldef_rt::tokio::{Peer, Server};

use crate::protocol::entities::avatar::{Avatar, Property};
use crate::protocol::login::{LoginError, LoginReply, LoginRequest};
use crate::protocol::{DESCRIPTOR, handlers};
use crate::{Outcome, rules};

const FIELD: SpaceId = SpaceId(1);

pub async fn run(address: &str, database: &str) -> Outcome {
    let node = node().start(database).await?;
    let address = node.listen(&server(&node)?, address).await?;
    let running = node.run();
    println!("listening on {address}");
    Ok(running.await?)
}

pub fn node() -> NodeBuilder {
    Node::builder(rules::world(), DESCRIPTOR)
        .place(|world, avatar: Ref<Avatar>| world.enter_space(avatar, FIELD))
}

pub fn server(node: &Node) -> node::Result<Server> {
    let router = handlers::server(Arc::new(Login { node: node.clone() }));
    // `xmldef watch` and `xmldef call` ask for the part of the schema that clients see.
    let policy = Policy::default().share_descriptor();
    Ok(node.server(handlers::contract(), router)?.policy(policy))
}

struct Login {
    node: Node,
}

impl handlers::login::Server for Login {
    /// The first login of a name makes its avatar, with that password.
    async fn login_enter(
        &self,
        peer: Peer,
        request: LoginRequest,
    ) -> Result<LoginReply, Failure<LoginError>> {
        let name = Property::Name(request.name);
        let hash = Property::PasswordHash;
        let new = Some(Avatar::default());
        match self.node.attach_with_password(&peer, name, hash, &request.password, new).await {
            Ok(_) => Ok(LoginReply {}),
            Err(error) if error.kind() == NodeErrorKind::WrongPassword => {
                Err(Failure::Declared(LoginError::WrongPassword))
            }
            Err(error) => Err(error.into()),
        }
    }
}
