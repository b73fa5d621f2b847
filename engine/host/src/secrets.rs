//! Making tokens, and logging commands without the passwords and whispers in them.

use loam_protocol::{Text, Token};

const PRIVATE: [&str; 4] = ["account", "mail", "room", "tell"];
/// `password`, and its misspellings, which give away as much.
const PRIVATE_PREFIX: &str = "pas";
/// Commands that hold another command.
const WRAPPERS: [&str; 2] = ["schedule", "execute"];

pub fn random_token() -> Token {
    let mut token = Token([0; 32]);
    getrandom::fill(&mut token.0).expect("the system gives random bytes");
    token
}

/// A command as it may be written down: what may hold a password or a whisper is cut after its
/// first word.
pub fn without_secrets(line: &str) -> &str {
    let mut words = line.split(|c: char| c == '/' || c.is_whitespace()).filter(|it| !it.is_empty());
    let first = words.next().unwrap_or_default();
    let name = loam_commands::without_own_prefix(first).unwrap_or(first);
    let is_wrapper = WRAPPERS.iter().any(|it| it.eq_ignore_ascii_case(name));
    let is_telling =
        |word: &str| is_wrapper && is_private(word) || word.eq_ignore_ascii_case("password");
    if is_private(first) || words.any(is_telling) { first } else { line }
}

pub(crate) fn log_command(player: &str, room: Option<&str>, line: &str) {
    let command = without_secrets(line);
    // With no span, the line reads the same from the lobby's thread as from a room's.
    tracing::info!(parent: None, event = "command", player, room, command, "{player} ran {command}");
}

/// Only the reason's key is logged, since its words may quote a mistyped password. `room` is `None`
/// on a room's own thread too, where the span names it.
pub(crate) fn log_refusal(player: &str, room: Option<&str>, line: &str, reasons: &[Text]) {
    let (command, reason) = match reasons.first() {
        Some(Text::Key(key, _)) => (without_secrets(line), key.as_str()),
        _ => (without_secrets(line), "other"),
    };
    tracing::info!(
        event = "command_refused",
        player,
        room,
        command,
        reason,
        "{player} was refused {command}"
    );
}

fn is_private(word: &str) -> bool {
    let word = loam_commands::without_own_prefix(word).unwrap_or(word).to_ascii_lowercase();
    PRIVATE.contains(&word.as_str()) || word.starts_with(PRIVATE_PREFIX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_cut_however_it_is_spaced_or_wrapped() {
        for (line, kept) in [
            ("/password hunter22", "password"),
            ("Pasword\thunter22", "Pasword"),
            ("\taccount\tpassword ann hunter22", "account"),
            ("schedule 20 account password ann hunter22", "schedule"),
            ("schedule 20 time set noon", "schedule 20 time set noon"),
            ("acount password ann hunter22", "acount"),
            ("/time set noon", "/time set noon"),
            ("", ""),
        ] {
            assert_eq!(without_secrets(line), kept);
        }
    }
}
