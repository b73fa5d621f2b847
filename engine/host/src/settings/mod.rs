//! What an operator can tune.

mod backup;
mod cluster;
mod community;
mod far;
mod file;
mod keys;
mod log;
mod player_map;
mod save;

use std::{fmt::Display, net::SocketAddr, num::NonZeroUsize, ops::RangeInclusive};

use documented::DocumentedFields;
use loam_jobs::Pool;
use loam_protocol::{DEFAULT_PORT, InvitationCode, PlayerName, Privileges, Token, VIEW_RANGES};
use loam_store::DataFolder;
use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

pub(crate) use self::community::HOMES_MAX;
pub use self::{
    backup::BackupSettings,
    cluster::{ClusterSettings, Membership},
    community::{CommunitySettings, LiveMapSettings},
    far::FarSettings,
    file::{Override, SettingsError, SettingsFile},
    log::{LogFormat, LogLevel, LogSettings},
    player_map::PlayerMapSettings,
    save::SaveSettings,
};
use crate::{HostError, secrets::random_token};

pub(crate) const TICK_RATES: RangeInclusive<f32> = 1.0..=10_000.0;
const THREADS_MAX: usize = 1024;

/// The keys of `server.toml`, whose comments are those of these fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The UDP port, on every address.
    pub port: u16,
    /// One address and port to listen on instead.
    pub listen: Option<SocketAddr>,
    /// Where Prometheus finds /metrics, and a health check /health. Neither asks for a password.
    pub metrics: Option<SocketAddr>,
    /// Where programs find the API. Each request needs the text of api.token in the data folder.
    pub api: Option<SocketAddr>,
    /// Shown in players' lists of servers.
    pub message: String,
    /// The message of the day, shown on logging in and in the lobby. It may have several lines.
    pub motd: String,
    /// Operators get in beyond it.
    pub players_max: u32,
    /// How far players may see, in nodes: 32 to 512.
    pub view_range_max: u16,
    /// How fast land, media and replays are sent to one player, other than on loopback.
    pub download_kib_per_s: u32,
    /// Who gets in.
    pub accounts: AccountSettings,
    /// Homes, warps, kits, mail and the like. A role can change the numbers for its players.
    pub community: CommunitySettings,
    /// A map of the main room's world in the browser.
    pub live_map: LiveMapSettings,
    /// The server's rooms, and those that players make.
    pub rooms: RoomSettings,
    /// What each room records for replays. Whichever bound is met first holds.
    pub history: HistorySettings,
    /// The pace of each room.
    pub tick: TickSettings,
    /// The land that each room holds in memory.
    pub map: MapSettings,
    /// The land beyond the view range.
    pub far: FarSettings,
    /// What the players' maps may show.
    pub player_map: PlayerMapSettings,
    /// How each world is kept.
    pub save: SaveSettings,
    /// Backups on a schedule, and those of `backup` without a folder.
    pub backup: BackupSettings,
    /// A network of servers. A change applies after a restart.
    pub cluster: ClusterSettings,
    /// The log goes to standard error.
    pub log: LogSettings,
    /// What `reload` reads.
    #[serde(skip)]
    pub file: Option<SettingsFile>,
    /// In a game of one's own: who may use every command, and says who else may join.
    #[serde(skip)]
    pub owner: Option<Owner>,
    /// Where accounts, further worlds, templates and replays are. `None` is beside the first world.
    #[serde(skip)]
    pub data: Option<DataFolder>,
    /// The network of `cluster`, once it has been joined.
    #[serde(skip)]
    pub membership: Option<Membership>,
}

/// The player whose own game it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    pub name: PlayerName,
    /// What they log in with. Coming from this machine proves nothing: a tunnel makes anybody do so.
    pub token: Token,
    /// What others see in place of `name`, unless a friend has that name.
    pub alias: Option<PlayerName>,
    /// Whoever brings it has the owner's yes, unless they ask for a name that is taken.
    pub code: InvitationCode,
}

impl Owner {
    pub fn new(name: PlayerName) -> Self {
        let secret = random_token().0;
        let code = InvitationCode(std::array::from_fn(|at| secret[at]));
        Self { name, token: random_token(), alias: None, code }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct AccountSettings {
    /// From where a free name needs no password: "none", "loopback" or "all". A guest gets what
    /// the last guest of that name left, and a tunnel makes everybody come from loopback.
    pub guests: Guests,
    /// Whether a login with a password registers a free name.
    pub registration: bool,
    /// Whether only those on the allow-list, and operators, get in.
    pub allow_list: bool,
    /// What guests and new accounts may do.
    pub privileges: Vec<String>,
    /// Connections from one address, other than loopback. Its other limits grow with this one.
    pub per_address_max: u32,
}

/// From where a free name can be used without a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, VariantNames)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase")]
pub enum Guests {
    None,
    Loopback,
    All,
}

impl TryFrom<String> for Guests {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        choice(&word)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct RoomSettings {
    /// Rooms that may be open at once.
    pub max: u32,
    /// Open rooms that one player has made.
    pub per_player_max: u32,
    /// Stored worlds that one player has made.
    pub worlds_per_player_max: u32,
    /// Stored worlds that all players together have made.
    pub worlds_max: u32,
    /// Whether `rooms` is enough to make a room where the main world is a Lua game's. If not, it takes `world` too.
    pub open_under_named_game: bool,
    /// A player's room closes once it has been empty this long. Its world is kept.
    pub close_empty_after_s: u32,
    /// The maps that the main room goes through, as in ["castle?mode=ctf", "arena?mode=ctf"].
    pub rotation: Vec<String>,
    /// How long a map of a rotation lasts if its mode has no matches; 0 is until it is told to go on.
    pub rotation_minutes: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct HistorySettings {
    /// How far back it goes; 0 records nothing.
    pub minutes: u32,
    /// How much memory it may take.
    pub memory_mib: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct TickSettings {
    /// Ticks a second.
    pub rate: f32,
    /// Whether worlds stand still until `tick unfreeze`. Players still move.
    pub frozen: bool,
    /// A tick that takes this long is reported as stuck, and fails the health check.
    pub stuck_after_s: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct MapSettings {
    /// A block that nobody has used for this long is unloaded.
    pub unload_after_s: u32,
    /// Past this, the blocks that have been unused longest are unloaded at once.
    pub memory_mib: u32,
    /// Threads for generating land, and for the loops inside ticks, which all rooms share; 0 is one for each processor.
    pub threads: usize,
    /// Whether ores are kept from clients until they are uncovered. A change applies when a room next opens.
    pub hides_ores: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            port: DEFAULT_PORT,
            listen: None,
            metrics: None,
            api: None,
            community: CommunitySettings::default(),
            live_map: LiveMapSettings::default(),
            message: "A Loam server".to_owned(),
            motd: String::new(),
            players_max: 1000,
            view_range_max: 256,
            download_kib_per_s: 4096,
            accounts: AccountSettings::default(),
            rooms: RoomSettings::default(),
            history: HistorySettings::default(),
            tick: TickSettings::default(),
            map: MapSettings::default(),
            far: FarSettings::default(),
            player_map: PlayerMapSettings::default(),
            save: SaveSettings::default(),
            backup: BackupSettings::default(),
            cluster: ClusterSettings::default(),
            log: LogSettings::default(),
            file: None,
            owner: None,
            data: None,
            membership: None,
        }
    }
}

impl Default for AccountSettings {
    fn default() -> Self {
        let privileges = (Privileges::PLAY | Privileges::CHAT | Privileges::ROOMS).names();
        Self {
            guests: Guests::None,
            registration: true,
            allow_list: false,
            privileges,
            per_address_max: 32,
        }
    }
}

impl AccountSettings {
    pub(crate) fn privileges(&self) -> Privileges {
        self.privileges.iter().filter_map(|name| Privileges::named(name)).collect()
    }
}

impl Default for RoomSettings {
    fn default() -> Self {
        Self {
            max: 32,
            per_player_max: 2,
            worlds_per_player_max: 5,
            worlds_max: 256,
            open_under_named_game: false,
            close_empty_after_s: 600,
            rotation: Vec::new(),
            rotation_minutes: 0,
        }
    }
}

impl Default for HistorySettings {
    fn default() -> Self {
        Self { minutes: 30, memory_mib: 32 }
    }
}

impl Default for TickSettings {
    fn default() -> Self {
        Self { rate: loam_sim::TICKS_PER_SECOND as f32, frozen: false, stuck_after_s: 10 }
    }
}

impl Default for MapSettings {
    fn default() -> Self {
        Self { unload_after_s: 60, memory_mib: 1024, threads: 0, hides_ores: true }
    }
}

impl Settings {
    /// Names the first value that is out of range.
    pub fn check(&self) -> Result<(), HostError> {
        within("view_range_max", self.view_range_max, VIEW_RANGES)?;
        within("far.range_max", self.far.range_max, 0..=loam_voxel::FAR_RANGE_MAX)?;
        if let Some(name) =
            self.accounts.privileges.iter().find(|it| Privileges::named(it).is_none())
        {
            let expected = format!("among {}, not {name:?}", Privileges::all().names().join(", "));
            return Err(HostError::Setting { key: "accounts.privileges", expected });
        }
        within("download_kib_per_s", self.download_kib_per_s, 256..=1 << 20)?;
        within("accounts.per_address_max", self.accounts.per_address_max, 1..=100_000)?;
        within("rooms.max", self.rooms.max, 1..=1024)?;
        within("history.memory_mib", self.history.memory_mib, 1..=512)?;
        within("tick.rate", self.tick.rate, TICK_RATES)?;
        within("tick.stuck_after_s", self.tick.stuck_after_s, 1..=3600)?;
        within("map.threads", self.map.threads, 0..=THREADS_MAX)?;
        within("backup.keep", self.backup.keep, 0..=10_000)?;
        within("live_map.radius", self.live_map.radius, 64..=30_000_000)?;
        self.community.check()?;
        self.cluster.check()?;
        self.save.check()
    }

    /// `None` for a single server.
    pub(crate) fn cluster(&self) -> Option<&std::sync::Arc<loam_cluster::Cluster>> {
        self.membership.as_ref().map(|it| &it.cluster)
    }

    pub(crate) fn is_owner(&self, name: &PlayerName) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.name == *name)
    }

    pub(crate) fn threads(&self) -> NonZeroUsize {
        NonZeroUsize::new(self.map.threads).unwrap_or_else(Pool::default_threads)
    }
}

fn within<T: PartialOrd + Display>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), HostError> {
    if !range.contains(&value) {
        let expected = format!("from {} to {}, not {value}", range.start(), range.end());
        return Err(HostError::Setting { key, expected });
    }
    Ok(())
}

/// Reads one of an enum's words, in any letter case.
fn choice<T: std::str::FromStr + VariantNames>(word: &str) -> Result<T, String> {
    let found = word.trim().to_lowercase().parse();
    found.map_err(|_| format!("expected one of {:?}, not {word:?}", T::VARIANTS))
}
