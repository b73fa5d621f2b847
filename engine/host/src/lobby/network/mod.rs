//! The other servers: what the lobby knows of them, and what it wants of them. `lobby::sync` does the rest.

mod entries;
mod view;

use std::sync::Arc;

use loam_cluster::{Change, Cluster};
use loam_protocol::{RoomId, Text};

pub(crate) use self::{
    entries::{Hosting, Map, Note, Plan, Presence, Refusal, ServerEntry},
    view::View,
};
use super::env::Env;
use crate::{NetworkMetrics, messages::Requester};

/// While so many notes wait for etcd, further ones are dropped.
const NOTES_MAX: usize = 4096;

/// A single server has one too, which is empty.
#[derive(Default)]
pub(crate) struct Network {
    cluster: Option<Arc<Cluster>>,
    view: View,
    notes: Vec<Note>,
    errands: Vec<Errand>,
    has_changed: bool,
}

/// Work for `lobby::sync`.
pub(crate) enum Errand {
    Order(Requester, Order),
    Ended(RoomId, Ending),
}

/// What has been asked of the network. Its requester is answered once it shows, or has failed.
pub(crate) enum Order {
    /// A plan that is not new is made only if there is none of that name, and nobody is answered.
    Open(Box<Plan>),
    Close {
        room: String,
    },
    Move {
        room: String,
        to: String,
    },
    Drain {
        server: String,
        is_draining: bool,
    },
}

/// How a room of this server has ended.
pub(crate) enum Ending {
    Closed,
    Moved,
    Failed(Refusal),
}

impl Network {
    pub(crate) fn new(env: &Env) -> Self {
        let cluster = env.settings().cluster().cloned();
        Self {
            view: View::of(cluster.as_ref().map_or("", |it| it.server())),
            cluster,
            ..Self::default()
        }
    }

    pub(crate) fn is_joined(&self) -> bool {
        self.cluster.is_some()
    }

    pub(crate) fn view(&self) -> &View {
        &self.view
    }

    pub(crate) fn apply(&mut self, change: Change) {
        self.view.apply(change);
        self.has_changed = true;
    }

    /// Whether the view has changed since the last call.
    pub(crate) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// Fails while this server's view may be out of date.
    pub(crate) fn check_in_touch(&self) -> Result<(), Text> {
        if self.cluster.as_ref().is_none_or(|it| it.is_in_touch()) {
            Ok(())
        } else {
            Err(Text::key("end-out-of-touch"))
        }
    }

    /// Does nothing on a single server.
    pub(crate) fn tell(&mut self, note: Note) {
        if self.is_joined() && self.notes.len() < NOTES_MAX {
            self.notes.push(note);
        }
    }

    pub(crate) fn take_notes(&mut self, count_max: usize) -> Vec<Note> {
        self.notes.drain(..self.notes.len().min(count_max)).collect()
    }

    /// Does nothing on a single server.
    pub(crate) fn send(&mut self, errand: Errand) {
        if self.is_joined() {
            self.errands.push(errand);
        }
    }

    pub(crate) fn order(&mut self, requester: Requester, order: Order) -> Result<(), Text> {
        self.check_in_touch().map(|()| self.send(Errand::Order(requester, order)))
    }

    pub(crate) fn take_errands(&mut self) -> Vec<Errand> {
        std::mem::take(&mut self.errands)
    }

    pub(crate) fn metrics(&self) -> Option<NetworkMetrics> {
        let (cluster, view) = (self.cluster.as_ref()?, &self.view);
        let stuck =
            Vec::from_iter(view.plans().values().filter(|it| view.is_stuck(it) && !it.is_new));
        let of_server = stuck.iter().filter(|it| it.blueprint.access.belongs_to_server());
        Some(NetworkMetrics {
            servers: view.servers().len(),
            rooms: view.plans().len(),
            players: view.player_count(),
            stuck_rooms: stuck.len(),
            stuck_names: of_server.map(|it| it.name().to_owned()).collect(),
            is_in_touch: cluster.is_in_touch(),
            is_draining: view.servers().get(view.own_name()).is_some_and(|it| it.is_draining),
            written: cluster.totals(),
        })
    }
}
