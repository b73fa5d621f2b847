//! The one seam between the engine and a game: the hooks and command handlers, and the edits that run hooks.

mod call;
mod ctx;
mod game;
mod handler;
mod health;
mod named_game;
mod overlay;
mod scope;

pub use self::{
    call::{Call, Calls},
    ctx::{Ctx, HOOK_DEPTH_MAX},
    game::{Blow, Damage, DamageKind, Game, GameFactory, ImportRules, Phase},
    handler::{Handler, LIGHT_REACH, Outcome, Progress},
    named_game::{GamePlaces, NamedGame, Opening},
    overlay::{Mods, Overlay},
    scope::Scope,
};
