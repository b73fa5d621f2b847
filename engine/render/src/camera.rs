//! The camera. Only differences from it ever become `f32`, so far places are as steady as the origin.

use glam::{DVec3, IVec3, Mat3, Mat4, Quat, Vec2, Vec3, camera::lh::proj::directx};
use loam_voxel::{NodePos, Region};

use loam_shaders::NEAR;

use crate::math::clamp_or_min;

/// Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    /// 0 faces north (+z), and a quarter turn west.
    pub yaw: f32,
    /// Upwards is positive.
    pub pitch: f32,
    /// Anticlockwise is positive.
    pub roll: f32,
    /// The vertical field of view.
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { eye: DVec3::ZERO, yaw: 0.0, pitch: 0.0, roll: 0.0, fov: 72_f32.to_radians() }
    }
}

impl Camera {
    /// Where `point` shows in a picture of `size`, from its top left and in the same unit. It may
    /// lie outside the picture. `None` if the point is behind the eye.
    pub fn project(&self, point: DVec3, size: Vec2) -> Option<Vec2> {
        let view = View::new(self, size);
        let clip = view.projection * view.relative(point).extend(1.0);
        (clip.w > NEAR).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * size)
    }
}

/// A camera, worked out for one picture.
#[derive(Clone, PartialEq)]
pub(crate) struct View {
    eye: DVec3,
    pub(crate) eye_node: NodePos,
    pub(crate) eye_offset: Vec3,
    /// Right, up and forward.
    pub(crate) axes: Mat3,
    pub(crate) tan_half: Vec2,
    pub(crate) size: Vec2,
    /// Depth is reversed, which keeps its precision out to any distance.
    pub(crate) projection: Mat4,
    /// The inward normals of the frustum's sides.
    sides: [Vec3; 4],
    /// The same, as the rows of a matrix whose last column is how far a cube of half-edge 1 reaches along each.
    cube_test: Mat4,
}

impl View {
    pub(crate) fn new(camera: &Camera, size: Vec2) -> Self {
        let reach = Region::WORLD.max().centre() * 2.0;
        let eye = if camera.eye.is_nan() { DVec3::ZERO } else { camera.eye.clamp(-reach, reach) };
        let eye_node = NodePos::containing(eye);
        let axes = Mat3::from_quat(
            Quat::from_rotation_y(-camera.yaw)
                * Quat::from_rotation_x(-camera.pitch)
                * Quat::from_rotation_z(camera.roll),
        );
        let fov = clamp_or_min(camera.fov, 0.02, 2.9);
        let aspect = clamp_or_min(size.x / size.y, 1e-3, 1e3);
        let tan_half = Vec2::new(aspect, 1.0) * (fov / 2.0).tan();
        let side = |across: Vec3, tan: f32| (axes.z_axis * tan + across).normalize_or_zero();
        let sides = [
            side(axes.x_axis, tan_half.x),
            side(-axes.x_axis, tan_half.x),
            side(axes.y_axis, tan_half.y),
            side(-axes.y_axis, tan_half.y),
        ];
        let rows = sides.map(|side| side.extend(side.abs().element_sum()).to_array());
        Self {
            eye,
            eye_node,
            eye_offset: (eye - eye_node.centre()).as_vec3(),
            axes,
            tan_half,
            size,
            projection: directx::perspective_infinite_reverse(fov, aspect, NEAR)
                * Mat4::from_mat3(axes.transpose()),
            sides,
            cube_test: Mat4::from_cols_array_2d(&rows).transpose(),
        }
    }

    pub(crate) fn relative(&self, point: DVec3) -> Vec3 {
        (point - self.eye).as_vec3()
    }

    /// The centre of a block, given the way from the eye's node to its first node.
    #[inline]
    pub(crate) fn block_centre(&self, origin: IVec3) -> Vec3 {
        origin.as_vec3() + 7.5 - self.eye_offset
    }

    /// Whether any of the box between two corners may be in the picture.
    pub(crate) fn sees_box(&self, low: Vec3, high: Vec3) -> bool {
        self.sides.iter().all(|side| (*side * low).max(*side * high).element_sum() >= 0.0)
    }

    /// Whether any of an upright cube may be in the picture.
    #[inline]
    pub(crate) fn sees(&self, centre: Vec3, half_edge: f32) -> bool {
        (self.cube_test * centre.extend(half_edge)).min_element() >= 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn east_is_to_the_right_of_north_even_far_from_the_origin() {
        let (eye, size) = (DVec3::new(29e6, 5.0, -29e6), Vec2::new(200.0, 100.0));
        let north = Camera { eye, fov: 90_f32.to_radians(), ..Camera::default() };
        let at = |camera: Camera, x, y, z| camera.project(eye + DVec3::new(x, y, z), size);
        assert_eq!(at(north, 0.5, 0.2, 1.0).map(Vec2::round), Some(Vec2::new(125.0, 40.0)));
        assert_eq!(at(north, 0.0, 0.0, -1.0), None);

        let (yaw, pitch) = (1.0_f64, 0.4_f64);
        let turned = Camera { yaw: yaw as f32, pitch: pitch as f32, ..north };
        let ahead = at(turned, -yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
        assert_eq!(ahead.map(Vec2::round), Some(size / 2.0));
    }
}
