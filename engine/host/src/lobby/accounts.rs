//! Passwords and tokens. Argon2 is slow on purpose, so it runs on a worker.

use std::{
    net::IpAddr,
    num::NonZeroUsize,
    time::{Duration, SystemTime},
};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use loam_jobs::{Mailbox, Pool, Priority};
use loam_net::{Allowances, Rate};
use loam_protocol::{PASSWORD_CHARS, Password, PlayerName, Privileges, Text, Token};
use loam_store::{Deletion, WorldConfig};

use super::{Lobby, imported, records::Account};
use crate::messages::{MemberId, Requester, ToRoom};
use crate::secrets::random_token;

/// Past this, a login or a change of password is told to try again.
const HASHES_MAX: usize = 256;
/// Past this, nobody can register.
const ACCOUNTS_MAX: usize = 100_000;
/// Past this, the machine that logged in longest ago must give the password again.
const TOKENS_MAX: usize = 8;
/// Each word of a change of password is tried as the last of the old one, up to so many.
const OLD_PASSWORD_WORDS_MAX: usize = 16;
const MADE_UP_PASSWORD_CHARS: usize = 20;

const GUESSES_PER_ADDRESS: Rate = Rate { each: Duration::from_secs(30), burst: 5 };
const GUESSES_PER_NAME: Rate = Rate { each: Duration::from_secs(30), burst: 10 };
const REGISTRATIONS_PER_ADDRESS: Rate = Rate { each: Duration::from_secs(600), burst: 10 };

pub(super) struct Passwords {
    pub(super) guesses_by_address: Allowances<IpAddr>,
    guesses_by_name: Allowances<String>,
    registrations: Allowances<IpAddr>,
    results: Mailbox<Hashed>,
    hasher: Pool,
}

pub(super) enum Hashed {
    /// For a login: the hash that the password fits, if it does, and the one to keep from now on.
    Verified(MemberId, Option<(String, String)>),
    Registered(MemberId, String),
    /// With the password, if the server made it up and must tell it.
    Changed(Requester, PlayerName, String, Option<Password>),
    /// A player's own change, which is refused for this reason.
    Unchanged(Requester, Text),
}

impl Passwords {
    pub(super) fn new() -> Self {
        Self {
            guesses_by_address: Allowances::new(GUESSES_PER_ADDRESS),
            guesses_by_name: Allowances::new(GUESSES_PER_NAME),
            registrations: Allowances::new(REGISTRATIONS_PER_ADDRESS),
            results: Mailbox::new(HASHES_MAX),
            hasher: Pool::for_computing("passwords", NonZeroUsize::MIN),
        }
    }

    /// A guess is paid for beforehand, so that many at once gain nothing. With no `address`, it is
    /// from the server's own machine.
    pub(super) fn verify(
        &mut self,
        login: MemberId,
        account: &Account,
        password: Password,
        address: Option<IpAddr>,
        now: Duration,
    ) -> Result<(), Text> {
        self.pay_for_guess(&account.name, address, now)?;
        let (hash, name) = (account.password_hash.clone(), account.name.clone());
        self.submit(move || {
            let kept = match imported::fits(&hash, name.as_str(), &password.0) {
                true => Some(hash_of(&password)),
                false => fits(&hash, &password.0).then(|| hash.clone()),
            };
            Hashed::Verified(login, kept.map(|kept| (hash, kept)))
        })
    }

    /// `typed` is the old password, a space, and the new one. Either may hold spaces too.
    pub(super) fn change_own(
        &mut self,
        requester: Requester,
        account: &Account,
        typed: String,
        now: Duration,
    ) -> Result<(), Text> {
        if !typed.contains(' ') {
            return Err(Text::key("password-needs-old"));
        }
        self.pay_for_guess(&account.name, None, now)?;
        let (hash, name) = (account.password_hash.clone(), account.name.clone());
        self.submit(move || {
            let mut cuts = typed.match_indices(' ').map(|(at, _)| at).take(OLD_PASSWORD_WORDS_MAX);
            let Some(cut) = cuts.find(|&at| fits(&hash, &typed[..at])) else {
                return Hashed::Unchanged(requester, Text::key("password-old-wrong"));
            };
            let new = Password(typed[cut..].trim_start().to_owned());
            match check_length(&new) {
                Ok(()) => Hashed::Changed(requester, name, hash_of(&new), None),
                Err(reason) => Hashed::Unchanged(requester, reason),
            }
        })
    }

    fn pay_for_guess(
        &mut self,
        name: &PlayerName,
        address: Option<IpAddr>,
        now: Duration,
    ) -> Result<(), Text> {
        let is_allowed = address.is_none_or(|address| self.guesses_by_address.spend(address, now))
            && self.guesses_by_name.spend(name.identity(), now);
        if is_allowed { Ok(()) } else { Err(too_many()) }
    }

    pub(super) fn refund_guess(&mut self, name: &PlayerName, address: Option<IpAddr>) {
        self.guesses_by_name.refund(&name.identity());
        if let Some(address) = &address {
            self.guesses_by_address.refund(address);
        }
    }

    pub(super) fn waiting(&self) -> usize {
        HASHES_MAX - self.results.room()
    }

    pub(super) fn wait(&mut self) {
        self.results.wait_for_all();
    }

    fn hash(
        &mut self,
        password: Password,
        then: impl FnOnce(String) -> Hashed + Send + 'static,
    ) -> Result<(), Text> {
        self.submit(move || then(hash_of(&password)))
    }

    fn submit(&mut self, job: impl FnOnce() -> Hashed + Send + 'static) -> Result<(), Text> {
        self.results.submit(&self.hasher, Priority::Normal, job).ok_or_else(too_many)?.detach();
        Ok(())
    }
}

fn fits(hash: &str, password: &str) -> bool {
    let verify = |hash: PasswordHash| Argon2::default().verify_password(password.as_bytes(), &hash);
    PasswordHash::new(hash).is_ok_and(|hash| verify(hash).is_ok())
}

fn hash_of(password: &Password) -> String {
    let hash: PasswordHash = Argon2::default()
        .hash_password(password.0.as_bytes())
        .expect("the system gives a random salt");
    hash.to_string()
}

pub(super) fn too_many() -> Text {
    Text::key("end-too-many-attempts")
}

fn check_length(password: &Password) -> Result<(), Text> {
    let fault = || {
        Text::key("password-length")
            .with("min", PASSWORD_CHARS.start())
            .with("max", PASSWORD_CHARS.end())
    };
    PASSWORD_CHARS.contains(&password.0.chars().count()).then_some(()).ok_or_else(fault)
}

/// Only this is stored, so the server's files let nobody in.
pub(super) fn token_hash(token: &Token) -> [u8; 32] {
    blake3::hash(&token.0).into()
}

pub(super) fn issue_token(account: &mut Account) -> Token {
    let (token, hashes) = (random_token(), &mut account.token_hashes);
    hashes.push(token_hash(&token));
    hashes.drain(..hashes.len().saturating_sub(TOKENS_MAX));
    token
}

impl Lobby {
    pub(super) fn begin_registering(
        &mut self,
        login: MemberId,
        password: Password,
        address: Option<IpAddr>,
    ) -> Result<(), Text> {
        check_length(&password)?;
        self.allow_registration(address)?;
        self.passwords.hash(password, move |hash| Hashed::Registered(login, hash))
    }

    pub(super) fn allow_registration(&mut self, address: Option<IpAddr>) -> Result<(), Text> {
        if !self.settings().accounts.registration || self.records.accounts.len() >= ACCOUNTS_MAX {
            return Err(Text::key("end-no-registration"));
        }
        let is_allowed = address.is_none_or(|it| self.passwords.registrations.spend(it, self.now));
        is_allowed.then_some(()).ok_or_else(too_many)
    }

    /// Makes the account if there is none. The requester is answered later.
    pub(super) fn change_password(
        &mut self,
        requester: Requester,
        name: PlayerName,
        password: Password,
    ) -> Result<(), Text> {
        check_length(&password)?;
        self.passwords.hash(password, move |hash| Hashed::Changed(requester, name, hash, None))
    }

    /// As [`change_password`](Self::change_password), to one that is made up and told to the requester.
    pub(super) fn reset_password(
        &mut self,
        requester: Requester,
        name: PlayerName,
    ) -> Result<(), Text> {
        let password = Password(random_token().to_string()[..MADE_UP_PASSWORD_CHARS].to_owned());
        self.passwords.hash(password.clone(), move |hash| {
            Hashed::Changed(requester, name, hash, Some(password))
        })
    }

    /// Takes those names that are free, with accounts that no password fits.
    pub(super) fn reserve_names(&mut self, names: Vec<PlayerName>) {
        for name in names {
            if !self.records.accounts.contains_key(&name.identity())
                && !self.identities.contains_key(&name.identity())
            {
                let account =
                    Account::new(name, String::new(), self.settings.accounts.privileges());
                self.records.accounts.insert(account.name.identity(), account);
            }
        }
    }

    /// Whoever registers the name next starts afresh, in every world.
    pub(super) fn delete_account(&mut self, identity: &str) {
        self.log_out(identity);
        let Some(Account { name, .. }) = self.records.accounts.remove(identity) else { return };
        self.records.allowed.remove(identity);
        // No name has the owner's, so its worlds and rooms pass to the operators.
        let nobody = PlayerName::of_computer(0);
        for folder in Vec::from_iter(self.worlds_of(&name).map(|(folder, _)| folder.clone())) {
            if let Some(world) = self.records.worlds.edit(&folder) {
                world.owner = nobody.clone();
            }
        }
        for holder in
            self.halls.values_mut().flat_map(|hall| [&mut hall.maker, &mut hall.owner]).flatten()
        {
            if *holder == name {
                *holder = nobody.clone();
            }
        }
        let at_ms =
            self.wall_time().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis()
                as u64;
        let stored =
            std::fs::read_dir(self.data.path().join("worlds")).into_iter().flatten().flatten();
        let open = self.halls.values().map(|it| &it.destination.world).chain([&self.first_world]);
        let dirs = stored.map(|it| it.path()).chain(open.map(|it| it.dir.clone()));
        let seeds = dirs.filter_map(|dir| Some(WorldConfig::read(&dir).ok()??.seed.0)).collect();
        let deletion = Deletion { name, at_ms, seeds };
        self.records.deletions.insert(identity.to_owned(), deletion.clone());
        self.halls
            .values()
            .for_each(|hall| hall.handle.send(ToRoom::ForgetAccounts(vec![deletion.clone()])));
    }

    pub(super) fn register(
        &mut self,
        name: PlayerName,
        password_hash: String,
        privileges: Privileges,
    ) {
        tracing::info!(player = name.as_str(), "{name} is now registered");
        self.records
            .accounts
            .insert(name.identity(), Account::new(name, password_hash, privileges));
    }

    pub(super) fn take_passwords(&mut self) {
        while let Some(hashed) = self.passwords.results.take() {
            match hashed {
                Hashed::Changed(requester, name, hash, made_up) => {
                    self.set_password(requester, name, hash, made_up)
                }
                Hashed::Unchanged(requester, reason) => self.answer(requester, Err(vec![reason])),
                of_login => self.finish_login(of_login),
            }
        }
    }

    fn set_password(
        &mut self,
        requester: Requester,
        name: PlayerName,
        hash: String,
        made_up: Option<Password>,
    ) {
        // Once a guest has left, their name may have become someone else's.
        if requester.member().is_some_and(|id| !self.members.contains_key(&id)) {
            return;
        }
        let online = self.identities.get(&name.identity()).copied();
        let is_own = online.is_some() && online == requester.member();
        if let Some(account) = self.records.accounts.edit(&name.identity()) {
            (account.password_hash, account.token_hashes) = (hash, Vec::new());
        } else {
            // What a guest was granted for the visit does not outlast it.
            let mut privileges = self.settings().accounts.privileges();
            if let Some(member) = online.filter(|_| is_own).and_then(|id| self.members.get_mut(&id))
            {
                (member.is_guest, privileges) = (false, privileges & member.privileges);
                self.listing.is_stale = true;
            }
            self.register(name.clone(), hash, privileges);
        }
        // Whoever is here under that name may be the very reason for the change.
        if let Some(id) = online.filter(|_| !is_own) {
            self.disconnect(id, &Text::key("end-logged-out"));
        }
        let done = match made_up {
            Some(password) => Text::key("password-made-up").with("password", password.0),
            None => Text::key("password-done"),
        };
        self.answer_once_stored(requester, vec![done.with("player", name)]);
    }
}
