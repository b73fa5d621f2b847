//! The tokens by which servers remember the player. A password is never kept.

use std::path::PathBuf;

use loam_net::Address;
use loam_protocol::{PlayerName, Token};
use loam_ui::Report;
use serde::{Deserialize, Serialize};

use super::toml_file::TomlFile;

/// Past this the oldest is forgotten.
const LOGINS_MAX: usize = 200;

/// The file is read for every use, since another copy of the game may have changed it.
pub(crate) struct Logins(pub(crate) PathBuf);

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    /// The newest comes first.
    #[serde(default)]
    logins: Vec<Login>,
}

#[derive(Serialize, Deserialize)]
struct Login {
    server: String,
    name: PlayerName,
    token: String,
}

impl Login {
    fn is_for(&self, server: &Address, name: &PlayerName) -> bool {
        self.server == server.to_string() && self.name == *name
    }
}

impl Logins {
    pub(crate) fn token(
        &self,
        server: &Address,
        name: &PlayerName,
    ) -> Result<Option<Token>, Report> {
        let saved: Saved = TomlFile::new(self.0.clone()).read()?.unwrap_or_default();
        Ok(saved
            .logins
            .iter()
            .find(|login| login.is_for(server, name))
            .and_then(|login| login.token.parse().ok()))
    }

    pub(crate) fn forget_server(&self, server: &Address) -> Result<(), Report> {
        let mut file = TomlFile::private(self.0.clone());
        let mut saved: Saved = file.read()?.unwrap_or_default();
        let forgotten = saved.logins.extract_if(.., |it| it.server == server.to_string()).count();
        if forgotten == 0 { Ok(()) } else { file.write(&saved) }
    }

    /// `None` forgets the login.
    pub(crate) fn set(
        &self,
        server: &Address,
        name: &PlayerName,
        token: Option<Token>,
    ) -> Result<(), Report> {
        let mut file = TomlFile::private(self.0.clone());
        let mut saved: Saved = file.read()?.unwrap_or_default();
        let forgotten = saved.logins.extract_if(.., |login| login.is_for(server, name)).count();
        match token {
            Some(token) => {
                let login = Login {
                    server: server.to_string(),
                    name: name.clone(),
                    token: token.to_string(),
                };
                saved.logins.insert(0, login);
            }
            None if forgotten == 0 => return Ok(()),
            None => {}
        }
        saved.logins.truncate(LOGINS_MAX);
        file.write(&saved)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::storage::servers::parse;

    #[test]
    fn a_token_belongs_to_one_server_and_name_and_only_its_owner_can_read_it() {
        let dir = tempfile::tempdir().unwrap();
        let logins = Logins(dir.path().join("logins.toml"));
        let token =
            |server, name: &str| logins.token(&parse(server).unwrap(), &name.parse().unwrap());
        let set =
            |token| logins.set(&parse("one.invalid").unwrap(), &"Ada".parse().unwrap(), token);
        fs::write(&logins.0, "format = 1").unwrap();
        set(Some(Token([7; 32]))).unwrap();
        assert_eq!(token("ONE.invalid:30100", "ADA"), Ok(Some(Token([7; 32]))));
        assert_eq!(
            [token("one.invalid:9", "Ada"), token("one.invalid", "Grace")],
            [Ok(None), Ok(None)]
        );
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&fs::metadata(&logins.0).unwrap()) & 0o077,
            0
        );
        set(None).unwrap();
        assert_eq!(token("one.invalid", "Ada"), Ok(None));

        fs::write(&logins.0, "format = 2").unwrap();
        assert!(matches!(set(Some(Token([7; 32]))), Err(Report::FileUnreadable(_))));
        assert_eq!(fs::read_to_string(&logins.0).unwrap(), "format = 2");
    }
}
