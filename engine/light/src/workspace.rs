//! Unpacked copies of the blocks that light is spreading through, and the two floods over them.

use loam_voxel::{
    BLOCK_NODES, BlockPos, Cells, ContentId, Face, Faces, Layer, Light, LocalPos, Map, NodeFlags,
    NodeRegistry,
};
use rustc_hash::FxHashMap;

/// The shifts that select a channel of [`Light`].
pub(crate) const SKY: u8 = 0;
pub(crate) const LAMP: u8 = 4;
const SUN: u8 = Light::SUN_LEVEL;

/// The most slots whose memory is kept between uses: enough for a chunk and its surroundings.
const SLOTS_KEPT_MAX: usize = 512;

/// The nodes of a block that have one y.
const STOREY_NODES: usize = 256;
/// Changes to no more storeys than this are written node by node, which keeps a layer small to copy.
const IN_PLACE_STOREYS_MAX: usize = 2;

/// A node in the workspace: its block's slot times 4,096, plus its index in the block.
pub(crate) type Cell = u32;

/// The two values that a slot's `neighbours` holds in place of a neighbour's first cell.
const UNVISITED: Cell = Cell::MAX;
const MISSING: Cell = Cell::MAX - 1;

/// What is read but never changed while light spreads.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) map: &'a Map,
    pub(crate) nodes: &'a NodeRegistry,
}

#[derive(Default)]
pub(crate) struct Workspace {
    slots: Vec<Slot>,
    firsts: FxHashMap<BlockPos, Cell>,
    light: Vec<u8>,
    scratch: Box<Cells<Light>>,
    /// For each storey of each slot, whether any level in it has been set.
    written: Vec<bool>,
    /// Cells that have been set to zero, with the level that they had.
    darkened: Vec<(Cell, u8)>,
    /// Cells whose level may be enough to raise a neighbour.
    brightened: Vec<Cell>,
}

struct Slot {
    pos: BlockPos,
    content: Layer<ContentId>,
    underground: bool,
    neighbours: [Cell; 6],
    unsettled: Faces,
}

impl Workspace {
    /// The first cell of the block, which is copied in if this is its first use.
    pub(crate) fn open(&mut self, map: &Map, pos: BlockPos) -> Option<Cell> {
        if let Some(&first) = self.firsts.get(&pos) {
            return Some(first);
        }
        let (block, first) = (map.block(pos)?, self.light.len());
        self.light.resize(first + BLOCK_NODES, 0);
        block.light.read_run(0, bytemuck::cast_slice_mut(&mut self.light[first..]));
        self.slots.push(Slot {
            pos,
            content: block.content.clone(),
            underground: block.underground,
            neighbours: [UNVISITED; 6],
            unsettled: block.unsettled,
        });
        self.written.extend([false; 16]);
        self.firsts.insert(pos, first as Cell);
        Some(first as Cell)
    }

    /// Writes back what changed, and empties the workspace. `store` makes the layers that changed widely.
    pub(crate) fn commit(&mut self, map: &mut Map, store: fn(&Cells<Light>) -> Layer<Light>) {
        let scratch = &mut *self.scratch;
        let lights =
            self.light.as_chunks::<BLOCK_NODES>().0.iter().zip(self.written.as_chunks::<16>().0);
        let mut changes = Vec::new();
        for (slot, (light, storeys)) in self.slots.drain(..).zip(lights) {
            let Some(block) = map.block(slot.pos) else { continue };
            let (light, is_in_place) = (
                bytemuck::cast_slice(light),
                storeys.iter().filter(|&&it| it).count() <= IN_PLACE_STOREYS_MAX,
            );
            let is_changed = if is_in_place {
                find_changes(&block.light, light, storeys, &mut changes);
                !changes.is_empty()
            } else {
                bytemuck::cast_slice::<_, u8>(&block.light.cells(scratch).0)
                    != bytemuck::cast_slice::<Light, u8>(light)
            };
            if (is_changed || slot.unsettled != block.unsettled)
                && let Some(block) = map.edit(slot.pos)
            {
                block.unsettled = slot.unsettled;
                if is_in_place {
                    changes.drain(..).for_each(|at| block.light.set(at, light[at.index()]));
                } else if is_changed {
                    scratch.copy_from_slice(light);
                    block.light = store(scratch);
                }
            }
        }
        self.firsts.clear();
        self.written.clear();
        self.light.clear();
        self.light.shrink_to(SLOTS_KEPT_MAX * BLOCK_NODES);
    }

    #[inline(always)]
    pub(crate) fn both_levels(&self, cell: Cell) -> Light {
        Light(self.light[cell as usize])
    }

    #[inline(always)]
    fn level<const CHANNEL: u8>(&self, cell: Cell) -> u8 {
        self.light[cell as usize] >> CHANNEL & 15
    }

    #[inline(always)]
    fn set_level<const CHANNEL: u8>(&mut self, cell: Cell, level: u8) {
        let light = &mut self.light[cell as usize];
        *light = *light & !(15 << CHANNEL) | level << CHANNEL;
        self.written[cell as usize / STOREY_NODES] = true;
    }

    #[inline(always)]
    fn content(&self, cell: Cell) -> ContentId {
        self.slots[cell as usize / BLOCK_NODES].content.get(LocalPos::from_index(cell as usize))
    }

    /// The cell across `face`, or `None` if its block is missing.
    #[inline(always)]
    fn step(&mut self, map: &Map, cell: Cell, face: Face) -> Option<Cell> {
        let shift = [0, 8, 4][face.axis()];
        let (stride, row) = (1 << shift, 15 << shift);
        if cell & row != if face.is_positive() { row } else { 0 } {
            return Some(if face.is_positive() { cell + stride } else { cell - stride });
        }
        let slot = cell as usize / BLOCK_NODES;
        let mut first = self.slots[slot].neighbours[face as usize];
        if first == UNVISITED {
            first = self.visit(map, slot, face);
        }
        (first != MISSING).then(|| first + ((cell % BLOCK_NODES as Cell) ^ row))
    }

    #[cold]
    fn visit(&mut self, map: &Map, slot: usize, face: Face) -> Cell {
        let first = self.open(map, self.slots[slot].pos.neighbour(face));
        let known = &mut self.slots[slot].neighbours[face as usize];
        *known = first.unwrap_or(MISSING);
        *known
    }

    /// The unsettled faces of the cell's block.
    fn unsettled(&mut self, cell: Cell) -> &mut Faces {
        &mut self.slots[cell as usize / BLOCK_NODES].unsettled
    }

    #[cold]
    fn unsettle(&mut self, cell: Cell, face: Face) {
        *self.unsettled(cell) = self.unsettled(cell).with(face);
    }

    /// Gives the cell at least `level`, and lets it shine on its neighbours.
    pub(crate) fn seed<const CHANNEL: u8>(&mut self, cell: Cell, level: u8) {
        if level >= self.level::<CHANNEL>(cell) {
            self.set_level::<CHANNEL>(cell, level);
            self.brightened.push(cell);
        }
    }

    /// Compares the cell's level with what its node and its neighbours call for, and queues it if
    /// they differ. `seam` is the face that is being settled; without one, the node was edited.
    pub(crate) fn check<const CHANNEL: u8>(
        &mut self,
        scene: Scene,
        cell: Cell,
        seam: Option<Face>,
    ) {
        let (content, level) = (self.content(cell), self.level::<CHANNEL>(cell));
        let flags = scene.nodes.flags(content);
        let mut due = if CHANNEL == LAMP { scene.nodes.glow(content) } else { 0 };
        let (mut own, mut has_unseen_source) = (due, false);
        if flags.contains(NodeFlags::PASSES_LIGHT) {
            for face in Face::ALL {
                match self.step(scene.map, cell, face) {
                    Some(other) => {
                        let offered = self.level::<CHANNEL>(other);
                        due = due.max(passed_on::<CHANNEL>(offered, face.opposite(), flags));
                    }
                    None => {
                        if CHANNEL == SKY && face == Face::Up {
                            own = self.guess_sun(cell, level, flags, seam.is_none());
                        }
                        match seam {
                            Some(_) => has_unseen_source |= !self.unsettled(cell).contains(face),
                            None => self.unsettle(cell, face),
                        }
                    }
                }
            }
        }
        due = due.max(own);
        if let Some(seam) = seam.filter(|_| level > due && has_unseen_source) {
            // Darkening on a guess would unsettle the next face, and so on across the whole world.
            self.unsettle(cell, seam);
        } else if level > due {
            self.set_level::<CHANNEL>(cell, 0);
            self.darkened.push((cell, level));
            self.seed::<CHANNEL>(cell, own);
        } else if level < due {
            self.seed::<CHANNEL>(cell, due);
        }
    }

    /// The sky level that a missing block gives to the cell below it.
    fn guess_sun(&self, cell: Cell, level: u8, flags: NodeFlags, is_edited: bool) -> u8 {
        let sunlit = passed_on::<SKY>(SUN, Face::Down, flags);
        // An edited node's level comes from the node that was there before.
        let may_be_open = is_edited
            && !self.slots[cell as usize / BLOCK_NODES].underground
            && (level == 0 || level >= SUN - 1);
        if level >= sunlit || may_be_open { sunlit } else { 0 }
    }

    /// Takes away all light that may have come from the darkened cells, then spreads what is left.
    pub(crate) fn flood<const CHANNEL: u8>(&mut self, scene: Scene) {
        // Unrolled by hand: with a constant face, `step` is one test and one addition.
        macro_rules! each_face {
            ($method:ident, $cell:expr, $level:expr) => {
                self.$method::<CHANNEL>(scene, $cell, $level, Face::Down);
                self.$method::<CHANNEL>(scene, $cell, $level, Face::East);
                self.$method::<CHANNEL>(scene, $cell, $level, Face::West);
                self.$method::<CHANNEL>(scene, $cell, $level, Face::North);
                self.$method::<CHANNEL>(scene, $cell, $level, Face::South);
                self.$method::<CHANNEL>(scene, $cell, $level, Face::Up);
            };
        }
        let mut next = 0;
        while let Some(&(cell, level)) = self.darkened.get(next) {
            next += 1;
            each_face!(darken, cell, level);
        }
        self.darkened.clear();

        next = 0;
        while let Some(&cell) = self.brightened.get(next) {
            next += 1;
            let level = self.level::<CHANNEL>(cell);
            if level > 1 {
                each_face!(brighten, cell, level);
            }
        }
        self.brightened.clear();
    }

    #[inline(always)]
    fn darken<const CHANNEL: u8>(&mut self, scene: Scene, from: Cell, lost: u8, face: Face) {
        let Some(cell) = self.step(scene.map, from, face) else {
            return self.unsettle(from, face);
        };
        let level = self.level::<CHANNEL>(cell);
        if level == 0 {
            return;
        }
        if level < lost || CHANNEL == SKY && face == Face::Down && lost == SUN {
            let own = if CHANNEL == LAMP { scene.nodes.glow(self.content(cell)) } else { 0 };
            if own < level {
                self.set_level::<CHANNEL>(cell, own);
                self.darkened.push((cell, level));
            }
            if own == 0 {
                return;
            }
        }
        self.brightened.push(cell);
    }

    #[inline(always)]
    fn brighten<const CHANNEL: u8>(&mut self, scene: Scene, from: Cell, level: u8, face: Face) {
        let Some(cell) = self.step(scene.map, from, face) else {
            return self.unsettle(from, face);
        };
        let present = self.level::<CHANNEL>(cell);
        if present >= passed_on::<CHANNEL>(level, face, NodeFlags::PASSES_SUN) {
            return;
        }
        let flags = scene.nodes.flags(self.content(cell));
        let offered = passed_on::<CHANNEL>(level, face, flags);
        if flags.contains(NodeFlags::PASSES_LIGHT) && offered > present {
            self.set_level::<CHANNEL>(cell, offered);
            self.brightened.push(cell);
        }
    }
}

/// Adds the places in those storeys at which the two differ.
fn find_changes(
    old: &Layer<Light>,
    new: &[Light],
    storeys: &[bool; 16],
    changes: &mut Vec<LocalPos>,
) {
    let mut before = [Light::DARK; STOREY_NODES];
    for start in (0..16).filter(|&y| storeys[y]).map(|y| y * STOREY_NODES) {
        old.read_run(start, &mut before);
        let rows = before.as_chunks::<16>().0.iter().zip(new[start..].as_chunks::<16>().0);
        for (start, (old, new)) in (start..).step_by(16).zip(rows) {
            if bytemuck::cast::<_, u128>(*old) != bytemuck::cast::<_, u128>(*new) {
                let differing = (0..16).filter(|&x| old[x] != new[x]);
                changes.extend(differing.map(|x| LocalPos::from_index(start + x)));
            }
        }
    }
}

/// What is left of `level` once it has travelled towards `face` into a node with `flags`.
#[inline(always)]
fn passed_on<const CHANNEL: u8>(level: u8, face: Face, flags: NodeFlags) -> u8 {
    let is_sunbeam = CHANNEL == SKY && face == Face::Down && level == SUN;
    if is_sunbeam && flags.contains(NodeFlags::PASSES_SUN) { SUN } else { level.saturating_sub(1) }
}
