//! Standard input, line by line.

use std::io::{self, BufRead, Read};

use loam_host::Console;

/// The rest of a longer line is passed over. The host cuts commands much shorter still.
const LINE_BYTES_MAX: u64 = 16 << 10;

/// The end of input ends only this thread, so a server can run with none.
pub(crate) fn forward_stdin(console: Console) -> io::Result<()> {
    let forward = move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(line)) = read_line(&mut input)
            && console.submit(line)
        {}
    };
    std::thread::Builder::new().name("console".to_owned()).spawn(forward).map(drop)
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
