//! Sending one client the content of the world that it is to enter.

use std::{collections::VecDeque, time::Duration};

use bytes::Bytes;
use loam_net::Channel;
use loam_protocol::{Loading, MEDIA_PIECE_BYTES, MediaHash, Text, ToClient, Wire};
use rustc_hash::FxHashSet;

use super::offer::Offer;
use crate::connection::{Connection, Incoming, bad_message, sending_time};

/// Media is sent only while less than this waits to go out.
const MEDIA_BACKLOG_BYTES: usize = 256 << 10;
/// For getting ready, beyond the time that its downloads are allowed.
const LOADING_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Download {
    deadline: Duration,
    has_definitions: bool,
    /// What is left to send of each file that was asked for.
    unsent: VecDeque<(MediaHash, Bytes)>,
    asked: FxHashSet<MediaHash>,
}

impl Download {
    pub(super) fn new(now: Duration) -> Self {
        let (has_definitions, unsent, asked) = Default::default();
        Self { deadline: now + LOADING_TIMEOUT, has_definitions, unsent, asked }
    }

    pub(super) fn is_overdue(&self, now: Duration) -> bool {
        now > self.deadline
    }

    /// Returns whether the client is ready.
    pub(super) fn handle(
        &mut self,
        step: Loading,
        offer: &Offer,
        connection: &Connection,
    ) -> Result<bool, Text> {
        match step {
            Loading::AskDefinitions if !self.has_definitions => {
                let time = sending_time(offer.message.len());
                (self.has_definitions, self.deadline) = (true, self.deadline + time);
                connection.extend_timeout(time);
                connection.send(Channel::Control, offer.message.clone());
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
            step => return Err(Incoming::Loading(step).out_of_turn()),
        }
        Ok(false)
    }

    pub(super) fn send_media(&mut self, connection: &Connection) {
        let mut room_bytes = connection.download_room(MEDIA_BACKLOG_BYTES);
        while room_bytes > 0
            && let Some((hash, file)) = self.unsent.front_mut()
        {
            let bytes = file.split_to(file.len().min(MEDIA_PIECE_BYTES));
            let piece = ToClient::MediaPiece { hash: *hash, bytes }.encode();
            room_bytes = room_bytes.saturating_sub(piece.len());
            connection.send(Channel::Control, piece);
            self.unsent.pop_front_if(|(_, file)| file.is_empty());
        }
    }
}
