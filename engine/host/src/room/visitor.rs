//! The people in a room, on their way into its world or in it.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use bytes::Bytes;
use loam_jobs::Priority;
use loam_net::Channel;
use loam_protocol::{
    EntityId, Epoch, Loading, MEDIA_PIECE_BYTES, MediaHash, PlayerName, Privileges, Text, ToClient,
    Wire,
};
use loam_sim::{PlayerRecord, Role};
use rustc_hash::FxHashSet;

use super::{Current, MemberId, News, Room, destination::Offer};
use crate::line::{Heard, Line, bad_message, sending_time};

/// The rest wait in the transport for the next tick.
const MESSAGES_PER_TICK_MAX: usize = 64;
pub(super) const JOINS_PER_TICK_MAX: usize = 32;
/// Media is sent only while less than this waits to go out.
const MEDIA_BACKLOG_BYTES: usize = 256 << 10;
/// For getting ready, beyond the time that its downloads are allowed.
const LOADING_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Visitor {
    pub(super) line: Line,
    name: PlayerName,
    /// `None` until the lobby has cast them for this world.
    pub(super) role: Option<Role>,
    pub(super) privileges: Privileges,
    step: Step,
}

enum Step {
    Outside,
    Fetching(Epoch, Download),
    /// The client has the content. Its flag is whether the player's record is being read.
    Ready(Epoch, bool),
    Inside(EntityId),
}

struct Download {
    deadline: Duration,
    has_definitions: bool,
    /// What is left to send of each file that was asked for.
    unsent: VecDeque<(MediaHash, Bytes)>,
    asked: FxHashSet<MediaHash>,
}

impl Visitor {
    pub(super) fn new(line: Line, name: PlayerName) -> Self {
        Self { line, name, role: None, privileges: Privileges::empty(), step: Step::Outside }
    }

    pub(super) fn entity(&self) -> Option<EntityId> {
        if let Step::Inside(entity) = self.step { Some(entity) } else { None }
    }

    /// Behind a loading screen, until the next offer.
    pub(super) fn step_outside(&mut self, world: &str) {
        self.line.next_epoch();
        self.line.tell(&ToClient::Travelling { world: world.to_owned() });
        self.step = Step::Outside;
    }

    fn receive(
        &mut self,
        id: MemberId,
        current: &mut Option<Current>,
        post: &super::Post,
    ) -> Result<(), Text> {
        for _ in 0..MESSAGES_PER_TICK_MAX {
            let Some(heard) = self.line.receive()? else { break };
            match (heard, &mut self.step, &mut *current) {
                (Heard::Nothing, ..) => {}
                (Heard::Lobby(request), ..) => post.send(News::Request(id, request)),
                (Heard::Inputs(batch), &mut Step::Inside(entity), Some(Current { level, .. })) => {
                    level.sim.queue_inputs(entity, &batch).map_err(bad_message)?
                }
                (
                    Heard::Request(request),
                    &mut Step::Inside(entity),
                    Some(Current { level, .. }),
                ) => level.handle_request(entity, request)?,
                (
                    Heard::Loading(step),
                    Step::Fetching(epoch, download),
                    Some(Current { offer, .. }),
                ) => {
                    if download.handle(step, offer, &self.line)? {
                        self.step = Step::Ready(*epoch, false);
                    }
                }
                (heard, ..) => return Err(heard.out_of_turn()),
            }
        }
        Ok(())
    }

    fn bring_in(
        &mut self,
        Current { level, offer, .. }: &Current,
        now: Duration,
    ) -> Result<(), Text> {
        match &mut self.step {
            Step::Outside if self.role.is_some() => {
                let epoch = self.line.next_epoch();
                self.line.tell(&ToClient::Offer {
                    epoch,
                    world: level.name().to_owned(),
                    checksum: offer.checksum,
                });
                let (has_definitions, unsent, asked) = Default::default();
                let download =
                    Download { deadline: now + LOADING_TIMEOUT, has_definitions, unsent, asked };
                self.step = Step::Fetching(epoch, download);
            }
            Step::Fetching(_, download) if now > download.deadline => {
                return Err(Text::key("end-login-stalled"));
            }
            Step::Fetching(_, download) => download.send_media(&self.line),
            Step::Outside | Step::Ready(..) | Step::Inside(_) => {}
        }
        Ok(())
    }
}

impl Download {
    /// Returns whether the client is ready.
    fn handle(&mut self, step: Loading, offer: &Offer, line: &Line) -> Result<bool, Text> {
        match step {
            Loading::AskDefinitions if !self.has_definitions => {
                let time = sending_time(offer.message.len());
                (self.has_definitions, self.deadline) = (true, self.deadline + time);
                line.excuse_silence(time);
                line.send(Channel::Control, offer.message.clone());
            }
            Loading::AskMedia(hashes) if self.has_definitions => {
                for hash in hashes {
                    let file = offer.files.get(&hash).filter(|_| self.asked.insert(hash));
                    let file = file.ok_or_else(|| {
                        bad_message("it asked for an unknown file, or for one twice")
                    })?;
                    self.deadline += sending_time(file.len());
                    self.unsent.push_back((hash, file.clone()));
                }
            }
            Loading::Ready(theirs) if self.unsent.is_empty() => {
                return match &offer.checksum.differences(&theirs)[..] {
                    [] => Ok(true),
                    parts => Err(Text::key("end-content-differs").with("parts", parts.join(", "))),
                };
            }
            step => return Err(Heard::Loading(step).out_of_turn()),
        }
        Ok(false)
    }

    fn send_media(&mut self, line: &Line) {
        let mut room_bytes = line.download_room(MEDIA_BACKLOG_BYTES);
        while room_bytes > 0
            && let Some((hash, file)) = self.unsent.front_mut()
        {
            let bytes = file.split_to(file.len().min(MEDIA_PIECE_BYTES));
            let piece = ToClient::MediaPiece { hash: *hash, bytes }.encode();
            room_bytes = room_bytes.saturating_sub(piece.len());
            line.send(Channel::Control, piece);
            self.unsent.pop_front_if(|(_, file)| file.is_empty());
        }
    }
}

impl Room {
    /// A fault ends that one connection.
    pub(super) fn attend_to_visitors(&mut self, now: Duration) {
        let mut lost = Vec::new();
        for (&id, visitor) in &mut self.visitors {
            let mut attend = || {
                visitor.receive(id, &mut self.current, &self.post)?;
                let playing = self.current.as_ref().filter(|it| it.level.is_playing());
                playing.map_or(Ok(()), |current| visitor.bring_in(current, now))
            };
            lost.extend(attend().err().map(|reason| (id, reason)));
        }
        lost.into_iter().for_each(|(id, reason)| self.lose(id, reason));
        self.admit_ready_visitors();
    }

    pub(super) fn cast(&mut self, id: MemberId, role: Role, privileges: Privileges) -> Option<()> {
        let (visitor, level) = (self.visitors.get_mut(&id)?, &mut self.current.as_mut()?.level);
        visitor.privileges = privileges;
        if visitor.role.replace(role) == Some(role) {
            level.set_privileges(visitor.entity()?, privileges);
        } else if let Step::Ready(_, is_reading) = &mut visitor.step {
            // Whatever is being read may not do for the new role.
            *is_reading = false;
        } else {
            level.leave(visitor.entity()?);
            visitor.step_outside(level.name());
        }
        Some(())
    }

    pub(super) fn release(&mut self, id: MemberId) -> Option<()> {
        let entity = self.visitors.remove(&id)?.entity()?;
        self.current.as_mut()?.level.leave(entity);
        Some(())
    }

    fn lose(&mut self, id: MemberId, reason: Text) {
        self.release(id);
        self.post.send(News::Lost(id, reason));
    }

    /// A name is in a room only once, so its record cannot change while it is read.
    fn admit_ready_visitors(&mut self) -> Option<()> {
        while let Some((id, epoch, record)) = self.records.take() {
            let is_awaited =
                |it: &Visitor| matches!(it.step, Step::Ready(now, true) if now == epoch);
            match record {
                _ if !self.visitors.get(&id).is_some_and(is_awaited) => {}
                Ok(record) => {
                    // A rollback may have changed it since it was read.
                    let (saver, name) =
                        (self.current.as_ref()?.level.saver(), &self.visitors.get(&id)?.name);
                    self.enter(id, saver.recent_record(name).or(record));
                }
                Err(cause) => {
                    tracing::error!("{cause}");
                    self.lose(id, Text::key("end-record-damaged"));
                }
            }
        }
        let (saver, mut at_once) = (self.current.as_ref()?.level.saver(), Vec::new());
        for (&id, visitor) in &mut self.visitors {
            let Step::Ready(epoch, is_reading @ false) = &mut visitor.step else { continue };
            let recent = saver.recent_record(&visitor.name);
            if recent.is_some() || visitor.role == Some(Role::Observer) {
                at_once.push((id, recent));
                continue;
            }
            let (store, name, epoch) = (Arc::clone(saver.store()), visitor.name.clone(), *epoch);
            let job = move || (id, epoch, store.read_player(&name));
            *is_reading = self
                .records
                .submit(&self.worker, Priority::Urgent, job)
                .map(|it| it.detach())
                .is_some();
        }
        at_once
            .into_iter()
            .take(JOINS_PER_TICK_MAX)
            .try_for_each(|(id, record)| self.enter(id, record))
    }

    fn enter(&mut self, id: MemberId, record: Option<PlayerRecord>) -> Option<()> {
        let (visitor, level) = (self.visitors.get_mut(&id)?, &mut self.current.as_mut()?.level);
        let Step::Ready(epoch, _) = visitor.step else { return None };
        let is_reserved = level.saver().store().config().reserved_players.contains(&visitor.name);
        if is_reserved && !self.settings.is_owner(&visitor.name) {
            let reason = Text::key("end-player-reserved").with("player", &visitor.name);
            self.lose(id, reason);
            return Some(());
        }
        let entity = level.join(
            (id, visitor.line.clone(), epoch),
            visitor.name.clone(),
            record,
            visitor.role?,
        );
        level.set_privileges(entity, visitor.privileges);
        visitor.step = Step::Inside(entity);
        self.post.send(News::Entered(id));
        Some(())
    }
}
