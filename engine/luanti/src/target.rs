//! Which kind of game the new world is for.

use loam_sim::Fields;

use crate::LuaGame;

#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    /// The program's own game.
    StandIns,
    Lua(&'a dyn LuaGame),
}

impl Target<'_> {
    pub(crate) fn is_lua(self) -> bool {
        matches!(self, Self::Lua(_))
    }

    /// The name of the field that holds a mod's key.
    pub(crate) fn field_key(self, key: &[u8]) -> String {
        match self {
            Self::StandIns => String::from_utf8_lossy(key).into_owned(),
            Self::Lua(game) => game.field_key(key),
        }
    }

    /// Only a Lua game's lists have a width, which is among their owner's fields.
    pub(crate) fn keep_width(self, list: &str, width: u32, fields: &mut Fields) {
        if let (Self::Lua(game), 1..) = (self, width) {
            fields.insert(game.width_key(list), width.to_string().into_bytes());
        }
    }
}
