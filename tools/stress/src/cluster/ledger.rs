//! Notes in a world, each one node, by which what was reported saved is found again.
//!
//! A world is of one tick, so one that has a note has all that happened before it too.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use loam_store::Store;
use loam_voxel::NodePos;

use super::site::Reply;
use crate::crash::mark;

/// The notes lie above the mark of `crash`, in its four blocks.
const EDGE: usize = 32;
const NOTES_MAX: usize = EDGE * EDGE * 11;
const PARAM2: u8 = 7;

#[derive(Default)]
pub(super) struct Ledger {
    written: usize,
    saved: Vec<usize>,
}

impl Ledger {
    /// A new note, and the command that writes it.
    pub(super) fn next(&mut self) -> Result<(usize, String)> {
        ensure!(self.written < NOTES_MAX, "the world has no room for more notes");
        self.written += 1;
        Ok((
            self.written - 1,
            format!("setnode {} loam:stone {PARAM2}", place(self.written - 1)).replace(',', " "),
        ))
    }

    /// Returns whether the reply reports the note saved.
    pub(super) fn settle(&mut self, note: usize, reply: &Reply) -> bool {
        let is_saved = reply.as_ref().is_ok_and(|it| it.lines().last() == Some("saved"));
        self.saved.extend(is_saved.then_some(note));
        is_saved
    }

    /// For a note that was not reported saved, and must not be lost all the same.
    pub(super) fn expect(&mut self, note: usize) {
        self.saved.push(note);
    }

    pub(super) fn saved(&self) -> usize {
        self.saved.len()
    }

    pub(super) fn verify(&self, dir: &Path) -> Result<()> {
        let store = Store::open_to_read(dir)?;
        for &note in &self.saved {
            ensure!(has_note(&store, note)?, "note {note} was reported saved, and is not there");
        }
        Ok(())
    }
}

pub(super) fn has_note(store: &Store, note: usize) -> Result<bool> {
    let stored =
        store.read_block(place(note).block())?.context("a block of the notes is missing")?;
    Ok(stored.block.node(place(note).local()).param2 == PARAM2)
}

fn place(note: usize) -> NodePos {
    let [x, z, y] = [note % EDGE, note / EDGE % EDGE, note / EDGE / EDGE].map(|it| it as i32);
    mark().min().offset(x - 15, y + 1, z - 15)
}
