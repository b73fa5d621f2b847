//! Connections that are not in a room yet: version, name, definitions, media.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use bytes::Bytes;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_net::{Channel, Link, Listener, Received};
use loam_protocol::{
    MEDIA_PIECE_BYTES, MediaHash, PROTOCOL_VERSION, PlayerName, Status, Text, ToClient, ToServer,
    Wire, clean_line,
};
use loam_sim::{PlayerRecord, Registry};
use loam_store::StoreError;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::room::Room;

/// Further connections wait in the transport, and then are refused.
const LOGINS_MAX: usize = 256;
/// A login that makes no progress for this long is closed.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
/// Beyond that it is allowed the time that its definitions and media take at this speed, in all.
const BYTES_PER_SECOND_MIN: u32 = 2048;
/// Media is sent only while less than this waits to go out.
const MEDIA_BACKLOG_BYTES: usize = 256 << 10;
/// The rest wait for the next tick.
const MESSAGES_PER_TICK_MAX: usize = 16;
const JOINS_PER_TICK_MAX: usize = 32;

pub(crate) struct Logins {
    listener: Box<dyn Listener>,
    logins: Vec<Login>,
    offer: Offer,
    records: Mailbox<(PlayerName, Result<Option<PlayerRecord>, StoreError>)>,
    reader: Pool,
}

/// What every client is sent, encoded once.
struct Offer {
    definitions: Bytes,
    media: FxHashMap<MediaHash, Bytes>,
}

struct Login {
    link: Box<dyn Link>,
    step: Step,
    progressed_at: Duration,
    /// When it is closed even if it claims progress.
    deadline: Duration,
    /// What is left to send of each file that was asked for.
    unsent: VecDeque<(MediaHash, Bytes)>,
    asked: FxHashSet<MediaHash>,
}

#[derive(Clone, PartialEq)]
enum Step {
    Version,
    Hello,
    /// The status has been sent, and the client will close.
    Answered,
    Media(PlayerName),
    Ready(PlayerName),
    /// The player's record is being read.
    Record(PlayerName),
}

impl Step {
    fn name(&self) -> Option<&PlayerName> {
        match self {
            Self::Media(name) | Self::Ready(name) | Self::Record(name) => Some(name),
            Self::Version | Self::Hello | Self::Answered => None,
        }
    }
}

impl Logins {
    pub(crate) fn new(listener: Box<dyn Listener>, registry: &Registry) -> Self {
        let definitions = registry.definitions();
        let files = definitions.media.iter().zip(registry.media.values());
        let media =
            files.map(|(info, file)| (info.hash, Bytes::from_owner(file.clone()))).collect();
        let offer =
            Offer { definitions: ToClient::Definitions(Box::new(definitions)).encode(), media };
        Self {
            listener,
            logins: Vec::new(),
            offer,
            records: Mailbox::new(JOINS_PER_TICK_MAX),
            reader: Pool::for_io("login"),
        }
    }

    pub(crate) fn tick(&mut self, room: &mut Room, now: Duration) {
        while self.logins.len() < LOGINS_MAX
            && let Some(link) = self.listener.accept()
        {
            let (unsent, asked) = Default::default();
            self.logins.push(Login {
                link,
                step: Step::Version,
                progressed_at: now,
                deadline: now + 2 * STALL_TIMEOUT,
                unsent,
                asked,
            });
        }
        // Taken out, so that it can be compared with all the others.
        for _ in 0..self.logins.len() {
            let mut login = self.logins.remove(0);
            match self.advance(&mut login, room, now) {
                Ok(()) => self.logins.push(login),
                Err(reason) => login.link.close(reason.encode()),
            }
        }
        self.admit_ready_players(room);
    }

    pub(crate) fn wait_for_workers(&mut self) {
        self.records.wait_for_all();
    }

    pub(crate) fn close_all(&mut self, reason: &Text) {
        self.logins.drain(..).for_each(|mut login| login.link.close(reason.encode()));
    }

    fn advance(&mut self, login: &mut Login, room: &Room, now: Duration) -> Result<(), Text> {
        for _ in 0..MESSAGES_PER_TICK_MAX {
            match login.link.receive() {
                None => break,
                Some(Received::Closed(_)) => return Err(Text::key("end-closed")),
                Some(Received::Message(Channel::Control, bytes)) => {
                    login.progressed_at = login.progressed_at.max(now);
                    self.handle(login, ToServer::decode(&bytes).map_err(bad_message)?, room)?;
                }
                Some(Received::Message(..)) => {
                    return Err(bad_message("a datagram came before the login was over"));
                }
            }
        }
        let mut room_bytes = MEDIA_BACKLOG_BYTES.saturating_sub(login.link.backlog_bytes());
        while room_bytes > 0
            && let Some((hash, file)) = login.unsent.front_mut()
        {
            let piece = ToClient::MediaPiece {
                hash: *hash,
                bytes: file.split_to(file.len().min(MEDIA_PIECE_BYTES)),
            }
            .encode();
            room_bytes = room_bytes.saturating_sub(piece.len());
            login.link.send(Channel::Control, piece);
            login.unsent.pop_front_if(|(_, file)| file.is_empty());
            login.progressed_at = now;
        }
        (now.saturating_sub(login.progressed_at) < STALL_TIMEOUT && now < login.deadline)
            .then_some(())
            .ok_or_else(|| Text::key("end-login-stalled"))
    }

    fn handle(&self, login: &mut Login, message: ToServer, room: &Room) -> Result<(), Text> {
        login.step = match (login.step.clone(), message) {
            (Step::Version, ToServer::Version(PROTOCOL_VERSION)) => Step::Hello,
            (Step::Version, ToServer::Version(theirs)) => {
                return Err(Text::key("end-version")
                    .with("client", theirs)
                    .with("server", PROTOCOL_VERSION));
            }
            (Step::Hello, ToServer::AskStatus) => {
                let status = Status {
                    message: clean_line(&room.settings.message, loam_protocol::CHAT_CHARS_MAX),
                    version: env!("CARGO_PKG_VERSION").to_owned(),
                    players: room.player_count() as u32,
                    players_max: room.settings.players_max,
                };
                login.link.send(Channel::Control, ToClient::Status(status).encode());
                Step::Answered
            }
            (Step::Hello, ToServer::Hello { name }) => {
                let joining: Vec<_> =
                    self.logins.iter().filter_map(|other| other.step.name()).collect();
                if joining.contains(&&name) || room.has_player(&name) {
                    return Err(Text::key("end-name-taken").with("player", name));
                }
                if room.player_count() + joining.len() >= room.settings.players_max as usize {
                    return Err(Text::key("end-full").with("max", room.settings.players_max));
                }
                // The client cannot report on one message while it is still arriving.
                let allowance = sending_time(self.offer.definitions.len());
                (login.progressed_at, login.deadline) =
                    (login.progressed_at + allowance, login.deadline + allowance);
                login.link.send(Channel::Control, self.offer.definitions.clone());
                Step::Media(name)
            }
            (step @ Step::Media(_), ToServer::AskMedia(hashes)) => {
                for hash in hashes {
                    let file = self.offer.media.get(&hash).filter(|_| login.asked.insert(hash));
                    let file = file.ok_or_else(|| {
                        bad_message("it asked for an unknown file, or for one twice")
                    })?;
                    login.deadline += sending_time(file.len());
                    login.unsent.push_back((hash, file.clone()));
                }
                step
            }
            (Step::Media(name), ToServer::Ready) if login.unsent.is_empty() => Step::Ready(name),
            (_, message) => {
                return Err(bad_message(format!("{} came out of turn", message.kind())));
            }
        };
        Ok(())
    }

    /// The name has been reserved since the greeting, so the record cannot change while it is read.
    fn admit_ready_players(&mut self, room: &mut Room) {
        while let Some((name, record)) = self.records.take() {
            let step = Step::Record(name.clone());
            let Some(mut login) = self.logins.extract_if(.., |login| login.step == step).next()
            else {
                continue;
            };
            match record {
                Ok(record) => room.join(login.link, name, record),
                Err(cause) => {
                    tracing::error!("{cause}");
                    login.link.close(Text::key("end-record-damaged").encode());
                }
            }
        }
        for login in &mut self.logins {
            let Step::Ready(name) = login.step.clone() else { continue };
            let (recent, store) =
                (room.saver().recent_record(&name), Arc::clone(room.saver().store()));
            let reading = Step::Record(name.clone());
            let job = move || {
                (
                    name.clone(),
                    recent.map_or_else(|| store.read_player(&name), |record| Ok(Some(record))),
                )
            };
            let Some(ticket) = self.records.submit(&self.reader, Priority::Normal, job) else {
                break;
            };
            ticket.detach();
            login.step = reading;
        }
    }
}

fn sending_time(bytes: usize) -> Duration {
    Duration::from_secs(bytes as u64) / BYTES_PER_SECOND_MIN
}

/// The reason given to a client that has sent what no honest one would.
pub(crate) fn bad_message(cause: impl ToString) -> Text {
    Text::key("end-bad-message").with("cause", cause)
}
