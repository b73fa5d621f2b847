//! Whose a room is, and who may enter it.

use std::{collections::BTreeMap, time::Duration};

use loam_protocol::{InvitationCode, Password, PlayerName, Privileges, Text};
use serde::{Deserialize, Serialize};

use crate::lobby::actor::Actor;

/// Someone whom a room's owner has kicked stays out this long.
const KICKED_FOR: Duration = Duration::from_secs(300);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Access {
    /// `None` for one of the server's own rooms. A room counts against its maker's limit, whoever owns it.
    maker: Option<PlayerName>,
    owner: Option<PlayerName>,
    password_hash: Option<[u8; 32]>,
    /// `None` until somebody has said whether observers are allowed.
    observer_setting: Option<bool>,
    players_max: Option<u16>,
    /// How many kicks there have been. Each voids the passes, and those who stay get new ones.
    kicks: u32,
    /// By identity, until when each kicked player stays out.
    #[serde(skip)]
    kicked: BTreeMap<String, Duration>,
}

impl Access {
    pub(super) fn new(maker: Option<PlayerName>, players_max: Option<u16>) -> Self {
        Self {
            owner: maker.clone(),
            maker,
            password_hash: None,
            observer_setting: None,
            players_max,
            kicks: 0,
            kicked: BTreeMap::new(),
        }
    }

    /// A copy for another server, to whose clock the times of kicks mean nothing.
    pub(super) fn without_kicks(&self) -> Self {
        Self { kicked: BTreeMap::new(), ..self.clone() }
    }

    pub(crate) fn maker(&self) -> Option<&PlayerName> {
        self.maker.as_ref()
    }

    /// Whether the room is one of the server's own, which no player has made.
    pub(crate) fn belongs_to_server(&self) -> bool {
        self.maker.is_none()
    }

    pub(crate) fn owner(&self) -> Option<&PlayerName> {
        self.owner.as_ref()
    }

    pub(super) fn set_owner(&mut self, owner: PlayerName) {
        self.owner = Some(owner);
    }

    /// Makes `to` the maker and the owner, wherever `from` is.
    pub(crate) fn transfer(&mut self, from: &PlayerName, to: &PlayerName) {
        for holder in [&mut self.maker, &mut self.owner].into_iter().flatten() {
            if holder == from {
                *holder = to.clone();
            }
        }
    }

    /// Fails unless the actor is the owner or a moderator.
    pub(crate) fn check_manages(&self, actor: &Actor) -> Result<(), Text> {
        if actor.is(self.owner()) || actor.has(Privileges::MODERATE) {
            Ok(())
        } else {
            Err(Text::key("room-not-owner"))
        }
    }

    /// As [`check_manages`](Self::check_manages), for what outlasts a visit. In the server's own rooms
    /// that takes an operator.
    pub(crate) fn check_controls(&self, actor: &Actor) -> Result<(), Text> {
        self.check_manages(actor)?;
        if self.belongs_to_server() {
            actor.require(Privileges::SERVER)?;
        }
        Ok(())
    }

    /// As [`check_controls`](Self::check_controls), but a room's maker can always close it.
    pub(crate) fn check_closes(&self, actor: &Actor) -> Result<(), Text> {
        if actor.is(self.maker()) { Ok(()) } else { self.check_controls(actor) }
    }

    /// Whether the actor gets in past a kick or a password. Whoever owns the room now, its maker cannot
    /// be locked out of their world.
    pub(super) fn is_exempt(&self, actor: &Actor) -> bool {
        actor.has(Privileges::MODERATE) || actor.is(self.owner()) || actor.is(self.maker())
    }

    pub(super) fn password_hash(&self) -> Option<[u8; 32]> {
        self.password_hash
    }

    pub(crate) fn has_password(&self) -> bool {
        self.password_hash.is_some()
    }

    /// What lets a member back in without the password, when the room has gone on at another server.
    pub(crate) fn pass_for(&self, name: &PlayerName) -> Option<InvitationCode> {
        let hash = blake3::keyed_hash(
            &self.password_hash?,
            format!("{} {}", self.kicks, name.identity()).as_bytes(),
        );
        Some(InvitationCode(std::array::from_fn(|at| hash.as_bytes()[at])))
    }

    /// A blank password removes the room's.
    pub(crate) fn set_password(&mut self, password: &Password) {
        self.password_hash = hash_room_password(password);
    }

    pub(super) fn observer_setting(&self) -> Option<bool> {
        self.observer_setting
    }

    pub(crate) fn set_allows_observers(&mut self, is_allowed: bool) {
        self.observer_setting = Some(is_allowed);
    }

    /// Takes back a yes to observers, and keeps a no.
    pub(super) fn withdraw_observer_permission(&mut self) {
        self.observer_setting.take_if(|is_allowed| *is_allowed);
    }

    pub(super) fn restore(
        &mut self,
        password_hash: Option<[u8; 32]>,
        observer_setting: Option<bool>,
    ) {
        (self.password_hash, self.observer_setting) = (password_hash, observer_setting);
    }

    pub(super) fn players_max(&self) -> Option<u16> {
        self.players_max
    }

    pub(crate) fn set_players_max(&mut self, max: u16) {
        self.players_max = Some(max);
    }

    pub(crate) fn record_kick(&mut self, name: &PlayerName, now: Duration) {
        self.kicks = self.kicks.wrapping_add(1);
        self.kicked.retain(|_, until| *until > now);
        self.kicked.insert(name.identity(), now + KICKED_FOR);
    }

    pub(super) fn is_kicked(&self, name: &PlayerName, now: Duration) -> bool {
        self.kicked.get(&name.identity()).is_some_and(|&until| until > now)
    }
}

/// A room's password is shared among friends and guards little, so a quick hash will do.
pub(super) fn hash_room_password(password: &Password) -> Option<[u8; 32]> {
    let text = password.0.trim();
    (!text.is_empty()).then(|| blake3::derive_key("Loam room password", text.as_bytes()))
}
