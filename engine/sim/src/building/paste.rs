//! Writing many different nodes as one edit: `clone`, placing a structure, and `undo`.

use std::sync::Arc;

use loam_items::ItemCounts;
use loam_protocol::{Text, clean_line};
use loam_voxel::{BLOCK_NODES, ContentId, Face, Node, NodePos, Region};

use super::{
    Structure,
    job::{self, Job},
    limits::is_too_crowded_to_replace,
    recorder::{EditCounts, EditRecorder},
    settling, spills,
    turn::Turn,
};
use crate::{
    map::{NodeSet, Page, PageEntry},
    metadata::Metadata,
    seam::{Call, Ctx, Outcome, Progress},
    state::{Direction, Unsettled},
    world::World,
};

/// A reply names so many unknown kinds of node, and so much of each name.
const LISTED_NAMES_MAX: usize = 8;
const LISTED_NAME_CHARS_MAX: usize = 64;

/// Where and how a structure is put down.
#[derive(Clone, Copy)]
pub struct Placing {
    /// The lowest x, y and z of the box that it fills, once turned.
    corner: NodePos,
    turn: Turn,
    skips_air: bool,
}

impl Placing {
    /// Reads a command's `at`, `turn` and `air`.
    pub fn of(call: &Call) -> Result<Self, Text> {
        let degrees = call.optional::<String>("turn").and_then(|it| it.parse::<u16>().ok());
        Ok(Self {
            corner: call.get("at")?,
            turn: Turn::new((degrees.unwrap_or(0) / 90) as u8),
            skips_air: call.optional::<String>("air").as_deref() == Some("noair"),
        })
    }

    /// A node whose name is not known here, and has no stand-in, leaves what is there.
    pub fn place(self, ctx: &mut Ctx, structure: Structure) -> Outcome {
        let Self { corner, turn, skips_air } = self;
        let far = NodePos(corner.0 + turn.size(structure.size) - 1);
        if !far.is_in_world() {
            return Err(Text::key("edit-outside-world").with("pos", far));
        }
        let (region, nodes) = (Region::between(corner, far), ctx.world.registry.nodes.clone());
        let id_of =
            |name: &String| nodes.id(name).or_else(|| nodes.id(&ctx.game.stand_in(name)?));
        let ids: Vec<_> = structure.names.iter().map(id_of).collect();
        let unknown = structure.names.iter().zip(&ids).filter(|(_, id)| id.is_none());
        let unknown: Vec<_> = unknown.map(|(name, _)| name.clone()).collect();
        let pieces = job::pieces(region);
        let areas = pieces.iter().map(|piece| piece.area).collect();
        let is_put =
            move |id: &ContentId| *id != ContentId::IGNORE && !(skips_air && *id == ContentId::AIR);
        let page = move |index: usize| {
            let mut page = Page::default();
            for pos in pieces[index].nodes.nodes() {
                let (node, extras) = structure.at(turn.source(pos.0 - corner.0, structure.size));
                if let Some(content) = ids[usize::from(node.content.0)].filter(is_put) {
                    let param2 = turn.param2(nodes.def(content), node.param2);
                    page.push(pos, Node { content, param2 }, extras.cloned());
                }
            }
            Arc::new(page)
        };
        let finish = move |ctx: &mut Ctx, recorder: EditRecorder, changed: u64| {
            let reply = Text::key("paste-done").with_count("count", changed).with("area", region);
            Ok(Progress::Done(recorder.add_to(ctx.world, with_unknown(reply, &unknown))))
        };
        let pasting =
            Pasting::new(ctx.world, areas, Box::new(page), EditRecorder::new(), Box::new(finish));
        job::run(ctx, pasting)
    }
}

fn with_unknown(text: Text, names: &[String]) -> Text {
    let count = names.len();
    let listed =
        names.iter().take(LISTED_NAMES_MAX).map(|name| clean_line(name, LISTED_NAME_CHARS_MAX));
    let more = (count > LISTED_NAMES_MAX).then(|| "…".to_owned());
    text.with_count("unknown", count).with("names", Vec::from_iter(listed.chain(more)).join(", "))
}

/// Writes pages of the history. `then` is told how many places have changed.
pub(super) fn restore(
    ctx: &mut Ctx,
    pages: Vec<(Region, Arc<Page>)>,
    recorder: EditRecorder,
    then: impl FnOnce(&mut Ctx, EditRecorder, u64) -> Outcome + 'static,
) -> Outcome {
    let areas = pages.iter().map(|&(area, _)| area).collect();
    let page = Box::new(move |index: usize| Arc::clone(&pages[index].1));
    let pasting = Pasting::new(ctx.world, areas, page, recorder, Box::new(then));
    job::run(ctx, pasting)
}

type Finish = Box<dyn FnOnce(&mut Ctx, EditRecorder, u64) -> Outcome>;

/// Writes each page in a step, and then settles each in another.
struct Pasting {
    /// The land that each page needs.
    areas: Vec<Region>,
    page: Box<dyn Fn(usize) -> Arc<Page>>,
    recorder: EditRecorder,
    writer: Writer,
    changed_count: u64,
    finish: Finish,
}

struct Writer {
    /// An undo does not spill what it overwrites, since the edit made that.
    spills: bool,
    changed: Unsettled,
    /// Places that stay as they are, whatever further pages have for them.
    left: NodeSet,
}

impl Pasting {
    fn new(
        world: &World,
        areas: Vec<Region>,
        page: Box<dyn Fn(usize) -> Arc<Page>>,
        recorder: EditRecorder,
        finish: Finish,
    ) -> Self {
        let writer = Writer {
            spills: recorder.direction == Direction::Undo,
            changed: world.builders().new_unsettled(),
            left: NodeSet::default(),
        };
        Self { changed_count: 0, areas, page, recorder, writer, finish }
    }
}

impl Job for Pasting {
    fn step_count(&self) -> usize {
        self.areas.len() * 2
    }

    fn area(&self, step: usize) -> Region {
        self.areas[step % self.areas.len()]
    }

    fn work(&mut self, ctx: &mut Ctx, step: usize) -> usize {
        let index = step % self.areas.len();
        let writer = &mut self.writer;
        self.recorder.record(ctx, self.areas[index], |ctx, counts| {
            if step > index {
                let places = settling::settle_next(ctx, &mut writer.changed.places);
                return places.unwrap_or(0) * Face::ALL.len();
            }
            let page = (self.page)(index);
            writer.changed.places.begin_batch(ctx.world.dimension_id());
            self.changed_count +=
                page.entries().filter(|entry| writer.write(ctx, entry, counts)).count() as u64;
            writer.take_back_spills(ctx.world, &page, counts);
            page.len().max(BLOCK_NODES / 16)
        })
    }

    fn finish(self, ctx: &mut Ctx) -> Outcome {
        (self.finish)(ctx, self.recorder, self.changed_count)
    }
}

impl Writer {
    /// Returns whether this is the first change to the place.
    fn write(&mut self, ctx: &mut Ctx, entry: &PageEntry, counts: &mut EditCounts) -> bool {
        let PageEntry { pos, node, extras, result } = *entry;
        if self.left.contains(pos) {
            return false;
        }
        let (old, had) = (ctx.world.node(pos), ctx.world.metadata(pos));
        let wanted = extras.and_then(|it| it.metadata.as_deref());
        let is_as_wanted = old.content == node.content && is_same(had, wanted);
        if let Some((then, metadata)) = result
            && !self.changed.places.contains(ctx.world.dimension_id(), pos)
            && !(ctx.game.is_state_of(ctx.world, old, then) && is_same(had, metadata))
        {
            // An earlier try may have got this far.
            counts.left += u64::from(!is_as_wanted);
            self.left.insert(pos);
            return false;
        }
        let spilled = had.filter(|_| self.spills && !is_as_wanted).cloned();
        if spilled.is_some() && is_too_crowded_to_replace(ctx.world, pos) {
            counts.crowded += 1;
            self.left.insert(pos);
            return false;
        }
        if ctx.world.set_node_with_extras(pos, node, extras) != Some(true) {
            return false;
        }
        if let Some(metadata) = spilled {
            ctx.world.spill_contents(pos, &metadata);
        }
        self.changed.places.add(pos, old)
    }

    /// Takes back the spills of the places that have been restored. What is not found stays where it has gone.
    fn take_back_spills(&self, world: &mut World, page: &Page, counts: &mut EditCounts) {
        let spilled = || page.spills.iter().filter(|(_, pos, _)| !self.left.contains(*pos));
        let Some((min, max)) =
            spilled().map(|(_, pos, _)| (pos.0, pos.0)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return;
        };
        let mut owed = ItemCounts::default();
        owed.add_stacks(spilled().map(|(.., stack)| stack), 1);
        counts.lying.add_stacks(spilled().map(|(.., stack)| stack), -1);
        for &(id, ..) in spilled() {
            spills::take_from_item(world.entities_mut(), id, &mut owed);
        }
        // The items may have merged with others, or have been unloaded and got new ids.
        spills::take_from_area(world, Region::between(NodePos(min), NodePos(max)), &mut owed);
        let mut held = ItemCounts::default();
        held.add_stacks(page.entries().filter_map(|it| it.extras).flat_map(|it| it.stacks()), 1);
        for (kind, count) in owed.kinds() {
            counts.lying.add(&kind, count);
            counts.strayed += (count - held.count(&kind)).max(0).unsigned_abs();
        }
    }
}

/// A chest that has only been looked into is as it was.
fn is_same(one: Option<&Metadata>, other: Option<&Metadata>) -> bool {
    let [stacks, others] = [one, other].map(|it| it.into_iter().flat_map(Metadata::stacks));
    // A name that begins so is the game's own note, and nobody's work.
    let [fields, their_fields] = [one, other].map(|it| {
        it.into_iter().flat_map(|it| &it.fields).filter(|(key, _)| !key.starts_with('#'))
    });
    stacks.eq(others) && fields.eq(their_fields)
}
