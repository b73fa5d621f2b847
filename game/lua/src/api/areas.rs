//! The index of an AreaStore.

use mlua::{AnyUserData, Result, UserDataRef, UserDataRefMut};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use super::Api;

type Area = GeomWithData<Rectangle<[f64; 3]>, u32>;
type Index = RTree<Area>;

fn area(id: u32, [x, y, z, x2, y2, z2]: [i32; 6]) -> Area {
    GeomWithData::new(
        Rectangle::from_corners([x, y, z].map(f64::from), [x2, y2, z2].map(f64::from)),
        id,
    )
}

pub(super) fn add(api: &Api) -> Result<()> {
    api.add("new_areas", |lua, _, ()| -> Result<AnyUserData> {
        lua.create_any_userdata(Index::new())
    })?;
    api.add(
        "insert_area",
        |_, _, (mut index, id, corners): (UserDataRefMut<Index>, u32, [i32; 6])| {
            index.insert(area(id, corners));
            Ok(())
        },
    )?;
    api.add(
        "remove_area",
        |_, _, (mut index, id, corners): (UserDataRefMut<Index>, u32, [i32; 6])| {
            Ok(index.remove(&area(id, corners)).is_some())
        },
    )?;
    api.add("find_areas", |_, _, (index, corners): (UserDataRef<Index>, [i32; 6])| {
        let shape = *area(0, corners).geom();
        let overlapping = index
            .locate_in_envelope_intersecting(&AABB::from_corners(shape.lower(), shape.upper()));
        Ok(Vec::from_iter(overlapping.map(|it| it.data)))
    })
}
