//! Going on at another server of a network: when told to, and when this one fails.
//!
//! The old connection is kept until the new one has been welcomed, so a try that fails costs nothing.

use std::{sync::Arc, time::Duration};

use loam_net::{Address, Dialer, Fingerprint, Trust};
use loam_protocol::{
    Credential, DEFAULT_PORT, Epoch, PlayerName, Text, ToClient, ToServer, Token,
    WAY_ADDRESSES_MAX, Way, Welcome,
};

use super::{Connection, Disconnect, Incoming};
use crate::Options;

/// A server of a network is heard every two seconds. After this long, others are tried.
const SILENCE_MAX: Duration = Duration::from_secs(6);
/// With no server for this long, the client gives up.
const SEARCH_MAX: Duration = Duration::from_secs(60);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(3);
/// Longer than a server takes to refuse.
const WELCOME_TIMEOUT: Duration = Duration::from_secs(12);
/// Between the beginnings of two tries, whatever a server asks for.
const TRY_PERIOD: Duration = Duration::from_millis(250);

pub(crate) struct Roaming {
    dialer: Option<Arc<Dialer>>,
    name: PlayerName,
    /// For when the ticket has gone with its server.
    token: Option<Token>,
    fallback: Option<Way>,
    /// How many of its addresses have been tried.
    tries: usize,
    /// Where the server has told the client to go.
    wanted: Option<Way>,
    attempt: Option<Attempt>,
    next_try_at: Duration,
    heard_at: Duration,
    is_stranded: bool,
    /// How and when the connection was lost, if it was.
    loss: Option<(Disconnect, Duration)>,
}

struct Attempt {
    connection: Connection,
    address: String,
    room: Option<String>,
    began_at: Duration,
}

pub(crate) enum Progress {
    Arrived {
        connection: Box<Connection>,
        welcome: Welcome,
        room: Option<String>,
    },
    /// The client stays where it is.
    Refused(Text),
}

impl Roaming {
    pub(crate) fn new(options: &Options) -> Self {
        Self {
            dialer: options.dialer.clone(),
            name: options.name.clone(),
            token: if let Credential::Token(token) = options.credential {
                Some(token)
            } else {
                None
            },
            fallback: None,
            tries: 0,
            wanted: None,
            attempt: None,
            next_try_at: Duration::ZERO,
            heard_at: Duration::ZERO,
            is_stranded: false,
            loss: None,
        }
    }

    pub(crate) fn note_welcome(&mut self, welcome: &Welcome) {
        self.token = welcome.token.or(self.token);
    }

    pub(crate) fn note_heard(&mut self, now: Duration) {
        self.heard_at = now;
    }

    pub(crate) fn note_stranded(&mut self) {
        self.is_stranded = true;
    }

    pub(crate) fn set_fallback(&mut self, mut way: Way) {
        way.addresses.truncate(WAY_ADDRESSES_MAX);
        self.fallback = Some(way).filter(|it| !it.addresses.is_empty() && self.dialer.is_some());
    }

    pub(crate) fn transfer(&mut self, way: Way) {
        if self.attempt.as_ref().is_none_or(|it| Some(&it.address) != way.addresses.first()) {
            self.wanted = Some(way);
        }
    }

    /// Whether the client has no connection, and looks for one.
    pub(crate) fn is_searching(&self) -> bool {
        self.loss.is_some()
    }

    /// Returns the room to come back to, or else the `end` if the client cannot go on.
    pub(crate) fn survive(
        &mut self,
        end: Disconnect,
        now: Duration,
    ) -> Result<Option<String>, Disconnect> {
        if !end.is_loss() || self.fallback.is_none() && self.attempt.is_none() {
            return Err(end);
        }
        self.loss = Some((end, now));
        Ok(self.fallback.as_ref().and_then(|it| it.entrance.room.clone()))
    }

    /// Call after receiving. `epoch` is the client's last.
    pub(crate) fn advance(
        &mut self,
        now: Duration,
        epoch: Epoch,
    ) -> Result<Option<Progress>, Disconnect> {
        match self.attempt.as_mut().map(|it| it.poll(now)).transpose() {
            Ok(Some(Some(welcome))) => {
                self.note_welcome(&welcome);
                (self.loss, self.wanted, self.is_stranded, self.heard_at) =
                    (None, None, false, now);
                let arrived = |Attempt { connection, room, .. }| Progress::Arrived {
                    connection: Box::new(connection),
                    welcome,
                    room,
                };
                return Ok(self.attempt.take().map(arrived));
            }
            Ok(_) => {}
            Err(end) => {
                self.attempt = None;
                match self.loss {
                    _ if end.is_loss() || end.is_among(&["end-name-taken"]) => {}
                    None => return Ok(Some(Progress::Refused(end.reason))),
                    Some(_) if end.is_among(&["end-full"]) => {}
                    Some(_) => return Err(end),
                }
            }
        }
        if let Some((end, at)) = &self.loss
            && self.attempt.is_none()
            && (now > *at + SEARCH_MAX || self.fallback.is_none())
        {
            return Err(end.clone());
        }
        Ok(self.begin_if_due(now, epoch).err().map(Progress::Refused))
    }

    fn begin_if_due(&mut self, now: Duration, epoch: Epoch) -> Result<(), Text> {
        if now < self.next_try_at {
            return Ok(());
        }
        let is_in_doubt =
            self.is_searching() || self.is_stranded || now > self.heard_at + SILENCE_MAX;
        let (way, nth) = match (self.wanted.take(), &self.fallback) {
            (Some(way), _) => (way, 0),
            (None, Some(way)) if is_in_doubt && self.attempt.is_none() => {
                self.tries += 1;
                (way.clone(), (self.tries - 1) % way.addresses.len())
            }
            _ => return Ok(()),
        };
        (self.next_try_at, self.is_stranded) = (now + TRY_PERIOD, false);
        let Way { key, addresses, ticket, entrance } = way;
        let address = addresses.into_iter().nth(nth).unwrap_or_default();
        let (dialer, parsed) = self
            .dialer
            .as_ref()
            .zip(Address::parse(&address, DEFAULT_PORT).ok())
            .ok_or_else(|| Text::key("network-cannot-follow"))?;
        let mut connection =
            Connection::new(dialer.connect(&parsed, &Trust::Key(Fingerprint::from_bytes(key))));
        let (credential, room) =
            (self.token.map_or(Credential::Guest, Credential::Token), entrance.room.clone());
        connection.send(&ToServer::Resume { ticket, epoch });
        connection.send(&ToServer::Hello { name: self.name.clone(), credential, entrance });
        connection.flush();
        self.attempt = Some(Attempt { connection, address, room, began_at: now });
        Ok(())
    }
}

impl Attempt {
    fn poll(&mut self, now: Duration) -> Result<Option<Welcome>, Disconnect> {
        let timeout =
            if self.connection.is_established() { WELCOME_TIMEOUT } else { HANDSHAKE_TIMEOUT };
        // A machine that has left the network may have its own key by now. That is nothing to ask the player about.
        let as_silence = |end: Disconnect| {
            if end.new_key.is_some() { Text::key("end-no-answer").into() } else { end }
        };
        match self.connection.receive().map_err(as_silence)? {
            Some(Incoming::Control(ToClient::Welcome(welcome))) => Ok(Some(welcome)),
            Some(Incoming::Control(message)) => Err(Disconnect::out_of_turn(&message)),
            _ if now > self.began_at + timeout => Err(Text::key("end-no-answer").into()),
            _ => Ok(None),
        }
    }
}
