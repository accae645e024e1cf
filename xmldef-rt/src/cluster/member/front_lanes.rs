//! A gateway's end of each lane: writing a client's requests into it, and passing on what comes back.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::time::Duration;

use bytes::{Bytes, BytesMut};

use super::Member;
use super::fronts::Session;
use crate::cluster::message::ToLane;
use crate::cluster::pipe::{ROOM_STEP, WINDOW};
use crate::cluster::records::NodeId;
use crate::cluster::splicer::Packets;
use crate::connection::{
    self, Answer, Code, ENTITY_ROUTE, Event, Frame, FrameKind, Note, Request, Status,
};
use crate::entity::record::CallHeader;
use crate::entity::record::scan::put_unknown_outcome_packet;
use crate::message::route::Kind;
use crate::tokio::Peer;
use crate::tokio::endpoint::now;

/// The lane's own session times a call to the client out, and then cancels it.
const NO_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(Default)]
pub(super) struct FrontLane {
    /// The bytes that the node has not said it has read, and those that it has not been told are passed on.
    pub unread: usize,
    passed_on: usize,
    frames: BytesMut,
    packets: Packets,
    /// The marker at which the session leaves the node, and where it goes.
    pub handover: Option<(u64, NodeId)>,

    /// The client's calls and streams that are open there, and the tokens of its entities' asks.
    calls: BTreeSet<u64>,
    pub asks: BTreeSet<u32>,
    /// The node's calls and streams to the client: the node's id of each, by the client's.
    calls_to_client: BTreeMap<u64, u64>,
}

impl FrontLane {
    /// Tells the client that nobody knows how its requests there have ended.
    pub fn fail_all(self, peer: &Peer) {
        let status = Status::new(Code::CONNECTION_LOST, "the node that had the request is gone");
        let mut packets = Vec::new();
        for token in self.asks {
            put_unknown_outcome_packet(token, &mut packets);
        }
        peer.endpoint.update(|state| {
            for id in self.calls {
                state.session.answer(id, Answer::Status(status.clone()));
            }
            for id in self.calls_to_client.into_keys() {
                state.session.cancel(id);
            }
            state.session.write_entities(&packets);
        });
    }

    /// Passes on a frame that is no note and no packet. It returns a frame for the node, if one follows.
    fn pass_on(
        &mut self,
        frame: &Frame<Bytes>,
        session: &mut connection::Session,
    ) -> Option<Bytes> {
        let ours = self
            .calls_to_client
            .iter()
            .find(|(_, theirs)| **theirs == frame.id)
            .map(|(ours, _)| *ours);
        match frame.kind {
            FrameKind::Call | FrameKind::Open => return self.call_client(frame, session),
            FrameKind::Cancel => {
                self.calls_to_client.remove(&ours?);
                session.cancel(ours?);
            }
            FrameKind::Credit => {
                for _ in 0..frame.number {
                    session.consumed(ours?);
                }
            }
            FrameKind::Close => session.close_in_order(frame.to_status()),
            FrameKind::Done | FrameKind::Failed | FrameKind::Status => {
                self.calls.remove(&frame.id);
                session.pass_on(frame);
            }
            FrameKind::Send | FrameKind::Refused | FrameKind::Opened | FrameKind::Item => {
                session.pass_on(frame)
            }
            // The gateway has its own handshake, pings and tokens.
            _ => {}
        }
        None
    }

    fn call_client(
        &mut self,
        frame: &Frame<Bytes>,
        session: &mut connection::Session,
    ) -> Option<Bytes> {
        let is_stream = frame.kind == FrameKind::Open;
        let started = if is_stream {
            session.open(frame.number, &frame.body, Some(NO_TIMEOUT), now())
        } else {
            session.call(frame.number, &frame.body, Some(NO_TIMEOUT), now())
        };
        match started {
            Ok(ours) => {
                self.calls_to_client.insert(ours, frame.id);
                is_stream.then(|| bytes_of(&Frame::new(FrameKind::Opened, frame.id, 0, &[])))
            }
            Err(status) => Some(bytes_of(&Frame::status(FrameKind::Status, frame.id, &status))),
        }
    }
}

impl Member {
    pub(super) fn has_room(&self, client: u64, node: NodeId) -> bool {
        let lane = self.fronts.by_client.get(&client).and_then(|front| front.lanes.get(&node));
        lane.is_none_or(|lane| lane.unread < WINDOW)
    }

    pub(super) fn pass_request(&mut self, client: u64, node: NodeId, request: &Request) {
        if self.fronts.by_client.get(&client).is_some_and(|front| !front.lanes.contains_key(&node))
            && let Some(info) = self.client_info(client)
        {
            self.tell_lane(node, client, ToLane::Open(Box::new(info)));
        }
        let Some(front) = self.fronts.by_client.get_mut(&client) else { return };
        let lane = front.lanes.entry(node).or_default();
        let kind = match request.kind {
            Kind::Call => FrameKind::Call,
            Kind::Stream => FrameKind::Open,
            _ => FrameKind::Send,
        };
        if kind != FrameKind::Send {
            // It may have been cancelled while it waited here.
            if !front.peer.endpoint.lock().session.is_in_flight(request.id) {
                return;
            }
            lane.calls.insert(request.id);
        } else if request.is_for_entities() {
            lane.asks.extend(CallHeader::read(&request.body).and_then(|(header, _)| header.token));
        }
        self.write_to_lane(
            node,
            client,
            bytes_of(&Frame::new(kind, request.id, request.route_id, &request.body)),
        );
    }

    fn write_to_lane(&mut self, node: NodeId, client: u64, frame: Bytes) {
        if let Some(lane) =
            self.fronts.by_client.get_mut(&client).and_then(|front| front.lanes.get_mut(&node))
        {
            lane.unread += frame.len();
            self.tell_lane(node, client, ToLane::Frames(frame));
        }
    }

    /// Tells the node of a call or a stream what the client has done about it.
    pub(super) fn pass_event(&mut self, client: u64, event: Event) {
        let Some(front) = self.fronts.by_client.get_mut(&client) else { return };
        let mut frames = Vec::new();
        for (&node, lane) in &mut front.lanes {
            let frame = match &event {
                Event::Cancelled { id } => lane
                    .calls
                    .remove(id)
                    .then(|| bytes_of(&Frame::new(FrameKind::Cancel, *id, 0, &[]))),
                Event::Credit { id } if lane.calls.contains(id) => {
                    let credit = front.peer.endpoint.lock().session.take_credit(*id);
                    Some(bytes_of(&Frame::new(FrameKind::Credit, *id, credit, &[])))
                }
                Event::Item { id, body } => lane
                    .calls_to_client
                    .get(id)
                    .map(|id| bytes_of(&Frame::new(FrameKind::Item, *id, 0, body))),
                Event::Answered { id, answer } => {
                    lane.calls_to_client.remove(id).map(|id| frame_of_answer(id, answer))
                }
                _ => None,
            };
            frames.extend(frame.map(|frame| (node, frame)));
        }
        for (node, frame) in frames {
            self.write_to_lane(node, client, frame);
        }
    }

    pub(super) fn take_frames(&mut self, from: NodeId, client: u64, bytes: &[u8]) {
        let Some(front) = self.fronts.by_client.get_mut(&client) else { return };
        let Some(lane) = front.lanes.get_mut(&from) else { return };
        lane.frames.extend_from_slice(bytes);
        lane.passed_on += bytes.len();
        let mut replies = Vec::new();
        let mut markers = Vec::new();
        front.peer.endpoint.update(|state| {
            let mut stream = Vec::new();
            while let Ok(Some(frame)) = Frame::read(&mut lane.frames, usize::MAX) {
                match Note::of(&frame) {
                    Some(Note::Identity(identity)) => state.session.authenticate(identity),
                    Some(Note::Marker(marker)) => {
                        if let Some((_, to)) = lane.handover.take_if(|(last, _)| *last == marker)
                            && matches!(front.session, Session::Paused(home) if home == from)
                        {
                            front.session = Session::Moving { from, to };
                            front.splicer.end_source();
                        }
                        markers.push(marker);
                    }
                    None if frame.kind == FrameKind::Send && frame.number == ENTITY_ROUTE => {
                        let has_asks = !lane.asks.is_empty();
                        let mut answered = |token| _ = lane.asks.remove(&token);
                        let answered: Option<&mut dyn FnMut(u32)> =
                            if has_asks { Some(&mut answered) } else { None };
                        front.splicer.splice(
                            from,
                            &mut lane.packets,
                            &frame.body,
                            answered,
                            &mut stream,
                        );
                        state.session.write_entities(&stream);
                        stream.clear();
                    }
                    None => replies.extend(lane.pass_on(&frame, &mut state.session)),
                }
            }
        });
        self.share_identity(client);
        for frame in replies {
            self.write_to_lane(from, client, frame);
        }
        for marker in markers {
            self.tell_lane(from, client, ToLane::Reached(marker));
        }
        self.give_room(client);
    }

    /// A slow reader's lanes get no room, so its world paces it as it would on a socket of its own.
    fn give_room(&mut self, client: u64) {
        let Some(front) = self.fronts.by_client.get_mut(&client) else { return };
        if front.lanes.values().all(|lane| lane.passed_on < ROOM_STEP) {
            return;
        }
        if front.peer.endpoint.lock().session.is_backed_up() {
            self.fronts.backed_up.insert(client);
            return;
        }
        let room =
            front.lanes.iter_mut().map(|(node, lane)| (*node, mem::take(&mut lane.passed_on)));
        for (node, bytes) in Vec::from_iter(room) {
            self.tell_lane(node, client, ToLane::Room(bytes));
        }
    }

    pub(super) fn give_room_to_readers(&mut self) {
        for client in mem::take(&mut self.fronts.backed_up) {
            self.give_room(client);
        }
    }
}

fn bytes_of(frame: &Frame<&[u8]>) -> Bytes {
    let mut bytes = Vec::new();
    frame.write(&mut bytes);
    bytes.into()
}

fn frame_of_answer(id: u64, answer: &Answer<Bytes>) -> Bytes {
    bytes_of(&match answer {
        Answer::Done(body) => Frame::new(FrameKind::Done, id, 0, body),
        Answer::Failed(body) => Frame::new(FrameKind::Failed, id, 0, body),
        Answer::Status(status) => Frame::status(FrameKind::Status, id, status),
    })
}
