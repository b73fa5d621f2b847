//! The recipe book, which stands beside a form that has a crafting grid, or that of a machine.

use std::collections::BTreeMap;

use egui::{
    Align2, Color32, Painter, Pos2, Rect, ScrollArea, Ui, UiBuilder, Vec2,
    scroll_area::ScrollBarVisibility, vec2,
};
use loam_items::{
    CRAFT_LIST, Ingredient, Inventory, ItemRegistry, MAIN_LIST, Recipe, Slot, SlotRef,
};
use loam_protocol::Text;

use super::{
    gestures::Target,
    palette::{SEARCH_CHARS_MAX, SEARCH_HEIGHT, is_found},
};
use crate::{
    localizer::Localizer,
    pictures::Pictures,
    slots::{SLOT, is_over, paint_icon, paint_slot, paint_stack, paint_tooltip_frame},
    widgets::{
        BODY, BRICK, EMBER, Field, GAP, GOLD, INK, LEAF, Relief, SMALL, SOIL, STRAW, TextStyle,
        WELL, bevel, fill, panel_background,
    },
};

/// What is left of a window 800 points wide, beside a player's rows.
pub(super) const BOOK_WIDTH: f32 = 208.0;
const HEIGHT_MIN: f32 = 200.0;
const PADDING: f32 = 8.0;
const TITLE_HEIGHT: f32 = 32.0;
const CELL: f32 = 36.0;
const COLUMNS: usize = 5;
/// Further recipes are not listed.
const RECIPES_MAX: usize = 4096;
const WORKBENCH_EDGE: usize = 3;

#[derive(Default)]
pub(super) struct RecipeBook {
    search: String,
    /// The grid's edge and the player's things, as they were when `listed` was made.
    listed_for: Option<(usize, Vec<Slot>)>,
    listed: Vec<(Readiness, u32)>,
    /// How many at the head of the list have been ready at some time. They keep their places.
    settled: usize,
}

/// How near the player is to making a recipe. The book is sorted by this as it is opened.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Readiness {
    Ready,
    NeedsWorkbench,
    HasSome,
    HasNone,
}

/// What the recipe book reads: the player's inventory, and the size of the open grid.
pub(super) struct BookContext<'a> {
    pub(super) localizer: &'a Localizer,
    pub(super) items: &'a ItemRegistry,
    pub(super) inventory: &'a Inventory,
    /// What the open node holds.
    pub(super) opened: &'a Inventory,
    pub(super) edge: usize,
    /// A machine's recipes, in place of those of the grid.
    pub(super) machine: Option<&'a [Recipe]>,
}

impl BookContext<'_> {
    fn recipes(&self) -> &[Recipe] {
        self.machine.unwrap_or(self.items.recipes())
    }

    fn target(&self, recipe: &Recipe, index: u32) -> Target {
        if self.machine.is_none() {
            return Target::Recipe(index);
        }
        let sources = recipe.sources(WORKBENCH_EDGE, self.inventory.list(MAIN_LIST), self.items);
        let slots =
            sources.into_iter().flatten().filter_map(|it| Some(SlotRef::main(it?.ok()? as u16)));
        Target::Supply(index, slots.collect())
    }

    /// Filling the grid first takes back what lies on it, so that counts too.
    fn stock(&self) -> Vec<Slot> {
        let slots = self.inventory.list(MAIN_LIST).iter().chain(self.inventory.list(CRAFT_LIST));
        slots.filter(|slot| slot.is_some()).cloned().collect()
    }

    /// `None` if no grid is large enough.
    fn readiness(&self, recipe: &Recipe, stock: &[Slot]) -> Option<Readiness> {
        let sources = recipe.sources(WORKBENCH_EDGE, stock, self.items)?;
        let parts = || sources.iter().flatten();
        let makes_other = || recipe.made_instead(&sources, stock, self.items).is_some();
        Some(match (parts().all(Result::is_ok), parts().any(Result::is_ok)) {
            (true, _) if self.machine.is_none() && makes_other() => Readiness::HasSome,
            (true, _) if recipe.layout(self.edge).is_some() => Readiness::Ready,
            (true, _) => Readiness::NeedsWorkbench,
            (false, true) => Readiness::HasSome,
            (false, false) => Readiness::HasNone,
        })
    }

    /// Whether the machine holds all that the recipe takes.
    fn is_loaded(&self, recipe: &Recipe) -> bool {
        let held = Vec::from_iter(self.opened.lists().flat_map(|(_, slots)| slots).cloned());
        let sources = recipe.sources(WORKBENCH_EDGE, &held, self.items);
        self.machine.is_some() && sources.is_some_and(|it| it.iter().flatten().all(Result::is_ok))
    }

    fn example<'a>(&'a self, part: &'a Ingredient) -> &'a str {
        let mut names = self.items.defs().iter().map(|def| def.name.as_str());
        let (Ingredient::Item(own) | Ingredient::Group(own)) = part;
        names.find(|name| part.accepts(name, self.items)).unwrap_or(own)
    }

    fn name(&self, part: &Ingredient) -> String {
        let example = self.localizer.item(self.example(part));
        match part {
            Ingredient::Item(_) => example,
            Ingredient::Group(group) => self.localizer.group(group).unwrap_or_else(|| {
                self.localizer.text(&Text::key("book-or-alike").with("item", example))
            }),
        }
    }
}

impl RecipeBook {
    /// Shows the book to the left of `form`, and returns its rectangle.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        form: Rect,
        book_context: &BookContext<'_>,
        pictures: &mut Pictures,
        targets: &mut Vec<(Rect, Target)>,
    ) -> Rect {
        let size = vec2(BOOK_WIDTH, form.height().max(HEIGHT_MIN));
        let panel = Align2::RIGHT_TOP.anchor_size(form.left_top() - vec2(2.0, 0.0), size);
        ui.painter().add(panel_background(ui.painter(), panel));
        let title = book_context.localizer.tr("book-title");
        TextStyle::new(BODY, GOLD).write(
            ui.painter(),
            panel.min + vec2(PADDING + 2.0, 14.0),
            Align2::LEFT_TOP,
            &title,
        );
        let inside = panel.shrink(PADDING);
        let head = Rect::from_min_size(
            inside.min + vec2(0.0, TITLE_HEIGHT),
            vec2(inside.width(), SEARCH_HEIGHT),
        );
        let search = Field::new("recipes", &mut self.search, SEARCH_CHARS_MAX)
            .hint(book_context.localizer.tr("palette-search"));
        let has_changed =
            search.show(&mut ui.new_child(UiBuilder::new().max_rect(head)), head.width());
        if has_changed {
            (self.listed_for, self.listed, self.settled) = Default::default();
        }
        self.refresh(book_context);

        let body = inside.with_min_y(head.bottom() + GAP);
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(body));
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        let mut scroll = ScrollArea::vertical()
            .id_salt("recipes")
            .auto_shrink(false)
            .scroll_bar_visibility(ScrollBarVisibility::AlwaysVisible);
        if has_changed {
            scroll = scroll.vertical_scroll_offset(0.0);
        }
        scroll.show_rows(ui, CELL, self.listed.len().div_ceil(COLUMNS), |ui, rows| {
            for row in self.listed.chunks(COLUMNS).skip(rows.start).take(rows.len()) {
                let (_, line) = ui.allocate_space(vec2(COLUMNS as f32 * CELL, CELL));
                for (column, &(readiness, index)) in row.iter().enumerate() {
                    let corner = line.min + vec2(column as f32 * CELL, 0.0);
                    let rect = Rect::from_min_size(corner, Vec2::splat(CELL));
                    let Some(recipe) = book_context.recipes().get(index as usize) else {
                        continue;
                    };
                    let shown = rect.intersect(ui.clip_rect());
                    let is_lit = is_over(shown, ui.ctx().pointer_latest_pos());
                    paint_entry(ui.painter(), pictures, rect, recipe, readiness, is_lit);
                    targets.push((shown, book_context.target(recipe, index)));
                }
            }
        });
        if self.listed.is_empty() {
            let nothing = book_context.localizer.tr("palette-nothing");
            TextStyle::new(BODY, STRAW).write(
                ui.painter(),
                body.center(),
                Align2::CENTER_CENTER,
                &nothing,
            );
        }
        panel
    }

    fn refresh(&mut self, book_context: &BookContext<'_>) {
        let state = (book_context.edge, book_context.stock());
        if self.listed_for.as_ref() == Some(&state) {
            return;
        }
        let recipes = book_context.recipes().iter().take(RECIPES_MAX).zip(0..);
        let places = BTreeMap::from_iter(self.listed.iter().map(|&(_, index)| index).zip(0..));
        self.listed = recipes
            .filter(|(recipe, _)| {
                is_found(book_context.localizer, &recipe.output.name, &self.search)
            })
            .filter_map(|(recipe, index)| Some((book_context.readiness(recipe, &state.1)?, index)))
            .collect();
        // Nothing that could be clicked moves under the pointer: what becomes ready joins the end of the head.
        let rank = |&(readiness, index): &(Readiness, u32)| {
            let place = places.get(&index).copied().unwrap_or(usize::MAX);
            let part =
                if place < self.settled { 0 } else { 1 + u8::from(readiness != Readiness::Ready) };
            (part, place, readiness, index)
        };
        self.listed.sort_unstable_by_key(rank);
        self.settled = self.listed.partition_point(|it| rank(it).0 < 2);
        self.listed_for = Some(state);
    }
}

fn paint_entry(
    painter: &Painter,
    pictures: &mut Pictures,
    rect: Rect,
    recipe: &Recipe,
    readiness: Readiness,
    is_lit: bool,
) {
    let face = match readiness {
        Readiness::Ready => LEAF,
        Readiness::NeedsWorkbench => SOIL.lerp_to_gamma(GOLD, 0.2),
        Readiness::HasSome | Readiness::HasNone => WELL,
    };
    let face = face.lerp_to_gamma(GOLD, if is_lit { 0.25 } else { 0.0 });
    if readiness == Readiness::Ready {
        painter.add(bevel(painter, rect.expand(1.0), face, Relief::Raised));
        return paint_stack(painter, pictures, &recipe.output, rect.center());
    }
    painter.add(bevel(painter, rect, face, Relief::Sunken));
    let is_faint = readiness == Readiness::HasNone && !is_lit;
    let tint = Color32::from_white_alpha(if is_faint { 110 } else { 230 });
    paint_icon(painter, pictures, &recipe.output.name, rect.center(), tint);
}

/// Paints a tooltip with the recipe's layout, and what stands in the way of making it.
pub(super) fn paint_recipe(
    painter: &Painter,
    pointer: Pos2,
    book_context: &BookContext<'_>,
    pictures: &mut Pictures,
    index: u32,
) {
    let Some(recipe) = book_context.recipes().get(index as usize) else { return };
    let stock = book_context.stock();
    let localizer = book_context.localizer;
    let smallest = if book_context.machine.is_some() { 1 } else { 2 };
    let Some(edge) = (smallest..=WORKBENCH_EDGE).find(|&edge| recipe.layout(edge).is_some()) else {
        return;
    };
    let Some(sources) = recipe.sources(edge, &stock, book_context.items) else { return };
    let counted = |key, count: u16, item| {
        localizer.text(&Text::key(key).with_count("count", count).with("item", item))
    };
    let title = match (recipe.output.count, localizer.item(&recipe.output.name)) {
        (1, name) => name,
        (count, name) => counted("book-several", count, name),
    };
    let mut missing = BTreeMap::new();
    for part in sources.iter().filter_map(|source| source.as_ref()?.err()) {
        *missing.entry(part).or_default() += 1;
    }
    let mut lines: Vec<_> = missing
        .into_iter()
        .map(|(part, count)| (EMBER, counted("book-missing", count, book_context.name(part))))
        .collect();
    let is_loaded = !lines.is_empty() && book_context.is_loaded(recipe);
    if is_loaded {
        lines = vec![(STRAW, localizer.tr("book-loaded"))];
    } else if book_context.machine.is_none()
        && let Some(other) = recipe.made_instead(&sources, &stock, book_context.items)
    {
        lines.push((EMBER, counted("book-makes-other", 1, localizer.item(other))));
    }
    if edge > book_context.edge {
        lines.push((GOLD, localizer.tr("book-needs-workbench")));
    } else if lines.is_empty() {
        lines.push((STRAW, localizer.tr(if smallest == 1 { "book-supply" } else { "book-click" })));
    }

    let style = |colour| TextStyle::new(SMALL, colour).wrapped(260.0);
    let heading = TextStyle::BODY.truncated(260.0);
    let grid = Vec2::splat(edge as f32 * SLOT + GAP);
    let sizes = lines.iter().map(|(colour, line)| style(*colour).lay_out(painter, line).size());
    let size = sizes
        .chain([heading.lay_out(painter, &title).size() + vec2(0.0, 4.0), grid])
        .fold(Vec2::ZERO, |all, size| vec2(all.x.max(size.x), all.y + size.y));
    let corner = paint_tooltip_frame(painter, pointer, size);
    let mut corner =
        heading.write(painter, corner, Align2::LEFT_TOP, &title).left_bottom() + vec2(0.0, 4.0);
    for (cell, source) in sources.into_iter().enumerate() {
        let place = vec2((cell % edge) as f32, (cell / edge) as f32) * SLOT;
        let rect = Rect::from_min_size(corner + place, Vec2::splat(SLOT));
        paint_slot(painter, rect, false);
        let item = match source {
            None => continue,
            Some(Ok(at)) => {
                let Some(stack) = &stock[at] else { continue };
                stack.kind()
            }
            Some(Err(part)) if is_loaded => book_context.example(part),
            Some(Err(part)) => {
                fill(painter, rect.shrink(2.0), BRICK.lerp_to_gamma(INK, 0.25));
                book_context.example(part)
            }
        };
        paint_icon(painter, pictures, item, rect.center(), Color32::WHITE);
    }
    corner.y += grid.y;
    for (colour, line) in lines {
        corner = style(colour).write(painter, corner, Align2::LEFT_TOP, &line).left_bottom();
    }
}
