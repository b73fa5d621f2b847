//! The debug screen: where the player is, and how the client and the server are doing.

use std::{collections::VecDeque, f32::consts::FRAC_PI_2};

use egui::{Align2, Context, Painter, Rect, pos2, vec2};
use loam_protocol::{Arg, Text};
use loam_voxel::NodePos;

use crate::{
    InGame,
    localizer::Localizer,
    widgets::{BRICK, CREAM, GOLD, LEAF, SMALL, SMOKE, STRAW, TextStyle, fill},
};

const SAMPLES: usize = 100;
const GRAPH: egui::Vec2 = vec2(200.0, 56.0);
const TICK_SAMPLE_SECONDS: f64 = 0.25;
/// The yaw grows to the left.
const HEADINGS: [&str; 4] = ["debug-north", "debug-west", "debug-south", "debug-east"];

#[derive(Default)]
pub(crate) struct DebugScreen {
    /// The newest first.
    frame_ms: VecDeque<f32>,
    tick_ms: VecDeque<f32>,
    tick_sampled_at: f64,
    /// When bytes received and sent were last counted, and their totals then.
    counted: (f64, [u64; 2]),
    kib_per_second: [f64; 2],
}

impl DebugScreen {
    pub(crate) fn sample(&mut self, ctx: &Context, view: &InGame<'_>) {
        let add = |samples: &mut VecDeque<f32>, sample: f32| {
            samples.push_front(sample.max(0.0));
            samples.truncate(SAMPLES);
        };
        let now = ctx.time();
        if ctx.current_pass_index() == 0 {
            add(&mut self.frame_ms, ctx.input(|input| input.unstable_dt) * 1e3);
        }
        if now - self.tick_sampled_at >= TICK_SAMPLE_SECONDS {
            self.tick_sampled_at = now;
            add(&mut self.tick_ms, view.play.screen().clock.tick_ms);
        }
        let (then, before) = self.counted;
        if now - then >= 1.0 {
            let totals = [view.traffic.received_bytes(), view.traffic.sent_bytes()];
            self.kib_per_second = [0, 1]
                .map(|way| totals[way].saturating_sub(before[way]) as f64 / 1024.0 / (now - then));
            self.counted = (now, totals);
        }
    }

    pub(crate) fn paint(&self, painter: &Painter, localizer: &Localizer, view: &InGame<'_>) {
        let mut at = pos2(6.0, 6.0);
        for line in place(localizer, view).into_iter().chain(self.load(view)) {
            at.y = TextStyle::new(SMALL, CREAM)
                .truncated(480.0)
                .write_on_strip(painter, at, Align2::LEFT_TOP, &localizer.text(&line))
                .bottom();
        }
        let graphs =
            [("debug-frame", &self.frame_ms, 1e3 / 60.0), ("debug-tick", &self.tick_ms, 50.0)];
        for (row, (key, samples, budget_ms)) in graphs.into_iter().enumerate() {
            let corner = painter.ctx().content_rect().right_top()
                + vec2(-6.0, 6.0 + row as f32 * (GRAPH.y + 26.0));
            let worst = samples.iter().copied().fold(0.0, f32::max);
            let title = Text::key(key)
                .with("mean", format!("{:.1}", mean(samples)))
                .with("worst", format!("{worst:.1}"));
            let rect = Align2::RIGHT_TOP.anchor_size(corner, GRAPH + vec2(0.0, 20.0));
            fill(painter, rect, SMOKE);
            TextStyle::new(SMALL, CREAM).truncated(GRAPH.x - 8.0).write(
                painter,
                rect.min + vec2(4.0, 2.0),
                Align2::LEFT_TOP,
                &localizer.text(&title),
            );
            paint_graph(
                painter,
                rect.with_min_y(rect.bottom() - GRAPH.y),
                samples,
                budget_ms,
                worst,
            );
        }
    }

    fn load(&self, view: &InGame<'_>) -> [Text; 6] {
        let stats = view.stats;
        let [received, sent] = self.kib_per_second.map(|rate| format!("{rate:.1}"));
        let frames_per_second = (1e3 / mean(&self.frame_ms).max(0.1)).round() as u32;
        [
            Text::key("debug-drawing")
                .with_count("fps", frames_per_second)
                .with_count("calls", stats.draw_calls)
                .with_count("quads", stats.quads),
            stats.gpu_microseconds.map_or_else(
                || Text::key("debug-gpu-untimed"),
                |times| {
                    let [main, shadows] = times.map(|it| format!("{:.1}", f64::from(it) / 1e3));
                    Text::key("debug-gpu").with("main", main).with("shadows", shadows)
                },
            ),
            Text::key("debug-blocks")
                .with_count("drawn", stats.blocks_drawn)
                .with_count("held", stats.blocks_held)
                .with_count("range", view.play.view_range()),
            Text::key("debug-memory")
                .with_count("map", view.play.block_memory_bytes() >> 20)
                .with_count("gpu", stats.gpu_bytes >> 20),
            Text::key("debug-traffic")
                .with("received", received)
                .with("sent", sent)
                .with_count("ms", view.round_trip.as_millis()),
            Text::plain(view.adapter),
        ]
    }
}

fn place(localizer: &Localizer, view: &InGame<'_>) -> Vec<Text> {
    let play = &*view.play;
    if !play.may_show_position() {
        return Vec::new();
    }
    let triple = |[x, y, z]: [i32; 3]| format!("{x}, {y}, {z}");
    let (feet, eye) = (play.pose().position, NodePos::containing(play.eye()));
    let heading = HEADINGS[(play.angles().0 / FRAC_PI_2).round() as usize % HEADINGS.len()];
    let light = play.terrain().map.light(eye).unwrap_or(loam_voxel::Light::DARK);
    let minutes = (play.screen().clock.time_of_day * 1440.0) as u32;
    let mut lines = vec![
        Text::key("debug-position")
            .with("at", format!("{:.1}, {:.1}, {:.1}", feet.x, feet.y, feet.z))
            .with("block", triple(NodePos::containing(feet).block().0.into()))
            .with_arg("heading", Arg::Key(heading.to_owned())),
        Text::key("debug-light")
            .with_count("sky", light.sky())
            .with_count("lamp", light.lamp())
            .with("time", format!("{:02}:{:02}", minutes / 60, minutes % 60)),
    ];
    let aimed = play.aim().map(|hit| (&play.terrain().def_at(hit.pos).name, hit.pos));
    lines.push(aimed.map_or(Text::key("debug-no-aim"), |(name, pos)| {
        Text::key("debug-aim")
            .with("name", localizer.item(name))
            .with("id", name)
            .with("at", triple(pos.0.into()))
    }));
    lines
}

fn mean(samples: &VecDeque<f32>) -> f32 {
    samples.iter().sum::<f32>() / samples.len().max(1) as f32
}

/// The line marks the budget.
fn paint_graph(
    painter: &Painter,
    rect: Rect,
    samples: &VecDeque<f32>,
    budget_ms: f32,
    worst_ms: f32,
) {
    let height_of = |ms: f32| {
        rect.bottom() - rect.height() * (ms / worst_ms.clamp(budget_ms * 1.5, 1e3)).min(1.0)
    };
    let width = rect.width() / SAMPLES as f32;
    for (age, &ms) in samples.iter().enumerate() {
        let right = rect.right() - age as f32 * width;
        let colour = [LEAF, GOLD, BRICK]
            [usize::from(ms > budget_ms * 1.1) + usize::from(ms > budget_ms * 2.1)];
        fill(
            painter,
            Rect::from_x_y_ranges(
                right - width..=right,
                height_of(ms).min(rect.bottom() - 1.0)..=rect.bottom(),
            ),
            colour,
        );
    }
    fill(
        painter,
        Rect::from_min_size(pos2(rect.left(), height_of(budget_ms)), vec2(rect.width(), 1.0)),
        STRAW,
    );
}
