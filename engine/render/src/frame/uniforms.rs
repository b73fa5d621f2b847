//! The numbers that every shader sees. `frame.wgsl` has the same layout and explains them.

use bytemuck::{Pod, Zeroable};
use glam::{FloatExt, IVec3, Mat4, Vec3, camera::lh, vec3};

use crate::{
    Quality, Scene,
    camera::View,
    math::clamp_or_min,
    quality::SHADOW_RANGE,
    sky::{Atmosphere, display_colour},
    terrain::land_shadows::LandShadows,
};

/// How far fog can be pushed out, in nodes.
const VIEW_RANGE_MAX: f32 = 1024.0;
/// At how many nodes haze hides half of far land: in clear weather, and under a closed sky.
const HAZE_RANGES: [f32; 2] = [2600.0, 260.0];
const PATTERN_NODES: i32 = 4096;
/// The shaders' clock wraps after a whole number of every one of their waves.
const CLOCK_SECONDS: f64 = 1000.0 * std::f64::consts::TAU;
const STARS_MAX: u16 = 4000;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FrameUniforms {
    view_projection: [f32; 16],
    shadow_projection: [f32; 16],
    right: Vec3,
    tan_half_width: f32,
    up: Vec3,
    tan_half_height: f32,
    forward: Vec3,
    pixel: f32,
    eye_node: IVec3,
    seconds: f32,
    eye_offset: Vec3,
    motion: f32,
    sun: Vec3,
    sun_alpha: f32,
    light: Vec3,
    moon_alpha: f32,
    ambient: Vec3,
    light_floor: f32,
    direct: Vec3,
    held_light: f32,
    zenith: Vec3,
    star_alpha: f32,
    middle: Vec3,
    fog_start: f32,
    sunward: Vec3,
    pub(crate) fog_end: f32,
    away_from_sun: Vec3,
    haze: f32,
    glow: Vec3,
    plant_range: f32,
    enclosed_fog: Vec3,
    underground: f32,
    cloud_lit: Vec3,
    pub(crate) cloud_cover: f32,
    cloud_shade: Vec3,
    pub(crate) cloud_height: f32,
    cloud_drift: [f32; 2],
    submerged: f32,
    casting_shadows: f32,
    sky_glow: Vec3,
    star_count: f32,
    star_tint: [f32; 4],
    body_scales: [f32; 3],
    pub(crate) near_range: f32,
    pub(crate) far_share: f32,
    haze_range: f32,
    padding: [f32; 2],
    pub(crate) land_shadows: [f32; 4],
}

impl FrameUniforms {
    pub(crate) fn new(
        scene: &Scene<'_>,
        view: &View,
        atmosphere: &Atmosphere,
        quality: &Quality,
    ) -> Self {
        let (colours, own) = (atmosphere.colours, scene.heavens);
        let drawn_scale =
            |orb: &loam_protocol::Orb| if orb.texture.is_some() { 0.0 } else { orb.scale };
        let drift =
            |speed: f32| (-scene.seconds * f64::from(speed) % f64::from(PATTERN_NODES)) as f32;
        let flag = |holds: bool| f32::from(u8::from(holds));
        let heavens = flag(scene.sky.heavens && scene.submerged.is_none());
        let sky_light = clamp_or_min(scene.eye_sky_light / 15.0, 0.0, 1.0);
        let light_floor = 0.09 + 0.3 * clamp_or_min(scene.brightness, 0.0, 1.0);
        let held_light = f32::from(scene.held_light.min(14)) / 14.0;

        let ranges = [scene.sky.fog_range, scene.submerged.map(|liquid| liquid.range)];
        let range = ranges.into_iter().flatten().fold(scene.view_range, f32::min);
        let near_range = clamp_or_min(range, 1.0, VIEW_RANGE_MAX);
        let underground = (1.0 - sky_light * 3.0).max(0.0) * flag(scene.sky.glow == [0; 3]);
        // From a cave or from under water, the fog closes where near land ends.
        let far_range = ranges.into_iter().flatten().fold(scene.far_reach, f32::min);
        let fog_end = near_range * (far_range / near_range).max(1.0).powf(1.0 - underground);
        let far_share = (fog_end / near_range - 1.0).min(1.0);
        let overcast = clamp_or_min((scene.sky.cloud_cover - 0.45) / 0.55, 0.0, 1.0);
        let enclosed_fog = scene.submerged.map_or(vec3(0.2, 0.24, 0.34) * light_floor, |liquid| {
            let daylight = (colours.ambient + colours.direct * 0.7) * sky_light.sqrt();
            let light = daylight.max(Vec3::splat(light_floor.max(0.3 * held_light)));
            display_colour(liquid.colour) * if liquid.glows { Vec3::ONE } else { light * 1.15 }
        });
        let closes_from = match (scene.submerged, scene.sky.fog_range) {
            (Some(_), _) => -0.15,
            _ if let Some(start) = own.fog_start => clamp_or_min(start, 0.0, 0.99),
            (_, Some(range)) if range < scene.view_range => 0.25,
            _ => 0.7,
        };
        // A shadow map needs some light to take away.
        let contrast =
            colours.ambient * 0.17 * flag(quality.shadows) * (colours.direct.y * 5.0).min(1.0);
        Self {
            view_projection: view.projection.to_cols_array(),
            shadow_projection: shadow_projection(view, atmosphere.shadow_light).to_cols_array(),
            right: view.axes.x_axis,
            tan_half_width: view.tan_half.x,
            up: view.axes.y_axis,
            tan_half_height: view.tan_half.y,
            forward: view.axes.z_axis,
            pixel: 2.0 * view.tan_half.y / view.size.y,
            eye_node: view.eye_node.0 & (PATTERN_NODES - 1),
            seconds: scene.seconds.rem_euclid(CLOCK_SECONDS) as f32,
            eye_offset: view.eye_offset,
            motion: flag(!scene.reduced_motion),
            sun: atmosphere.sun,
            sun_alpha: heavens * clamp_or_min(atmosphere.sun.y * 8.0 + 1.4, 0.0, 1.0),
            light: atmosphere.light,
            moon_alpha: heavens * clamp_or_min(0.4 - atmosphere.sun.y * 4.0, 0.0, 1.0),
            ambient: colours.ambient - contrast,
            light_floor,
            direct: colours.direct + contrast * 1.2,
            held_light: held_light * 0.92,
            zenith: colours.zenith,
            star_alpha: (heavens * colours.stars.max(own.stars_by_day))
                .max(flag(scene.sky.is_starry && scene.submerged.is_none())),
            middle: colours.middle,
            fog_start: fog_end * closes_from,
            sunward: colours.sunward,
            fog_end,
            away_from_sun: colours.away_from_sun,
            haze: 0.3,
            glow: colours.glow,
            plant_range: quality
                .plant_range
                .min(near_range.lerp(near_range + 12.0, 1.0 - far_share)),
            enclosed_fog,
            underground,
            cloud_lit: colours.cloud_lit * display_colour(own.cloud_tint),
            cloud_cover: clamp_or_min(scene.sky.cloud_cover, 0.0, 1.0)
                * flag(scene.submerged.is_none()),
            cloud_shade: colours.cloud_shade * display_colour(own.cloud_tint),
            cloud_height: own.cloud_height - view.eye_node.0.y as f32 - view.eye_offset.y,
            cloud_drift: own.cloud_velocity.to_array().map(drift),
            submerged: flag(scene.submerged.is_some()),
            casting_shadows: 0.0,
            sky_glow: display_colour(scene.sky.glow),
            star_count: own.star_count.min(STARS_MAX).into(),
            star_tint: own.star_colour.map(|it| f32::from(it) / 255.0),
            body_scales: [drawn_scale(&own.sun), drawn_scale(&own.moon), own.star_scale],
            near_range,
            far_share,
            haze_range: (HAZE_RANGES[0] * (HAZE_RANGES[1] / HAZE_RANGES[0]).powf(overcast))
                .max(near_range),
            padding: [0.0; 2],
            land_shadows: LandShadows::NONE,
        }
    }

    /// The same frame as the sun sees it.
    pub(crate) fn for_shadows(self) -> Self {
        Self { view_projection: self.shadow_projection, casting_shadows: 1.0, ..self }
    }

    /// How far away a block begins that reaches deep enough into the fog for clouds to show.
    pub(crate) fn skyline_from(&self) -> f32 {
        let has_clouds =
            self.cloud_cover > 0.0 && self.cloud_height > 0.0 && self.underground == 0.0;
        if has_clouds { self.fog_start - 8.0 } else { f32::INFINITY }
    }

    /// The sun, the moon and the stars.
    pub(crate) fn sky_sprites(&self) -> u32 {
        2 + self.star_count as u32
    }

    /// How much shows of a skybox, the sun and the moon.
    pub(crate) fn sky_opacities(&self) -> [f32; 3] {
        [(1.0 - self.submerged) * (1.0 - self.underground), self.sun_alpha, self.moon_alpha]
    }

    pub(crate) fn has_heavens(&self) -> bool {
        self.sun_alpha + self.moon_alpha + self.star_alpha > 0.0
    }
}

/// The shadow map is centred on the eye's block, so that its texels hold still while the eye moves
/// within that.
fn shadow_projection(view: &View, light: Vec3) -> Mat4 {
    let centre = view.block_centre(view.eye_node.block().origin().0 - view.eye_node.0);
    let (side, depth) = (SHADOW_RANGE, SHADOW_RANGE * 2.0);
    lh::proj::directx::orthographic(-side, side, -side, side, depth, -depth)
        * lh::view::look_to_mat4(centre, -light, Vec3::Y)
}
