//! Logging in to someone else's server.

use loam_client::{Disconnect, Lobby};
use loam_net::{Address, Dialer, Fingerprint, KnownServers, Link, Trust};
use loam_protocol::{Credential, Entrance, LoginRefusal, Password, PlayerName, Text};
use loam_ui::Report;

use crate::{friends::invitation::Invitation, storage::logins::Logins};

/// A server to join. This outlasts the connection, for another try.
#[derive(Clone)]
pub(crate) struct RemoteServer {
    /// What logins are filed under. For an invitation it stands for the key, since a home's addresses change.
    pub(super) address: Address,
    invitation: Option<Invitation>,
    pub(super) entrance: Entrance,
    /// The password, held only until the server has answered it.
    pub(super) password: Option<Password>,
    /// Whether the server has last asked for a password for a new name.
    pub(super) is_registering: bool,
    /// The key that the server has changed to.
    pub(super) new_key: Option<Fingerprint>,
    /// The name under which the last login was tried.
    name: Option<PlayerName>,
    awaits_welcome: bool,
}

impl RemoteServer {
    pub(crate) fn new(address: Address, entrance: Entrance, password: Option<Password>) -> Self {
        Self {
            address,
            invitation: None,
            entrance,
            password,
            is_registering: false,
            new_key: None,
            name: None,
            awaits_welcome: false,
        }
    }

    pub(crate) fn invited_by(invitation: Invitation) -> Self {
        let label = format!(
            "{:x}.{}.friend.invalid",
            invitation.world,
            Fingerprint::from_bytes(invitation.key)
        );
        let address = Address::parse(&label, 0).expect("a fingerprint has only letters and digits");
        let entrance = Entrance { code: Some(invitation.code), ..Entrance::default() };
        Self { invitation: Some(invitation), ..Self::new(address, entrance, None) }
    }

    pub(super) fn dial(&self, dialer: &Dialer, keys: &KnownServers) -> Box<dyn Link> {
        let Some(Invitation { addresses, key, .. }) = &self.invitation else {
            return dialer.connect(&self.address, &Trust::FirstUse(keys.clone()));
        };
        let addresses = Vec::from_iter(addresses.iter().copied().map(Address::from));
        dialer.connect_any(&addresses, &Fingerprint::from_bytes(*key))
    }

    /// Call once the server has answered, when its key has been pinned.
    pub(super) fn key(&self, keys: &KnownServers) -> Result<Option<Fingerprint>, Report> {
        if let Some(invitation) = &self.invitation {
            return Ok(Some(Fingerprint::from_bytes(invitation.key)));
        }
        keys.pinned(&self.address).map_err(|cause| Report::FileUnreadable(cause.to_string()))
    }

    /// Returns `true` once for each login.
    pub(super) fn take_welcome(&mut self) -> bool {
        std::mem::take(&mut self.awaits_welcome)
    }

    pub(super) fn credential(
        &mut self,
        name: &PlayerName,
        logins: &Logins,
    ) -> Result<Credential, Report> {
        (self.name, self.awaits_welcome) = (Some(name.clone()), true);
        Ok(match &self.password {
            Some(password) => Credential::Password(password.clone()),
            None => logins.token(&self.address, name)?.map_or(Credential::Guest, Credential::Token),
        })
    }

    /// Call in every frame from the welcome on.
    pub(super) fn update(&mut self, lobby: &mut Lobby, logins: &Logins) -> Result<(), Report> {
        self.password = None;
        // Whoever has gone on to the lobby does not want the first room back on reconnecting.
        if !lobby.players.is_empty() {
            self.entrance = Entrance::default();
        }
        lobby
            .take_token()
            .map_or(Ok(()), |token| logins.set(&self.address, &lobby.name, Some(token)))
    }

    pub(super) fn handle_disconnect(
        &mut self,
        disconnect: &Disconnect,
        logins: &Logins,
    ) -> Result<(), Report> {
        self.new_key.clone_from(&disconnect.new_key);
        self.is_registering = disconnect.login_need() == Some(LoginRefusal::Registration);
        // A wrong password says nothing about a token that was not sent.
        let is_token_refused = disconnect.login_need().is_some() && self.password.take().is_none();
        if is_token_refused { self.forget_login(logins) } else { Ok(()) }
    }

    /// The likeliest cause of silence at an invitation's addresses is that the world is closed.
    pub(super) fn explain(&self, disconnect: &mut Disconnect) {
        if self.invitation.is_some() && disconnect.reason == Text::key("end-no-answer") {
            disconnect.reason = Report::InvitationUnanswered.text();
        }
    }

    /// Under every name.
    pub(super) fn forget_logins(&self, logins: &Logins) -> Result<(), Report> {
        logins.forget_server(&self.address)
    }

    pub(super) fn forget_login(&self, logins: &Logins) -> Result<(), Report> {
        self.name.as_ref().map_or(Ok(()), |name| logins.set(&self.address, name, None))
    }
}
