//! `structure`: boxes of the map that are saved as files, which are read and written off the tick.

use std::sync::mpsc;

use loam_commands::{Tree, WORLD};
use loam_protocol::Text;
use loam_sim::{
    Cause, Ctx,
    building::{Placing, Structure},
    commands::{Call, Progress},
};
use loam_store::{STRUCTURES_MAX, StructureError, StructureName, Structures};

use crate::{
    level::Level,
    room_commands::{
        continuation::{CommandResult, Continuation, WORK_PER_TICK_MAX},
        handler::Handler,
    },
};

const FOLDER: &str = "structures";
/// A list names so many files that cannot be read.
const LISTED_ERRORS_MAX: usize = 8;
const LISTED_PER_LINE: usize = 16;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add_handler(WORLD, "structure save <name:word>", Handler::with_cause(save));
    tree.add_handler(
        WORLD,
        "structure save <name:word> <from:position> <to:position>",
        Handler::with_cause(save),
    );
    tree.add_handler(
        WORLD,
        "structure place <name:word> <at:position> [turn:0|90|180|270] [air:air|noair]",
        Handler::with_cause(place),
    );
    tree.add(WORLD, "structure list", list);
    tree.add(WORLD, "structure delete <name:word>", delete);
}

fn save(level: &mut Level, call: &Call, cause: Cause) -> CommandResult {
    let (name, dimension) = (name_of(call)?, call.dimension);
    // The selection is that of the builder who is the cause.
    let (region, (sender, copied)) =
        (level.sim.ctx(cause.clone()).world.box_of(call)?, mpsc::channel());
    let keep = move |_: &mut Ctx, copy| {
        _ = sender.send(copy);
        Ok(Progress::Done(Text::key("command-done")))
    };
    let copying = Continuation::of_step(level, dimension, cause.clone(), |ctx| {
        Structure::copy(ctx, region, "structure save", keep)
    });
    if let Continuation::Done(Err(_)) = copying {
        return Ok(copying);
    }
    let mut copying = Some(copying);
    let poll = move |level: &mut Level| {
        // Nothing keeps this land loaded from one tick to the next, so it is asked for anew.
        let mut hold = None;
        while level.work() < WORK_PER_TICK_MAX {
            let (continuation, has_advanced) = copying.take()?.advance(level, &mut hold, &cause);
            if let Continuation::Done(_) = continuation {
                return copied.try_recv().ok();
            }
            copying = Some(continuation);
            if !has_advanced {
                break;
            }
        }
        None
    };
    Ok(Continuation::after(poll, move |level, structure: Structure| {
        let size = structure.size();
        let reply = Text::key("structure-saved").with("name", &name);
        let reply = reply.with("size", format!("{} × {} × {}", size.x, size.y, size.z));
        with_structures(
            level,
            move |folder| folder.save(&name, &structure),
            |_, path| {
                let file = path.file_name().unwrap_or_default().to_string_lossy();
                Continuation::reply(reply.with("file", format!("{FOLDER}/{file}")))
            },
        )
    }))
}

fn place(level: &mut Level, call: &Call, cause: Cause) -> CommandResult {
    let (name, placing, dimension) = (name_of(call)?, Placing::of(call)?, call.dimension);
    with_structures(
        level,
        move |folder| folder.read(&name),
        move |level, structure| {
            Ok(Continuation::of_step(level, dimension, cause, |ctx| placing.place(ctx, structure)))
        },
    )
}

fn delete(level: &mut Level, call: &Call) -> CommandResult {
    let name = name_of(call)?;
    let reply = Text::key("structure-deleted").with("name", &name);
    with_structures(level, move |folder| folder.delete(&name), |_, ()| Continuation::reply(reply))
}

fn list(level: &mut Level, _: &Call) -> CommandResult {
    with_structures(
        level,
        |folder| Ok(folder.list()?),
        |_, files| {
            let mut names: Vec<_> = files.iter().flatten().map(StructureName::to_string).collect();
            names.sort();
            let first = Text::key("structure-list").with_count("count", names.len());
            // An argument would be cut short.
            let rows = names.chunks(LISTED_PER_LINE).map(|row| Text::plain(row.join(", ")));
            let errors = files.iter().filter_map(|it| it.as_ref().err()).take(LISTED_ERRORS_MAX);
            let errors = errors.map(|cause| Text::plain(cause.to_string()));
            Ok(Continuation::Done(Ok([first].into_iter().chain(rows).chain(errors).collect())))
        },
    )
}

/// Runs `job` on a worker, and goes on with `then`.
fn with_structures<T: Send + 'static>(
    level: &mut Level,
    job: impl FnOnce(Structures) -> Result<T, StructureError> + Send + 'static,
    then: impl FnOnce(&mut Level, T) -> CommandResult + 'static,
) -> CommandResult {
    let folder = Structures(level.data_dir().join(FOLDER));
    let submitted = level.structure_worker.submit(move || job(folder));
    let (ticket, result) = submitted.ok_or_else(|| Text::key("structure-busy"))?;
    ticket.detach();
    Ok(Continuation::after(
        move |_| result.try_recv().ok(),
        move |level, result| then(level, result.map_err(explain)?),
    ))
}

fn name_of(call: &Call) -> Result<StructureName, Text> {
    let refusal = |()| Text::key("structure-bad-name").with("max", StructureName::CHARS_MAX);
    call.get::<String>("name")?.parse().map_err(refusal)
}

fn explain(error: StructureError) -> Text {
    match error {
        StructureError::Unknown(name) => Text::key("structure-unknown").with("name", name),
        StructureError::Exists(name) => Text::key("structure-exists").with("name", name),
        StructureError::Full => Text::key("structure-full").with("max", STRUCTURES_MAX),
        other => Text::key("structure-failed").with("cause", other),
    }
}
