//! Wavefront OBJ. Its axes are right-handed.

use anyhow::{Context, Result, ensure};
use glam::{Vec2, Vec3};

use crate::mesh::{Mesh, VERTICES_MAX, Vertex};

#[derive(Default)]
struct Reader<'a> {
    mesh: Mesh,
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
    group: &'a str,
    has_materials: bool,
    /// The group that has each texture, and the texture of the faces that come next, once there has been one.
    surfaces: Vec<&'a str>,
    texture: Option<u8>,
}

pub(super) fn read(text: &str) -> Result<Mesh> {
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        reader
            .line(line.split('#').next().unwrap_or_default())
            .with_context(|| format!("line {number}"))?;
    }
    Ok(reader.mesh)
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) -> Result<()> {
        let mut words = line.split_whitespace();
        let keyword = words.next();
        let mut number = || words.next().map_or(Ok(0.0), str::parse::<f32>);
        match keyword {
            Some("v") => self.positions.push(Vec3::new(-number()?, number()?, number()?)),
            Some("vt") => self.uvs.push(Vec2::new(number()?, 1.0 - number()?)),
            Some("g") => (self.group, self.texture) = (words.next().unwrap_or("default"), None),
            // A material counts only within a group.
            Some("usemtl") => {
                self.has_materials = true;
                self.texture.take_if(|_| !self.group.is_empty());
            }
            Some("f") => self.face(words)?,
            _ => {}
        }
        ensure!(
            self.positions.len().max(self.uvs.len()) <= VERTICES_MAX,
            "there are more than {VERTICES_MAX} vertices"
        );
        Ok(())
    }

    fn face(&mut self, corners: impl Iterator<Item = &'a str>) -> Result<()> {
        let texture = *self.texture.get_or_insert_with(|| {
            let known =
                self.surfaces.iter().position(|&it| !self.has_materials && it == self.group);
            let index = known.unwrap_or(self.surfaces.len()).min(u8::MAX.into());
            if index == self.surfaces.len() {
                self.surfaces.push(self.group);
            }
            index as u8
        });
        let first = self.mesh.vertices.len() as u32;
        for corner in corners {
            let mut indices = corner.split('/');
            let position = pick(&self.positions, indices.next())
                .context("a face has a corner that is not there")?;
            let uv = pick(&self.uvs, indices.next()).unwrap_or_default();
            ensure!(
                self.mesh.vertices.len() < VERTICES_MAX,
                "there are more than {VERTICES_MAX} vertices"
            );
            self.mesh.vertices.push(Vertex { position, uv, ..Vertex::default() });
        }
        (first + 2..self.mesh.vertices.len() as u32)
            .try_for_each(|last| self.mesh.add_triangle([first, last, last - 1], texture))
    }
}

/// Indices count from 1, or back from -1.
fn pick<T: Copy>(list: &[T], index: Option<&str>) -> Option<T> {
    let index: isize = index?.parse().ok()?;
    list.get(if index < 0 {
        list.len().checked_add_signed(index)?
    } else {
        (index as usize).checked_sub(1)?
    })
    .copied()
}
