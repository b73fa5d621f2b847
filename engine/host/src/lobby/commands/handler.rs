//! What a command of the lobby is handed, and what it returns.

use loam_commands::{Arguments, FromClosure};
use loam_protocol::Text;

use crate::lobby::{actor::Actor, parts::Parts};

pub(super) struct Handler(Box<HandlerFn>);

type HandlerFn = dyn Fn(&mut Parts, &LobbyCall) -> CommandResult;

pub(super) struct LobbyCall {
    pub(super) actor: Actor,
    pub(super) arguments: Arguments,
}

/// An error is what the caller is told.
pub(super) type CommandResult = Result<Response, Text>;

pub(super) enum Response {
    /// If the command has changed a record, these lines are sent once that is stored.
    Lines(Vec<Text>),
    /// The command has started something, which answers when it ends.
    Later,
}

impl Handler {
    pub(super) fn run(&self, lobby: &mut Parts, call: &LobbyCall) -> CommandResult {
        (self.0)(lobby, call)
    }
}

impl FromClosure for Handler {
    type Context<'a> = Parts;
    type Call = LobbyCall;
    type Output = CommandResult;

    fn from_closure(run: impl Fn(&mut Parts, &LobbyCall) -> CommandResult + 'static) -> Self {
        Self(Box::new(run))
    }
}

impl LobbyCall {
    /// A word or text that the pattern demands.
    pub(super) fn text(&self, name: &str) -> Result<String, Text> {
        self.arguments.get(name)
    }

    pub(super) fn optional_text(&self, name: &str) -> Option<String> {
        self.arguments.optional(name)
    }
}

pub(super) fn reply(text: Text) -> CommandResult {
    Ok(Response::Lines(vec![text]))
}

/// For a command that has nothing more to say.
pub(super) fn done() -> CommandResult {
    reply(Text::key("command-done"))
}

/// For a command whose effect its caller sees anyway.
pub(super) fn no_reply() -> CommandResult {
    Ok(Response::Lines(Vec::new()))
}

/// Replies with the message `key`, which takes `$count` and `$names`.
pub(super) fn reply_list(key: &str, names: impl Iterator<Item = impl ToString>) -> CommandResult {
    let names: Vec<_> = names.map(|name| name.to_string()).collect();
    reply(Text::key(key).with_count("count", names.len()).with("names", names.join(", ")))
}
