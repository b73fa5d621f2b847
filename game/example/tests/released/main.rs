//! Prospector: dig into the rock, and score a point for each nugget that you find.
//!
//! This is a whole server. The usual client plays it, since a server sends its content:
//! `tools/run cargo run -p loam-example -- --world quarry`, then `tools/run play --connect localhost`.

use std::{borrow::Cow, io::Cursor, path::Path, process::ExitCode};

use image::{ImageFormat, Rgb, RgbImage};
use loam_items::{DigRule, ItemDef};
use loam_mapgen::Dressing;
use loam_protocol::{Bone, EntityId, HudElement, HudKind, Model, ModelBox, Text};
use loam_sim::{Audience, Content, Ctx, Game, GameFactory, World};
use loam_voxel::{Node, NodeDef, NodePos, Tile};

const ROCK: &str = "prospector:rock";
const NUGGET: &str = "prospector:nugget";
const CLAY: &str = "prospector:clay";

fn main() -> ExitCode {
    loam_server::main(Prospector)
}

struct Prospector;

impl GameFactory for Prospector {
    fn modes(&self) -> &[&str] {
        &["prospecting"]
    }

    fn make(&self, _mode: &str, _world: &Path) -> Result<Box<dyn Game>, String> {
        Ok(Box::new(Self))
    }
}

impl Game for Prospector {
    fn content(&self) -> Content {
        let node = |name: &str, texture: &str| NodeDef {
            name: name.to_owned(),
            tiles: vec![Tile::new(texture)],
            groups: [("soft".to_owned(), 1)].into(),
            ..NodeDef::default()
        };
        // The item with no name is the bare hand.
        let digs = vec![DigRule { group: "soft".to_owned(), seconds: vec![0.3] }];
        let pillar = ModelBox {
            from: [-4.0, 0.0, -4.0].into(),
            size: [8.0, 28.0, 8.0].into(),
            ..ModelBox::default()
        };
        let bones = vec![Bone { boxes: vec![pillar], ..Bone::default() }];
        let colours = [
            ("rock.png", [150, 130, 110]),
            ("gold.png", [250, 200, 50]),
            ("clay.png", [90, 120, 170]),
        ];
        Content {
            nodes: vec![
                node(ROCK, "rock.png"),
                node(CLAY, "clay.png"),
                NodeDef { glow: 10, ..node(NUGGET, "gold.png") },
            ],
            items: vec![ItemDef { digs, ..ItemDef::default() }],
            models: vec![Model {
                name: "player".to_owned(),
                texture_size: [64; 2],
                bones,
                clips: Vec::new(),
            }],
            skins: vec!["clay.png".to_owned()],
            media: colours.map(|(name, colour)| (name.to_owned(), speckled(colour))).into(),
            dressing: Dressing {
                stone: ROCK.to_owned(),
                water: CLAY.to_owned(),
                ..Dressing::default()
            },
            ..Content::default()
        }
    }

    fn on_joined(&self, ctx: &mut Ctx, player: EntityId, _is_new: bool) {
        ctx.world.tell(Audience::Player(player), Text::plain("Dig, and look out for gold."));
        add_points(ctx.world, player, 0);
    }

    fn on_dug(&self, ctx: &mut Ctx, digger: Option<EntityId>, pos: NodePos, node: Node) {
        let (Some(player), Some(nugget)) = (digger, ctx.world.content_id(NUGGET)) else { return };
        let beneath = pos.offset(0, -1, 0);
        if node.content == nugget {
            add_points(ctx.world, player, 1);
        } else if ctx.world.node(beneath) != Node::AIR && ctx.world.rng.u8(..4) == 0 {
            ctx.set_node(beneath, Node::new(nugget));
        }
    }
}

/// Hooks take `&self`, so the score lives in the player's fields, where it is saved.
fn add_points(world: &mut World, player: EntityId, points: u32) -> Option<()> {
    let field = world.player_mut(player)?.fields.entry("score".to_owned()).or_default();
    let score = field[..].try_into().map_or(0, u32::from_le_bytes) + points;
    *field = score.to_le_bytes().to_vec();
    let text = Text::plain(format!("Nuggets: {score}"));
    let line = HudKind::Text { text, size: 24.0, colour: [250, 200, 50] };
    world.set_hud(
        Audience::Player(player),
        "score",
        HudElement::new([0.5, 0.0], [0.0, 30.0], line),
    );
    Some(())
}

/// A PNG file. A larger game embeds its own with `include_bytes!`.
fn speckled(colour: [u8; 3]) -> Cow<'static, [u8]> {
    let pixel =
        |x: u32, y: u32| Rgb(colour.map(|it| it - ((x * x * 7 + y * 13 + x * y) % 5 * 6) as u8));
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_fn(16, 16, pixel)
        .write_to(&mut file, ImageFormat::Png)
        .expect("it is in memory");
    file.into_inner().into()
}

#[cfg(test)]
mod tests;
