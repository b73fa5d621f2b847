//! Holding each member's name in etcd. A login is welcomed only once it has that.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    time::Duration,
};

use loam_cluster::Section;
use loam_protocol::{PlayerName, Privileges, Text, Token, Wire};
use loam_store::Table;

use super::round::Round;
use crate::{
    lobby::{
        actions,
        digest::{Digest, digest},
        logins::{AcceptedLogin, NAME_WAIT, Proof, RefusedLogin},
        members::Member,
        network::Presence,
        parts::Parts,
        rooms::room_key,
    },
    messages::MemberId,
    secrets::random_token,
};

const CLAIM_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Default)]
pub(super) struct Sessions {
    arrivals: Vec<Arrival>,
    tickets: BTreeMap<MemberId, Ticket>,
}

struct Arrival {
    login: AcceptedLogin,
    ticket: Ticket,
    /// Of the account's password hash, when the login was accepted.
    password: Option<Digest>,
    began_at: Duration,
}

struct Ticket {
    secret: Token,
    digest: Digest,
    /// The one with which the player has come.
    spent: Option<Digest>,
}

impl Sessions {
    pub(super) fn admit(&mut self, login: AcceptedLogin, password: Option<Digest>, now: Duration) {
        let secret = random_token();
        let ticket = Ticket {
            secret,
            digest: digest(&secret.0),
            spent: login.resume.as_ref().map(|it| it.ticket.clone()),
        };
        self.arrivals.push(Arrival { login, ticket, password, began_at: now });
    }

    pub(super) fn ticket(&self, id: MemberId) -> Option<Token> {
        self.tickets.get(&id).map(|it| it.secret)
    }

    pub(super) fn close_all(&mut self, reason: &Text) {
        self.arrivals.iter_mut().for_each(|it| it.login.link.close(reason.encode()));
    }

    pub(super) fn advance(&mut self, lobby: &mut Parts, round: &mut Round) {
        for arrival in std::mem::take(&mut self.arrivals) {
            match arrival.claim(lobby, round) {
                Ok(false) => self.arrivals.push(arrival),
                Ok(true) => {
                    self.tickets.insert(arrival.login.id, arrival.ticket);
                    actions::welcome(lobby, arrival.login);
                }
                Err(reason) => {
                    let AcceptedLogin { link, name, .. } = arrival.login;
                    actions::conclude_login(
                        lobby,
                        Err(RefusedLogin { link, name: Some(name), reason }),
                    );
                }
            }
        }
        self.tickets.retain(|&id, _| lobby.members.get(id).is_some());
        for (id, reason) in self.keep_up(lobby, round) {
            actions::disconnect(lobby, id, &reason);
        }
        let (view, arriving) = (
            lobby.network.view(),
            BTreeSet::from_iter(self.arrivals.iter().map(|it| &it.ticket.digest)),
        );
        for presence in view.players_on(view.own_name()).filter(|it| !arriving.contains(&it.ticket))
        {
            if lobby.members.id_of(&presence.name).is_none() {
                round.delete(Section::Players, &presence.name.identity());
            }
        }
    }

    /// Returns the members whose names have gone to another login, each with what to tell them.
    fn keep_up(&self, lobby: &Parts, round: &mut Round) -> Vec<(MemberId, Text)> {
        let mut replaced = Vec::new();
        for (member, ticket) in
            lobby.members.iter().filter_map(|it| Some((it, self.tickets.get(&it.id())?)))
        {
            let (stored, mut wanted) =
                (lobby.network.view().presence(member.name()), presence_of(lobby, member, ticket));
            match stored {
                Some(other) if other.ticket != ticket.digest => {
                    let has_moved = other.spent_ticket.as_ref() == Some(&ticket.digest);
                    replaced.push((
                        member.id(),
                        Text::key(if has_moved { "end-moved" } else { "end-replaced" }),
                    ));
                }
                Some(own) if *own == Presence { latency_ms: own.latency_ms, ..wanted.clone() } => {}
                _ => {
                    wanted.latency_ms = member.connection().latency_ms();
                    round.put(Section::Players, &member.name().identity(), &wanted);
                }
            }
        }
        replaced
    }
}

impl Arrival {
    /// Returns whether the name is the login's now.
    fn claim(&self, lobby: &mut Parts, round: &mut Round) -> Result<bool, Text> {
        let (AcceptedLogin { name, address, proof, .. }, waited) =
            (&self.login, lobby.env.now() - self.began_at);
        // A ban, a new password or another's registration may have come meanwhile.
        lobby.with_logins(|_, gate| gate.check_admissible(name, *address))?;
        let taken = || Err(Text::key("end-name-taken").with("player", name));
        if lobby.accounts.password_digest(name) != self.password {
            return taken();
        }
        let may_claim = match (lobby.network.view().presence(name), &self.ticket.spent) {
            (Some(own), _) if own.ticket == self.ticket.digest => return Ok(true),
            // A try that the client has long given up must not displace it, so its token is not enough.
            (Some(other), Some(spent)) => other.ticket == *spent,
            (Some(_), None) => matches!(proof, Proof::Token | Proof::Password),
            (None, _) => *proof != Proof::Ticket,
        };
        if !may_claim {
            return if waited > NAME_WAIT { taken() } else { Ok(false) };
        } else if waited > CLAIM_TIMEOUT {
            return Err(Text::key("end-out-of-touch"));
        }
        let account = Table::Accounts.key(&name.identity());
        let depends_on = self.password.is_none().then_some((Section::Records, account));
        round.put_if(
            Section::Players,
            &name.identity(),
            &self.ticket.presence(lobby, name, *address),
            depends_on,
        );
        Ok(false)
    }
}

impl Ticket {
    /// Of a player who is in the lobby.
    fn presence(&self, lobby: &Parts, name: &PlayerName, address: Option<IpAddr>) -> Presence {
        let password = lobby.accounts.password_digest(name);
        Presence {
            name: name.clone(),
            server: lobby.network.view().own_name().to_owned(),
            room: None,
            is_observer: false,
            is_guest: password.is_none(),
            is_moderator: false,
            address,
            latency_ms: 0,
            ticket: self.digest.clone(),
            spent_ticket: self.spent.clone(),
            password,
        }
    }
}

fn presence_of(lobby: &Parts, member: &Member, ticket: &Ticket) -> Presence {
    let room = member.room().and_then(|id| lobby.rooms.get(id));
    Presence {
        room: room.map(|it| room_key(it.name())),
        is_observer: room.is_some_and(|it| !it.is_player(member)),
        is_moderator: member.privileges().contains(Privileges::MODERATE),
        ..ticket.presence(lobby, member.name(), member.address())
    }
}
