//! Sending members on to other servers, and telling them where to go if this one fails.

use std::{collections::BTreeMap, time::Duration};

use loam_protocol::{Entrance, Text, ToClient, WAY_ADDRESSES_MAX, Way};

use super::{orders::Orders, sessions::Sessions};
use crate::{
    lobby::{actions, members::Member, network::Hosting, parts::Parts},
    messages::{MemberId, Requester},
};

/// A client takes a server that is silent for three times this for dead.
const PING_PERIOD: Duration = Duration::from_secs(2);
/// A client that is still here is told again.
const TRANSFER_PERIOD: Duration = Duration::from_secs(5);
const JOURNEY_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Transfers {
    /// The fingerprint of the network's key.
    key: [u8; 32],
    told: BTreeMap<MemberId, Told>,
}

#[derive(Default)]
struct Told {
    fallback: Option<(Vec<String>, Entrance)>,
    /// The address, the room, and when.
    transfer: Option<(String, Option<String>, Duration)>,
    pinged_at: Duration,
}

enum Step {
    Wait,
    Enter(Entrance),
    Transfer(String, Entrance),
    GiveUp(Text),
}

impl Transfers {
    pub(super) fn new(key: [u8; 32]) -> Self {
        Self { key, told: BTreeMap::new() }
    }

    pub(super) fn advance(
        &mut self,
        lobby: &mut Parts,
        sessions: &Sessions,
        orders: &Orders,
        is_draining: bool,
    ) {
        self.told.retain(|&id, _| lobby.members.get(id).is_some());
        let (view, is_in_touch) = (lobby.network.view(), lobby.network.check_in_touch().is_ok());
        let refuges = Vec::from_iter(view.refuges().into_iter().map(|it| it.address.clone()));
        // By name, so that a change of load does not change them.
        let others = view.servers().iter().filter(|(name, _)| *name != view.own_name());
        let others = Vec::from_iter(others.map(|(_, it)| it.address.clone()));
        for id in Vec::from_iter(lobby.members.iter().map(Member::id)) {
            let (Some(member), Some(ticket)) = (lobby.members.get(id), sessions.ticket(id)) else {
                continue;
            };
            let (told, now) = (self.told.entry(id).or_default(), lobby.env.now());
            let way = |addresses, entrance| Way { key: self.key, addresses, ticket, entrance };
            let room = member.room().and_then(|it| lobby.rooms.get(it));
            let entrance = room
                .map(|it| it.entrance_for(member))
                .or_else(|| member.journey().map(|it| it.entrance.clone()));
            let fallback = (fallback_addresses(&others, id), entrance.unwrap_or_default());
            if told.fallback.as_ref() != Some(&fallback) {
                let (addresses, entrance) = told.fallback.insert(fallback).clone();
                member.connection().send_message(&ToClient::Fallback(way(addresses, entrance)));
            }
            if now >= told.pinged_at + PING_PERIOD {
                // A match plays on, and so does a world that no other server could have.
                let is_stranded = !is_in_touch && room.is_none_or(|it| it.is_replicated());
                member.connection().send_message(if is_stranded {
                    &ToClient::Stranded
                } else {
                    &ToClient::Ping
                });
                told.pinged_at = now;
            }
            let step = match refuges.get(id.0 as usize % refuges.len().max(1)) {
                _ if member.journey().is_some() => next_step(lobby, orders, member),
                Some(address) if is_draining && room.is_none() => {
                    Step::Transfer(address.clone(), Entrance::default())
                }
                _ => Step::Wait,
            };
            let refusal = match step {
                Step::Wait => None,
                Step::GiveUp(reason) => Some(reason),
                Step::Enter(entrance) => {
                    actions::enter_room(lobby, &member.actor(Requester::Menu), entrance).err()
                }
                Step::Transfer(address, entrance) => {
                    let is_known = |(to, room, at): &(_, _, Duration)| {
                        (to, room) == (&address, &entrance.room) && now < *at + TRANSFER_PERIOD
                    };
                    if !told.transfer.as_ref().is_some_and(is_known) {
                        told.transfer = Some((address.clone(), entrance.room.clone(), now));
                        member
                            .connection()
                            .send_message(&ToClient::Transfer(way(vec![address], entrance)));
                    }
                    None
                }
            };
            if let Some((member, reason)) = lobby.members.get_mut(id).zip(refusal) {
                member.give_up_journey(Some(reason));
            }
        }
    }
}

fn next_step(lobby: &Parts, orders: &Orders, member: &Member) -> Step {
    let Some(journey) = member.journey() else { return Step::Wait };
    let (view, name) = (lobby.network.view(), journey.entrance.room.as_deref().unwrap_or_default());
    let give_up = |key| Step::GiveUp(Text::key(key).with("room", name));
    let plan = view.plan(name);
    match plan.and_then(|it| view.hosting(it)) {
        // The order's own answer ends the journey if the room does not open.
        _ if orders.is_opening_for(member.id()) => Step::Wait,
        _ if lobby.rooms.find(name).is_ok_and(|it| it.world().is_some() && !it.is_closing()) => {
            Step::Enter(journey.entrance.clone())
        }
        _ if lobby.env.now() > journey.began_at + JOURNEY_TIMEOUT => give_up("network-unreachable"),
        Some(Hosting { server, info: Some(_), .. }) if server != view.own_name() => {
            match view.servers().get(server) {
                Some(entry) => Step::Transfer(entry.address.clone(), journey.entrance.clone()),
                None => Step::Wait,
            }
        }
        _ => match plan {
            None => give_up("room-closed"),
            Some(plan) if view.is_stuck(plan) => give_up("room-failed"),
            Some(_) => Step::Wait,
        },
    }
}

/// Each member begins with another, so that a failure spreads them out.
fn fallback_addresses(others: &[String], id: MemberId) -> Vec<String> {
    let first = id.0 as usize % others.len().max(1);
    others[first..].iter().chain(&others[..first]).take(WAY_ADDRESSES_MAX).cloned().collect()
}
