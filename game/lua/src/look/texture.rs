//! Texture modifiers, as recipes.

use loam_media::{PICTURE_EXTENSIONS, Recipe, Step};

use super::{
    colour::{colour, opaque},
    number, numbers, split, unescape,
};

/// A longer or deeper texture shows the placeholder.
const TEXT_BYTES_MAX: usize = 64 << 10;
const DEPTH_MAX: u32 = 24;
/// No media file has these names.
const TOO_COMPLEX: &str = "a texture that is too long or too deeply nested";
pub(super) const BLANK: &str = "blank.png";

/// The engine's name for a texture. The empty one stays empty.
pub(crate) fn picture_name(text: &str) -> String {
    if text.is_empty() { String::new() } else { recipe(text).to_name() }
}

pub(super) fn recipe(text: &str) -> Recipe {
    if text.len() > TEXT_BYTES_MAX { Recipe::File(TOO_COMPLEX.to_owned()) } else { parse(text, 0) }
}

fn parse(text: &str, depth: u32) -> Recipe {
    if depth > DEPTH_MAX {
        return Recipe::File(TOO_COMPLEX.to_owned());
    }
    let mut steps = Vec::new();
    for layer in layers(text).map(str::trim).filter(|it| !it.is_empty()) {
        match (layer.strip_prefix('['), layer.strip_prefix('(').and_then(|it| it.strip_suffix(')')))
        {
            (Some(modifier), _) => add_modifier(modifier, depth, &mut steps).unwrap_or_else(|| {
                steps.push(Step::Over(Recipe::File(format!(
                    "the modifier [{}",
                    &modifier[..modifier.floor_char_boundary(40)]
                ))));
            }),
            (_, Some(group)) => steps.push(Step::Over(parse(group, depth + 1))),
            _ if PICTURE_EXTENSIONS.iter().any(|it| layer.ends_with(it)) => {
                steps.push(Step::Over(Recipe::File(layer.to_owned())))
            }
            _ => steps.push(Step::Over(Recipe::File(format!("{layer}.png")))),
        }
    }
    match &mut steps[..] {
        [] => Recipe::File(BLANK.to_owned()),
        [Step::Over(only)] => std::mem::replace(only, Recipe::Steps(Vec::new())),
        _ => Recipe::Steps(steps),
    }
}

/// Splits at each `^` that is neither escaped nor in brackets.
fn layers(text: &str) -> impl Iterator<Item = &str> {
    let (mut is_escaped, mut depth) = (false, 0);
    text.split(move |next| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && next == '\\';
        depth += if was_escaped { 0 } else { i32::from(next == '(') - i32::from(next == ')') };
        !was_escaped && next == '^' && depth <= 0
    })
}

/// `None` if there is no such modifier, or it lacks an argument.
fn add_modifier(text: &str, depth: u32, steps: &mut Vec<Step>) -> Option<()> {
    if let Some(turns) = text.strip_prefix("transform") {
        steps.push(transform(turns));
        return Some(());
    } else if let Some(faces) = text.strip_prefix("inventorycube{") {
        let mut faces = faces.split('{').map(|it| parse(&it.replace('&', "^"), depth + 1));
        steps.push(Step::Cube(Box::new([faces.next()?, faces.next()?, faces.next()?])));
        return Some(());
    }
    let (name, rest) = text.split_once(':').unwrap_or((text, ""));
    let inner = |text: &str| parse(&unescape(text), depth + 1);
    let size = |text| numbers(text, 'x').map(|it| it as u32);
    let place = |text| numbers(text, ',').map(|it| it as i32);
    let step = match (name, &Vec::from_iter(split(rest, ':'))[..]) {
        ("combine", [whole, parts @ ..]) => {
            let parts = parts
                .iter()
                .filter_map(|it| it.split_once('='))
                .filter(|(_, file)| !file.is_empty());
            steps.push(Step::Canvas(size(whole)));
            steps.extend(parts.map(|(at, file)| Step::Blit(place(at), inner(file))));
            return Some(());
        }
        ("crack" | "cracko", [tiles @ .., frames, stage]) if number(stage) >= 0.0 => Step::Stamp {
            column: Recipe::File("crack_anylength.png".to_owned()),
            stage: number(stage) as u32,
            tiles: tiles.first().map_or(1, |it| number(it) as u32),
            frames: number(frames) as u32,
            keeps_holes: name == "cracko",
        },
        ("crack" | "cracko", _) => return Some(()),
        ("resize", [to, ..]) => Step::Resize(size(to)),
        ("opacity", [share, ..]) => Step::Opacity(number(share) as u8),
        ("invert", [channels, ..]) => {
            Step::Invert(['r', 'g', 'b', 'a'].map(|it| channels.contains(it)))
        }
        ("brighten", _) => Step::Brighten,
        ("noalpha", _) => Step::Opaque,
        ("makealpha", [key, ..]) => Step::KeyOut(numbers(key, ',').map(|it| it as u8)),
        ("fill", [whole, fill]) => Step::Fill([0; 2], size(whole), colour(fill)?),
        ("fill", [whole, at, fill]) => Step::Fill(place(at), size(whole), colour(fill)?),
        ("lowpart", [percent, _, ..]) => {
            Step::LowPart(number(percent) as u8, inner(&rest[percent.len() + 1..]))
        }
        ("verticalframe", [count, frame, ..]) => {
            let count = (number(count) as u32).max(1);
            Step::Cell([1, count], [0, (number(frame) as u32).min(count - 1)])
        }
        ("sheet", [grid, at, ..]) => Step::Cell(size(grid), place(at).map(|it| it.max(0) as u32)),
        ("mask", _) => Step::Mask(inner(rest)),
        ("overlay", _) => Step::Overlay(inner(rest)),
        ("hardlight", _) => Step::HardLight(inner(rest)),
        ("png", _) => Step::Embedded(rest.to_owned()),
        // A colour that cannot be read changes nothing.
        ("colorize" | "multiply" | "screen", [first, ..]) if colour(first).is_none() => {
            return Some(());
        }
        ("multiply", [by, ..]) => Step::Multiply(opaque(colour(by)?)),
        ("screen", [by, ..]) => Step::Screen(opaque(colour(by)?)),
        ("colorize", [to, "alpha"]) => {
            steps.push(Step::Towards(opaque(colour(to)?), 255));
            Step::Opacity(colour(to)?[3])
        }
        ("colorize", [to, ratio @ ..]) => {
            let ratio = ratio.first().filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
            Step::Towards(opaque(colour(to)?), ratio.map_or(colour(to)?[3], |it| number(it) as u8))
        }
        ("colorizehsl", [hue]) => Step::SetHsl([number(hue), 50.0, 0.0]),
        ("colorizehsl", _) => Step::SetHsl(numbers(rest, ':')),
        ("hsl", _) => Step::ShiftHsl(numbers(rest, ':')),
        ("contrast", _) => {
            Step::Contrast(numbers(rest, ':').map(|it| (it / 127.0).clamp(-1.0, 1.0)))
        }
        _ => return None,
    };
    steps.push(step);
    Some(())
}

/// Numbers and names, one after another, as one step.
fn transform(text: &str) -> Step {
    const NAMES: [(&str, u8); 6] =
        [("I", 0), ("R90", 1), ("R180", 2), ("R270", 3), ("FX", 4), ("FY", 6)];
    let text = text.trim_start_matches(':').to_ascii_uppercase();
    let (mut is_mirrored, mut turns) = (false, 0);
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let named =
            NAMES.into_iter().find_map(|(name, number)| Some((rest.strip_prefix(name)?, number)));
        let Some((after, number)) =
            named.or_else(|| first.to_digit(8).map(|it| (&rest[1..], it as u8)))
        else {
            break;
        };
        // Mirroring up and down is mirroring left and right, and half a turn.
        if number >= 4 {
            (is_mirrored, turns) = (!is_mirrored, 4 - turns);
        }
        turns = (turns + number) % 4;
        rest = after;
    }
    Step::Turn(is_mirrored, turns)
}
