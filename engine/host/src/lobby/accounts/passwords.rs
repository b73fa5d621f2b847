//! Checking and hashing passwords, and limiting guesses. Argon2 is slow on purpose, so it runs on a worker.

use std::{
    net::{IpAddr, Ipv4Addr},
    num::NonZeroUsize,
    time::Duration,
};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use loam_jobs::{Mailbox, Pool, Priority};
use loam_net::{Rate, RateLimits};
use loam_protocol::{PASSWORD_CHARS, Password, PlayerName, Text};
use loam_store::Account;

use super::{luanti, registry::Accounts};
use crate::{
    lobby::env::Env,
    messages::{MemberId, Requester},
    secrets::random_token,
};

/// Past this, a login or a change of password is told to try again.
const HASHES_MAX: usize = 256;
/// Each word of a change of password is tried as the last of the old one, up to so many.
const OLD_PASSWORD_WORDS_MAX: usize = 16;
const GENERATED_PASSWORD_CHARS: usize = 20;

const GUESSES_PER_ADDRESS: Rate = Rate { each: Duration::from_secs(30), burst: 5 };
const GUESSES_PER_NAME: Rate = Rate { each: Duration::from_secs(30), burst: 10 };
const REGISTRATIONS_PER_ADDRESS: Rate = Rate { each: Duration::from_secs(600), burst: 10 };

pub(crate) struct Passwords {
    guesses_by_address: RateLimits<IpAddr>,
    guesses_by_name: RateLimits<String>,
    registrations: RateLimits<IpAddr>,
    results: Mailbox<Hashed>,
    hasher: Pool,
}

/// What the worker has found.
pub(crate) enum Hashed {
    Login(MemberId, LoginHash),
    Changed(PasswordChange),
    /// A player's change of their own password is refused for this reason.
    Refused(Requester, Text),
}

pub(crate) enum LoginHash {
    Wrong,
    /// The password fits `stored`. `kept` is the hash to store from now on, which differs for an
    /// imported account.
    Verified {
        stored: String,
        kept: String,
    },
    Registered(String),
}

pub(crate) struct PasswordChange {
    pub(crate) requester: Requester,
    pub(crate) name: PlayerName,
    pub(crate) hash: String,
    /// The password, if the server has generated it and must tell the requester.
    pub(crate) generated: Option<Password>,
}

impl Passwords {
    pub(crate) fn new() -> Self {
        Self {
            guesses_by_address: RateLimits::new(GUESSES_PER_ADDRESS),
            guesses_by_name: RateLimits::new(GUESSES_PER_NAME),
            registrations: RateLimits::new(REGISTRATIONS_PER_ADDRESS),
            results: Mailbox::new(HASHES_MAX),
            hasher: Pool::for_computing("passwords", NonZeroUsize::MIN),
        }
    }

    /// A guess is paid for beforehand, so that many at once gain nothing. With no `address`, the guess
    /// is from the server's own machine.
    pub(crate) fn verify(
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
            let result = if luanti::fits(&hash, name.as_str(), &password.0) {
                LoginHash::Verified { stored: hash, kept: hash_of(&password) }
            } else if fits(&hash, &password.0) {
                LoginHash::Verified { stored: hash.clone(), kept: hash }
            } else {
                LoginHash::Wrong
            };
            Hashed::Login(login, result)
        })
    }

    /// Hashes the password of a login that registers its name.
    pub(crate) fn begin_registration(
        &mut self,
        env: &Env,
        accounts: &Accounts,
        login: MemberId,
        password: Password,
        address: Option<IpAddr>,
    ) -> Result<(), Text> {
        check_length(&password)?;
        self.pay_for_registration(env, accounts, address)?;
        self.submit(move || Hashed::Login(login, LoginHash::Registered(hash_of(&password))))
    }

    pub(crate) fn pay_for_registration(
        &mut self,
        env: &Env,
        accounts: &Accounts,
        address: Option<IpAddr>,
    ) -> Result<(), Text> {
        accounts.check_registration_open(&env.settings().accounts)?;
        if address.is_some_and(|address| !self.registrations.spend(address, env.now())) {
            return Err(too_many());
        }
        Ok(())
    }

    /// Hashes a new password for a name, which need not be registered yet.
    pub(crate) fn change(
        &mut self,
        requester: Requester,
        name: PlayerName,
        password: Password,
    ) -> Result<(), Text> {
        check_length(&password)?;
        self.submit(move || {
            Hashed::Changed(PasswordChange {
                requester,
                name,
                hash: hash_of(&password),
                generated: None,
            })
        })
    }

    /// As [`change`](Self::change), to a generated password.
    pub(crate) fn reset(&mut self, requester: Requester, name: PlayerName) -> Result<(), Text> {
        let password = Password(random_token().to_string()[..GENERATED_PASSWORD_CHARS].to_owned());
        self.submit(move || {
            Hashed::Changed(PasswordChange {
                requester,
                name,
                hash: hash_of(&password),
                generated: Some(password),
            })
        })
    }

    /// Counts a guess at a room's password, and fails if the address has made too many.
    pub(crate) fn count_room_guess(
        &mut self,
        address: Option<IpAddr>,
        is_right: bool,
        now: Duration,
    ) -> Result<(), Text> {
        // Loopback is not exempt here: no limit on the name would hold back those who come through a tunnel.
        let address = address.unwrap_or(Ipv4Addr::LOCALHOST.into());
        if !self.guesses_by_address.spend(address, now) {
            return Err(too_many());
        }
        if is_right {
            self.guesses_by_address.refund(&address);
        }
        Ok(())
    }

    pub(crate) fn take_result(&mut self) -> Option<Hashed> {
        self.results.take()
    }

    /// `typed` is the old password, a space, and the new one. Either may hold spaces too.
    pub(crate) fn change_own(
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
                return Hashed::Refused(requester, Text::key("password-old-wrong"));
            };
            let new = Password(typed[cut..].trim_start().to_owned());
            match check_length(&new) {
                Ok(()) => Hashed::Changed(PasswordChange {
                    requester,
                    name,
                    hash: hash_of(&new),
                    generated: None,
                }),
                Err(reason) => Hashed::Refused(requester, reason),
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

    pub(crate) fn refund_guess(&mut self, name: &PlayerName, address: Option<IpAddr>) {
        self.guesses_by_name.refund(&name.identity());
        if let Some(address) = &address {
            self.guesses_by_address.refund(address);
        }
    }

    pub(crate) fn waiting(&self) -> usize {
        HASHES_MAX - self.results.room()
    }

    pub(crate) fn wait(&mut self) {
        self.results.wait_for_all();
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

fn too_many() -> Text {
    Text::key("end-too-many-attempts")
}

fn check_length(password: &Password) -> Result<(), Text> {
    if !PASSWORD_CHARS.contains(&password.0.chars().count()) {
        return Err(Text::key("password-length")
            .with("min", PASSWORD_CHARS.start())
            .with("max", PASSWORD_CHARS.end()));
    }
    Ok(())
}
