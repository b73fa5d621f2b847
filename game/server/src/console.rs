//! Standard input and output: with a line editor on a terminal, and otherwise line by line.

use std::{
    io::{self, BufRead, Read, Write},
    path::Path,
};

use anyhow::Result;
use loam_host::{Console, Reply, reply_lines};

use crate::editor::{Editor, Screen};

/// The rest of a longer line is ignored. The host cuts commands much shorter still.
const LINE_BYTES_MAX: u64 = 16 << 10;

pub(crate) struct Terminal {
    editor: Option<Editor>,
    screen: Option<Screen>,
}

impl Terminal {
    pub(crate) fn open(data: &Path) -> Self {
        let (editor, screen) = Editor::open(data).unzip();
        Self { editor, screen }
    }

    /// `Some` if whatever is printed must keep clear of a line that is being typed.
    pub(crate) fn screen(&self) -> Option<Screen> {
        self.screen.clone()
    }

    /// The end of input ends only its thread, so a server can run with none.
    pub(crate) fn forward_input(&mut self, console: Console) -> Result<()> {
        let editor = self.editor.take();
        let forward = move || match editor {
            Some(editor) => editor.run(console),
            None => {
                let mut input = io::stdin().lock();
                while let Ok(Some(line)) = read_line(&mut input)
                    && console.submit(line)
                {}
            }
        };
        crate::threads::spawn("console", forward).map(drop)
    }

    /// A person gets a failure's lines as they are, and a program gets them as one.
    pub(crate) fn print_reply(&self, reply: Reply) {
        match reply {
            Err(causes) if self.screen.is_some() => {
                self.print(&format!("error: {}", causes.join("\n")))
            }
            reply => reply_lines(reply).iter().for_each(|line| self.print(line)),
        }
    }

    /// Nobody may be reading the answers; that is no reason to stop.
    pub(crate) fn print(&self, line: &str) {
        match &self.screen {
            Some(screen) => screen.print(format!("{line}\n")),
            None => _ = writeln!(io::stdout(), "{line}"),
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.screen.iter().for_each(Screen::restore);
    }
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    if input.take(LINE_BYTES_MAX).read_until(b'\n', &mut line)? as u64 == LINE_BYTES_MAX
        && !line.ends_with(b"\n")
    {
        input.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
}
