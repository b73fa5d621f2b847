//! From the text of function files to a library, a share in each tick.

use std::{collections::BTreeSet, rc::Rc};

use loam_commands::WORLD;
use loam_protocol::{CHAT_CHARS_MAX, Text, clean_line};

use super::{
    files::{FunctionError, FunctionFile, FunctionFiles, error_at},
    library::{Function, Library, pack_of},
    parser::Parser,
};
use crate::level::Level;

/// A longer file is refused.
const LINES_PER_FILE_MAX: usize = 2048;
/// A reload goes on in the next tick once it has read this many lines.
const LINES_PER_TICK_MAX: usize = 256;

pub(in crate::room_commands) struct Compiler {
    files: std::vec::IntoIter<FunctionFile>,
    names: BTreeSet<String>,
    library: Library,
    errors: Vec<FunctionError>,
}

impl Compiler {
    pub(in crate::room_commands) fn new(
        FunctionFiles { files, errors, .. }: FunctionFiles,
    ) -> Self {
        let names = files.iter().map(|file| file.name.clone()).collect();
        Self { files: files.into_iter(), names, library: Library::default(), errors }
    }

    /// Does a tick's share, and returns whether that was the last.
    pub(in crate::room_commands) fn advance(&mut self, parser: &Parser, level: &Level) -> bool {
        let mut lines = 0;
        while lines < LINES_PER_TICK_MAX
            && let Some(file) = self.files.next()
        {
            lines += file.text.lines().count();
            self.compile(parser, level, file);
        }
        self.files.len() == 0
    }

    pub(in crate::room_commands) fn finish(self) -> (Library, Vec<FunctionError>) {
        (self.library, self.errors)
    }

    fn compile(
        &mut self,
        parser: &Parser,
        level: &Level,
        FunctionFile { name, path, text }: FunctionFile,
    ) {
        let (path, earlier_errors) = (Rc::<str>::from(path), self.errors.len());
        let (mut statements, mut is_on_load, mut is_on_tick) = (Vec::new(), false, false);
        for (number, text) in (1..).zip(text.lines()) {
            let mut refuse = |cause| self.errors.push(error_at(&path, Some(number), cause));
            let text = clean_line(text, usize::MAX);
            if number > LINES_PER_FILE_MAX {
                refuse(Text::key("function-lines-many").with("max", LINES_PER_FILE_MAX));
                break;
            } else if text.is_empty() || text.starts_with('#') {
            } else if text.eq_ignore_ascii_case("@load") {
                is_on_load = true;
            } else if text.eq_ignore_ascii_case("@tick") {
                is_on_tick = true;
            } else if text.starts_with('@') {
                refuse(Text::key("function-bad-tag").with("word", text));
            } else if text.chars().count() > CHAT_CHARS_MAX {
                refuse(Text::key("function-line-long").with("max", CHAT_CHARS_MAX));
            } else {
                let parsed =
                    parser.parse(level, &text, WORLD.into(), Some((Rc::clone(&path), number)));
                let linked =
                    parsed.map_err(|mut lines| lines.swap_remove(0)).and_then(|mut statement| {
                        statement.link(pack_of(&name), |name| self.names.contains(name))?;
                        Ok(statement)
                    });
                match linked {
                    Ok(statement) => statements.push(Rc::new(statement)),
                    Err(cause) => refuse(cause),
                }
            }
        }
        match self.errors.get(earlier_errors) {
            Some(first) => self.library.add_broken(name, first.clone()),
            None => {
                self.library.add(Function { name: name.into(), statements }, is_on_load, is_on_tick)
            }
        }
    }
}
