//! Commands that put things on players' screens.

use glam::Vec2;
use loam_commands::{Tree, WORLD};
use loam_protocol::{BarValue, Children, Form, HudElement, HudKind, Text, Widget};

use crate::{
    commands::replies::acknowledge,
    seam::{Call, Ctx, Handler, Outcome},
};

const WHITE: [u8; 3] = [255; 3];
const TITLE_SECONDS: f32 = 4.0;

pub(super) fn add_to(tree: &mut Tree<Handler>) {
    tree.add(WORLD, "title <player:audience> <text:message>", title);
    tree.add(WORLD, "title <text:message>", title);
    tree.add(WORLD, "hint <player:player> <text:message>", |ctx, call| {
        ctx.world.hint(call.get("player")?, call.get("text")?);
        acknowledge()
    });
    tree.add(WORLD, "message <player:player> <text:message>", |ctx, call| {
        ctx.world.tell(call.audience(), call.get("text")?);
        acknowledge()
    });
    tree.add(WORLD, "hud text <name:word> <x:0..1.0> <y:0..1.0> <text:message>", hud_text);
    tree.add(
        WORLD,
        "hud image <name:word> <x:0..1.0> <y:0..1.0> <texture:texture> [size:1..1024]",
        hud_image,
    );
    tree.add(
        WORLD,
        "hud bar <name:word> <x:0..1.0> <y:0..1.0> <value:0..20> <full:texture> <empty:texture>",
        hud_bar,
    );
    tree.add(WORLD, "hud waypoint <name:word> <at:point> <text:message>", hud_waypoint);
    tree.add(WORLD, "hud hotbar <name:word> <x:0..1.0> <y:0..1.0>", |ctx, call| {
        set_hud(ctx, call, HudKind::Hotbar)
    });
    tree.add(WORLD, "hud remove <name:word>", remove_hud);
    tree.add(WORLD, "form show <player:player> <text:message>", show_notice);
    tree.add(WORLD, "form close [player:player]", close_form);
}

fn title(ctx: &mut Ctx, call: &Call) -> Outcome {
    let text = HudKind::Text { text: call.get("text")?, size: 40.0, colour: WHITE };
    let element =
        HudElement { seconds: Some(TITLE_SECONDS), ..HudElement::new([0.5, 0.3], [0.0; 2], text) };
    ctx.world.set_hud(call.audience(), "title", element);
    acknowledge()
}

fn set_hud(ctx: &mut Ctx, call: &Call, kind: HudKind) -> Outcome {
    let anchor = ["x", "y"].map(|axis| call.optional(axis).unwrap_or(0.0));
    ctx.world.set_hud(
        call.audience(),
        &call.get::<String>("name")?,
        HudElement::new(anchor, [0.0; 2], kind),
    );
    acknowledge()
}

fn hud_text(ctx: &mut Ctx, call: &Call) -> Outcome {
    set_hud(ctx, call, HudKind::Text { text: call.get("text")?, size: 18.0, colour: WHITE })
}

fn hud_image(ctx: &mut Ctx, call: &Call) -> Outcome {
    let size = Vec2::splat(call.optional("size").unwrap_or(48.0));
    set_hud(ctx, call, HudKind::Image { texture: call.get("texture")?, size })
}

fn hud_bar(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (value, full, empty) =
        (BarValue::Fixed(call.get("value")?), call.get("full")?, call.get("empty")?);
    set_hud(ctx, call, HudKind::Bar { value, icons: 10, full, empty })
}

fn hud_waypoint(ctx: &mut Ctx, call: &Call) -> Outcome {
    let (position, text) = (call.get("at")?, call.get("text")?);
    set_hud(ctx, call, HudKind::Waypoint { position, text, colour: [255, 214, 92] })
}

fn remove_hud(ctx: &mut Ctx, call: &Call) -> Outcome {
    ctx.world.remove_hud(call.audience(), &call.get::<String>("name")?);
    acknowledge()
}

fn show_notice(ctx: &mut Ctx, call: &Call) -> Outcome {
    let body = Widget::Column(Children(vec![Widget::Label(call.get("text")?)]));
    let form = Form { name: "notice".to_owned(), title: Text::key("form-notice"), body };
    ctx.world.show_form(call.target_player(ctx.world)?, form, None);
    acknowledge()
}

fn close_form(ctx: &mut Ctx, call: &Call) -> Outcome {
    ctx.world.close_form(call.target_player(ctx.world)?);
    acknowledge()
}
