//! Text, numbers and positions in the byte-valued fields of nodes, entities, players and the world.

use loam_sim::Fields;
use loam_voxel::NodePos;

/// Numbers are kept as text, so that `loam-world inspect` shows them.
pub(crate) trait FieldsExt {
    fn text(&self, key: &str) -> Option<&str>;
    fn number(&self, key: &str) -> Option<u32> {
        self.text(key)?.parse().ok()
    }
    fn pos(&self, key: &str) -> Option<NodePos> {
        self.text(key)?.parse().ok()
    }
    fn set(&mut self, key: &str, value: impl ToString);
}

impl FieldsExt for Fields {
    fn text(&self, key: &str) -> Option<&str> {
        str::from_utf8(self.get(key)?).ok()
    }

    fn set(&mut self, key: &str, value: impl ToString) {
        self.insert(key.to_owned(), value.to_string().into_bytes());
    }
}
