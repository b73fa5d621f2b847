//! Loam's own typeface, and behind it the system's fonts, so that any script shows.
//!
//! Nothing is read until the built-in font lacks a character, and then only the file that has it
//! stays in memory.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use egui::{FallbackRequest, FontData, FontDefinitions, FontFamily, FontInsert, FontProvider};
use fontdb::{Database, FaceInfo, ID, Style, Weight};
use skrifa::{FontRef, MetadataProvider};

/// Past this no further font is loaded, and characters that need one show as boxes.
const LOADED_BYTES_MAX: usize = 96 << 20;
/// A character that no font has costs a look at all of them. Past this many, none is sought.
const MISSES_MAX: usize = 64;
/// Han characters take their Simplified Chinese forms where there is a choice.
const PREFERRED: [&str; 5] = ["CJK SC", "Sans SC", "PingFang SC", "YaHei", "WenQuanYi"];

pub(super) fn definitions() -> FontDefinitions {
    let (mut all, name) = (FontDefinitions::default(), "Loam".to_owned());
    let file = FontData::from_static(include_bytes!("../../fonts/loam.ttf"));
    all.font_data.insert(name.clone(), Arc::new(file));
    all.families.entry(FontFamily::Proportional).or_default().insert(0, name);
    all
}

pub(super) fn system() -> Arc<dyn FontProvider> {
    static SHARED: LazyLock<Arc<SystemFonts>> = LazyLock::new(Arc::default);
    SHARED.clone()
}

#[derive(Default)]
struct SystemFonts {
    /// The database with its faces, the best first: for most characters, and for Han.
    catalogue: OnceLock<(Database, [Vec<ID>; 2])>,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    loaded: BTreeMap<ID, FontData>,
    misses: usize,
}

impl FontProvider for SystemFonts {
    fn font_for(&self, request: &FallbackRequest<'_>) -> Option<FontInsert> {
        let wanted = request.cluster.chars().next().filter(|letter| !letter.is_control())?;
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        if found.misses == MISSES_MAX {
            return None;
        }
        let (database, faces) = self.catalogue.get_or_init(catalogue);
        let faces = &faces[usize::from(is_han(wanted))];
        let has_it =
            |id: &&ID| database.with_face_data(**id, |bytes, index| draws(bytes, index, wanted));
        let Some(&id) = faces.iter().find(|id| has_it(id) == Some(true)) else {
            found.misses += 1;
            return None;
        };
        if !found.loaded.contains_key(&id) {
            let room = LOADED_BYTES_MAX
                - found.loaded.values().map(|font| font.bytes().len()).sum::<usize>();
            let copy = |bytes: &[u8], index| {
                (bytes.len() <= room)
                    .then(|| FontData { index, ..FontData::from_owned(bytes.to_vec()) })
            };
            found.loaded.insert(id, database.with_face_data(id, copy)??);
        }
        let name = database.face(id)?.post_script_name.clone();
        Some(FontInsert { name, data: found.loaded[&id].clone(), families: Vec::new() })
    }
}

fn catalogue() -> (Database, [Vec<ID>; 2]) {
    let mut database = Database::new();
    database.load_system_fonts();
    let faces = [false, true].map(|for_han| {
        let mut faces: Vec<_> = database.faces().collect();
        faces.sort_by_cached_key(|face| (rank(face, for_han), face.post_script_name.clone()));
        faces.into_iter().map(|face| face.id).collect()
    });
    (database, faces)
}

/// With the punctuation that goes with it, whose place differs between the languages too.
fn is_han(letter: char) -> bool {
    matches!(letter, '\u{2e80}'..='\u{303f}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ff65}' | '\u{20000}'..='\u{3ffff}')
}

fn rank(face: &FaceInfo, for_han: bool) -> [bool; 6] {
    let is_named = |part: &str| face.families.iter().any(|(family, _)| family.contains(part));
    let is_preferred = PREFERRED.into_iter().any(is_named);
    [
        for_han && !is_preferred,
        face.style != Style::Normal || face.weight != Weight::NORMAL,
        face.monospaced || is_named("Mono"),
        is_named("Serif") || !(is_preferred || is_named("Sans")),
        is_named("CJK") && !is_preferred,
        // The preferred fonts are large, so they come after any small font that will do.
        is_preferred,
    ]
}

/// Bitmap fonts have no outlines, and cannot be drawn.
fn draws(font: &[u8], index: u32, wanted: char) -> bool {
    let outline =
        |font: FontRef<'_>| Some(font.outline_glyphs().get(font.charmap().map(wanted)?).is_some());
    FontRef::from_index(font, index).ok().and_then(outline) == Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn han_prefers_a_chinese_font_to_a_japanese_sans() {
        let face = |family: &str| FaceInfo {
            id: ID::dummy(),
            source: fontdb::Source::Binary(Arc::new([])),
            index: 0,
            families: vec![(family.to_owned(), fontdb::Language::English_UnitedStates)],
            post_script_name: String::new(),
            style: Style::Normal,
            weight: Weight::NORMAL,
            stretch: fontdb::Stretch::Normal,
            monospaced: false,
        };
        let best = |letter| {
            let families = ["Hiragino Sans", "PingFang SC", "Noto Sans JP"].into_iter();
            families.min_by_key(|it| rank(&face(it), is_han(letter)))
        };
        assert_eq!([best('直'), best('ж')], [Some("PingFang SC"), Some("Hiragino Sans")]);
    }
}
