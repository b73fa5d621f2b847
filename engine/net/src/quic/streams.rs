//! Messages on QUIC's streams.
//!
//! Control is one two-way stream of messages, each after its length as a big-endian `u32`. A bulk
//! message is a whole one-way stream.

use std::collections::VecDeque;

use bytes::Bytes;
use quinn_proto::{Connection, Dir, ReadError, StreamId, WriteError};

use super::{config::SEND_WINDOW_BYTES, queues::cost_of};
use crate::Channel;

const BULK_PRIORITY: i32 = -1;
const LENGTH_BYTES: usize = size_of::<u32>();

/// How the peer has broken the rules of a stream.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum StreamError {
    #[error("a message is longer than {0} bytes")]
    TooLong(usize),
    #[error("a stream was ended")]
    Ended,
}

pub(super) struct Writer {
    control: StreamId,
    unsent_control: VecDeque<Bytes>,
    unsent_bulk: VecDeque<Bytes>,
    /// The stream of the first unsent bulk message, once that has begun.
    bulk: Option<StreamId>,
    unsent_bytes: usize,
    window_bytes: usize,
}

pub(super) struct Reader {
    control: StreamId,
    frames: Frames,
    /// The bulk message that is being read. Later ones wait in quinn.
    bulk: Option<(StreamId, Vec<u8>)>,
}

/// Cuts the control stream into messages.
struct Frames {
    /// The beginning of a message, with its length.
    partial: Vec<u8>,
    bytes_max: usize,
}

impl Writer {
    pub(super) fn new(control: StreamId) -> Self {
        let (unsent_control, unsent_bulk, bulk, unsent_bytes, window_bytes) = Default::default();
        Self { control, unsent_control, unsent_bulk, bulk, unsent_bytes, window_bytes }
    }

    pub(super) fn queue(&mut self, control: Vec<u8>, bulk: Vec<Bytes>) {
        self.unsent_bytes += control.len() + bulk.iter().map(Bytes::len).sum::<usize>();
        self.unsent_control.extend((!control.is_empty()).then(|| control.into()));
        self.unsent_bulk.extend(bulk);
    }

    /// What quinn has not taken and, in that case, what it holds.
    pub(super) fn backlog_bytes(&self) -> usize {
        if self.unsent_bytes == 0 { 0 } else { self.unsent_bytes + self.window_bytes }
    }

    /// Hands quinn as much as its window takes.
    pub(super) fn write(&mut self, connection: &mut Connection) -> Result<(), StreamError> {
        if self.unsent_control.is_empty() && self.unsent_bulk.is_empty() {
            return Ok(());
        }
        let window = (2 * connection.congestion_state().window())
            .clamp(*SEND_WINDOW_BYTES.start(), *SEND_WINDOW_BYTES.end());
        connection.set_send_window(window);
        self.window_bytes = window as usize;
        while let Some(bytes) = self.unsent_control.front_mut()
            && write_whole(connection, self.control, bytes, &mut self.unsent_bytes)?
        {
            self.unsent_control.pop_front();
        }
        while let Some(bytes) = self.unsent_bulk.front_mut() {
            self.bulk = self.bulk.or_else(|| open_bulk(connection));
            let Some(stream) = self.bulk else { break };
            if !write_whole(connection, stream, bytes, &mut self.unsent_bytes)? {
                break;
            }
            connection.send_stream(stream).finish().map_err(|_| StreamError::Ended)?;
            self.unsent_bulk.pop_front();
            self.bulk = None;
        }
        Ok(())
    }
}

/// `None` while the peer allows no more streams.
fn open_bulk(connection: &mut Connection) -> Option<StreamId> {
    let stream = connection.streams().open(Dir::Uni)?;
    connection.send_stream(stream).set_priority(BULK_PRIORITY).ok()?;
    Some(stream)
}

/// Returns whether all was written. If not, `bytes` is left with the rest.
fn write_whole(
    connection: &mut Connection,
    stream: StreamId,
    bytes: &mut Bytes,
    unsent_bytes: &mut usize,
) -> Result<bool, StreamError> {
    match connection.send_stream(stream).write_chunks(std::slice::from_mut(bytes)) {
        Ok(written) => *unsent_bytes -= written.bytes,
        Err(WriteError::Blocked) => return Ok(false),
        Err(WriteError::Stopped(_) | WriteError::ClosedStream) => return Err(StreamError::Ended),
    }
    Ok(bytes.is_empty())
}

impl Reader {
    pub(super) fn new(control: StreamId, message_bytes_max: usize) -> Self {
        let frames = Frames { partial: Vec::new(), bytes_max: message_bytes_max };
        Self { control, frames, bulk: None }
    }

    /// Reads messages until they cost `room` bytes. Returns whether that stopped it.
    pub(super) fn read(
        &mut self,
        connection: &mut Connection,
        mut room: usize,
        received: &mut Vec<(Channel, Bytes)>,
    ) -> Result<bool, StreamError> {
        let mut stream = connection.recv_stream(self.control);
        let mut chunks = stream.read(true).map_err(|_| StreamError::Ended)?;
        while room > 0 {
            // Even as empty messages, a chunk of this size does not cost much more than the room.
            let chunk = match chunks.next((room / 16).max(LENGTH_BYTES)) {
                Ok(Some(chunk)) => chunk.bytes,
                Err(ReadError::Blocked) => break,
                Ok(None) | Err(ReadError::Reset(_)) => return Err(StreamError::Ended),
            };
            self.frames.cut(chunk, |message| {
                room = room.saturating_sub(cost_of(&message));
                received.push((Channel::Control, message));
            })?;
        }
        drop(chunks);
        while room > 0
            && let Some(message) = self.read_bulk(connection)?
        {
            room = room.saturating_sub(cost_of(&message));
            received.push((Channel::Bulk, message));
        }
        Ok(room == 0)
    }

    fn read_bulk(&mut self, connection: &mut Connection) -> Result<Option<Bytes>, StreamError> {
        if self.bulk.is_none() {
            self.bulk = connection.streams().accept(Dir::Uni).map(|stream| (stream, Vec::new()));
        }
        let Some((stream, message)) = &mut self.bulk else { return Ok(None) };
        let mut stream = connection.recv_stream(*stream);
        let mut chunks = stream.read(true).map_err(|_| StreamError::Ended)?;
        loop {
            match chunks.next(usize::MAX) {
                Ok(Some(chunk)) if message.len() + chunk.bytes.len() > self.frames.bytes_max => {
                    return Err(StreamError::TooLong(self.frames.bytes_max));
                }
                Ok(Some(chunk)) => message.extend_from_slice(&chunk.bytes),
                Ok(None) => return Ok(self.bulk.take().map(|(_, message)| message.into())),
                Err(ReadError::Blocked) => return Ok(None),
                Err(ReadError::Reset(_)) => return Err(StreamError::Ended),
            }
        }
    }
}

impl Frames {
    /// A message that lies within one chunk is not copied.
    fn cut(&mut self, mut chunk: Bytes, mut take: impl FnMut(Bytes)) -> Result<(), StreamError> {
        while !chunk.is_empty() {
            if self.partial.is_empty()
                && let length = self.frame_length(&chunk)?
                && length <= chunk.len()
            {
                take(chunk.split_to(length).slice(LENGTH_BYTES..));
                continue;
            }
            let missing = self.frame_length(&self.partial)? - self.partial.len();
            self.partial.extend_from_slice(&chunk.split_to(missing.min(chunk.len())));
            if self.partial.len() == self.frame_length(&self.partial)? {
                take(Bytes::from(std::mem::take(&mut self.partial)).slice(LENGTH_BYTES..));
            }
        }
        Ok(())
    }

    /// The length of the frame that begins so, as far as that can be told yet.
    fn frame_length(&self, start: &[u8]) -> Result<usize, StreamError> {
        let length = start.first_chunk().map_or(0, |&bytes| u32::from_be_bytes(bytes) as usize);
        if length > self.bytes_max {
            return Err(StreamError::TooLong(self.bytes_max));
        }
        Ok(LENGTH_BYTES + length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_come_out_whole_however_the_stream_is_cut() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let sent = Vec::from_iter((0..20).map(|n| Bytes::from(vec![n; rng.usize(0..=9)])));
            let framed = sent.iter().map(|it| [&(it.len() as u32).to_be_bytes(), &it[..]].concat());
            let mut stream = Bytes::from_iter(framed.flatten());
            let (mut frames, mut received) = (Frames { partial: Vec::new(), bytes_max: 9 }, vec![]);
            while !stream.is_empty() {
                let chunk = stream.split_to(rng.usize(1..30).min(stream.len()));
                frames.cut(chunk, |message| received.push(message)).unwrap();
            }
            assert_eq!(received, sent, "seed {seed}");
            assert_eq!(frames.cut(vec![0, 0, 0, 10].into(), drop), Err(StreamError::TooLong(9)));
        }
    }
}
