//! News that waits to be shown to the player.

use loam_client::Disconnect;
use loam_ui::Report;

pub(crate) enum Alert {
    Disconnected(Disconnect),
    Report(Report),
}
