//! Reads the files that modelling programs write.

mod b3d;
mod gltf;
mod obj;

use anyhow::{Result, bail};
use glam::{Quat, Vec4};

use crate::mesh::Mesh;

/// The extensions that [`read_model`] knows.
pub const MODEL_EXTENSIONS: [&str; 4] = ["b3d", "glb", "gltf", "obj"];

/// The file's name tells its format. Its parts take the textures in the order in which it has them.
pub fn read_model(name: &str, file: &[u8]) -> Result<Mesh> {
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let mut mesh = match &*extension {
        "b3d" => b3d::read(file)?,
        "glb" | "gltf" => gltf::read(file)?,
        "obj" => obj::read(&String::from_utf8_lossy(file))?,
        _ => bail!("it is none of {}", MODEL_EXTENSIONS.join(", ")),
    };
    mesh.bones.iter_mut().for_each(|bone| bone.tidy_keys());
    mesh.checked()
}

/// Files hold rotations that are not quite of length 1, or have none.
fn rotation(xyzw: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(xyzw).normalize_or(Vec4::W))
}
