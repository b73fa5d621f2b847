//! Reading `--password-file`, as any editor or shell may have saved it.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use loam_protocol::{PASSWORD_CHARS, Password};

/// No more is read. Any password fits several times over.
const FILE_BYTES_MAX: u64 = 4096;

pub(crate) fn read(path: &Path) -> Result<Password> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(FILE_BYTES_MAX + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= FILE_BYTES_MAX, "it is too long to be a password");
        parse(&bytes)
    };
    read().with_context(|| format!("the password cannot be read from {}", path.display()))
}

/// Spaces are part of a password, even at its ends.
fn parse(bytes: &[u8]) -> Result<Password> {
    let text = decode(bytes).context("it is not text in UTF-8 or UTF-16")?;
    let line = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    ensure!(!line.is_empty(), "it is empty");
    ensure!(!line.contains(['\r', '\n']), "it has more than one line");
    let most = *PASSWORD_CHARS.end();
    ensure!(line.chars().count() <= most, "a password has at most {most} characters");
    Ok(Password(line.to_owned()))
}

/// PowerShell's `>` writes UTF-16.
fn decode(bytes: &[u8]) -> Option<String> {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes.to_vec()).ok(),
    };
    let (pairs, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_byte_order_marks_are_no_part_of_the_password() {
        let wide: Vec<_> =
            "\u{feff}村 moss \r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = ["村 moss ", "村 moss \n", "\u{feff}村 moss \r\n\r\n"];
        for bytes in texts.map(str::as_bytes).into_iter().chain([&wide[..]]) {
            assert_eq!(parse(bytes).unwrap().0, "村 moss ", "{bytes:?}");
        }
        for bad in [&b""[..], b"\r\n", b"one\ntwo", b"\xe9t\xe9", b"\xff\xfea", &[b'a'; 129]] {
            assert!(parse(bad).is_err(), "{bad:?}");
        }
    }
}
