//! The writes that one pass wants made.

use std::collections::HashSet;

use loam_cluster::{Section, Write};
use serde::Serialize;

/// Of two writes to one key, the first stands. Whoever still wants the other asks again in the next pass.
#[derive(Default)]
pub(super) struct Round {
    writes: Vec<Write>,
    keys: HashSet<(Section, String)>,
}

impl Round {
    pub(super) fn put(&mut self, section: Section, name: &str, entry: &impl Serialize) {
        self.put_if(section, name, entry, None);
    }

    /// The write is made only if the key that it `depends_on` has not changed either.
    pub(super) fn put_if(
        &mut self,
        section: Section,
        name: &str,
        entry: &impl Serialize,
        depends_on: Option<(Section, String)>,
    ) {
        match serde_json::to_vec(entry) {
            Ok(value) => {
                self.add(Write { section, name: name.to_owned(), value: Some(value), depends_on })
            }
            Err(cause) => tracing::error!("{name} cannot be written to etcd: {cause}"),
        }
    }

    pub(super) fn delete(&mut self, section: Section, name: &str) {
        self.add(Write { section, name: name.to_owned(), value: None, depends_on: None });
    }

    pub(super) fn into_writes(self) -> Vec<Write> {
        self.writes
    }

    fn add(&mut self, write: Write) {
        if self.keys.insert((write.section, write.name.clone())) {
            self.writes.push(write);
        }
    }
}
