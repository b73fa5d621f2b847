//! What is said about a stack that the pointer is on.

use loam_items::{ItemRegistry, Stack};
use loam_protocol::Text;

use crate::localizer::Localizer;

/// Further traits are left out.
const TRAITS_MAX: usize = 16;

/// Its name, and the lines under that: its traits, each rating that the game has words for, and its wear.
pub(super) fn describe(
    localizer: &Localizer,
    items: &ItemRegistry,
    stack: &Stack,
) -> (String, String) {
    let title =
        Text::title_of(stack).and_then(|it| localizer.text(&it).lines().next().map(str::to_owned));
    let def = items.def(stack.kind());
    let traits = stack.traits().take(TRAITS_MAX).map(|(name, level)| {
        format!("{} {}", localizer.named("trait", &name.replace(':', "-")), Stack::numeral(level))
    });
    let groups = def.into_iter().flat_map(|it| it.groups.keys());
    let ratings = groups.filter_map(|group| localizer.rating(group, items.rating_of(stack, group)));
    // Only a new tool shows 100, and no tool 0.
    let percent = (u32::from(u16::MAX - stack.wear) * 100 / u32::from(u16::MAX)).max(1);
    let wear = (stack.wear > 0 || def.is_some_and(|it| it.uses > 0))
        .then(|| localizer.text(&Text::key("slot-condition").with_count("percent", percent)));
    let lines = traits.chain(localizer.about_item(stack.kind())).chain(ratings).chain(wear);
    (title.unwrap_or_else(|| localizer.item(stack.kind())), Vec::from_iter(lines).join("\n"))
}
