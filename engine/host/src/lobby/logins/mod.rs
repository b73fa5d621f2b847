//! Connections that have no name yet.

mod gate;
mod join_queue;
mod pending;

use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv4Addr},
};

use loam_net::{Listener, address_group};
use loam_protocol::{PlayerName, Text};

pub(crate) use self::{
    gate::Gate,
    pending::{AcceptedLogin, LoginResult, NAME_WAIT, Proof, RefusedLogin},
};
use self::{
    join_queue::JoinQueue,
    pending::{Outcome, PendingLogin},
};
use super::{accounts::LoginHash, digest::Digest, env::Env, members::Members};
use crate::messages::MemberId;

/// Further connections take the place of an address's surplus, or else wait in the transport.
const LOGINS_MAX: usize = 256;
/// While logins are short of room, an address keeps only so many.
const LOGINS_KEPT_PER_ADDRESS: usize = 2;

pub(crate) struct Logins {
    listeners: Vec<Box<dyn Listener>>,
    pending: BTreeMap<MemberId, PendingLogin>,
    last_id: u64,
    join_queue: JoinQueue,
    /// Each with the digest of the password that its account had when it was accepted.
    for_network: Vec<(AcceptedLogin, Option<Digest>)>,
}

impl Logins {
    pub(crate) fn new(listener: Box<dyn Listener>) -> Self {
        Self {
            listeners: vec![listener],
            pending: BTreeMap::new(),
            last_id: 0,
            join_queue: JoinQueue::default(),
            for_network: Vec::new(),
        }
    }

    pub(crate) fn add_listener(&mut self, listener: Box<dyn Listener>) {
        self.listeners.push(listener);
    }

    pub(crate) fn set_per_address_max(&mut self, max: u32) {
        for listener in &mut self.listeners {
            listener.expect_per_address(max);
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.pending.len()
    }

    pub(crate) fn ids(&self) -> Vec<MemberId> {
        self.pending.keys().copied().collect()
    }

    /// Takes new connections from the listeners, and returns those for which there is no room.
    pub(crate) fn accept(&mut self, env: &Env, members: &Members) -> Vec<RefusedLogin> {
        let (max, mut refused) = (env.settings().accounts.per_address_max, Vec::new());
        for _ in 0..LOGINS_MAX {
            // A full list makes room, or a few addresses that stay silent could keep everybody else out.
            let is_full = self.pending.len() >= LOGINS_MAX;
            let surplus = if is_full { self.surplus() } else { None };
            if is_full && surplus.is_none() {
                break;
            }
            let Some(link) = self.listeners.iter_mut().find_map(|listener| listener.accept())
            else {
                break;
            };
            if let Some(login) = surplus.and_then(|id| self.pending.remove(&id)) {
                refused.push(login.refuse(Text::key("end-too-many-attempts")));
            }
            // An address that is not known is not the server's own.
            let address = address_group(link.remote().unwrap_or(Ipv4Addr::UNSPECIFIED.into()));
            let address = Some(address).filter(|address| !address.is_loopback());
            let others = self
                .pending
                .values()
                .map(PendingLogin::address)
                .chain(members.iter().map(|member| member.address()));
            if address.is_some() && others.filter(|&other| other == address).count() >= max as usize
            {
                refused.push(RefusedLogin {
                    link,
                    name: None,
                    reason: Text::key("end-crowded-address").with("max", max),
                });
                continue;
            }
            self.last_id += 1;
            let id = MemberId(self.last_id);
            self.pending.insert(id, PendingLogin::new(id, link, address, env.now()));
        }
        refused
    }

    /// Handles what one login has sent. `None` while it goes on.
    pub(crate) fn advance(&mut self, id: MemberId, gate: &mut Gate) -> Option<LoginResult> {
        let outcome = self.pending.get_mut(&id)?.advance(gate, &mut self.join_queue);
        self.conclude(id, outcome)
    }

    /// Goes on with a login whose password the worker has dealt with.
    pub(crate) fn finish_hashing(
        &mut self,
        id: MemberId,
        hash: LoginHash,
        gate: &mut Gate,
    ) -> Option<LoginResult> {
        let outcome = self.pending.get_mut(&id)?.finish_hashing(hash, gate);
        self.conclude(id, outcome)
    }

    /// Admits or refuses someone who has asked to join. Fails if nobody of that name has.
    pub(crate) fn answer_join_request(
        &mut self,
        name: &PlayerName,
        is_admitted: bool,
        gate: &mut Gate,
    ) -> Result<Option<LoginResult>, Text> {
        let found =
            self.join_queue.id_of(name).and_then(|id| Some((id, self.pending.get_mut(&id)?)));
        let (id, login) = found.ok_or_else(|| Text::key("knock-none").with("player", name))?;
        self.join_queue.retain(gate.owner(), |other| other != id);
        let outcome =
            if is_admitted { login.admit(gate) } else { Err(Text::key("end-not-admitted")) };
        Ok(self.conclude(id, outcome))
    }

    /// Drops the join requests of logins that have ended.
    pub(crate) fn prune_join_requests(&mut self, gate: &Gate) {
        self.join_queue.retain(gate.owner(), |id| {
            self.pending.get(&id).is_some_and(PendingLogin::awaits_owner)
        });
    }

    /// In a network, a login is welcomed only once `lobby::sync` has claimed its name.
    pub(crate) fn hold_for_network(&mut self, login: AcceptedLogin, password: Option<Digest>) {
        self.for_network.push((login, password));
    }

    pub(crate) fn take_held(&mut self) -> Vec<(AcceptedLogin, Option<Digest>)> {
        std::mem::take(&mut self.for_network)
    }

    pub(crate) fn close_all(&mut self, reason: &Text) {
        for login in self.pending.values_mut() {
            login.close(reason);
        }
    }

    fn conclude(&mut self, id: MemberId, outcome: Outcome) -> Option<LoginResult> {
        Some(match outcome {
            Ok(None) => return None,
            Ok(Some(identified)) => Ok(self.pending.remove(&id)?.accept(identified)),
            Err(reason) => Err(self.pending.remove(&id)?.refuse(reason)),
        })
    }

    /// The oldest login of the address that has the most, if that has too many.
    fn surplus(&self) -> Option<MemberId> {
        let mut by_address = BTreeMap::<IpAddr, (usize, MemberId)>::new();
        for (&id, login) in &self.pending {
            if let Some(address) = login.address() {
                by_address.entry(address).or_insert((0, id)).0 += 1;
            }
        }
        let (count, oldest) = by_address.into_values().max()?;
        (count > LOGINS_KEPT_PER_ADDRESS).then_some(oldest)
    }
}
