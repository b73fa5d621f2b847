//! The commands that `schedule` has put off.

use loam_protocol::Text;

/// More timed commands are refused.
const TIMED_COMMANDS_MAX: usize = 4096;

/// Timed commands are saved with the world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TimedCommands {
    /// Each command with the game time at which it is due, in that order.
    pub lines: Vec<(u64, String)>,
}

impl TimedCommands {
    pub(crate) fn add(&mut self, due: u64, line: String) -> Result<(), Text> {
        if self.lines.len() >= TIMED_COMMANDS_MAX {
            return Err(Text::key("schedule-full").with("max", TIMED_COMMANDS_MAX));
        }
        self.lines.insert(self.count_due(due), (due, line));
        Ok(())
    }

    pub(crate) fn take_due(&mut self, game_time: u64) -> Vec<String> {
        self.lines.drain(..self.count_due(game_time)).map(|(_, line)| line).collect()
    }

    fn count_due(&self, game_time: u64) -> usize {
        self.lines.partition_point(|&(due, _)| due <= game_time)
    }
}
