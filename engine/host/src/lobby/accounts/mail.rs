//! Letters that wait for registered players.

use loam_protocol::{PlayerName, Text};
use loam_store::{Letter, StoreError, Table};

use crate::lobby::records::{AnyTable, RecordTable, RecordWriter, Stored};

/// At this many, the oldest letter that has been read makes room. If none has, a new one is refused.
const INBOX_LETTERS_MAX: usize = 50;
/// The unread letters of one sender in an inbox, so that nobody can fill another's alone.
const SENDER_LETTERS_MAX: usize = 10;

/// Each inbox, oldest first, by its owner's identity.
pub(crate) struct Mail(RecordTable<Vec<Letter>>);

impl Mail {
    pub(crate) fn load(records: &RecordWriter) -> Result<Self, StoreError> {
        records.load(Table::Mail).map(Self)
    }

    pub(crate) fn deliver(&mut self, to: &PlayerName, letter: Letter) -> Result<(), Text> {
        let mut inbox = self.0.get(&to.identity()).cloned().unwrap_or_default();
        if inbox.len() >= INBOX_LETTERS_MAX
            && let Some(oldest) = inbox.iter().position(|it| it.is_read)
        {
            inbox.remove(oldest);
        }
        let waiting = inbox.iter().filter(|it| !it.is_read && it.from == letter.from).count();
        if inbox.len() >= INBOX_LETTERS_MAX || waiting >= SENDER_LETTERS_MAX {
            return Err(Text::key("mail-full").with("player", to));
        }
        inbox.push(letter);
        self.0.insert(to.identity(), inbox);
        Ok(())
    }

    pub(crate) fn unread(&self, name: &PlayerName) -> usize {
        self.0.get(&name.identity()).map_or(0, |it| it.iter().filter(|it| !it.is_read).count())
    }

    /// The new letters, which are then no longer new, or with none all of them.
    pub(crate) fn read(&mut self, name: &PlayerName) -> Vec<Letter> {
        if self.unread(name) == 0 {
            return self.0.get(&name.identity()).cloned().unwrap_or_default();
        }
        let new = self.0.edit(&name.identity()).into_iter().flatten().filter(|it| !it.is_read);
        new.map(|it| {
            it.is_read = true;
            it.clone()
        })
        .collect()
    }

    /// Returns how many letters have gone.
    pub(crate) fn discard(&mut self, name: &PlayerName, goes: impl Fn(&Letter) -> bool) -> usize {
        let mut inbox = self.0.remove(&name.identity()).unwrap_or_default();
        let count = inbox.extract_if(.., |it| goes(it)).count();
        if !inbox.is_empty() {
            self.0.insert(name.identity(), inbox);
        }
        count
    }
}

impl Stored for Mail {
    fn visit_tables(&mut self, visit: &mut dyn FnMut(&mut dyn AnyTable)) {
        visit(&mut self.0);
    }
}
