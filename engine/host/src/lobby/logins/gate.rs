//! The rules of who may log in.

use std::net::IpAddr;

use loam_protocol::{
    CHAT_CHARS_MAX, LoginRefusal, PlayerName, Privileges, Status, Text, clean_line,
};

use crate::{
    Guests,
    lobby::{
        accounts::{Accounts, Moderation, Passwords, Roles, describe_sanction},
        digest::Digest,
        env::Env,
        members::{Member, Members},
        network::Network,
    },
};

/// The parts of the lobby that a login consults.
pub(crate) struct Gate<'a> {
    pub(crate) env: &'a Env,
    pub(crate) members: &'a Members,
    pub(crate) moderation: &'a Moderation,
    pub(crate) roles: &'a Roles,
    pub(crate) network: &'a Network,
    pub(crate) accounts: &'a mut Accounts,
    pub(crate) passwords: &'a mut Passwords,
}

impl Gate<'_> {
    /// In a game of one's own, the player whose game it is, if they are online.
    pub(super) fn owner(&self) -> Option<&Member> {
        self.members.named(&self.env.settings().owner.as_ref()?.name)
    }

    pub(super) fn status(&self) -> Status {
        let (settings, view) = (self.env.settings(), self.network.view());
        Status {
            message: clean_line(&settings.message, CHAT_CHARS_MAX),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            players: self.members.count().max(view.player_count()) as u32,
            players_max: settings.players_max.saturating_mul(view.servers().len().max(1) as u32),
        }
    }

    /// The checks that hold whatever the credential: bans, the allow-list and the limit of players.
    pub(crate) fn check_admissible(
        &self,
        name: &PlayerName,
        address: Option<IpAddr>,
    ) -> Result<(), Text> {
        let (settings, wall_s) = (self.env.settings(), self.env.wall_s());
        self.network.check_in_touch()?;
        if name.is_of_computer() {
            return Err(Text::key("end-name-reserved").with("player", name));
        }
        if let Some(ban) = self.moderation.ban_of(name, address, wall_s) {
            return Err(describe_sanction("end-banned", ban, wall_s));
        }
        if self.accounts.grants(name).is_some_and(|grants| {
            self.roles.rights(&grants).privileges.contains(Privileges::SERVER)
        }) {
            return Ok(());
        }
        if settings.accounts.allow_list && !self.moderation.is_allowed(name) {
            return Err(Text::key("end-not-allowed").with("player", name));
        }
        if self.members.count() >= settings.players_max as usize
            && self.members.id_of(name).is_none()
        {
            return Err(Text::key("end-full").with("max", settings.players_max));
        }
        Ok(())
    }

    pub(super) fn check_guest(
        &self,
        name: &PlayerName,
        address: Option<IpAddr>,
    ) -> Result<(), Text> {
        let settings = &self.env.settings().accounts;
        match settings.guests {
            _ if self.accounts.contains(name) => Err(refusal(LoginRefusal::Password, name)),
            Guests::All => Ok(()),
            Guests::Loopback if address.is_none() => Ok(()),
            _ if settings.registration => Err(refusal(LoginRefusal::Registration, name)),
            _ => Err(Text::key("end-no-registration")),
        }
    }

    /// Whether the ticket is the one that the player was given at another server.
    pub(super) fn accepts_ticket(&self, name: &PlayerName, ticket: &Digest) -> bool {
        let presence = self.network.view().presence(name);
        presence.is_some_and(|it| {
            it.ticket == *ticket && it.password == self.accounts.password_digest(name)
        })
    }

    /// Fails if somebody is online under the name.
    pub(super) fn check_free(&self, name: &PlayerName) -> Result<(), Text> {
        match self.members.id_of(name) {
            Some(_) => Err(Text::key("end-name-taken").with("player", name)),
            None => Ok(()),
        }
    }

    pub(crate) fn register(&mut self, name: &PlayerName, password_hash: String) {
        self.accounts.register(
            name.clone(),
            password_hash,
            self.env.settings().accounts.privileges(),
        );
    }
}

pub(super) fn refusal(need: LoginRefusal, name: &PlayerName) -> Text {
    Text::key(need.key()).with("player", name)
}
