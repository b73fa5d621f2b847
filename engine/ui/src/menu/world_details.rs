//! One world's picture and seed, and its copies and backups.

use std::path::PathBuf;

use egui::{Color32, ColorImage, Id, Rect, TextureHandle, TextureOptions, Ui, vec2};
use loam_protocol::Text;

use super::{Page, ages::ago};
use crate::{
    Command, Listings, WorldEntry,
    context::ScreenContext,
    widgets::{
        CREAM, Panel, STRAW, WELL, button_row, fill, list, paragraph, picture, short_row,
        step_choice,
    },
};

const MADE: [&str; 4] =
    ["worlds-made-now", "worlds-made-minutes", "worlds-made-hours", "worlds-made-days"];
const PICTURE_POINTS: [f32; 2] = [256.0, 144.0];

pub(super) struct DetailsPage {
    pub(super) dir: PathBuf,
    pub(super) backup: usize,
}

impl DetailsPage {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        listings: &Listings<'_>,
    ) -> Option<Page> {
        let Some(chosen) = listings.worlds.iter().position(|it| it.dir == self.dir) else {
            return Some(Page::WORLDS);
        };
        let (world, mut next) = (&listings.worlds[chosen], None);
        step_choice(ui, &mut self.backup, world.backups.len());
        Panel::new("world details", 520.0).titled(world.name.clone()).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                let (_, rect) = ui.allocate_space(PICTURE_POINTS.into());
                paint_picture(ui, world, rect);
                ui.vertical(|ui| show_seed(ui, cx, world));
            });
            list(ui, 106.0, world.backups.is_empty().then(|| cx.tr("worlds-no-backups")), |ui| {
                for (index, &(id, age)) in world.backups.iter().enumerate() {
                    let key = if id.is_manual { "worlds-backup" } else { "worlds-daily-backup" };
                    let name = cx.text(&Text::key(key).with_count("number", id.number));
                    let age = cx.text(&ago(MADE, age));
                    if short_row(ui, index == self.backup, [(&name, CREAM), (&age, STRAW)])
                        .clicked()
                    {
                        self.backup = index;
                    }
                }
            });
            let backup = world.backups.get(self.backup).map(|&(id, _)| id);
            let restore = cx.button("worlds-restore").enabled_if(backup.is_some());
            let [back_up, restore] = button_row(ui, [cx.button("worlds-back-up"), restore]);
            let [copy, back] =
                button_row(ui, ["worlds-copy", "button-back"].map(|it| cx.button(it)));
            if back_up {
                cx.send(Command::BackUpWorld(self.dir.clone()));
            } else if copy || restore {
                let key = if copy { "worlds-copy-name" } else { "worlds-restored-name" };
                let name = cx.text(&Text::key(key).with("name", &world.name));
                cx.send(Command::CopyWorld {
                    dir: self.dir.clone(),
                    backup: backup.filter(|_| restore),
                    name,
                });
                next = Some(Page::WORLDS);
            } else if back || cx.take_escape() {
                next = Some(Page::Worlds { chosen });
            }
        });
        next
    }
}

fn show_seed(ui: &mut Ui, cx: &ScreenContext<'_>, world: &WorldEntry) {
    let Some(seed) = &world.seed else { return };
    paragraph(ui, &cx.tr("worlds-seed"), STRAW);
    paragraph(ui, seed, CREAM);
    if cx.button("worlds-copy-seed").show_sized(ui, vec2(200.0, 32.0)) {
        ui.ctx().copy_text(seed.clone());
    }
}

/// The view with which the world was last left.
pub(super) fn paint_picture(ui: &Ui, world: &WorldEntry, rect: Rect) {
    let Some(image) = &world.picture else { return fill(ui.painter(), rect, WELL) };
    let id = Id::unique(("world picture", &world.dir));
    let kept =
        ui.ctx().data(|data| data.get_temp::<(std::sync::Arc<image::RgbImage>, TextureHandle)>(id));
    let kept = kept.filter(|(old, _)| std::sync::Arc::ptr_eq(old, image));
    let (_, texture) = kept.unwrap_or_else(|| {
        let pixels = ColorImage::from_rgb([image.width() as usize, image.height() as usize], image);
        let made = (image.clone(), ui.ctx().load_texture("world", pixels, TextureOptions::LINEAR));
        ui.ctx().data_mut(|data| data.insert_temp(id, made.clone()));
        made
    });
    picture(ui.painter(), texture.id(), rect, Color32::WHITE);
}
