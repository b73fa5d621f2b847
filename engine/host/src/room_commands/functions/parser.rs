//! From a line of text to a statement that is ready to run.

use std::{cell::Cell, rc::Rc};

use loam_commands::{Draft, Permit, THEN, Tree, without_own_prefix};
use loam_protocol::Text;
use loam_sim::commands::Clause;

use crate::{
    level::Level,
    room_commands::handler::{CALLEE, Handler},
};

pub(in crate::room_commands) struct Parser {
    tree: Tree<Handler>,
    /// The commands that mean something else in a function or after `execute`.
    script_tree: Tree<Handler>,
    /// Those that a game can replace, which `loam:` still reaches.
    own_tree: Tree<Handler>,
}

/// One command, after any clauses of `execute`.
pub(in crate::room_commands) struct Statement {
    parts: Vec<(Handler, Draft)>,
    /// `None` if the statement was typed.
    location: Option<Location>,
    has_reported_error: Cell<bool>,
}

/// A function's file, and a line number in it.
pub(super) type Location = (Rc<str>, usize);

impl Parser {
    pub(in crate::room_commands) fn new(
        tree: Tree<Handler>,
        script_tree: Tree<Handler>,
        own_tree: Tree<Handler>,
    ) -> Self {
        Self { tree, script_tree, own_tree }
    }

    pub(in crate::room_commands) fn tree(&self) -> &Tree<Handler> {
        &self.tree
    }

    /// A line of a function has a `location`.
    pub(in crate::room_commands) fn parse(
        &self,
        level: &Level,
        text: &str,
        permit: Permit,
        location: Option<Location>,
    ) -> Result<Statement, Vec<Text>> {
        let (world, mut parts, mut text) = (&level.sim.world, Vec::new(), text.to_owned());
        let mut is_scripted = location.is_some();
        loop {
            let own = without_own_prefix(&text).map(str::to_owned);
            let is_own = own.is_some();
            text = own.unwrap_or(text);
            let tree = if is_own && self.own_tree.knows(&text) {
                &self.own_tree
            } else if is_scripted && self.script_tree.knows(&text) {
                &self.script_tree
            } else {
                &self.tree
            };
            let parsed = match location {
                Some(_) => tree.draft_for_later(&text, permit, world),
                None => tree.draft(&text, permit, world),
            };
            let (handler, mut draft) = parsed.map_err(|lines| match &lines[0] {
                Text::Key(key, _) if location.is_some() && key == "command-forbidden" => {
                    not_in_functions(&text)
                }
                _ => lines,
            })?;
            if is_scripted && matches!(handler, Handler::Lobby(_)) {
                return Err(not_in_functions(&text));
            }
            let rest = draft.take_text(THEN);
            let is_run = matches!(handler, Handler::Clause(Clause::Run));
            if !is_run {
                parts.push((handler.clone(), draft));
            }
            let Some(rest) = rest else {
                return Ok(Statement { parts, location, has_reported_error: Cell::new(false) });
            };
            (text, is_scripted) = (if is_run { rest } else { format!("execute {rest}") }, true);
        }
    }
}

impl Statement {
    pub(in crate::room_commands) fn parts(&self) -> &[(Handler, Draft)] {
        &self.parts
    }

    pub(super) fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// Notes that an error of this statement is being reported, and returns whether that is the first.
    pub(super) fn is_first_error(&self) -> bool {
        !self.has_reported_error.replace(true)
    }

    /// Gives each function that the statement calls its full name. One of its own `pack` needs no `PACK:`.
    pub(in crate::room_commands) fn link(
        &mut self,
        pack: &str,
        exists: impl Fn(&str) -> bool,
    ) -> Result<(), Text> {
        for name in self.parts.iter_mut().filter_map(|(_, draft)| draft.text_mut(CALLEE)) {
            let mut meanings =
                [pack, ""].into_iter().map(|it| format!("{it}{}", name.to_lowercase()));
            let found = meanings.find(|it| exists(it));
            *name = found.ok_or_else(|| Text::key("function-unknown").with("word", &name))?;
        }
        Ok(())
    }
}

fn not_in_functions(command: &str) -> Vec<Text> {
    let word = command.trim_start_matches('/').split(' ').next().unwrap_or_default();
    vec![Text::key("function-barred").with("word", word)]
}
