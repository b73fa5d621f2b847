//! The answer of the `locate` commands.

use glam::DVec3;
use loam_protocol::Text;
use loam_sim::commands::{Outcome, Progress};
use loam_voxel::NodePos;

pub(crate) fn located(place: Option<NodePos>, origin: DVec3) -> Outcome {
    let place = place.ok_or_else(|| Text::key("locate-none"))?;
    let reply = Text::key("locate-done").with("place", place.to_string().replace(',', " "));
    Ok(Progress::Done(reply.with_count("distance", place.centre().distance(origin) as u64)))
}
