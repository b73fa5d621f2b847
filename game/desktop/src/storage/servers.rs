//! The saved servers, and asking each for its status.

use std::{path::PathBuf, time::Duration};

use loam_client::StatusQuery;
use loam_net::{Address, Dialer, Trust};
use loam_protocol::{DEFAULT_PORT, Text};
use loam_ui::{Report, ServerEntry, ServerState};
use serde::{Deserialize, Serialize};

use super::toml_file::TomlFile;

/// Past this the server that was joined longest ago is forgotten.
const SERVERS_MAX: usize = 100;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(12);

pub(crate) struct Servers {
    /// The last joined comes first.
    pub(crate) entries: Vec<ServerEntry>,
    file: TomlFile,
    /// Each query with its address, and when it began.
    queries: Vec<(String, StatusQuery, Duration)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    addresses: Vec<String>,
}

impl Servers {
    pub(crate) fn load(path: PathBuf) -> (Self, Option<Report>) {
        let mut file = TomlFile::new(path);
        let (saved, report) =
            file.read::<Saved>().map_or_else(|report| (None, Some(report)), |saved| (saved, None));
        let addresses = saved.unwrap_or_default().addresses.into_iter().take(SERVERS_MAX);
        let entries =
            addresses.map(|address| ServerEntry { address, state: ServerState::Asking }).collect();
        (Self { entries, file, queries: Vec::new() }, report)
    }

    /// Puts the address first, in place of any other spelling of the same address.
    pub(crate) fn remember(&mut self, address: &str) -> Result<(), Report> {
        let parsed = parse(address)?;
        self.entries.retain(|entry| parse(&entry.address).as_ref() != Ok(&parsed));
        self.entries
            .insert(0, ServerEntry { address: address.to_owned(), state: ServerState::Asking });
        self.entries.truncate(SERVERS_MAX);
        self.save()
    }

    pub(crate) fn forget(&mut self, address: &str) -> Result<(), Report> {
        self.entries.retain(|entry| entry.address != address);
        self.save()
    }

    pub(crate) fn ask_all(&mut self, dialer: &Dialer, trust: &Trust, now: Duration) {
        self.queries.clear();
        for entry in &mut self.entries {
            entry.state = match parse(&entry.address) {
                Ok(address) => {
                    self.queries.push((
                        entry.address.clone(),
                        StatusQuery::new(dialer.connect(&address, trust)),
                        now,
                    ));
                    ServerState::Asking
                }
                Err(report) => ServerState::Failed(report.text()),
            };
        }
    }

    pub(crate) fn poll_answers(&mut self, now: Duration) {
        self.queries.retain_mut(|(address, query, asked_at)| {
            let state = match query.poll() {
                Ok(None) if now - *asked_at < ANSWER_TIMEOUT => return true,
                Ok(None) => ServerState::Failed(Text::key("end-no-answer")),
                Ok(Some((status, round_trip))) => ServerState::Answered { status, round_trip },
                Err(disconnect) => ServerState::Failed(disconnect.reason),
            };
            for entry in self.entries.iter_mut().filter(|entry| entry.address == *address) {
                entry.state = state.clone();
            }
            false
        });
    }

    fn save(&self) -> Result<(), Report> {
        self.file.write(&Saved {
            addresses: self.entries.iter().map(|entry| entry.address.clone()).collect(),
        })
    }
}

pub(crate) fn parse(address: &str) -> Result<Address, Report> {
    Address::parse(address, DEFAULT_PORT).map_err(|_| Report::BadAddress)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_saved_once_however_it_is_spelled() {
        let dir = tempfile::tempdir().unwrap();
        let load = || Servers::load(dir.path().join("servers.toml")).0;
        let mut servers = load();
        for address in ["one.invalid", "two.invalid", "ONE.invalid:30100"] {
            servers.remember(address).unwrap();
        }
        assert_eq!(servers.remember("not an address"), Err(Report::BadAddress));
        let saved: Vec<_> = load().entries.into_iter().map(|entry| entry.address).collect();
        assert_eq!(saved, ["ONE.invalid:30100", "two.invalid"]);
    }
}
