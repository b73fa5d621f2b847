//! Turning a box of nodes about the upright axis.

use glam::IVec3;
use loam_voxel::{Face, NodeDef, Param2Kind, Placement, Rotation};

/// Clockwise as seen from above: from north towards east.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    quarters: u8,
    /// What becomes of each of the 24.
    facedirs: [u8; 24],
}

impl Turn {
    pub(super) fn new(quarters: u8) -> Self {
        let turn = Rotation::from_facedir(quarters & 3);
        let facedirs = std::array::from_fn(|facedir| {
            let own = Rotation::from_facedir(facedir as u8);
            let [top, back] = [Face::Up, Face::North].map(|face| turn.face(own.face(face)));
            Rotation::with_top_and_back(top, back).unwrap_or(own).facedir()
        });
        Self { quarters: quarters & 3, facedirs }
    }

    pub(super) fn size(&self, size: IVec3) -> IVec3 {
        if self.quarters.is_multiple_of(2) { size } else { IVec3::new(size.z, size.y, size.x) }
    }

    /// Where the node at `offset` in the turned box was in the box of that `size`.
    pub(super) fn source(&self, offset: IVec3, size: IVec3) -> IVec3 {
        let (IVec3 { x, y, z }, last) = (offset, size - 1);
        match self.quarters {
            0 => offset,
            1 => IVec3::new(last.x - z, y, x),
            2 => IVec3::new(last.x - x, y, last.z - z),
            _ => IVec3::new(z, y, last.z - x),
        }
    }

    /// Bits that do not turn the node are kept.
    pub(super) fn param2(&self, def: &NodeDef, param2: u8) -> u8 {
        match def.param2 {
            _ if self.quarters == 0 => param2,
            Param2Kind::Facedir => param2 & !31 | self.facedirs[usize::from(param2 & 31) % 24],
            Param2Kind::FourDir => param2 & !3 | param2.wrapping_add(self.quarters) & 3,
            // On a floor or ceiling, 0 and 1 lie across 6 and 7.
            Param2Kind::WallMounted
                if def.placement == Placement::Aimed && def.mount(param2).axis() == 1 =>
            {
                param2 ^ (self.quarters % 2 * 6)
            }
            Param2Kind::WallMounted | Param2Kind::Standing => {
                let side = Face::SIDES.iter().position(|&side| side == def.mount(param2));
                let turned = side.map(|side| Face::SIDES[(side + usize::from(self.quarters)) % 4]);
                turned.map_or(param2, |side| param2 & !7 | side as u8)
            }
            // Angles grow the other way round.
            Param2Kind::Angle => (param2 % 240 / 60 + 4 - self.quarters) % 4 * 60 + param2 % 60,
            Param2Kind::CoarseAngle => {
                (param2 & !31) | (((param2 & 31) + 24 - 6 * self.quarters) % 24)
            }
            Param2Kind::None | Param2Kind::FlowingLiquid => param2,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_turns_as_its_box_does() {
        let (size, middle) = (IVec3::splat(3), IVec3::ONE);
        let kinds = [Param2Kind::Facedir, Param2Kind::FourDir, Param2Kind::WallMounted];
        for (turn, kind) in (0..4).map(Turn::new).flat_map(|turn| kinds.map(|it| (turn, it))) {
            let def = NodeDef { param2: kind, ..NodeDef::default() };
            let sides = |param2| match kind {
                Param2Kind::WallMounted => vec![def.mount(param2)],
                _ => Face::ALL.map(|face| def.rotation(param2).face(face)).into(),
            };
            for old in 0..=255 {
                let new = turn.param2(&def, old);
                assert_eq!(new >> 5, old >> 5);
                for (before, after) in sides(old).into_iter().zip(sides(new)) {
                    assert_eq!(
                        turn.source(middle + after.normal(), size),
                        middle + before.normal()
                    );
                }
            }
        }
    }
}
