//! Logging in to someone else's server.

use loam_client::{Disconnect, Lobby};
use loam_net::{Address, Fingerprint};
use loam_protocol::{Credential, Entrance, LoginRefusal, Password, PlayerName};
use loam_ui::Report;

use crate::storage::logins::Logins;

/// A server to join. This outlasts the connection, for another try.
#[derive(Clone)]
pub(crate) struct RemoteServer {
    pub(super) address: Address,
    pub(super) entrance: Entrance,
    /// The password, held only until the server has answered it.
    pub(super) password: Option<Password>,
    /// Whether the server has last asked for a password for a new name.
    pub(super) is_registering: bool,
    /// The key that the server has changed to.
    pub(super) new_key: Option<Fingerprint>,
    /// The name under which the last login was tried.
    name: Option<PlayerName>,
}

impl RemoteServer {
    pub(crate) fn new(address: Address, entrance: Entrance, password: Option<Password>) -> Self {
        Self { address, entrance, password, is_registering: false, new_key: None, name: None }
    }

    pub(super) fn credential(
        &mut self,
        name: &PlayerName,
        logins: &Logins,
    ) -> Result<Credential, Report> {
        self.name = Some(name.clone());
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

    pub(super) fn forget_login(&self, logins: &Logins) -> Result<(), Report> {
        self.name.as_ref().map_or(Ok(()), |name| logins.set(&self.address, name, None))
    }
}
