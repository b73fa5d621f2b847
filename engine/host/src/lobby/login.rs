//! Connections that have no name yet: the version, then who they are.

use std::{collections::BTreeMap, net::IpAddr, time::Duration};

use loam_net::{Channel, Link, Listener, Received, household};
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, Credential, Entrance, Knock, LobbyEvent, LoginNeed, PROTOCOL_VERSION,
    Password, PlayerName, Status, Text, ToClient, ToServer, Wire, clean_line,
};

use super::{
    Lobby,
    accounts::{Hashed, token_hash},
    commands::describe_sanction,
};
use crate::{
    Guests,
    connection::{bad_message, out_of_turn},
    messages::MemberId,
};

/// Further connections take the place of an address's surplus, or else wait in the transport.
const LOGINS_MAX: usize = 256;
/// While logins are short of room, an address keeps only so many.
const LOGINS_KEPT_PER_ADDRESS: usize = 2;
const LOGIN_TIMEOUT: Duration = Duration::from_secs(30);
/// The host may be busy, or in another window.
const KNOCK_TIMEOUT: Duration = Duration::from_secs(120);
/// Further strangers are turned away, so that the host's screen does not fill up.
const KNOCKS_MAX: usize = 8;
/// A guest who comes straight back may be quicker than the news that their last link closed.
const NAME_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Logins {
    pub(super) listeners: Vec<Box<dyn Listener>>,
    pending: BTreeMap<MemberId, Login>,
    last_id: u64,
    /// Those who wait for the host's yes.
    knocks: BTreeMap<MemberId, Knock>,
}

struct Login {
    link: Box<dyn Link>,
    /// `None` for the server's own machine.
    address: Option<IpAddr>,
    step: Step,
    /// As which player it has tried to log in.
    name: Option<PlayerName>,
    began_at: Duration,
}

enum Step {
    Version,
    Hello,
    /// The status has been sent, and the client will close.
    Answered,
    /// A guest, or with a password someone who registers; and until when they wait for the name.
    AwaitingName(PlayerName, Entrance, Option<Password>, Duration),
    Hashing(PlayerName, Entrance),
    /// In somebody's own game, until they say yes. With a password, the name is then registered under it.
    Knocking(PlayerName, Entrance, Option<Password>),
}

/// Someone who has shown that a name is theirs, or needs not.
pub(super) struct Newcomer {
    pub(super) name: PlayerName,
    pub(super) entrance: Entrance,
    pub(super) wants_token: bool,
}

impl Logins {
    pub(super) fn new(listener: Box<dyn Listener>) -> Self {
        Self {
            listeners: vec![listener],
            pending: BTreeMap::new(),
            last_id: 0,
            knocks: BTreeMap::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.pending.len()
    }

    /// The oldest login of the address that has the most, if that has too many.
    fn surplus(&self) -> Option<MemberId> {
        let mut crowds = BTreeMap::<IpAddr, (usize, MemberId)>::new();
        for (&id, login) in &self.pending {
            if let Some(it) = login.address {
                crowds.entry(it).or_insert((0, id)).0 += 1;
            }
        }
        crowds
            .into_values()
            .max()
            .filter(|&(count, _)| count > LOGINS_KEPT_PER_ADDRESS)
            .map(|(_, id)| id)
    }

    pub(super) fn close_all(&mut self, reason: &Text) {
        self.pending.values_mut().for_each(|login| login.link.close(reason.encode()));
    }
}

fn need(need: LoginNeed, name: &PlayerName) -> Text {
    Text::key(need.key()).with("player", name)
}

impl Lobby {
    pub(super) fn attend_to_logins(&mut self) {
        for _ in 0..LOGINS_MAX {
            // Or a few addresses that stay silent could keep everybody else out.
            let is_full = self.logins.pending.len() >= LOGINS_MAX;
            let surplus = is_full.then(|| self.logins.surplus()).flatten();
            let listeners =
                self.logins.listeners.iter_mut().filter(|_| !is_full || surplus.is_some());
            let Some(link) = listeners.into_iter().find_map(|listener| listener.accept()) else {
                break;
            };
            if let Some(mut login) = surplus.and_then(|id| self.logins.pending.remove(&id)) {
                self.turn_away(
                    &mut *login.link,
                    login.name.as_ref(),
                    &Text::key("end-too-many-attempts"),
                );
            }
            self.accept(link);
        }
        for (id, mut login) in std::mem::take(&mut self.logins.pending) {
            let outcome = self.advance_login(id, &mut login);
            self.conclude(id, login, outcome);
        }
        let (pending, count) = (&self.logins.pending, self.logins.knocks.len());
        self.logins.knocks.retain(|id, _| {
            pending.get(id).is_some_and(|it| matches!(it.step, Step::Knocking(..)))
        });
        if self.logins.knocks.len() != count {
            self.tell_owner_of_knocks();
        }
    }

    /// A yes makes the name theirs, whoever had it: they get a token, and need not ask again.
    pub(super) fn answer_knock(&mut self, name: &PlayerName, is_welcome: bool) -> Result<(), Text> {
        let id =
            self.logins.knocks.iter().find(|(_, knock)| knock.name == *name).map(|(&id, _)| id);
        let found = id.and_then(|id| Some((id, self.logins.pending.remove(&id)?)));
        let (id, mut login) = found.ok_or_else(|| Text::key("knock-none").with("player", name))?;
        self.logins.knocks.remove(&id);
        self.tell_owner_of_knocks();
        let outcome = match std::mem::replace(&mut login.step, Step::Answered) {
            Step::Knocking(name, entrance, password) if is_welcome => {
                self.let_in(id, &mut login, name, entrance, password)
            }
            _ => Err(Text::key("end-not-admitted")),
        };
        self.conclude(id, login, outcome);
        Ok(())
    }

    fn let_in(
        &mut self,
        id: MemberId,
        login: &mut Login,
        name: PlayerName,
        entrance: Entrance,
        password: Option<Password>,
    ) -> Result<Option<Newcomer>, Text> {
        self.check_welcome(&name, login.address)?;
        match (self.records.accounts.contains_key(&name.identity()), password) {
            (false, Some(password)) => {
                self.begin_registering(id, password, login.address)?;
                (login.step, login.began_at) = (Step::Hashing(name, entrance), self.now);
                return Ok(None);
            }
            (false, None) => {
                self.register(name.clone(), String::new(), self.settings().accounts.privileges())
            }
            (true, _) => {}
        }
        Ok(Some(Newcomer { name, entrance, wants_token: true }))
    }

    fn knock(&mut self, id: MemberId, login: &mut Login, name: &PlayerName) -> Result<(), Text> {
        if self.logins.knocks.len() >= KNOCKS_MAX {
            return Err(Text::key("end-too-many-attempts"));
        } else if self.logins.knocks.values().any(|knock| knock.name == *name) {
            return Err(Text::key("end-name-taken").with("player", name));
        }
        let (address, is_known) =
            (describe(login.link.remote()), self.records.accounts.contains_key(&name.identity()));
        let notice = Text::key(if is_known { "knock-known" } else { "knock-new" });
        if let Some(owner) = self.owner() {
            owner.tell(ChatKind::Notice, notice.with("player", name).with("address", &address));
        }
        self.logins.knocks.insert(id, Knock { name: name.clone(), address, is_known });
        self.tell_owner_of_knocks();
        login.link.send(Channel::Control, ToClient::AwaitingHost.encode());
        Ok(())
    }

    fn owner(&self) -> Option<&super::Member> {
        Some(self.member_named(self.settings().owner.as_ref()?.name.as_str()).ok()?.1)
    }

    fn tell_owner_of_knocks(&self) {
        if let Some(owner) = self.owner() {
            owner.send(LobbyEvent::Knocks(self.logins.knocks.values().cloned().collect()));
        }
    }

    pub(super) fn finish_login(&mut self, hashed: Hashed) {
        let (Hashed::Verified(id, _) | Hashed::Registered(id, _)) = hashed else { return };
        let Some(mut login) = self.logins.pending.remove(&id) else { return };
        let Step::Hashing(name, entrance) = std::mem::replace(&mut login.step, Step::Answered)
        else {
            return;
        };
        // Much may have changed while the worker was busy.
        let outcome = self.check_welcome(&name, login.address).and_then(|()| {
            match (hashed, self.records.accounts.get(&name.identity())) {
                (Hashed::Verified(_, Some((hash, kept))), Some(account))
                    if account.password_hash == hash =>
                {
                    if kept != hash
                        && let Some(account) = self.records.accounts.edit(&name.identity())
                    {
                        account.password_hash = kept;
                    }
                    self.passwords.refund_guess(&name, login.address)
                }
                (Hashed::Registered(_, hash), None) => {
                    self.check_free(&name)?;
                    self.register(name.clone(), hash, self.settings().accounts.privileges())
                }
                _ => return Err(need(LoginNeed::AnotherTry, &name)),
            }
            Ok(Some(Newcomer { name, entrance, wants_token: true }))
        });
        self.conclude(id, login, outcome);
    }

    fn accept(&mut self, mut link: Box<dyn Link>) {
        // An address that is not known is not the server's own.
        let address = household(link.remote().unwrap_or(std::net::Ipv4Addr::UNSPECIFIED.into()));
        let address = Some(address).filter(|address| !address.is_loopback());
        let others = self
            .logins
            .pending
            .values()
            .map(|it| it.address)
            .chain(self.members.values().map(|it| it.address));
        let max = self.settings().accounts.per_address_max;
        if address.is_some() && others.filter(|&other| other == address).count() >= max as usize {
            return self.turn_away(
                &mut *link,
                None,
                &Text::key("end-crowded-address").with("max", max),
            );
        }
        self.logins.last_id += 1;
        let login = Login { link, address, step: Step::Version, name: None, began_at: self.now };
        self.logins.pending.insert(MemberId(self.logins.last_id), login);
    }

    fn conclude(
        &mut self,
        id: MemberId,
        mut login: Login,
        outcome: Result<Option<Newcomer>, Text>,
    ) {
        match outcome {
            Ok(None) => _ = self.logins.pending.insert(id, login),
            Ok(Some(newcomer)) => self.welcome(id, login.link, login.address, newcomer),
            Err(reason) => self.turn_away(&mut *login.link, login.name.as_ref(), &reason),
        }
    }

    fn turn_away(&mut self, link: &mut dyn Link, name: Option<&PlayerName>, reason: &Text) {
        let (address, key) = (describe(link.remote()), self.tally.count_ending(reason));
        match name.map(PlayerName::as_str) {
            Some(player) => {
                let words = self.english.translate(reason);
                tracing::info!(
                    event = "login_refused",
                    player,
                    address,
                    reason = key,
                    "{player} was refused: {words}"
                )
            }
            None => tracing::debug!(address, reason = key, "a connection ended before its login"),
        }
        link.close(reason.encode());
    }

    fn advance_login(&mut self, id: MemberId, login: &mut Login) -> Result<Option<Newcomer>, Text> {
        while let Some(received) = login.link.receive() {
            let message = match received {
                Received::Closed(_) => return Err(Text::key("end-closed")),
                Received::Message(Channel::Control, bytes) => {
                    ToServer::decode(&bytes).map_err(bad_message)?
                }
                Received::Message(..) => return Err(out_of_turn("Inputs")),
            };
            login.step = match (&login.step, message) {
                (Step::Version, ToServer::Version(PROTOCOL_VERSION)) => Step::Hello,
                (Step::Version, ToServer::Version(theirs)) => {
                    return Err(Text::key("end-version")
                        .with("client", theirs)
                        .with("server", PROTOCOL_VERSION));
                }
                (Step::Hello, ToServer::AskStatus) => {
                    login.link.send(Channel::Control, ToClient::Status(self.status()).encode());
                    Step::Answered
                }
                (Step::Hello, ToServer::Hello { name, credential, entrance }) => {
                    login.name = Some(name.clone());
                    if let Some(owner) = self.settings().owner.as_ref().filter(|it| it.name == name)
                    {
                        let is_owner = matches!(credential, Credential::Token(it) if token_hash(&it) == token_hash(&owner.token));
                        return match is_owner {
                            true => Ok(Some(Newcomer { name, entrance, wants_token: false })),
                            false => Err(Text::key("end-name-reserved").with("player", name)),
                        };
                    }
                    self.check_welcome(&name, login.address)?;
                    let account = self.records.accounts.get(&name.identity());
                    let has_password = account.is_some_and(|it| !it.password_hash.is_empty());
                    match (credential, account) {
                        (Credential::Token(token), Some(it))
                            if it.token_hashes.contains(&token_hash(&token)) =>
                        {
                            return Ok(Some(Newcomer { name, entrance, wants_token: false }));
                        }
                        (credential, _) if self.settings().owner.is_some() && !has_password => {
                            self.knock(id, login, &name)?;
                            let password = if let Credential::Password(it) = credential {
                                Some(it)
                            } else {
                                None
                            };
                            Step::Knocking(name, entrance, password)
                        }
                        (Credential::Password(password), Some(account)) => {
                            self.passwords.verify(
                                id,
                                account,
                                password,
                                login.address,
                                self.now,
                            )?;
                            Step::Hashing(name, entrance)
                        }
                        (Credential::Password(password), None) => {
                            Step::AwaitingName(name, entrance, Some(password), self.now + NAME_WAIT)
                        }
                        _ => Step::AwaitingName(name, entrance, None, self.now + NAME_WAIT),
                    }
                }
                (_, message) => return Err(out_of_turn(message.kind())),
            };
        }
        if let Step::AwaitingName(name, entrance, password, until) = &login.step {
            if password.is_none() {
                self.check_guest(name, login.address)?;
            }
            let (name, entrance) = (name.clone(), entrance.clone());
            match self.check_free(&name).and_then(|()| self.check_welcome(&name, login.address)) {
                Ok(()) => {
                    let Some(password) = password.clone() else {
                        return Ok(Some(Newcomer { name, entrance, wants_token: false }));
                    };
                    self.begin_registering(id, password, login.address)?;
                    login.step = Step::Hashing(name, entrance);
                }
                Err(reason) if self.now >= *until => return Err(reason),
                Err(_) => {}
            }
        }
        let (timeout, key) = match login.step {
            Step::Knocking(..) => (KNOCK_TIMEOUT, "end-not-admitted"),
            _ => (LOGIN_TIMEOUT, "end-login-stalled"),
        };
        if self.now < login.began_at + timeout { Ok(None) } else { Err(Text::key(key)) }
    }

    fn status(&self) -> Status {
        Status {
            message: clean_line(&self.settings().message, CHAT_CHARS_MAX),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            players: self.members.len() as u32,
            players_max: self.settings().players_max,
        }
    }

    /// What holds whatever the credential.
    fn check_welcome(&self, name: &PlayerName, address: Option<IpAddr>) -> Result<(), Text> {
        let (settings, identity) = (self.settings(), name.identity());
        if name.is_of_computer() {
            return Err(Text::key("end-name-reserved").with("player", name));
        }
        let (bans, wall_s) = (&self.records.bans, self.wall_s());
        if let Some(ban) =
            bans.in_force(&identity, wall_s).or_else(|| bans.in_force_at(address?, wall_s))
        {
            return Err(describe_sanction("end-banned", ban, self.wall_s()));
        }
        let is_operator = self
            .records
            .accounts
            .get(&identity)
            .is_some_and(|it| it.privileges.contains(loam_protocol::Privileges::SERVER));
        if settings.accounts.allow_list
            && !is_operator
            && !self.records.allowed.contains_key(&identity)
        {
            return Err(Text::key("end-not-allowed").with("player", name));
        }
        let is_full = self.members.len() >= settings.players_max as usize;
        if is_full && !is_operator && !self.identities.contains_key(&identity) {
            return Err(Text::key("end-full").with("max", settings.players_max));
        }
        Ok(())
    }

    fn check_guest(&self, name: &PlayerName, address: Option<IpAddr>) -> Result<(), Text> {
        match self.settings().accounts.guests {
            _ if self.records.accounts.contains_key(&name.identity()) => {
                Err(need(LoginNeed::Password, name))
            }
            Guests::All => Ok(()),
            Guests::Loopback if address.is_none() => Ok(()),
            _ if self.settings().accounts.registration => Err(need(LoginNeed::Registration, name)),
            _ => Err(Text::key("end-no-registration")),
        }
    }

    fn check_free(&self, name: &PlayerName) -> Result<(), Text> {
        let is_free = !self.identities.contains_key(&name.identity());
        is_free.then_some(()).ok_or_else(|| Text::key("end-name-taken").with("player", name))
    }
}

pub(super) fn describe(address: Option<IpAddr>) -> String {
    address.map(|it| it.to_canonical().to_string()).unwrap_or_default()
}
