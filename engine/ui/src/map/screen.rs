//! The map over the whole window: panning, zooming, and editing waypoints.

use egui::{Align2, Id, Key, Pos2, Response, Sense, Ui, vec2};
use glam::{DVec2, IVec2, Vec3Swizzles};
use loam_protocol::clean_line;
use loam_voxel::Region;

use super::{
    Waypoint,
    atlas::Atlas,
    marks::{NAME_CHARS_MAX, WAYPOINTS_MAX},
    paint::Window,
};
use crate::{
    InGame,
    context::ScreenContext,
    widgets::{CREAM, Field, Panel, SMALL, STRAW, TextStyle, button_row},
};

/// Points for each node.
const SCALES: [f32; 2] = [0.25, 12.0];
/// The tiles of a wider view would not all fit in memory.
const SPAN_NODES_MAX: f32 = 5120.0;
/// A click so many points from a waypoint means it.
const REACH: f32 = 12.0;
const KEY_POINTS_PER_S: f32 = 600.0;

pub(super) struct MapScreen {
    /// `None` follows the player.
    centre: Option<DVec2>,
    scale: f32,
    editor: Option<Editor>,
}

struct Editor {
    /// `None` for a new waypoint.
    index: Option<usize>,
    waypoint: Waypoint,
    has_shown: bool,
}

impl Default for MapScreen {
    fn default() -> Self {
        Self { centre: None, scale: 2.0, editor: None }
    }
}

impl MapScreen {
    pub(super) fn recentre(&mut self) {
        (self.centre, self.editor) = (None, None);
    }

    pub(super) fn is_editing(&self) -> bool {
        self.editor.is_some()
    }

    /// Returns whether it stays open.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        view: &InGame<'_>,
        atlas: &mut Atlas,
    ) -> bool {
        let (rect, own_place) = (ui.ctx().content_rect(), view.play.pose().position.xz());
        let mut window =
            Window { rect, centre: self.centre.unwrap_or(own_place), scale: self.scale };
        let response = self
            .editor
            .is_none()
            .then(|| ui.interact(rect, Id::unique("map"), Sense::CLICK | Sense::DRAG));
        if let Some(response) = &response {
            self.steer(ui, response, &mut window);
        }
        window.paint(ui.painter(), view, atlas, Some(cx.localizer));
        let Some(response) = response else {
            self.show_editor(ui, cx, atlas);
            return true;
        };
        let (painter, pointer) = (ui.painter(), response.hover_pos());
        let hint_style = TextStyle::new(SMALL, STRAW).truncated(rect.width() - 24.0);
        hint_style.write_on_strip(
            painter,
            rect.center_bottom() - vec2(0.0, 16.0),
            Align2::CENTER_BOTTOM,
            &cx.tr("map-hint"),
        );
        if view.play.may_show_position() {
            let IVec2 { x, y: z } =
                pointer.map_or(own_place, |it| window.to_world(it)).round().as_ivec2();
            let at = rect.center_top() + vec2(0.0, 16.0);
            TextStyle::new(SMALL, CREAM).write_on_strip(
                painter,
                at,
                Align2::CENTER_TOP,
                &format!("x {x}, z {z}"),
            );
        }
        if cx.take_enter() {
            self.begin_editing(window, rect.center(), atlas, true);
        } else if let Some(at) =
            pointer.filter(|_| response.clicked() || response.secondary_clicked())
        {
            self.begin_editing(window, at, atlas, response.secondary_clicked());
        }
        !cx.take_escape()
    }

    /// Zooming keeps the place under the pointer where it is.
    fn steer(&mut self, ui: &Ui, response: &Response, window: &mut Window) {
        let (zoom, pushed) = ui.input(|input| {
            let way = |more, less| {
                f32::from(i8::from(input.key_down(more)) - i8::from(input.key_down(less)))
            };
            let presses = |key| input.num_presses(key) as f32;
            let steps = presses(Key::Plus) + presses(Key::Equals) - presses(Key::Minus);
            let pushed =
                vec2(way(Key::ArrowRight, Key::ArrowLeft), way(Key::ArrowDown, Key::ArrowUp));
            (
                input.smooth_scroll_delta.y / 120.0 + steps / 2.0,
                pushed * input.stable_dt.min(0.1) * KEY_POINTS_PER_S,
            )
        });
        let shift = pushed - response.drag_delta();
        if zoom == 0.0 && shift == egui::Vec2::ZERO {
            return;
        }
        let pivot = response.hover_pos().unwrap_or(window.rect.center());
        let held = window.to_world(pivot + shift);
        let scale_min = SCALES[0].max(window.rect.size().max_elem() / SPAN_NODES_MAX);
        window.scale = (window.scale * zoom.exp2()).min(SCALES[1]).max(scale_min);
        let [low, high] = [Region::WORLD.min(), Region::WORLD.max()].map(|it| it.0.xz().as_dvec2());
        window.centre = (window.centre + held - window.to_world(pivot)).clamp(low, high);
        (self.centre, self.scale) = (Some(window.centre), window.scale);
    }

    fn begin_editing(&mut self, window: Window, at: Pos2, atlas: &Atlas, may_add: bool) {
        let waypoints = &atlas.marks().waypoints;
        let distance =
            |it: &Waypoint| window.to_screen(IVec2::new(it.x, it.z).as_dvec2()).distance(at);
        let nearest =
            waypoints.iter().enumerate().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        let (index, waypoint) = match nearest.filter(|(_, it)| distance(it) <= REACH) {
            Some((index, waypoint)) => (Some(index), waypoint.clone()),
            None if may_add && waypoints.len() < WAYPOINTS_MAX => {
                let IVec2 { x, y: z } = window.to_world(at).round().as_ivec2();
                (None, Waypoint { name: String::new(), x, z })
            }
            None => return,
        };
        self.editor = Some(Editor { index, waypoint, has_shown: false });
    }

    fn show_editor(&mut self, ui: &mut Ui, cx: &mut ScreenContext<'_>, atlas: &mut Atlas) {
        let Some(Editor { index, waypoint, has_shown }) = &mut self.editor else { return };
        let mut pressed = [false; 2];
        Panel::new("waypoint", 300.0).titled(cx.tr("map-waypoint")).show(ui, |ui| {
            let field =
                Field::new("waypoint", &mut waypoint.name, NAME_CHARS_MAX).hint(cx.tr("map-name"));
            field.focused_if(ui, !std::mem::replace(has_shown, true)).show(ui, 300.0);
            let discard = cx.button(if index.is_some() { "map-delete" } else { "map-cancel" });
            pressed = button_row(ui, [discard, cx.button("map-save").main()]);
        });
        let [is_discarded, is_saved] = [pressed[0], pressed[1] || cx.take_enter()];
        let waypoint = Waypoint { name: clean_line(&waypoint.name, NAME_CHARS_MAX), ..*waypoint };
        match *index {
            Some(index) if is_discarded => atlas.change_marks(|it| _ = it.waypoints.remove(index)),
            Some(index) if is_saved => atlas.change_marks(|it| it.waypoints[index] = waypoint),
            None if is_saved && !is_discarded => {
                atlas.change_marks(|it| it.waypoints.push(waypoint))
            }
            _ if is_discarded || cx.take_escape() => {}
            _ => return,
        }
        self.editor = None;
    }
}
