//! Logging, hashes, compression, JSON, colours and the like, which every Lua state has.

use std::io::{Read, Write};

use base64ct::{Base64Unpadded, Encoding};
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use loam_luanti::Settings;
use loam_protocol::clean_line;
use mlua::{Error, ExternalResult, Lua, LuaString, Result, Value};
use serde_json::Value as Json;
use sha1::{Digest, Sha1};
use sha2::Sha256;

use super::Api;

const DECOMPRESSED_BYTES_MAX: u64 = 1 << 30;
/// Luanti's own limit.
const JSON_DEPTH_MAX: u32 = 1024;
/// A table with one high index, or one that is in many places, makes far more JSON than it takes memory.
const JSON_BYTES_MAX: usize = 256 << 20;

pub(super) fn add(api: &Api) -> Result<()> {
    api.add("log", |_, _, (level, text): (String, LuaString)| {
        for line in text.to_string_lossy().lines().map(|line| clean_line(line, usize::MAX)) {
            match &*level {
                "error" => tracing::error!("{line}"),
                "warning" | "deprecated" => tracing::warn!("{line}"),
                "info" | "verbose" | "trace" => tracing::debug!("{line}"),
                _ => tracing::info!("{line}"),
            }
        }
        Ok(())
    })?;
    api.add("sha1", |lua, _, data: LuaString| lua.create_string(Sha1::digest(&*data.as_bytes())))?;
    api.add("sha256", |lua, _, data: LuaString| {
        lua.create_string(Sha256::digest(&*data.as_bytes()))
    })?;
    api.add("encode_base64", |_, _, data: LuaString| {
        Ok(Base64Unpadded::encode_string(&data.as_bytes()))
    })?;
    api.add("decode_base64", |lua, _, text: LuaString| {
        Base64Unpadded::decode_vec(&text.to_string_lossy())
            .ok()
            .map(|bytes| lua.create_string(bytes))
            .transpose()
    })?;
    api.add("compress", |lua, _, (data, is_zstd, level): (LuaString, bool, Option<i32>)| {
        if is_zstd {
            return lua.create_string(zstd::encode_all(&*data.as_bytes(), level.unwrap_or(3))?);
        }
        let level = level
            .and_then(|it| u32::try_from(it).ok())
            .map_or(Compression::default(), |it| Compression::new(it.min(9)));
        let mut encoder = ZlibEncoder::new(Vec::new(), level);
        encoder.write_all(&data.as_bytes())?;
        lua.create_string(encoder.finish()?)
    })?;
    api.add("decompress", |lua, _, (data, is_zstd): (LuaString, bool)| {
        let (data, mut bytes) = (data.as_bytes(), Vec::new());
        let reader: Box<dyn Read> = if is_zstd {
            Box::new(zstd::Decoder::new(&*data)?)
        } else {
            Box::new(ZlibDecoder::new(&*data))
        };
        if reader.take(DECOMPRESSED_BYTES_MAX + 1).read_to_end(&mut bytes)? as u64
            > DECOMPRESSED_BYTES_MAX
        {
            return Err(Error::runtime(format!(
                "it holds more than {DECOMPRESSED_BYTES_MAX} bytes"
            )));
        }
        lua.create_string(bytes)
    })?;
    api.add("encode_png", |lua, _, (width, height, pixels): (u32, u32, LuaString)| {
        let (pixels, mut file) = (pixels.as_bytes(), Vec::new());
        if pixels.len() as u128 != u128::from(width) * u128::from(height) * 4 {
            return Err(Error::runtime("the picture needs four bytes for each pixel"));
        }
        // Luanti leaves out the channels that say nothing, and mods look for that.
        let pixels = pixels.as_chunks::<4>().0;
        let is_opaque = pixels.iter().all(|it| it[3] == u8::MAX);
        let (channels, kind) = match is_opaque {
            true if pixels.iter().all(|it| it[0] == it[1] && it[1] == it[2]) => {
                (1, ExtendedColorType::L8)
            }
            true => (3, ExtendedColorType::Rgb8),
            false => (4, ExtendedColorType::Rgba8),
        };
        let bytes = Vec::from_iter(pixels.iter().flat_map(|it| &it[..channels]).copied());
        PngEncoder::new(&mut file).write_image(&bytes, width, height, kind).into_lua_err()?;
        lua.create_string(file)
    })?;
    api.add("named_colour", |_, _, name: LuaString| {
        let name = name.to_string_lossy();
        Ok(csscolorparser::NAMED_COLORS.get((&*name).into()).copied())
    })?;
    api.add("random_bytes", |lua, _, count: u16| {
        let mut bytes = vec![0; count.into()];
        getrandom::fill(&mut bytes).map_err(Error::runtime)?;
        lua.create_string(bytes)
    })?;
    api.add("parse_settings", |_, _, text: LuaString| {
        Ok(Settings::parse(&text.to_string_lossy()).into_values())
    })?;
    api.add("parse_json", |lua, _, (text, null): (LuaString, Value)| {
        from_json(lua, parse_json(text.to_string_lossy().trim_start_matches('\u{feff}'))?, &null)
    })?;
    api.add("write_json", |_, _, (value, is_styled): (Value, bool)| {
        let json = to_json(&value, 0, &mut { JSON_BYTES_MAX })?;
        Ok(if is_styled { format!("{json:#}\n") } else { json.to_string() })
    })
}

/// Luanti also takes comments, a comma before a closing bracket, and anything after the value.
fn parse_json(text: &str) -> Result<Json> {
    let (mut rest, mut strict, mut depth) = (text, String::with_capacity(text.len()), 0_u32);
    while let Some(next) = rest.chars().next() {
        let until = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| 2 + at + end.len());
        let (length, is_kept) = match next {
            '"' => (string_length(rest), true),
            '/' if rest.starts_with("//") => (until("\n"), false),
            '/' if rest.starts_with("/*") => (until("*/"), false),
            _ => (next.len_utf8(), true),
        };
        if matches!(next, ']' | '}') {
            strict.truncate(strict.trim_end().strip_suffix(',').map_or(strict.len(), str::len));
            depth = depth.saturating_sub(1);
        }
        depth += u32::from(matches!(next, '[' | '{'));
        if depth > JSON_DEPTH_MAX {
            return Err(Error::runtime("it is nested too deeply"));
        }
        strict.push_str(if is_kept { &rest[..length] } else { " " });
        rest = &rest[length..];
    }
    // `serde_json` would stop at a depth of 128.
    let mut reader = serde_json::Deserializer::from_str(&strict);
    reader.disable_recursion_limit();
    serde::Deserialize::deserialize(&mut reader).into_lua_err()
}

/// Of the string with which `text` begins, with its quotes.
fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let is_end = |byte| {
        !std::mem::take(&mut is_escaped) && {
            is_escaped = byte == b'\\';
            byte == b'"'
        }
    };
    text.bytes().position(is_end).map_or(text.len(), |at| at + 1)
}

fn from_json(lua: &Lua, json: Json, null: &Value) -> Result<Value> {
    let table = |entries: Vec<(Value, Json)>| {
        let table = lua.create_table()?;
        entries
            .into_iter()
            .try_for_each(|(key, value)| table.raw_set(key, from_json(lua, value, null)?))?;
        Ok(Value::Table(table))
    };
    match json {
        Json::Null => Ok(null.clone()),
        Json::Bool(value) => Ok(Value::Boolean(value)),
        Json::Number(number) => Ok(Value::Number(number.as_f64().unwrap_or_default())),
        Json::String(text) => lua.create_string(text).map(Value::String),
        Json::Array(values) => table((1..).map(Value::Integer).zip(values).collect()),
        Json::Object(values) => table(
            values
                .into_iter()
                .map(|(key, value)| Ok((Value::String(lua.create_string(key)?), value)))
                .collect::<Result<_>>()?,
        ),
    }
}

fn spend(bytes_left: &mut usize, bytes: usize) -> Result<()> {
    *bytes_left = bytes_left
        .checked_sub(bytes)
        .ok_or_else(|| Error::runtime("the value is too large for JSON"))?;
    Ok(())
}

fn to_json(value: &Value, depth: u32, bytes_left: &mut usize) -> Result<Json> {
    spend(bytes_left, size_of::<Json>() + value.as_string().map_or(0, |it| it.as_bytes().len()))?;
    let table = match value {
        Value::Nil => return Ok(Json::Null),
        Value::Boolean(value) => return Ok((*value).into()),
        Value::Integer(number) => return Ok((*number).into()),
        Value::Number(number) => return Ok((*number).into()),
        Value::String(text) => return Ok(text.to_string_lossy().into()),
        Value::Table(_) if depth == JSON_DEPTH_MAX => {
            return Err(Error::runtime("the tables are nested too deeply for JSON"));
        }
        Value::Table(table) => table,
        other => return Err(Error::runtime(format!("JSON cannot hold a {}", other.type_name()))),
    };
    let (mut array, mut object) = (Vec::new(), std::collections::BTreeMap::new());
    for pair in table.pairs::<Value, Value>() {
        match pair? {
            (Value::Integer(index @ 1..), value) => {
                let gap = (index as usize).saturating_sub(array.len() + 1);
                spend(bytes_left, gap.saturating_mul(size_of::<Json>()))?;
                array.resize(array.len().max(index as usize), Json::Null);
                array[index as usize - 1] = to_json(&value, depth + 1, bytes_left)?;
            }
            (Value::String(key), value) => {
                spend(bytes_left, key.as_bytes().len())?;
                _ = object.insert(key.to_string_lossy(), to_json(&value, depth + 1, bytes_left)?)
            }
            _ => return Err(Error::runtime("a key in JSON is a string, or a whole number from 1")),
        }
    }
    match (array.is_empty(), object.is_empty()) {
        (true, true) => Ok(Json::Null),
        (false, true) => Ok(array.into()),
        (true, false) => Ok(Json::Object(object.into_iter().collect())),
        (false, false) => {
            Err(Error::runtime("JSON cannot mix numbers and strings as the keys of one table"))
        }
    }
}
