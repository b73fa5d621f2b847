//! Earning advancements. Each can be earned at any time; the tree only says where it is listed.

use loam_protocol::{Arg, EntityId, HudElement, HudKind, Sound, SoundPlace, Text};
use loam_sim::{Audience, Player, World};
use rustc_hash::FxHashSet;

use super::mode::Mode;
use crate::{
    content::{Advancement, Catalog},
    progress::{experience, stats},
    util::FieldsExt,
};

pub(crate) struct Advancements {
    /// Each with the player's field that says that it has been earned.
    all: Vec<(Advancement, String)>,
}

/// `part` is `advancement` for its title, or `task` for what it asks.
pub(super) fn words(part: &str, advancement: &Advancement) -> Arg {
    Arg::Key(format!("{part}-{}", advancement.name.replace(':', "-")))
}

impl Advancements {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        let with_field = |it: &Advancement| (it.clone(), format!("earned:{}", it.name));
        Self { all: catalog.advancements.iter().map(with_field).collect() }
    }

    /// Each, with whether the player has earned it.
    pub(super) fn of<'a>(
        &'a self,
        player: &'a Player,
    ) -> impl Iterator<Item = (&'a Advancement, bool)> {
        self.all.iter().map(|(it, field)| (it, player.fields.contains_key(field)))
    }

    /// Awards one at most, so that each is seen.
    pub(crate) fn check(&self, world: &mut World, id: EntityId) {
        let Some(player) =
            world.player(id).filter(|it| it.is_present() && Mode::of(it) == Mode::Survival)
        else {
            return;
        };
        let carried = FxHashSet::from_iter(
            player.inventory().lists().flat_map(|(_, slots)| slots).flatten().map(|it| it.kind()),
        );
        let is_due = |(it, field): &&(Advancement, String)| {
            it.has.iter().all(|item| carried.contains(item.as_str()))
                && !player.fields.contains_key(field)
                && it.counts.iter().all(|(name, count)| stats::get(player, name) >= *count)
        };
        let Some((earned, field)) = self.all.iter().find(is_due) else { return };
        let (place, day) = (player.body.eye(), crate::util::WorldExt::today(world));
        if let Some(player) = world.player_mut(id) {
            player.fields.set(field, day);
        }
        let text = Text::key("advancement-earned").with_arg("name", words("advancement", earned));
        let banner = HudElement::new(
            [0.5, 0.2],
            [0.0; 2],
            HudKind::Text { text, size: 16.0, colour: [246, 205, 94] },
        );
        world.set_hud(
            Audience::Player(id),
            "advancement",
            HudElement { seconds: Some(4.0), ..banner },
        );
        world.play_sound(Some(id), Sound::new("goal", SoundPlace::Local));
        experience::earn(world, id, earned.experience.into(), place);
    }
}
