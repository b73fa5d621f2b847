//! Opening the rooms that fall to this server, keeping their plans up to date, and giving them up.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use loam_cluster::Section;
use loam_protocol::RoomId;

use super::round::Round;
use crate::{
    lobby::{
        network::{Ending, Hosting, Map, Plan, Refusal, View},
        parts::Parts,
        rooms::{Blueprint, configured_rotation},
    },
    messages::Requester,
};

/// For so long a server does not try a room again that has failed on it.
const TRANSIENT_REFUSAL: Duration = Duration::from_secs(2);
const LASTING_REFUSAL: Duration = Duration::from_secs(60);
/// A room whose world could not be saved is asked to close again after this long.
const CLOSE_PERIOD: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct HostedRooms {
    open: BTreeMap<RoomId, Hosted>,
    /// The plans of rooms that have closed for good, until etcd has forgotten them.
    closed: BTreeSet<u32>,
    /// By plan, each with its end.
    refusals: BTreeMap<u32, (Refusal, Duration)>,
}

struct Hosted {
    key: String,
    plan: u32,
    /// As of the last time that the claim was seen to be this server's.
    blueprint: Blueprint<Map>,
    is_new: bool,
    may_close_at: Duration,
}

impl HostedRooms {
    pub(super) fn note_ending(&mut self, room: RoomId, ending: Ending, now: Duration) {
        let Some(Hosted { plan, is_new, .. }) = self.open.remove(&room) else { return };
        match ending {
            Ending::Closed => _ = self.closed.insert(plan),
            Ending::Moved => {}
            Ending::Failed(refusal) => {
                let time = if refusal.is_transient && !is_new {
                    TRANSIENT_REFUSAL
                } else {
                    LASTING_REFUSAL
                };
                self.refusals.insert(plan, (refusal, now + time));
            }
        }
    }

    /// For the server's entry.
    pub(super) fn refusals(&mut self, now: Duration) -> BTreeMap<u32, Refusal> {
        self.refusals.retain(|_, (_, until)| *until > now);
        self.refusals.iter().map(|(&plan, (refusal, _))| (plan, refusal.clone())).collect()
    }

    pub(super) fn closed_plans(&self) -> impl Iterator<Item = u32> {
        self.closed.iter().copied()
    }

    pub(super) fn advance(&mut self, lobby: &mut Parts, round: &mut Round) {
        self.drop_plans(lobby, round);
        for (&id, hosted) in &mut self.open {
            hosted.keep_up(lobby, id, round);
        }
        let view = lobby.network.view();
        if lobby.network.check_in_touch().is_err() || !view.servers().contains_key(view.own_name())
        {
            return;
        }
        for (key, plan) in view
            .own_share()
            .into_iter()
            .filter(|(key, plan)| self.is_free(key) && self.takes(view, plan))
        {
            let claim = Hosting {
                server: view.own_name().to_owned(),
                plan: plan.id,
                info: None,
                is_behind: false,
                stays: false,
                missing_mods: Vec::new(),
            };
            round.put_if(Section::Rooms, key, &claim, Some((Section::Plans, key.clone())));
        }
        for (key, claim) in
            Vec::from_iter(view.rooms_on(view.own_name()).filter(|(key, _)| self.is_free(key)))
        {
            let Some(plan) =
                view.plans().get(key).filter(|it| it.id == claim.plan && self.takes(view, it))
            else {
                round.delete(Section::Rooms, key);
                continue;
            };
            let blueprint = plan.blueprint.clone().with_maps(|map| {
                let exists = !plan.is_new && map.world().is_some_and(|it| view.world(it).is_some());
                map.into_destination(&lobby.env, exists)
            });
            let id = lobby.rooms.open(&lobby.env, &lobby.accounts, &lobby.roles, None, blueprint);
            let settings = lobby.env.settings();
            if plan.blueprint.is_main
                && plan.configured_rotation != settings.rooms.rotation
                && let Some(main) = lobby.rooms.get_mut(id)
                && let Ok(maps) =
                    configured_rotation(&lobby.env, view.worlds(), &mut lobby.worlds, settings)
            {
                main.rotation_mut().replace_configured(&plan.configured_rotation, maps);
            }
            self.open.insert(
                id,
                Hosted {
                    key: key.clone(),
                    plan: plan.id,
                    blueprint: plan.blueprint.clone(),
                    is_new: plan.is_new,
                    may_close_at: Duration::ZERO,
                },
            );
        }
    }

    /// Deletes the plans of rooms that have closed here, and of those that are open nowhere and need not be.
    fn drop_plans(&mut self, lobby: &mut Parts, round: &mut Round) {
        let view = lobby.network.view();
        self.closed.retain(|&id| view.plans().values().any(|it| it.id == id));
        for (key, plan) in view.plans() {
            let is_given_up = || {
                // One that only lacks its server waits for that.
                (plan.is_new || !plan.blueprint.access.belongs_to_server())
                    && view.is_stuck(plan)
                    && view.refusals(plan.id).next().is_some()
            };
            if plan.is_closing && view.hosting(plan).is_none() {
                lobby.saved_rooms.note_closed(plan.name(), &plan.blueprint.access);
            } else if !self.closed.contains(&plan.id) && !is_given_up() {
                continue;
            }
            round.delete(Section::Plans, key);
        }
    }

    fn is_free(&self, key: &str) -> bool {
        self.open.values().all(|it| it.key != key)
    }

    fn takes(&self, view: &View, plan: &Plan) -> bool {
        let is_over = plan.is_closing
            || self.closed.contains(&plan.id)
            || self.refusals.contains_key(&plan.id);
        !is_over && view.candidates(plan).iter().any(|it| *it == view.own_name())
    }
}

impl Hosted {
    fn keep_up(&mut self, lobby: &mut Parts, id: RoomId, round: &mut Round) {
        let Parts { env, members, rooms, network, .. } = lobby;
        let (Some(room), view) = (rooms.get_mut(id), network.view()) else { return };
        let (own_name, may_close) =
            (view.own_name(), env.now() >= self.may_close_at && room.check_idle().is_ok());
        let claimant = view.claim(&self.key).map(|it| &it.server);
        let is_still_own = |plan: &&Plan| {
            plan.id == self.plan
                && claimant.map_or(plan.blueprint == self.blueprint, |it| it == own_name)
        };
        let Some(plan) = view.plans().get(&self.key).filter(is_still_own) else {
            // This server was taken for dead, and the network has gone on without it.
            if may_close {
                self.may_close_at = env.now() + CLOSE_PERIOD;
                room.begin_move();
            }
            return;
        };
        if plan.blueprint != self.blueprint {
            self.blueprint = plan.blueprint.clone();
        }
        let is_open = room.world().is_some() && !room.is_closing();
        let info = is_open.then(|| room.info(env, members));
        let mods = room.world().filter(|_| room.game().is_none()).map(|it| &it.server_mods);
        let mods = || mods.into_iter().flatten();
        let claim = Hosting {
            server: own_name.to_owned(),
            plan: plan.id,
            info,
            is_behind: room.is_behind(),
            stays: is_open && (!room.can_move() || view.pinned_to(plan).is_some()),
            missing_mods: mods().filter(|it| it.1 != own_name).map(|it| it.0.clone()).collect(),
        };
        if view.claim(&self.key) != Some(&claim) {
            round.put(Section::Rooms, &self.key, &claim);
        }
        if is_open && claimant.is_some() {
            let wanted = plan.wanted.clone().filter(|it| it != own_name && view.can_host(it, plan));
            let now = Plan {
                id: plan.id,
                mods: mods().map(|it| it.0.clone()).collect(),
                wanted,
                is_closing: plan.is_closing,
                ..Plan::new(env, own_name, room.blueprint())
            };
            self.is_new = false;
            if now != *plan {
                // The room moves only once its plan is as it is.
                return round.put(Section::Plans, &self.key, &now);
            }
        }
        let candidates = view.candidates(plan);
        let is_misplaced = view.servers().contains_key(own_name)
            && !candidates.is_empty()
            && candidates.iter().all(|it| *it != own_name);
        if may_close && plan.is_closing {
            _ = room.close(Requester::Timer(id));
        } else if may_close && is_misplaced && room.can_move() && network.check_in_touch().is_ok() {
            room.begin_move();
        } else {
            return;
        }
        self.may_close_at = env.now() + CLOSE_PERIOD;
    }
}
