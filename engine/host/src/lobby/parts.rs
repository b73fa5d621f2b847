//! The parts of the lobby side by side, as a request or a command is handed them, and giving answers.

use loam_net::Listener;
use loam_protocol::{ChatKind, LobbyEvent, Text};
use loam_store::StoreError;

use super::{
    accounts::{Accounts, Mail, Moderation, Passwords, Roles},
    actor::Actor,
    backups::BackupScheduler,
    chat::Chat,
    console::ConsoleQueue,
    env::Env,
    logins::{Gate, Logins},
    members::Members,
    metrics::Counters,
    network::Network,
    records::{RecordWriter, Stored},
    rooms::{RoomEntry, Rooms, SavedRooms},
    worlds::Worlds,
};
use crate::messages::{Answer, Requester};

/// Each part keeps its state private, and none knows of this struct.
pub(super) struct Parts {
    pub(super) env: Env,
    pub(super) logins: Logins,
    pub(super) passwords: Passwords,
    pub(super) accounts: Accounts,
    pub(super) roles: Roles,
    pub(super) mail: Mail,
    pub(super) moderation: Moderation,
    pub(super) worlds: Worlds,
    pub(super) saved_rooms: SavedRooms,
    pub(super) records: RecordWriter,
    pub(super) backups: BackupScheduler,
    pub(super) members: Members,
    pub(super) rooms: Rooms,
    pub(super) console: ConsoleQueue,
    pub(super) counters: Counters,
    pub(super) network: Network,
    /// Answers that wait until what their commands have changed is stored.
    held_answers: Vec<(Requester, Vec<Text>)>,
}

impl Parts {
    pub(super) fn load(env: Env, listener: Box<dyn Listener>) -> Result<Self, StoreError> {
        let records = match env.settings().cluster() {
            Some(_) => RecordWriter::over(None),
            None => RecordWriter::open(env.data())?,
        };
        Ok(Self {
            network: Network::new(&env),
            env,
            logins: Logins::new(listener),
            passwords: Passwords::new(),
            accounts: Accounts::load(&records)?,
            roles: Roles::load(&records)?,
            mail: Mail::load(&records)?,
            moderation: Moderation::load(&records)?,
            worlds: Worlds::load(&records)?,
            saved_rooms: SavedRooms::load(&records)?,
            records,
            backups: BackupScheduler::new(),
            members: Members::default(),
            rooms: Rooms::new(),
            console: ConsoleQueue::new(),
            counters: Counters::default(),
            held_answers: Vec::new(),
        })
    }

    /// Passes on the settings that are not read afresh at each use.
    pub(super) fn apply_settings(&mut self) {
        let settings = self.env.settings();
        self.env.monitor().set_stuck_after(settings.tick.stuck_after_s);
        self.logins.set_per_address_max(settings.accounts.per_address_max);
    }

    pub(super) fn chat(&mut self) -> Chat<'_> {
        Chat::new(&self.env, &self.members, &self.moderation, &mut self.rooms, &mut self.network)
    }

    pub(super) fn with_logins<R>(&mut self, work: impl FnOnce(&mut Logins, &mut Gate) -> R) -> R {
        let Self { logins, env, members, moderation, roles, accounts, passwords, network, .. } =
            self;
        work(logins, &mut Gate { env, members, moderation, roles, accounts, passwords, network })
    }

    /// Hands `work` the writer, and all the parts that it stores.
    pub(super) fn with_records<R>(
        &mut self,
        work: impl FnOnce(&mut RecordWriter, &mut dyn Stored) -> R,
    ) -> R {
        let mut stored: [&mut dyn Stored; 6] = [
            &mut self.accounts,
            &mut self.roles,
            &mut self.mail,
            &mut self.moderation,
            &mut self.worlds,
            &mut self.saved_rooms,
        ];
        work(&mut self.records, &mut stored)
    }

    /// Grows with each change to what is stored.
    pub(super) fn edit_count(&mut self) -> u64 {
        let mut count = 0;
        self.with_records(|_, stored| {
            stored.visit_tables(&mut |table| count += table.edit_count())
        });
        count
    }

    pub(super) fn actor(&self, requester: Requester) -> Actor {
        let online = match requester {
            Requester::Console => return Actor::console(self.console.room()),
            Requester::Timer(room) => return Actor::timer(room),
            Requester::Chat(id) => self.members.get(id).map(|member| member.actor(Requester::Chat)),
            Requester::Menu(id) => self.members.get(id).map(|member| member.actor(Requester::Menu)),
        };
        online.unwrap_or_else(|| Actor::offline(requester))
    }

    pub(super) fn answer(&mut self, requester: Requester, answer: Answer) {
        let kind = if answer.is_ok() { ChatKind::Notice } else { ChatKind::Error };
        let member = requester.member().and_then(|id| self.members.get(id));
        match (requester, member, answer) {
            (Requester::Console, _, answer) => self.console.answer(&self.env, answer),
            (Requester::Timer(room), _, Ok(lines) | Err(lines)) => {
                let name = self.rooms.get(room).map_or("", RoomEntry::name);
                for line in &lines {
                    tracing::info!("{name}: {}", self.env.translate(line));
                }
            }
            (Requester::Chat(_), Some(member), Ok(lines) | Err(lines)) => {
                for line in lines {
                    member.tell(kind, line);
                }
            }
            (Requester::Menu(_), Some(member), Err(lines)) => {
                for line in lines {
                    member.send(LobbyEvent::Refused(line));
                }
            }
            (Requester::Chat(_) | Requester::Menu(_), ..) => {}
        }
    }

    /// If storing fails, the answer becomes an error that says so.
    pub(super) fn answer_once_stored(&mut self, requester: Requester, lines: Vec<Text>) {
        self.held_answers.push((requester, lines));
    }

    pub(super) fn held_answer_count(&self) -> usize {
        self.held_answers.len()
    }

    /// Call once the changes of the oldest `count` have been written, or have failed to be.
    pub(super) fn release_held_answers(&mut self, count: usize) {
        for (requester, mut lines) in Vec::from_iter(self.held_answers.drain(..count)) {
            let Some(cause) = self.records.failure() else {
                self.answer(requester, Ok(lines));
                continue;
            };
            lines.push(Text::key("records-unstored"));
            // The cause may name the server's files.
            if self.actor(requester).is_operator() {
                lines.push(Text::plain(cause));
            }
            self.answer(requester, Err(lines));
        }
    }
}
