//! The reason for which a connection ended.

use loam_net::{CloseReason, Fingerprint};
use loam_protocol::{CHAT_CHARS_MAX, CodecError, LoginRefusal, Text, ToClient, Wire, clean_line};

/// Why a connection is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disconnect {
    pub reason: Text,
    /// The server's key, if the reason is that it has changed. Pin it to trust it.
    pub new_key: Option<Fingerprint>,
}

impl Disconnect {
    /// What the player could give in order to be let in, if that is why the login was refused.
    pub fn login_need(&self) -> Option<LoginRefusal> {
        let Text::Key(key, _) = &self.reason else { return None };
        LoginRefusal::ALL.into_iter().find(|need| need.key() == key)
    }

    /// Whether the server or the link has failed, and nobody has meant the player to go.
    pub(crate) fn is_loss(&self) -> bool {
        self.is_among(&[
            "end-timed-out",
            "end-no-answer",
            "end-failed",
            "end-closed",
            "end-shutdown",
            "end-moved",
            "end-out-of-touch",
        ])
    }

    pub(crate) fn is_among(&self, keys: &[&str]) -> bool {
        matches!(&self.reason, Text::Key(key, _) if keys.contains(&key.as_str()))
    }

    /// The server has broken the protocol.
    pub(crate) fn protocol_error(cause: impl ToString) -> Self {
        Text::key("end-server-fault").with("cause", cause).into()
    }

    pub(crate) fn out_of_turn(message: &ToClient) -> Self {
        Self::protocol_error(format!("it sent {} out of turn", message.kind()))
    }
}

impl From<Text> for Disconnect {
    fn from(reason: Text) -> Self {
        Self { reason, new_key: None }
    }
}

impl From<CodecError> for Disconnect {
    fn from(cause: CodecError) -> Self {
        Self::protocol_error(cause)
    }
}

impl From<CloseReason> for Disconnect {
    fn from(closure: CloseReason) -> Self {
        match closure {
            CloseReason::ByPeer(reason) => {
                Text::decode(&reason).unwrap_or_else(|_| Text::key("end-closed")).into()
            }
            CloseReason::TimedOut => Text::key("end-timed-out").into(),
            CloseReason::NoAnswer => Text::key("end-no-answer").into(),
            CloseReason::Failed(cause) => {
                Text::key("end-failed").with("cause", clean_line(&cause, CHAT_CHARS_MAX)).into()
            }
            CloseReason::KeyChanged { pinned, found } => Self {
                reason: Text::key("end-key-changed").with("pinned", pinned).with("found", &found),
                new_key: Some(found),
            },
        }
    }
}
