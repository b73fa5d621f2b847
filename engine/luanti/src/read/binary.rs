//! The fields of Luanti's binary formats. Each function takes its field off the front of `bytes`.

use anyhow::{Context, Result};
use bytes::Buf;

pub(crate) fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    bytes.split_off(..count).context("it ends too soon")
}

pub(crate) fn short_text(bytes: &mut &[u8]) -> Result<String> {
    Ok(String::from_utf8_lossy(short_bytes(bytes)?).into_owned())
}

pub(crate) fn short_bytes<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = bytes.try_get_u16()?;
    take(bytes, length.into())
}

pub(crate) fn long_bytes<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = bytes.try_get_u32()?;
    take(bytes, length as usize)
}
