//! The functions that are in force in a world.

use std::{collections::BTreeMap, rc::Rc};

use loam_protocol::Text;

use super::{files::FunctionError, parser::Statement};
use crate::level::Level;

/// Further errors are not logged until the next load.
const REPORTS_MAX: usize = 100;

#[derive(Default)]
pub(in crate::room_commands) struct Library {
    /// A function that did not compile has its first error in its place.
    by_name: BTreeMap<String, Result<Rc<Function>, FunctionError>>,
    /// In the order of their files.
    on_load: Vec<Rc<Function>>,
    /// In the order of their files.
    on_tick: Vec<Rc<Function>>,
    reported_errors: usize,
}

pub(super) struct Function {
    pub(super) name: Rc<str>,
    pub(super) statements: Vec<Rc<Statement>>,
}

impl Library {
    pub(super) fn add(&mut self, function: Function, is_on_load: bool, is_on_tick: bool) {
        let function = Rc::new(function);
        if is_on_load {
            self.on_load.push(Rc::clone(&function));
        }
        if is_on_tick {
            self.on_tick.push(Rc::clone(&function));
        }
        self.by_name.insert(function.name.to_string(), Ok(function));
    }

    pub(super) fn add_broken(&mut self, name: String, error: FunctionError) {
        self.by_name.insert(name, Err(error));
    }

    pub(super) fn get(&self, name: &str) -> Option<&Result<Rc<Function>, FunctionError>> {
        self.by_name.get(name)
    }

    pub(in crate::room_commands) fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub(in crate::room_commands) fn names(&self) -> impl ExactSizeIterator<Item = &String> {
        self.by_name.keys()
    }

    pub(super) fn on_load(&self) -> impl Iterator<Item = &Rc<Function>> {
        self.on_load.iter()
    }

    pub(super) fn on_tick(&self) -> impl Iterator<Item = &Rc<Function>> {
        self.on_tick.iter()
    }

    /// Logs an error, and shows it to operators, who in a window have no other way to see it.
    pub(in crate::room_commands) fn report_error(
        &mut self,
        level: &mut Level,
        error: FunctionError,
    ) {
        self.reported_errors += 1;
        let lines = match self.reported_errors {
            ..=REPORTS_MAX => error.to_vec(),
            count if count == REPORTS_MAX + 1 => vec![Text::key("function-faults-many")],
            _ => return,
        };
        tracing::warn!(
            "{}",
            Vec::from_iter(lines.iter().map(|line| level.translate(line))).join(" ")
        );
        level.tell_operators(&lines);
    }
}

/// `PACK:`, or nothing for one of the world's own functions.
pub(super) fn pack_of(name: &str) -> &str {
    name.find(':').map_or("", |colon| &name[..=colon])
}
