//! Seeing through what has been asked of the network, and answering whoever has asked.

use std::time::Duration;

use loam_cluster::Section;
use loam_protocol::Text;

use super::round::Round;
use crate::{
    lobby::{
        network::{Note, Order, Plan, View},
        parts::Parts,
        rooms::room_key,
    },
    messages::{MemberId, Requester},
};

const TIMEOUT: Duration = Duration::from_secs(60);
/// A note may be lost.
const NOTE_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Orders(Vec<Pending>);

struct Pending {
    requester: Requester,
    order: Order,
    began_at: Duration,
    /// The plan, once it has been seen to carry the order.
    plan: Option<u32>,
    told_at: Option<Duration>,
}

/// `None` while the order goes on.
type Outcome = Option<Result<Text, Text>>;

impl Orders {
    pub(super) fn add(&mut self, requester: Requester, order: Order, now: Duration) {
        self.0.push(Pending { requester, order, began_at: now, plan: None, told_at: None });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn is_opening_for(&self, member: MemberId) -> bool {
        self.0
            .iter()
            .any(|it| matches!(it.order, Order::Open(_)) && it.requester.member() == Some(member))
    }

    pub(super) fn advance(&mut self, lobby: &mut Parts, round: &mut Round) {
        self.0.retain_mut(|pending| {
            let Some(outcome) = pending.step(lobby, round) else { return true };
            let Pending { requester, order, .. } = pending;
            if let (Order::Open(_), Err(_), Some(id)) = (&order, &outcome, requester.member())
                && let Some(member) = lobby.members.get_mut(id)
            {
                member.give_up_journey(None);
            }
            if !matches!(order, Order::Open(plan) if !plan.is_new) {
                lobby.answer(*requester, crate::messages::one_line(outcome));
            }
            false
        });
    }
}

impl Pending {
    fn step(&mut self, lobby: &mut Parts, round: &mut Round) -> Outcome {
        let (now, is_operator) = (lobby.env.now(), lobby.actor(self.requester).is_operator());
        let (view, took) = (lobby.network.view(), now - self.began_at);
        let failure = |plan: u32| match view.refusals(plan).next() {
            Some(refusal) if is_operator => Text::plain(refusal.cause.clone()),
            _ => Text::key("travel-no-cause"),
        };
        let outcome = match &self.order {
            Order::Open(plan) => match view.plan(plan.name()) {
                Some(_) if !plan.is_new => Some(Ok(Text::key("command-done"))),
                Some(other) if other.id != plan.id => {
                    Some(Err(Text::key("room-name-taken").with("room", plan.name())))
                }
                Some(own) if view.is_stuck(own) && view.refusals(own.id).next().is_none() => {
                    round.delete(Section::Plans, &room_key(own.name()));
                    self.plan = Some(own.id);
                    None
                }
                Some(own) => {
                    self.plan = Some(own.id);
                    let done = Text::key("room-opened-on")
                        .with("world", &own.blueprint.map.name)
                        .with("ms", took.as_millis());
                    view.open_on(own).map(|server| Ok(done.with("server", server)))
                }
                None if self.plan.is_some() || view.refusals(plan.id).next().is_some() => {
                    Some(Err(failure(plan.id)))
                }
                None => {
                    round.put(Section::Plans, &room_key(plan.name()), plan);
                    None
                }
            },
            Order::Close { room } => {
                match view.plan(room).filter(|it| *self.plan.get_or_insert(it.id) == it.id) {
                    Some(plan) => {
                        if !plan.is_closing {
                            round.put(
                                Section::Plans,
                                &room_key(room),
                                &Plan { is_closing: true, ..plan.clone() },
                            );
                        }
                        None
                    }
                    None => Some(Ok(Text::key("room-closed").with("room", room))),
                }
            }
            Order::Move { room, to } => match view.plan(room) {
                None => Some(Err(Text::key("room-closed").with("room", room))),
                Some(plan) if view.open_on(plan) == Some(to) => {
                    let moved = Text::key("cluster-moved")
                        .with("room", room)
                        .with("server", to)
                        .with("ms", took.as_millis());
                    Some(view.missing_mods_warning(plan).map_or(Ok(moved), Err))
                }
                Some(plan) if !view.can_host(to, plan) => Some(Err(failure(plan.id))),
                Some(plan) if plan.wanted.as_ref() == Some(to) => {
                    self.plan = Some(plan.id);
                    let stays = view.hosting(plan).is_some_and(|it| it.stays);
                    stays.then(|| Err(Text::key("cluster-later").with("room", room)))
                }
                Some(_) if self.plan.is_some() => Some(Err(Text::key("command-called-off"))),
                Some(plan) => {
                    round.put(
                        Section::Plans,
                        &room_key(room),
                        &Plan { wanted: Some(to.clone()), ..plan.clone() },
                    );
                    None
                }
            },
            &Order::Drain { ref server, is_draining } => {
                if view.servers().get(server).is_some_and(|it| it.is_draining != is_draining) {
                    if self.told_at.is_none_or(|at| now > at + NOTE_PERIOD) {
                        self.told_at = Some(now);
                        lobby.network.tell(Note::Drain { server: server.clone(), is_draining });
                    }
                    None
                } else if is_draining {
                    drained(view, server, took > TIMEOUT)
                } else {
                    Some(Ok(Text::key("command-done")))
                }
            }
        };
        outcome.or_else(|| (took > TIMEOUT).then(|| Err(Text::key("cluster-unfinished"))))
    }
}

fn drained(view: &View, server: &str, is_late: bool) -> Outcome {
    let (rooms, players) = (
        Vec::from_iter(view.rooms_on(server).map(|(key, _)| &**key)),
        view.player_count_on(server),
    );
    // Those that have left it must have arrived too.
    let is_settled =
        view.plans().values().all(|it| view.open_on(it).is_some() || view.is_stuck(it));
    if rooms.is_empty() && players == 0 && (is_settled || is_late) {
        return Some(Ok(Text::key("cluster-drained").with("server", server)));
    }
    let only_stayers = !rooms.is_empty()
        && view.rooms_on(server).all(|(_, it)| it.stays)
        && view.players_on(server).all(|it| it.room.is_some());
    (is_late || is_settled && only_stayers).then(|| {
        Err(Text::key("cluster-not-drained")
            .with("server", server)
            .with("players", players)
            .with("rooms", rooms.join(", ")))
    })
}
