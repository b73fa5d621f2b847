//! Looking up single nodes.

use std::{
    collections::hash_map::Entry,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
};

use anyhow::{Context, Result, ensure};
use loam_voxel::NodePos;
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::reader::Reader;

/// With this many blocks at hand, the cache starts afresh.
const CACHED_BLOCKS_MAX: usize = 32_768;
/// A longer line is no position.
const LINE_BYTES_MAX: u64 = 4096;

pub(crate) fn run(reader: &Reader) -> Result<()> {
    let (mut input, mut output) =
        (BufReader::new(io::stdin().lock()), BufWriter::new(io::stdout().lock()));
    let (mut blocks, mut line) = (FxHashMap::default(), String::new());
    for number in 1_u64.. {
        // Another program may wait for each answer before it asks again.
        if input.buffer().is_empty() {
            output.flush()?;
        }
        line.clear();
        let length = (&mut input)
            .take(LINE_BYTES_MAX)
            .read_line(&mut line)
            .with_context(|| format!("line {number}"))?;
        ensure!(
            (length as u64) < LINE_BYTES_MAX,
            "line {number} is longer than {LINE_BYTES_MAX} bytes"
        );
        let text = line.trim_start_matches('\u{feff}').trim();
        if length == 0 {
            break;
        } else if text.is_empty() {
            continue;
        }
        let pos: NodePos = text.parse().with_context(|| format!("line {number}: {text:?}"))?;
        if blocks.len() == CACHED_BLOCKS_MAX {
            blocks.clear();
        }
        let block = match blocks.entry(pos.block()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(reader.block(pos.block())?.0),
        };
        let (node, light) = (block.node(pos.local()), block.light.get(pos.local()));
        let name = reader.state.names.name(node.content);
        let answer = json!({ "pos": pos, "name": name, "param2": node.param2, "sky": light.sky(), "lamp": light.lamp() });
        writeln!(output, "{answer}")?;
    }
    Ok(output.flush()?)
}
