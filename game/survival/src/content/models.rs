//! Reads the models, one to a file.

use std::collections::BTreeSet;

use loam_protocol::Model;

use super::{
    pack::Pack,
    source::{ContentError, Source},
};

/// A later model replaces an earlier one of its name.
pub(super) fn load(packs: &[Pack]) -> Result<Vec<Model>, ContentError> {
    let mut models = Vec::<Model>::new();
    for source in packs.iter().flat_map(|pack| pack.sources("models")) {
        let model = source.parse()?;
        check(source, &model)?;
        models.retain(|old| old.name != model.name);
        models.push(model);
    }
    Ok(models)
}

/// Clients ignore a bone that they cannot find, so a typo would only show as a stiff limb.
fn check(source: &Source, model: &Model) -> Result<(), ContentError> {
    let unknown = |bone| source.error_near(0, bone, format!("no earlier bone is called `{bone}`"));
    let mut known = BTreeSet::new();
    for bone in &model.bones {
        if let Some(parent) = bone.parent.as_ref().filter(|parent| !known.contains(parent)) {
            return Err(unknown(parent));
        }
        known.insert(&bone.name);
    }
    let mut moved = model.clips.iter().flat_map(|clip| &clip.tracks).map(|track| &track.bone);
    moved.find(|bone| !known.contains(bone)).map_or(Ok(()), |bone| Err(unknown(bone)))
}
