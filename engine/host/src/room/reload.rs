//! A room's part in `reload`: its world's functions are read on a worker, while play goes on.

use loam_jobs::{Mailbox, Pool, Priority};
use loam_protocol::Text;

use super::current::Current;
use crate::{
    messages::{Answer, LobbySender, Requester, ToLobby, WorldSerial},
    room_commands::FunctionFiles,
};

/// Who is to be answered, and what the lobby has to say first.
type Requesters = Vec<(Requester, Vec<Text>)>;

pub(super) struct Reloader {
    /// `Some` if another reload is due. The files may have changed since the one under way read them.
    next: Option<Requesters>,
    under_way: Option<Requesters>,
    files: Mailbox<(WorldSerial, FunctionFiles)>,
}

impl Reloader {
    pub(super) fn new() -> Self {
        Self { next: None, under_way: None, files: Mailbox::new(1) }
    }

    /// A suspended room leaves the reload until it wakes.
    pub(super) fn ask(&mut self, requester: Option<(Requester, Vec<Text>)>) {
        self.next.get_or_insert_default().extend(requester);
    }

    pub(super) fn is_busy(&self) -> bool {
        self.next.is_some() || self.under_way.is_some()
    }

    pub(super) fn wait(&mut self) {
        self.files.wait_for_all();
    }

    pub(super) fn advance(
        &mut self,
        current: &mut Current,
        world_serial: WorldSerial,
        worker: &Pool,
        lobby: &LobbySender,
    ) {
        if !self.is_busy() {
            return;
        }
        if self.under_way.is_none() {
            let (dir, data) = (current.dir.clone(), current.data.clone());
            let read = move || (world_serial, FunctionFiles::read(&dir, data.as_deref()));
            let Some(ticket) = self.files.submit(worker, Priority::Normal, read) else {
                return;
            };
            ticket.detach();
            self.under_way = self.next.take();
        }
        // A world that the room has gone to meanwhile has read its own functions.
        if let Some((_, files)) = self.files.take().filter(|(serial, _)| *serial == world_serial) {
            current.commands.begin_reload(files);
        }
        if !self.files.is_idle() {
            return;
        }
        let Some(outcome) = current.commands.advance_reload(&mut current.level) else { return };
        let after = |first: &[Text]| -> Answer {
            let join = |lines: &Vec<Text>| [first, lines].concat();
            outcome.as_ref().map(join).map_err(join)
        };
        lobby.send(ToLobby::Answer(Requester::Timer(lobby.room()), after(&[])));
        for (requester, first) in self.under_way.take().unwrap_or_default() {
            lobby.send(ToLobby::Answer(requester, after(&first)));
        }
    }
}
