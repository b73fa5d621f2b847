//! One login, step by step: the version, then who the player is.

use std::{net::IpAddr, time::Duration};

use loam_net::{Channel, Link, Received};
use loam_protocol::{
    Credential, Entrance, Epoch, JoinRequest, LoginRefusal, PROTOCOL_VERSION, Password, PlayerName,
    Text, ToClient, ToServer, Wire,
};

use super::{
    gate::{Gate, refusal},
    join_queue::JoinQueue,
};
use crate::{
    connection::{bad_message, describe_address, out_of_turn},
    lobby::{
        accounts::{LoginHash, token_hash},
        digest::{Digest, digest},
    },
    messages::MemberId,
};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(30);
/// A game's owner may be busy, or in another window.
const JOIN_REQUEST_TIMEOUT: Duration = Duration::from_secs(120);
/// A guest who comes straight back may be quicker than the news that their last link closed.
pub(crate) const NAME_WAIT: Duration = Duration::from_secs(1);
/// A player who comes from another server may be quicker than the news of their ticket.
const TICKET_WAIT: Duration = Duration::from_secs(1);

pub(super) struct PendingLogin {
    id: MemberId,
    link: Box<dyn Link>,
    /// `None` for the server's own machine.
    address: Option<IpAddr>,
    step: Step,
    /// The name that the client has tried to log in with.
    name: Option<PlayerName>,
    began_at: Duration,
    resume: Option<Resume>,
}

/// What a client brings from another server of the network.
#[derive(Clone)]
pub(crate) struct Resume {
    pub(crate) ticket: Digest,
    pub(crate) epoch: Epoch,
}

/// On what grounds a login has its name.
#[derive(Clone, PartialEq)]
pub(crate) enum Proof {
    Guest,
    /// The name is to be registered, with this hash of a password.
    Registration(String),
    Ticket,
    Token,
    /// A password, or the yes of a game's owner. The client is given a token.
    Password,
}

enum Step {
    Version,
    Hello,
    /// The status has been sent, and the client will close.
    Answered,
    /// A guest, or with a password someone who registers, waits until that time for the name to be free.
    AwaitingName(PlayerName, Entrance, Option<Password>, Duration),
    /// Waits until that time for the ticket to be known, and is then taken for a guest.
    AwaitingTicket(PlayerName, Entrance, Duration),
    Hashing(PlayerName, Entrance),
    /// A stranger waits for the game's owner to admit them. With a password, the name is then
    /// registered under it.
    AwaitingOwner(PlayerName, Entrance, Option<Password>),
}

/// A player who has shown that a name is theirs, or need not.
pub(super) struct Identified {
    name: PlayerName,
    entrance: Entrance,
    proof: Proof,
}

/// `Ok(None)` while the login goes on. An error is the reason to refuse it.
pub(super) type Outcome = Result<Option<Identified>, Text>;

/// How a login has ended.
pub(crate) type LoginResult = Result<AcceptedLogin, RefusedLogin>;

pub(crate) struct AcceptedLogin {
    pub(crate) id: MemberId,
    pub(crate) link: Box<dyn Link>,
    pub(crate) address: Option<IpAddr>,
    pub(crate) name: PlayerName,
    pub(crate) entrance: Entrance,
    pub(crate) proof: Proof,
    pub(crate) resume: Option<Resume>,
}

/// A connection that has yet to be closed with its reason.
pub(crate) struct RefusedLogin {
    pub(crate) link: Box<dyn Link>,
    pub(crate) name: Option<PlayerName>,
    pub(crate) reason: Text,
}

impl PendingLogin {
    pub(super) fn new(
        id: MemberId,
        link: Box<dyn Link>,
        address: Option<IpAddr>,
        now: Duration,
    ) -> Self {
        Self { id, link, address, step: Step::Version, name: None, began_at: now, resume: None }
    }

    pub(super) fn address(&self) -> Option<IpAddr> {
        self.address
    }

    pub(super) fn awaits_owner(&self) -> bool {
        matches!(self.step, Step::AwaitingOwner(..))
    }

    pub(super) fn accept(self, Identified { name, entrance, proof }: Identified) -> AcceptedLogin {
        AcceptedLogin {
            id: self.id,
            link: self.link,
            address: self.address,
            name,
            entrance,
            proof,
            resume: self.resume,
        }
    }

    pub(super) fn refuse(self, reason: Text) -> RefusedLogin {
        RefusedLogin { link: self.link, name: self.name, reason }
    }

    pub(super) fn close(&mut self, reason: &Text) {
        self.link.close(reason.encode());
    }

    pub(super) fn advance(&mut self, gate: &mut Gate, join_queue: &mut JoinQueue) -> Outcome {
        while let Some(received) = self.link.receive() {
            let message = match received {
                Received::Closed(_) => return Err(Text::key("end-closed")),
                Received::Message(Channel::Control, bytes) => {
                    ToServer::decode(&bytes).map_err(bad_message)?
                }
                Received::Message(..) => return Err(out_of_turn("Inputs")),
            };
            match (&self.step, message) {
                (Step::Version, ToServer::Version(PROTOCOL_VERSION)) => self.step = Step::Hello,
                (Step::Version, ToServer::Version(theirs)) => {
                    return Err(Text::key("end-version")
                        .with("client", theirs)
                        .with("server", PROTOCOL_VERSION));
                }
                (Step::Hello, ToServer::AskStatus) => {
                    self.link.send(Channel::Control, ToClient::Status(gate.status()).encode());
                    self.step = Step::Answered;
                }
                (Step::Hello, ToServer::Resume { ticket, epoch }) if self.resume.is_none() => {
                    self.resume = Some(Resume { ticket: digest(&ticket.0), epoch })
                }
                (Step::Hello, ToServer::Hello { name, credential, entrance }) => {
                    if let Some(identified) =
                        self.hello(gate, join_queue, name, credential, entrance)?
                    {
                        return Ok(Some(identified));
                    }
                }
                (_, message) => return Err(out_of_turn(message.kind())),
            }
        }
        if let Some(identified) =
            self.check_ticket(gate).map_or_else(|| self.claim_name(gate), |it| Ok(Some(it)))?
        {
            return Ok(Some(identified));
        }
        let (timeout, key) = match self.step {
            Step::AwaitingOwner(..) => (JOIN_REQUEST_TIMEOUT, "end-not-admitted"),
            _ => (LOGIN_TIMEOUT, "end-login-stalled"),
        };
        if gate.env.now() < self.began_at + timeout { Ok(None) } else { Err(Text::key(key)) }
    }

    fn hello(
        &mut self,
        gate: &mut Gate,
        join_queue: &mut JoinQueue,
        name: PlayerName,
        credential: Credential,
        entrance: Entrance,
    ) -> Outcome {
        self.name = Some(name.clone());
        let (owner, now) = (gate.env.settings().owner.as_ref(), gate.env.now());
        if let Some(owner) = owner.filter(|owner| owner.name == name) {
            if !matches!(credential, Credential::Token(token) if token_hash(&token) == token_hash(&owner.token))
            {
                return Err(Text::key("end-name-reserved").with("player", name));
            }
            return Ok(Some(Identified { name, entrance, proof: Proof::Token }));
        }
        if gate.owner().is_some_and(|owner| *owner.shown_name() == name) {
            return Err(Text::key("end-name-taken").with("player", name));
        }
        gate.check_admissible(&name, self.address)?;
        let password = match credential {
            Credential::Token(token) if gate.accounts.accepts_token(&name, &token) => {
                return Ok(Some(Identified { name, entrance, proof: Proof::Token }));
            }
            Credential::Password(password) => Some(password),
            _ if self.resume.is_some() && gate.network.is_joined() => {
                self.step = Step::AwaitingTicket(name, entrance, now + TICKET_WAIT);
                return Ok(None);
            }
            _ => None,
        };
        let account = gate.accounts.get(&name);
        let has_password = account.is_some_and(|account| !account.password_hash.is_empty());
        let is_known = account.is_some() || gate.accounts.has_belongings(&name);
        // Digests are compared, so that the time taken tells nothing.
        let is_invited = owner
            .zip(entrance.code)
            // Whoever was banned has the code too, and could come back under another name.
            .filter(|_| !gate.moderation.has_new_ban())
            .is_some_and(|(owner, code)| blake3::hash(&owner.code.0) == blake3::hash(&code.0));
        self.step = match (password, account) {
            (password, _) if is_invited && !is_known => {
                self.step = Step::AwaitingOwner(name, entrance, password);
                return self.admit(gate);
            }
            (password, _) if owner.is_some() && !has_password => {
                let request = JoinRequest {
                    name: name.clone(),
                    address: describe_address(self.link.remote()),
                    is_known,
                };
                join_queue.add(gate.owner(), self.id, request)?;
                self.link.send(Channel::Control, ToClient::AwaitingHost.encode());
                Step::AwaitingOwner(name, entrance, password)
            }
            (Some(password), Some(account)) => {
                gate.passwords.verify(self.id, account, password, self.address, now)?;
                Step::Hashing(name, entrance)
            }
            (password, _) => Step::AwaitingName(name, entrance, password, now + NAME_WAIT),
        };
        Ok(None)
    }

    fn check_ticket(&mut self, gate: &Gate) -> Option<Identified> {
        let (Step::AwaitingTicket(name, entrance, until), Some(resume)) =
            (&self.step, &self.resume)
        else {
            return None;
        };
        let (name, entrance, now) = (name.clone(), entrance.clone(), gate.env.now());
        if gate.accepts_ticket(&name, &resume.ticket) {
            return Some(Identified { name, entrance, proof: Proof::Ticket });
        }
        if now >= *until {
            self.step = Step::AwaitingName(name, entrance, None, now + NAME_WAIT);
        }
        None
    }

    /// Lets a guest in, or begins a registration, once the name is free.
    fn claim_name(&mut self, gate: &mut Gate) -> Outcome {
        let Step::AwaitingName(name, entrance, password, until) = &self.step else {
            return Ok(None);
        };
        if password.is_none() {
            gate.check_guest(name, self.address)?;
        }
        if let Err(reason) =
            gate.check_free(name).and_then(|()| gate.check_admissible(name, self.address))
        {
            return if gate.env.now() >= *until { Err(reason) } else { Ok(None) };
        }
        let (name, entrance) = (name.clone(), entrance.clone());
        let Some(password) = password.clone() else {
            return Ok(Some(Identified { name, entrance, proof: Proof::Guest }));
        };
        gate.passwords.begin_registration(
            gate.env,
            gate.accounts,
            self.id,
            password,
            self.address,
        )?;
        self.step = Step::Hashing(name, entrance);
        Ok(None)
    }

    /// The owner's yes makes the name the stranger's, whoever had it: they get a token, and need not ask again.
    pub(super) fn admit(&mut self, gate: &mut Gate) -> Outcome {
        let Step::AwaitingOwner(name, entrance, password) =
            std::mem::replace(&mut self.step, Step::Answered)
        else {
            return Err(Text::key("end-not-admitted"));
        };
        gate.check_admissible(&name, self.address)?;
        if !gate.accounts.contains(&name) {
            if let Some(password) = password {
                gate.passwords.begin_registration(
                    gate.env,
                    gate.accounts,
                    self.id,
                    password,
                    self.address,
                )?;
                (self.step, self.began_at) = (Step::Hashing(name, entrance), gate.env.now());
                return Ok(None);
            }
            gate.register(&name, String::new());
        }
        Ok(Some(Identified { name, entrance, proof: Proof::Password }))
    }

    pub(super) fn finish_hashing(&mut self, hash: LoginHash, gate: &mut Gate) -> Outcome {
        let Step::Hashing(name, entrance) = std::mem::replace(&mut self.step, Step::Answered)
        else {
            return Ok(None);
        };
        // Much may have changed while the worker was busy.
        gate.check_admissible(&name, self.address)?;
        let proof = match (hash, gate.accounts.get(&name)) {
            (LoginHash::Verified { stored, kept }, Some(account))
                if account.password_hash == stored =>
            {
                if kept != stored {
                    gate.accounts.upgrade_hash(&name, kept);
                }
                gate.passwords.refund_guess(&name, self.address);
                Proof::Password
            }
            (LoginHash::Registered(hash), None) => {
                gate.check_free(&name)?;
                Proof::Registration(hash)
            }
            _ => return Err(refusal(LoginRefusal::AnotherTry, &name)),
        };
        Ok(Some(Identified { name, entrance, proof }))
    }
}
