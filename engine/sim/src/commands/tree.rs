//! Matching a line against every command's pattern.

use std::collections::BTreeSet;

use glam::DVec3;
use loam_protocol::{Completions, EntityId, Privileges, Text};

use super::argument::{Fault, FromValue, Kind, Value};
use crate::World;

/// The rest are left out until more has been typed.
const COMPLETIONS_MAX: usize = 100;

/// Who gives a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    /// `None` for the console, and for a player who is in no world.
    pub player: Option<EntityId>,
    pub privileges: Privileges,
}

impl Caller {
    pub const CONSOLE: Self = Self { player: None, privileges: Privileges::all() };
}

/// A command as it was given.
#[derive(Clone, Debug)]
pub struct Call {
    pub caller: Caller,
    /// Where the caller stands; for the console, the spawn point.
    pub origin: DVec3,
    values: Vec<(&'static str, Value)>,
}

impl Call {
    /// An argument that the pattern demands.
    pub fn get<T: FromValue>(&self, name: &str) -> Result<T, Text> {
        self.optional(name).ok_or_else(|| Text::key("command-missing").with("argument", name))
    }

    pub fn optional<T: FromValue>(&self, name: &str) -> Option<T> {
        self.values
            .iter()
            .find(|(known, _)| *known == name)
            .and_then(|(_, value)| T::from_value(value))
    }
}

/// Commands, each with a handler of type `H`. Patterns that begin alike form its branches.
pub struct Tree<H> {
    commands: Vec<Command<H>>,
}

struct Command<H> {
    params: Vec<Param>,
    needs: Privileges,
    handler: H,
}

struct Param {
    /// Empty for a fixed word.
    name: &'static str,
    kind: Kind,
    is_optional: bool,
}

impl<H> Default for Tree<H> {
    fn default() -> Self {
        Self { commands: Vec::new() }
    }
}

impl<H> Tree<H> {
    /// A pattern is fixed words, `<name:kind>` and, at the end, optional `[name:kind]`. The kinds are
    /// `position` (of a node), `point`, `node`, `item`, `player`, `texture`, `sound`, `rule`,
    /// `creature`, `colour`, `word`,
    /// `text` (the rest of the line), a choice such as `on|off`, and a range such as `1..64` or
    /// `0..1.0`. The help text has the key `help-` and the first word.
    ///
    /// # Panics
    /// If the pattern is not one.
    pub fn add(&mut self, needs: Privileges, pattern: &'static str, handler: H) {
        let param =
            |token: &'static str| match token.trim_matches(['<', '>', '[', ']']).split_once(':') {
                Some((name, kind)) => {
                    let kind = Kind::from_pattern(kind)
                        .unwrap_or_else(|| panic!("no such kind in {pattern:?}"));
                    Param { name, kind, is_optional: token.starts_with('[') }
                }
                None => Param { name: "", kind: Kind::Choice(vec![token]), is_optional: false },
            };
        self.commands.push(Command {
            params: pattern.split(' ').map(param).collect(),
            needs,
            handler,
        });
    }

    /// The same commands with their handlers wrapped, so that others can be added beside them.
    pub fn map<G>(self, wrap: impl Fn(H) -> G) -> Tree<G> {
        let wrap =
            |Command { params, needs, handler }| Command { params, needs, handler: wrap(handler) };
        Tree { commands: self.commands.into_iter().map(wrap).collect() }
    }

    /// Adds all of another tree's commands.
    pub fn append(&mut self, other: Self) {
        self.commands.extend(other.commands);
    }

    /// Whether the line's first word is that of a command here.
    pub fn knows(&self, line: &str) -> bool {
        let name = line.trim().trim_start_matches('/').split_whitespace().next();
        self.named(name.unwrap_or_default()).next().is_some()
    }

    /// The line may begin with `/`. An error is the lines that explain it. Without a `world`, the
    /// kinds that name something in one match nothing.
    pub fn parse(
        &self,
        line: &str,
        caller: Caller,
        world: Option<&World>,
    ) -> Result<(&H, Call), Vec<Text>> {
        let words: Vec<_> = line.trim().trim_start_matches('/').split_whitespace().collect();
        let name = words.first().copied().unwrap_or_default();
        let (mut faults, mut lacking) = (Vec::new(), None);
        for command in self.named(name) {
            match command.read(&words, caller, world) {
                Ok(_) if !command.is_for(caller.privileges) => {
                    return Err(vec![command.refusal(caller.privileges)]);
                }
                Err(_) if !command.is_for(caller.privileges) => lacking = Some(command),
                Ok(call) => return Ok((&command.handler, call)),
                Err(fault) => faults.push((command, fault)),
            }
        }
        let Some(furthest) = faults.iter().map(|(_, (word, _))| *word).max() else {
            let unknown = || Text::key("command-unknown").with("word", name);
            return Err(vec![lacking.map_or_else(unknown, |it| it.refusal(caller.privileges))]);
        };
        faults.retain(|(_, (word, _))| *word == furthest);
        let reason = match (&faults[..], words.get(furthest)) {
            ([(_, (_, reason))], _) => reason.clone(),
            (_, Some(word)) => Text::key("command-unexpected").with("word", word),
            (_, None) => Text::key("command-incomplete"),
        };
        let usage = |(command, _): &(&Command<H>, _)| {
            Text::key("command-usage").with("usage", command.usage())
        };
        Err([reason].into_iter().chain(faults.iter().map(usage)).collect())
    }

    /// What could stand in place of the line's last word.
    pub fn complete(&self, line: &str, caller: Caller, world: &World) -> Completions {
        let typed = line.rsplit(char::is_whitespace).next().unwrap_or_default();
        let typed = if typed.len() == line.len() { typed.trim_start_matches('/') } else { typed };
        let start = line.len() - typed.len();
        let words: Vec<_> = line[..start].trim_start_matches('/').split_whitespace().collect();
        let (mut options, mut usages) = (BTreeSet::new(), Vec::new());
        for command in self.commands.iter().filter(|command| command.is_for(caller.privileges)) {
            let Some(param) = command.param_after(&words, caller, Some(world)) else { continue };
            let found = param.kind.completions(typed, world);
            if !words.is_empty() && (!found.is_empty() || !matches!(param.kind, Kind::Choice(_))) {
                usages.push(command.usage());
            }
            options.extend(found);
        }
        let options = options.into_iter().take(COMPLETIONS_MAX).collect();
        Completions { line: line.to_owned(), start: start as u32, options, usages }
    }

    /// The first words of the commands that `privileges` allow, in alphabetical order.
    pub fn names(&self, privileges: Privileges) -> BTreeSet<&'static str> {
        self.commands
            .iter()
            .filter(|command| command.is_for(privileges))
            .map(Command::name)
            .collect()
    }

    pub fn usages(&self, name: &str) -> impl Iterator<Item = String> {
        self.named(name).map(Command::usage)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Command<H>> {
        self.commands.iter().filter(move |command| command.name().eq_ignore_ascii_case(name))
    }
}

impl<H> Command<H> {
    fn name(&self) -> &'static str {
        match &self.params[0].kind {
            Kind::Choice(words) => words[0],
            _ => "",
        }
    }

    fn is_for(&self, privileges: Privileges) -> bool {
        privileges.contains(self.needs)
    }

    fn refusal(&self, privileges: Privileges) -> Text {
        let lacking = self.needs.difference(privileges).names().join(", ");
        Text::key("command-forbidden").with("word", self.name()).with("privilege", lacking)
    }

    fn read(&self, words: &[&str], caller: Caller, world: Option<&World>) -> Result<Call, Fault> {
        let place = |world: &World| {
            caller.player.and_then(|id| world.position_of(id)).unwrap_or(world.spawn.position)
        };
        let origin = world.map(place).unwrap_or_default();
        let (mut call, mut at) = (Call { caller, origin, values: Vec::new() }, 0);
        for param in &self.params {
            if param.is_optional && at == words.len() {
                break;
            }
            let count = param.kind.word_count(words.len() - at);
            let missing =
                || (words.len(), Text::key("command-missing").with("argument", param.usage()));
            let taken = words.get(at..at + count).ok_or_else(missing)?;
            let value =
                param.kind.read(taken, origin, world).map_err(|(word, why)| (at + word, why))?;
            call.values.push((param.name, value));
            at += count;
        }
        match words.get(at) {
            Some(word) => Err((at, Text::key("command-unexpected").with("word", word))),
            None => Ok(call),
        }
    }

    /// The parameter that the next word would belong to, if `words` fit so far.
    fn param_after(&self, words: &[&str], caller: Caller, world: Option<&World>) -> Option<&Param> {
        if matches!(self.read(words, caller, world), Err((word, _)) if word < words.len()) {
            return None;
        }
        let mut taken = 0;
        self.params.iter().find(|param| {
            taken += param.kind.word_count(words.len() + 1);
            taken > words.len()
        })
    }

    fn usage(&self) -> String {
        self.params.iter().map(Param::usage).collect::<Vec<_>>().join(" ")
    }
}

impl Param {
    fn usage(&self) -> String {
        let usage = match &self.kind {
            Kind::Choice(words) => words.join("|"),
            Kind::Point { .. } => "X Y Z".to_owned(),
            _ => self.name.to_uppercase(),
        };
        if self.is_optional { format!("[{usage}]") } else { usage }
    }
}
