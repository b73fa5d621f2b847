//! The interface's typeface, whose pixels are the screen's at a size of 16.
//!
//! A line of `glyphs.txt` has a character, the height of its top over the baseline, and its rows. `*3` repeats a row.

use std::collections::BTreeMap;

use kurbo::{BezPath, Rect, Shape};
use write_fonts::{
    FontBuilder,
    tables::{
        cmap::Cmap,
        glyf::{GlyfLocaBuilder, SimpleGlyph},
        head::Head,
        hhea::Hhea,
        hmtx::{Hmtx, LongMetric},
        maxp::Maxp,
    },
    types::GlyphId,
};

const UNITS_PER_PIXEL: i16 = 64;
const EM_PIXELS: i16 = 16;
const ASCENT_PIXELS: i16 = 14;
const DESCENT_PIXELS: i16 = 4;
const SPACE_PIXELS: i16 = 4;
/// Each mark's rows, the letters that have it, and those letters without it.
const ACCENTS: [(&str, &str, &str); 7] = [
    ("## .##", "ÀÈÌÒÙàèìòù", "AEIOUaeıou"),
    (".## ##", "ÁÉÍÓÚÝĆŃŚŹáéíóúýćńśź", "AEIOUYCNSZaeıouycnsz"),
    (".## #..#", "ÂÊÎÔÛâêîôû", "AEIOUaeıou"),
    ("#..# .##", "ČĚŇŘŠŽčěňřšž", "CENRSZcenrsz"),
    (".##.# #.##", "ÃÑÕãñõ", "ANOano"),
    ("##..##*2", "ÄËÖÜäëöüÿ", "AEOUaeouy"),
    ("##*2", "ÅŻåż", "AZaz"),
];
const CEDILLA: (&str, &str, &str) = (".## ##", "ÇçŞş", "CcSs");

/// Each pixel by its lower left corner, from the origin on the baseline.
#[derive(Clone, Default)]
struct Glyph(Vec<[i16; 2]>);

impl Glyph {
    fn drawn(top: i16, pattern: &str) -> Self {
        let rows = pattern.split_whitespace().flat_map(|row| {
            let (row, times) = row.split_once('*').unwrap_or((row, "1"));
            std::iter::repeat_n(row, times.parse().expect("a count follows the star"))
        });
        let pixels = (1..).zip(rows).flat_map(|(down, row)| {
            (0..)
                .zip(row.bytes())
                .filter(|&(_, code)| code == b'#')
                .map(move |(x, _)| [x, top - down])
        });
        Self(pixels.collect())
    }

    /// The width, and the height of the top.
    fn extent(&self) -> [i16; 2] {
        [0, 1].map(|axis| self.0.iter().map(|it| it[axis] + 1).max().unwrap_or(0))
    }

    fn with_mark(&self, top: i16, pattern: &str) -> Self {
        let mark = Self::drawn(top, pattern);
        let shift = ((self.extent()[0] - mark.extent()[0]) / 2).max(0);
        Self(self.0.iter().copied().chain(mark.0.iter().map(|&[x, y]| [x + shift, y])).collect())
    }

    /// A rectangle for each run of pixels in a row.
    fn outline(&self) -> BezPath {
        let runs = self.0.chunk_by(|a, b| [a[0] + 1, a[1]] == *b).map(|run| {
            let [x, y] = run[0].map(f64::from);
            Rect::new(x, y, x + run.len() as f64, y + 1.0).scale_from_origin(UNITS_PER_PIXEL.into())
        });
        runs.flat_map(|run| run.to_path(0.0).reverse_subpaths()).collect()
    }
}

fn glyphs() -> BTreeMap<char, Glyph> {
    let read = |line: &str| {
        let (letter, rest) = line.split_once(' ')?;
        let (top, pattern) = rest.split_once(' ')?;
        Some((letter.parse().ok()?, Glyph::drawn(top.parse().ok()?, pattern)))
    };
    let lines = include_str!("glyphs.txt").lines();
    let mut all = BTreeMap::from_iter(lines.map(|line| read(line).expect(line)));
    for accent @ (mark, letters, bases) in ACCENTS.into_iter().chain([CEDILLA]) {
        for (letter, base) in letters.chars().zip(bases.chars()) {
            let top = if accent == CEDILLA { 0 } else { all[&base].extent()[1] + 3 };
            all.insert(letter, all[&base].with_mark(top, mark));
        }
    }
    all.extend([' ', '\u{a0}'].map(|space| (space, Glyph::default())));
    all
}

/// A TrueType file.
pub(crate) fn file() -> anyhow::Result<Vec<u8>> {
    let (glyphs, units) = (glyphs(), |pixels: i16| pixels * UNITS_PER_PIXEL);
    let (mut outlines, mut metrics) = (GlyfLocaBuilder::new(), Vec::new());
    // The first glyph is that of a missing character.
    for glyph in [&glyphs[&'?']].into_iter().chain(glyphs.values()) {
        let outline = SimpleGlyph::from_bezpath(&glyph.outline());
        let outline = outline.map_err(|cause| anyhow::anyhow!("{cause:?}"))?;
        let advance = if glyph.0.is_empty() { SPACE_PIXELS } else { glyph.extent()[0] + 1 };
        metrics.push(LongMetric::new(units(advance).cast_unsigned(), outline.bbox.x_min));
        outlines.add_glyph(&outline)?;
    }
    let ((glyf, loca, format), count) = (outlines.build(), u16::try_from(metrics.len())?);
    let head = Head {
        units_per_em: units(EM_PIXELS).cast_unsigned(),
        index_to_loc_format: format as i16,
        ..Head::default()
    };
    let hhea = Hhea {
        ascender: units(ASCENT_PIXELS).into(),
        descender: units(-DESCENT_PIXELS).into(),
        number_of_h_metrics: count,
        ..Hhea::default()
    };
    let cmap = Cmap::from_mappings(glyphs.into_keys().zip((1..).map(GlyphId::new)))?;
    let mut font = FontBuilder::new();
    font.add_table(&head)?.add_table(&hhea)?.add_table(&Maxp::new(count))?.add_table(&cmap)?;
    font.add_table(&Hmtx::new(metrics, Vec::new()))?.add_table(&glyf)?.add_table(&loca)?;
    Ok(font.build())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_file_is_what_is_drawn() {
        let committed = include_bytes!("../../../../engine/ui/fonts/loam.ttf");
        assert!(super::file().unwrap() == committed, "loam.ttf is stale: run loam-art --font");
        assert!((' '..='~').all(|it| super::glyphs().contains_key(&it)));
    }
}
