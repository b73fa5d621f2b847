//! The map of what the player has seen, with their waypoints.

mod atlas;
mod colours;
mod marks;
pub(crate) mod nearby;
mod paint;
mod screen;
mod survey;

use egui::{Align2, Painter, Rect, Ui, Vec2, vec2};
use glam::{IVec2, Vec3Swizzles};
use image::RgbaImage;
use loam_client::Play;
use loam_protocol::MapRules;
use loam_render::Media;
use loam_voxel::NodePos;

pub use self::marks::{Marks, Waypoint};
use self::{atlas::Atlas, paint::Window, screen::MapScreen, survey::Survey};
use crate::{
    InGame, Report, Settings,
    context::ScreenContext,
    modal::Modal,
    widgets::{CREAM, INK, SMALL, TextStyle},
};

const MINIMAP_EDGE: f32 = 144.0;
const MINIMAP_SCALE: f32 = 1.5;
/// The columns of blocks that a frame looks at: in play, and while the map is open.
const SURVEYED_COLUMNS: [usize; 2] = [4, 48];

/// Where the maps of one player on one server are kept.
pub trait MapShelf {
    fn open(&self, id: u64) -> Box<dyn MapStore>;
}

/// The files of one map. A tile is a picture of 256x256 nodes, named by its x and z over 256, with north at the top.
pub trait MapStore {
    fn list_tiles(&self) -> Vec<IVec2>;
    /// `None` if it is damaged or gone. The land is then drawn again when it is next seen.
    fn read_tile(&self, at: IVec2) -> Result<Option<RgbaImage>, Report>;
    fn write_tile(&self, at: IVec2, picture: &RgbaImage) -> Result<(), Report>;
    fn read_marks(&mut self) -> Result<Marks, Report>;
    fn write_marks(&self, marks: &Marks) -> Result<(), Report>;
}

/// Of one dimension.
pub(crate) struct PlayerMap {
    atlas: Atlas,
    survey: Survey,
    screen: MapScreen,
    was_dead: bool,
}

impl PlayerMap {
    pub(crate) fn open(view: &InGame<'_>, rules: MapRules) -> Self {
        let store = view.maps.zip(rules.id).map(|(shelf, id)| shelf.open(id));
        // Somebody who comes back dead has had that death noted already.
        let was_dead = view.play.screen().death.is_some();
        Self {
            atlas: Atlas::new(store),
            survey: Survey::default(),
            screen: MapScreen::default(),
            was_dead,
        }
    }

    /// Notes what is in sight and what has happened. Returns what the player must be told.
    pub(crate) fn update(
        &mut self,
        play: &Play,
        media: &Media,
        is_open: bool,
        now: f64,
    ) -> Option<Report> {
        let rules = play.map_rules()?;
        if rules.allows_map || rules.allows_minimap {
            let count = SURVEYED_COLUMNS[usize::from(is_open)];
            self.survey.advance(&mut self.atlas, play, media, rules.is_roofed, count);
        }
        let (place, is_dead) =
            (NodePos::containing(play.body().position).0, play.screen().death.is_some());
        if is_dead && !self.was_dead {
            self.atlas.change_marks(|marks| marks.note_death(place));
        }
        self.was_dead = is_dead;
        self.atlas.end_frame(now)
    }

    /// Shows the player's place when it next opens.
    pub(crate) fn recentre(&mut self) {
        self.screen.recentre();
    }

    pub(crate) fn is_editing(&self) -> bool {
        self.screen.is_editing()
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        view: &InGame<'_>,
    ) -> Modal {
        let is_allowed = view.play.map_rules().is_some_and(|it| it.allows_map);
        if is_allowed && self.screen.show(ui, cx, view, &mut self.atlas) {
            Modal::Map
        } else {
            Modal::None
        }
    }

    /// The minimap and the coordinates, at the top right.
    pub(crate) fn paint_corner(
        &mut self,
        painter: &Painter,
        view: &InGame<'_>,
        settings: &Settings,
    ) {
        let mut corner = painter.ctx().content_rect().right_top() + vec2(-8.0, 8.0);
        if settings.minimap && view.play.map_rules().is_some_and(|it| it.allows_minimap) {
            let rect: Rect = Align2::RIGHT_TOP.anchor_size(corner, Vec2::splat(MINIMAP_EDGE));
            let window =
                Window { rect, centre: view.play.pose().position.xz(), scale: MINIMAP_SCALE };
            window.paint(painter, view, &mut self.atlas, None);
            painter.rect_stroke(rect, 0.0, (2.0, INK), egui::StrokeKind::Outside);
            corner.y = rect.bottom() + 4.0;
        }
        if settings.coordinates && view.play.may_show_position() {
            let [x, y, z] = NodePos::containing(view.play.pose().position).0.to_array();
            TextStyle::new(SMALL, CREAM).write_on_strip(
                painter,
                corner,
                Align2::RIGHT_TOP,
                &format!("{x}, {y}, {z}"),
            );
        }
    }
}
