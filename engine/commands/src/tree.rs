//! Matching a line against every command's pattern.

use std::collections::BTreeSet;

use loam_protocol::{Arg, Completions, Privileges, Text};

use crate::{
    Arguments, Draft, PatternError, Permit, THEN, Vocabulary,
    kind::{Kind, ParseContext},
    pattern::Pattern,
    permit::begins,
    vocabulary::NoWorld,
    words::{WordError, command_name, split_words},
};

/// Further completions are left out until more has been typed.
const COMPLETIONS_MAX: usize = 100;

/// Commands, each with a handler of type `H`. Patterns that begin alike form its branches.
#[derive(Clone)]
pub struct Tree<H> {
    commands: Vec<Command<H>>,
}

/// A tree as plain data, which another thread can parse with: see [`Tree::grammar`].
pub type Grammar = Tree<CommandId>;

/// Names a command of the tree that a [`Grammar`] was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommandId(usize);

/// A kind of handler that can be made from a function or a closure, which [`Tree::add`] then takes.
pub trait FromClosure {
    /// What the handler acts on.
    type Context<'a>;
    type Call;
    type Output;

    fn from_closure(
        run: impl Fn(&mut Self::Context<'_>, &Self::Call) -> Self::Output + 'static,
    ) -> Self;
}

#[derive(Clone)]
struct Command<H> {
    pattern: Pattern,
    needs: Privileges,
    handler: H,
}

impl<H> Default for Tree<H> {
    fn default() -> Self {
        Self { commands: Vec::new() }
    }
}

impl<H: FromClosure> Tree<H> {
    /// Adds a command, which `run` carries out for callers who have the privileges that it `needs`.
    ///
    /// A pattern is fixed words, `<name:kind>` and, at the end, optional `[name:kind]`. The kinds are
    /// `position` (of a node), `point`, `node`, `item`, `texture`, `sound`, `rule`, `creature`,
    /// `colour`, `objective`, `criterion`, `label`, `function`, `range`, `word`, `text` (the rest of
    /// the line), `message` (the same, with placeholders), a choice such as `on|off`, and a number such as
    /// `1..64` or `0..1.0`. The help text has the key `help-` and the first word.
    ///
    /// A pattern may have one kind for which the command is run once for each that is selected:
    /// `player`, `audience` (a selector, not a name), `targets` (any entities) or `holders` (of
    /// scores). `target` and `holder` take exactly one, and `tally` gives how many there are.
    ///
    /// # Panics
    /// If the pattern names a kind that does not exist.
    pub fn add(
        &mut self,
        needs: Privileges,
        pattern: &str,
        run: impl Fn(&mut H::Context<'_>, &H::Call) -> H::Output + 'static,
    ) {
        self.add_handler(needs, pattern, H::from_closure(run));
    }
}

impl<H> Tree<H> {
    /// As [`add`](Self::add), with a handler of any type.
    ///
    /// # Panics
    /// If the pattern names a kind that does not exist.
    pub fn add_handler(&mut self, needs: Privileges, pattern: &str, handler: H) {
        if let Err(error) = self.try_add_handler(needs, pattern, handler) {
            panic!("{error}");
        }
    }

    /// As [`add_handler`](Self::add_handler), for a pattern that comes from a mod or a file.
    pub fn try_add_handler(
        &mut self,
        needs: Privileges,
        pattern: &str,
        handler: H,
    ) -> Result<(), PatternError> {
        self.commands.push(Command { pattern: Pattern::new(pattern)?, needs, handler });
        Ok(())
    }

    /// The commands so far, each with an id for [`handler`](Self::handler) in place of its handler.
    pub fn grammar(&self) -> Grammar {
        let commands = self.commands.iter().enumerate().map(|(index, command)| Command {
            pattern: command.pattern.clone(),
            needs: command.needs,
            handler: CommandId(index),
        });
        Tree { commands: commands.collect() }
    }

    /// # Panics
    /// If `id` comes from the grammar of another, larger tree.
    pub fn handler(&self, id: CommandId) -> &H {
        &self.commands[id.0].handler
    }

    /// The same commands with their handlers wrapped, so that others can be added beside them.
    pub fn map<G>(self, wrap: impl Fn(H) -> G) -> Tree<G> {
        let wrap = |Command { pattern, needs, handler }| Command {
            pattern,
            needs,
            handler: wrap(handler),
        };
        Tree { commands: self.commands.into_iter().map(wrap).collect() }
    }

    /// Adds all of another tree's commands.
    pub fn append(&mut self, other: Self) {
        self.commands.extend(other.commands);
    }

    /// Whether the line's first word is that of a command here.
    pub fn knows(&self, line: &str) -> bool {
        self.named(command_name(line)).next().is_some()
    }

    /// Whether any command begins with these fixed words, which are in lower case.
    pub fn has_command(&self, words: &str) -> bool {
        self.commands.iter().any(|it| begins(words, it.pattern.fixed_words()))
    }

    /// Drops the commands whose first word is not wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.commands.retain(|it| is_wanted(it.pattern.name()));
    }

    /// For commands that need no world. The line may begin with `/`. An error is the lines that
    /// explain it.
    pub fn parse<'a>(
        &self,
        line: &str,
        caller: impl Into<Permit<'a>>,
    ) -> Result<(&H, Arguments), Vec<Text>> {
        let (handler, draft) = self.draft(line, caller, &NoWorld)?;
        Ok((handler, draft.into_arguments()))
    }

    /// For a command that is to run now.
    pub fn draft<'a>(
        &self,
        line: &str,
        permit: impl Into<Permit<'a>>,
        vocabulary: &dyn Vocabulary,
    ) -> Result<(&H, Draft), Vec<Text>> {
        self.read(line, permit.into(), ParseContext { vocabulary, allows_absent: false })
    }

    /// For a command that is to run later, and so may name players who are not here.
    pub fn draft_for_later<'a>(
        &self,
        line: &str,
        permit: impl Into<Permit<'a>>,
        vocabulary: &dyn Vocabulary,
    ) -> Result<(&H, Draft), Vec<Text>> {
        let permit = permit.into();
        // A word is taken for an absent player only if it can be nothing else.
        self.draft(line, permit, vocabulary)
            .or_else(|_| self.read(line, permit, ParseContext { vocabulary, allows_absent: true }))
    }

    fn read(
        &self,
        line: &str,
        permit: Permit,
        context: ParseContext,
    ) -> Result<(&H, Draft), Vec<Text>> {
        let words = split_words(crate::without_slash(line));
        let name = words.first().copied().unwrap_or_default();
        let (mut errors, mut forbidden) = (Vec::new(), None);
        for command in self.named(name) {
            match command.pattern.read(&words, context) {
                Ok(_) if !command.is_for(permit) => {
                    return Err(vec![command.refusal(permit.privileges)]);
                }
                Err(_) if !command.is_for(permit) => forbidden = Some(command),
                Ok(draft) => return Ok((&command.handler, draft)),
                Err(error) => errors.push((&command.pattern, error)),
            }
        }
        Err(match forbidden {
            _ if !errors.is_empty() => explain(errors, &words),
            Some(command) => vec![command.refusal(permit.privileges)],
            None => vec![Text::key("command-unknown").with("word", name)],
        })
    }

    /// What could stand in place of the line's last word.
    pub fn complete<'a>(
        &self,
        line: &str,
        caller: impl Into<Permit<'a>>,
        vocabulary: &dyn Vocabulary,
    ) -> Completions {
        let typed = line.rsplit(char::is_whitespace).next().unwrap_or_default();
        let typed = if typed.len() == line.len() { typed.trim_start_matches('/') } else { typed };
        let start = line.len() - typed.len();
        let words = split_words(line[..start].trim_start_matches('/'));
        let (options, usages) = self.options(&words, typed, caller.into(), vocabulary);
        let options = options.into_iter().take(COMPLETIONS_MAX).collect();
        Completions { line: line.to_owned(), start: start as u32, options, usages }
    }

    fn options(
        &self,
        words: &[&str],
        typed: &str,
        permit: Permit,
        vocabulary: &dyn Vocabulary,
    ) -> (BTreeSet<String>, Vec<String>) {
        let (mut options, mut usages) = (BTreeSet::new(), Vec::new());
        let context = ParseContext { vocabulary, allows_absent: false };
        for command in self.commands.iter().filter(|command| command.is_for(permit)) {
            let Some((param, start)) = command.pattern.param_after(words, context) else {
                continue;
            };
            if *param.name == *THEN {
                let is_command = words[start - 1].eq_ignore_ascii_case("run") && start == 2;
                let rest = [&words[..usize::from(!is_command)], &words[start..]].concat();
                return self.options(&rest, typed, permit, vocabulary);
            }
            let found = param.kind.completions(typed, vocabulary);
            if !words.is_empty() && (!found.is_empty() || !matches!(param.kind, Kind::Choice(_))) {
                usages.push(command.pattern.usage());
            }
            options.extend(found);
        }
        (options, usages)
    }

    /// The first words of the commands that `permit` allows, in alphabetical order.
    pub fn names<'a>(&self, permit: impl Into<Permit<'a>>) -> BTreeSet<&str> {
        let permit = permit.into();
        self.commands
            .iter()
            .filter(|command| command.is_for(permit))
            .map(|command| command.pattern.name())
            .collect()
    }

    /// The answer to `help`: all commands that `permit` allows, or how to use one of them.
    pub fn help<'a>(
        &self,
        command: Option<&str>,
        permit: impl Into<Permit<'a>>,
    ) -> Result<Vec<Text>, Text> {
        let names = self.names(permit);
        let Some(word) = command else {
            return Ok(vec![
                Text::key("help-list").with("names", Vec::from_iter(names).join(", ")),
            ]);
        };
        let name = word.trim_start_matches('/').to_lowercase();
        if !names.contains(name.as_str()) {
            return Err(Text::key("command-unknown").with("word", word));
        }
        let about = Text::key("help-about")
            .with("name", &name)
            .with_arg("about", Arg::Key(format!("help-{name}")));
        let usages = self.usages(&name).map(|usage| Text::plain(format!("  {usage}")));
        Ok([about].into_iter().chain(usages).collect())
    }

    /// One line for each form of the command.
    pub fn usages(&self, name: &str) -> impl Iterator<Item = String> {
        self.named(name).map(|command| command.pattern.usage())
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Command<H>> {
        self.commands
            .iter()
            .filter(move |command| command.pattern.name().eq_ignore_ascii_case(name))
    }
}

impl<H> Command<H> {
    fn is_for(&self, permit: Permit) -> bool {
        permit.privileges.contains(self.needs) || permit.grants(self.pattern.fixed_words())
    }

    fn refusal(&self, privileges: Privileges) -> Text {
        let lacking = self.needs.difference(privileges).names().join(", ");
        Text::key("command-forbidden").with("word", self.pattern.name()).with("privilege", lacking)
    }
}

/// Why no pattern has matched `words`, followed by the usage of the patterns that got furthest.
fn explain(mut errors: Vec<(&Pattern, WordError)>, words: &[&str]) -> Vec<Text> {
    let furthest = errors.iter().map(|(_, (word, _))| *word).max().unwrap_or(0);
    errors.retain(|(_, (word, _))| *word == furthest);
    let word = words.get(furthest);
    // If the word is plainly meant as a selector or a placeholder, only that error is of interest.
    let prefix =
        if word.is_some_and(|word| word.starts_with('@')) { "selector-" } else { "message-" };
    let is_meant = |reason: &Text| matches!(reason, Text::Key(key, _) if key.starts_with(prefix));
    if let Some(first) = errors.iter().position(|(_, (_, reason))| is_meant(reason)) {
        errors = vec![errors.swap_remove(first)];
    }
    let reasons = Vec::from_iter(errors.iter().map(|(_, (_, reason))| reason));
    // A word that was not found may be meant as a player or as an item, so both are said. But only
    // a player is followed by another name, as in `give ann stone`.
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic);
    let has_key =
        |reason: &Text, wanted: &str| matches!(reason, Text::Key(key, _) if key == wanted);
    let is_player = words.get(furthest + 1).is_some_and(is_name)
        && reasons.iter().any(|it| has_key(it, "command-bad-player"));
    let is_not_found = |reason: &&Text| {
        has_key(reason, "command-bad-player") || !is_player && has_key(reason, "command-bad-item")
    };
    let mut lines = Vec::new();
    if word.is_some_and(is_name) {
        lines.extend(reasons.iter().copied().filter(is_not_found).cloned());
        lines.dedup();
    }
    if lines.is_empty() {
        lines.push(match (&reasons[..], word) {
            ([first, rest @ ..], _) if rest.iter().all(|other| other == first) => {
                Text::clone(first)
            }
            (_, Some(word)) => Text::key("command-unexpected").with("word", word),
            (_, None) => Text::key("command-incomplete"),
        });
    }
    lines.extend(
        errors.iter().map(|(pattern, _)| Text::key("command-usage").with("usage", pattern.usage())),
    );
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ANYONE, Caller, SERVER};

    type Run = dyn Fn(&mut Vec<String>, &Arguments);

    struct Handler(Box<Run>);

    impl FromClosure for Handler {
        type Context<'a> = Vec<String>;
        type Call = Arguments;
        type Output = ();

        fn from_closure(run: impl Fn(&mut Vec<String>, &Arguments) + 'static) -> Self {
            Self(Box::new(run))
        }
    }

    #[test]
    fn a_command_made_at_run_time_keeps_what_its_closure_captured() {
        let (mut tree, mut said) = (Tree::<Handler>::default(), Vec::new());
        for animal in ["cat", "dog"].map(String::from) {
            tree.add(ANYONE, &format!("{animal} <times:1..9> [sound:word]"), move |said, call| {
                let sound = call.optional("sound").unwrap_or_else(|| animal.clone());
                said.push(sound.repeat(call.get::<u8>("times").unwrap().into()));
            });
        }
        for line in ["/DOG 2", "cat 1 purr"] {
            let (handler, arguments) = tree.parse(line, Caller::CONSOLE).unwrap();
            handler.0(&mut said, &arguments);
        }
        assert_eq!(said, ["dogdog", "purr"]);
    }

    #[test]
    fn a_grammar_finds_the_handlers_of_its_tree_and_keeps_their_privileges() {
        let mut tree = Tree::default();
        tree.add_handler(ANYONE, "who", "list");
        tree.add_handler(SERVER, "stop", "halt");
        let grammar = tree.grammar();
        assert_eq!(*tree.handler(*grammar.parse("stop", Caller::CONSOLE).unwrap().0), "halt");
        assert!(grammar.parse("stop", Caller { player: None, privileges: ANYONE }).is_err());
    }

    #[test]
    fn a_pattern_with_an_unknown_kind_is_an_error() {
        let mut tree = Tree::default();
        assert!(tree.try_add_handler(ANYONE, "feed <pet:animal>", ()).is_err());
        assert!(!tree.knows("feed"));
    }

    #[test]
    fn taking_a_text_leaves_the_other_arguments_under_their_names() {
        let mut tree = Tree::default();
        tree.add_handler(ANYONE, "swap <one:word> <other:word>", ());
        for (taken, kept, value) in [("one", "other", "b"), ("other", "one", "a")] {
            let (_, mut draft) = tree.draft("swap a b", ANYONE, &NoWorld).unwrap();
            assert!(draft.take_text(taken).is_some());
            let arguments = draft.into_arguments();
            assert_eq!(arguments.optional::<String>(taken), None);
            assert_eq!(arguments.get::<String>(kept).unwrap(), value);
        }
    }
}
