//! News from the program, good and bad.

use std::path::PathBuf;

use loam_formats::ReplayError;
use loam_protocol::Text;

use crate::localizer::Localizer;

/// Something that the player must be told. Each string is a path or a technical cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    PictureSaved(String),
    ReplaySaved(String),
    Imported(ImportedWorld),
    ImportFailed(String),
    /// The world in that folder cannot go on under its own game, for that cause.
    ImportLacksGame(PathBuf, String),
    /// Holds the titles of the packages.
    Installed(String),
    /// `kept` are the folders of the packages that they replaced, which had the player's changes.
    InstalledBeside {
        titles: String,
        kept: String,
    },
    UpToDate,
    /// Holds the name.
    Registered(String),
    ContentFailed(String),
    /// The file is left as it is, and changes are not kept.
    FileUnreadable(String),
    FileNotSaved(String),
    WorldFailed(String),
    WorldInUse,
    BadAddress,
    BadName,
    BadInvitation,
    InvitationUnanswered,
    /// Video memory has run out. Holds the new view range.
    ViewShrunk(u16),
    NetworkFailed(String),
    /// Friends can join by the address, but will not find the game listed.
    NotAdvertised(String),
    SkinUnusable(String),
    ReplayForeign(String),
    ReplayNewer(String),
    /// Holds the file's name, and then the cause.
    ReplayUnreadable(String, String),
}

/// A world whose import has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportedWorld {
    pub dir: PathBuf,
    pub name: String,
    pub keeps_game: bool,
    /// Who the player can be there: the world's players, and last a new one.
    pub players: Vec<String>,
    /// The index of the one that they are.
    pub chosen: usize,
    /// What did not come over as it was.
    pub warnings: String,
}

impl Report {
    pub fn of_replay(file: String, error: ReplayError) -> Self {
        match error {
            ReplayError::Foreign => Self::ReplayForeign(file),
            ReplayError::Newer(_) => Self::ReplayNewer(file),
            other => Self::ReplayUnreadable(file, other.to_string()),
        }
    }

    /// The report in English, for the terminal, before there is an interface.
    pub fn in_english(&self) -> String {
        Localizer::new("en").text(&self.text())
    }

    pub fn is_good(&self) -> bool {
        matches!(
            self,
            Self::PictureSaved(_)
                | Self::ReplaySaved(_)
                | Self::Imported(_)
                | Self::Registered(_)
                | Self::Installed(_)
                | Self::InstalledBeside { .. }
                | Self::UpToDate
        )
    }

    pub fn text(&self) -> Text {
        match self {
            Self::PictureSaved(path) => Text::key("report-picture-saved").with("path", path),
            Self::ReplaySaved(path) => Text::key("report-replay-saved").with("path", path),
            Self::Imported(world) => Text::key("report-imported").with("world", &world.name),
            Self::ImportFailed(cause) => Text::key("report-import-failed").with("cause", cause),
            Self::ImportLacksGame(_, cause) => Text::key("import-lacks-game").with("cause", cause),
            Self::InstalledBeside { titles, kept } => {
                Text::key("report-installed-beside").with("titles", titles).with("kept", kept)
            }
            Self::Installed(titles) => Text::key("report-installed").with("titles", titles),
            Self::Registered(name) => Text::key("report-registered").with("name", name),
            Self::UpToDate => Text::key("report-up-to-date"),
            Self::ContentFailed(cause) => Text::key("report-content-failed").with("cause", cause),
            Self::FileUnreadable(cause) => Text::key("report-unreadable").with("cause", cause),
            Self::FileNotSaved(cause) => Text::key("report-not-saved").with("cause", cause),
            Self::WorldFailed(cause) => Text::key("report-world-failed").with("cause", cause),
            Self::WorldInUse => Text::key("report-world-in-use"),
            Self::BadAddress => Text::key("report-bad-address"),
            Self::BadInvitation => Text::key("report-bad-invitation"),
            Self::InvitationUnanswered => Text::key("report-invitation-unanswered"),
            Self::ViewShrunk(range) => Text::key("report-view-shrunk").with_count("range", *range),
            Self::BadName => Text::key("servers-bad-name"),
            Self::NetworkFailed(cause) => Text::key("report-network-failed").with("cause", cause),
            Self::NotAdvertised(cause) => Text::key("report-not-advertised").with("cause", cause),
            Self::SkinUnusable(cause) => Text::key("report-skin-unusable").with("cause", cause),
            Self::ReplayForeign(file) => Text::key("report-replay-foreign").with("file", file),
            Self::ReplayNewer(file) => Text::key("report-replay-newer").with("file", file),
            Self::ReplayUnreadable(file, cause) => {
                Text::key("report-replay-unreadable").with("file", file).with("cause", cause)
            }
        }
    }
}
