//! What `history` and `rollback` share: reading the audit log off the tick.

use loam_protocol::Text;
use loam_sim::commands::Call;
use loam_store::Store;
use loam_voxel::{NodePos, Region};

use crate::{
    level::Level,
    room_commands::continuation::{CommandResult, Continuation},
};

/// A larger area is refused.
const AREA_BLOCKS_MAX: u64 = 65_536;

/// Saves, so that the store has every entry so far, runs `read` on a worker, and goes on with `then`.
pub(super) fn query_log<T: Send + 'static>(
    level: &mut Level,
    read: impl FnOnce(&Store) -> Result<T, Text> + Send + 'static,
    then: impl FnOnce(&mut Level, T) -> CommandResult + 'static,
) -> CommandResult {
    if level.saver().store().is_throwaway() || level.saver().settings.audit_days == 0 {
        return Err(Text::key("audit-off"));
    }
    Ok(Continuation::after_save(level, move |level| {
        let store = level.saver().store().clone();
        let submitted = level.audit_reader.submit(move || read(&store));
        let (ticket, result) = submitted.ok_or_else(|| Text::key("audit-busy"))?;
        Ok(Continuation::after(
            move |_| result.try_recv().ok(),
            // A command that is cancelled drops the ticket, which cancels its job.
            move |level, result| {
                drop(ticket);
                then(level, result?)
            },
        ))
    }))
}

/// The box between `from` and `to`, or so many nodes each way from the caller.
pub(super) fn area_of(call: &Call) -> Result<Region, Text> {
    let area = match call.optional::<u16>("radius") {
        Some(radius) => Region::at(NodePos::containing(call.origin)).grown(radius.into()),
        None => Region::between(call.get("from")?, call.get("to")?),
    };
    match area.block_count() {
        ..=AREA_BLOCKS_MAX => Ok(area),
        count => {
            Err(Text::key("audit-too-large").with("count", count).with("max", AREA_BLOCKS_MAX))
        }
    }
}

pub(super) fn unreadable(cause: loam_store::StoreError) -> Text {
    Text::key("audit-unreadable").with("cause", cause)
}
