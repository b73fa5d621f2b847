//! The part of the HUD that shows experience, status effects and the second hand.

use loam_items::ItemLook;
use loam_protocol::{BarValue, HudElement, HudKind, Text};
use loam_sim::{Player, World};

use crate::{
    gear::{effects, second_hand},
    progress::experience,
    util::hud::PLAIN_COLOUR,
};

const BAR_ICONS: u8 = 21;

pub(super) fn elements(
    world: &World,
    player: &Player,
    survives: bool,
) -> Vec<(String, HudElement)> {
    let mut all = Vec::new();
    let mut add = |name: &str, anchor, offset, kind| {
        all.push((name.to_owned(), HudElement::new(anchor, offset, kind)))
    };
    let (level, progress) = (experience::level(player), experience::progress(player));
    if survives && (level > 0 || progress > 0.0) {
        let value = BarValue::Fixed((progress * f32::from(2 * BAR_ICONS)) as u16);
        let [full, empty] = ["experience.png", "experience_empty.png"].map(str::to_owned);
        add(
            "experience",
            [0.5, 1.0],
            [0.0, -56.0],
            HudKind::Bar { value, icons: BAR_ICONS, full, empty },
        );
        let text = Text::plain(level.to_string());
        add(
            "level",
            [0.5, 1.0],
            [0.0, -70.0],
            HudKind::Text { text, size: 17.0, colour: [150, 240, 220] },
        );
    }
    for (row, (name, seconds)) in (0_u8..12).zip(effects::active(player)) {
        let kind = HudKind::Text {
            text: effects::caption(name, seconds),
            size: 15.0,
            colour: PLAIN_COLOUR,
        };
        add(&format!("effect_{row}"), [1.0, 0.5], [-90.0, f32::from(row) * 22.0 - 40.0], kind);
    }
    let def = second_hand::held(player).and_then(|it| world.registry.items.def(it.kind()));
    if let Some(ItemLook::Picture(texture)) = def.map(|it| &it.look) {
        let is_raised = second_hand::raised(world, player).is_some();
        let (offset, size) =
            if is_raised { ([-250.0, -130.0], 384.0) } else { ([-220.0, -30.0], 32.0) };
        let kind = HudKind::Image { texture: texture.clone(), size: [size; 2].into() };
        add("arm", [0.5, 1.0], offset, kind);
    }
    all
}
