//! The colours of the sky and of daylight through the day. All are display values.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use loam_protocol::{Sky, SkyColours};
use loam_shaders::ORBIT_TILT;

use crate::{Scene, math::clamp_or_min};

/// The sine of the sun's height at which the moon takes over. No direct light falls then.
const TWILIGHT: f32 = -0.13;
/// The cloud cover past which the light begins to go grey.
const OVERCAST_FROM: f32 = 0.45;

/// One moment's colours.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Palette {
    pub(crate) zenith: Vec3,
    /// The middle colour keeps the gradient from a blue zenith to an orange horizon from passing
    /// through brown.
    pub(crate) middle: Vec3,
    /// The horizon under the sun, and opposite it.
    pub(crate) sunward: Vec3,
    pub(crate) away_from_sun: Vec3,
    pub(crate) glow: Vec3,
    /// Light on the land from the whole sky, and from the sun or the moon.
    pub(crate) ambient: Vec3,
    pub(crate) direct: Vec3,
    pub(crate) cloud_lit: Vec3,
    pub(crate) cloud_shade: Vec3,
    pub(crate) stars: f32,
}

pub(crate) struct Atmosphere {
    pub(crate) colours: Palette,
    pub(crate) sun: Vec3,
    /// Towards whichever of the sun and the moon lights the land.
    pub(crate) light: Vec3,
    /// The light's direction, moving in steps, because the edges of shadows would crawl.
    pub(crate) shadow_light: Vec3,
}

impl Atmosphere {
    pub(crate) fn of(scene: &Scene<'_>) -> Self {
        let time = clamp_or_min(scene.time_of_day.rem_euclid(1.0), 0.0, 1.0);
        let height = ((time - 0.25) * TAU).sin();
        let [night, twilight, sunset, golden, day] = palettes(&scene.sky);
        let keys =
            [(-0.46, night), (TWILIGHT, twilight), (0.01, sunset), (0.17, golden), (0.45, day)];
        let by_height = keys.windows(2).fold(night, |so_far, pair| {
            let ((low, below), (high, above)) = (pair[0], pair[1]);
            let share = ((height - low) / (high - low)).min(1.0);
            if share > 0.0 { below.towards(above, share) } else { so_far }
        });
        let fixed =
            scene.day_night_ratio.map(|ratio| night.towards(day, clamp_or_min(ratio, 0.0, 1.0)));
        let light = |time: f32| {
            let body = if height < TWILIGHT { -sun_at(time) } else { sun_at(time) };
            body.with_y(body.y.max(0.07)).normalize()
        };
        let overcast =
            clamp_or_min((scene.sky.cloud_cover - OVERCAST_FROM) / (1.0 - OVERCAST_FROM), 0.0, 1.0);
        Self {
            colours: fixed.unwrap_or(by_height).overcast(overcast),
            sun: sun_at(time),
            light: light(time),
            shadow_light: light((time * 2400.0).round() / 2400.0),
        }
    }
}

/// The sun rises in the east and passes to the south.
fn sun_at(time: f32) -> Vec3 {
    let (height, east) = ((time - 0.25) * TAU).sin_cos();
    vec3(east, height * ORBIT_TILT.cos(), -height * ORBIT_TILT.sin())
}

pub(crate) fn display_colour(colour: [u8; 3]) -> Vec3 {
    Vec3::from(colour.map(f32::from)) / 255.0
}

/// Five palettes from night to day, worked out from the three moments that the server gives.
fn palettes(sky: &Sky) -> [Palette; 5] {
    // A sky with no sun in it gets none of the sun's colouring.
    let sunlit = |r, g, b| if sky.heavens { vec3(r, g, b) } else { Vec3::ZERO };
    let plain = |colours: SkyColours| {
        let zenith = display_colour(colours.zenith);
        let horizon = display_colour(colours.horizon);
        Palette {
            zenith,
            middle: zenith.lerp(horizon, 0.5),
            sunward: horizon,
            away_from_sun: horizon,
            glow: sunlit(0.16, 0.13, 0.06),
            ambient: vec3(0.8, 0.825, 0.87),
            direct: vec3(0.26, 0.225, 0.14),
            cloud_lit: Vec3::ONE,
            cloud_shade: vec3(0.76, 0.83, 0.94),
            stars: 0.0,
        }
    };
    let (day, dusk) = (plain(sky.noon), plain(sky.sunset));
    let night = Palette {
        glow: Vec3::ZERO,
        ambient: vec3(0.16, 0.21, 0.36),
        direct: vec3(0.07, 0.09, 0.11),
        cloud_lit: vec3(0.17, 0.21, 0.33),
        cloud_shade: vec3(0.08, 0.11, 0.21),
        stars: 1.0,
        ..plain(sky.night)
    };
    let sunset = Palette {
        middle: dusk.zenith.lerp(dusk.sunward, 0.36) + sunlit(0.06, 0.05, 0.22),
        away_from_sun: dusk.zenith.lerp(dusk.sunward, 0.6) + sunlit(0.08, 0.08, 0.27),
        glow: sunlit(0.27, 0.15, 0.02),
        ambient: vec3(0.59, 0.52, 0.61),
        direct: vec3(0.76, 0.38, 0.02),
        cloud_lit: vec3(1.0, 0.68, 0.58),
        cloud_shade: vec3(0.55, 0.42, 0.58),
        ..dusk
    };
    let golden = Palette {
        sunward: sunset.sunward.lerp(day.sunward, 0.3) + sunlit(0.07, 0.08, 0.03),
        glow: sunlit(0.22, 0.14, 0.03),
        ambient: vec3(0.7, 0.68, 0.73),
        direct: vec3(0.58, 0.38, 0.06),
        cloud_lit: vec3(1.0, 0.9, 0.78),
        ..sunset.towards(day, 0.6)
    };
    let twilight = Palette {
        sunward: sunset.sunward.lerp(night.sunward, 0.35) + sunlit(0.04, -0.07, 0.03),
        glow: sunlit(0.16, 0.07, 0.0),
        ambient: vec3(0.42, 0.39, 0.56),
        direct: Vec3::ZERO,
        cloud_lit: vec3(0.55, 0.38, 0.54),
        cloud_shade: vec3(0.24, 0.22, 0.42),
        stars: 0.3,
        ..sunset.towards(night, 0.55)
    };
    [night, twilight, sunset, golden, day]
}

impl Palette {
    /// Under full cloud, no sun reaches the land and none lights the clouds from below.
    fn overcast(self, overcast: f32) -> Self {
        let grey = |colour: Vec3, level: f32| {
            colour.lerp(Vec3::splat(colour.y).midpoint(colour) * level, overcast)
        };
        Self {
            glow: self.glow * (1.0 - overcast),
            direct: self.direct * (1.0 - overcast),
            ambient: self.ambient * (1.0 - 0.12 * overcast),
            cloud_lit: grey(self.cloud_lit, 0.66),
            cloud_shade: grey(self.cloud_shade, 0.56),
            ..self
        }
    }

    fn towards(self, other: Self, share: f32) -> Self {
        let mix = |pick: fn(&Self) -> Vec3| pick(&self).lerp(pick(&other), share);
        Self {
            zenith: mix(|palette| palette.zenith),
            middle: mix(|palette| palette.middle),
            sunward: mix(|palette| palette.sunward),
            away_from_sun: mix(|palette| palette.away_from_sun),
            glow: mix(|palette| palette.glow),
            ambient: mix(|palette| palette.ambient),
            direct: mix(|palette| palette.direct),
            cloud_lit: mix(|palette| palette.cloud_lit),
            cloud_shade: mix(|palette| palette.cloud_shade),
            stars: self.stars + (other.stars - self.stars) * share,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_cloud_hides_the_sun() {
        let [clear, grey] = [0.3, 1.0].map(|cloud_cover| {
            let sky = Sky { cloud_cover, ..Sky::default() };
            Atmosphere::of(&Scene { sky, ..Scene::default() }).colours
        });
        assert!(clear.direct.y > 0.2 && grey.direct == Vec3::ZERO);
        assert!(grey.cloud_lit.y < clear.cloud_shade.y);
    }

    #[test]
    fn daylight_never_jumps() {
        let on_a_wall = |step: u16| {
            let scene = Scene { time_of_day: f32::from(step) / 2000.0, ..Scene::default() };
            let Atmosphere { colours, light, .. } = Atmosphere::of(&scene);
            colours.ambient + colours.direct * light.x.max(0.0)
        };
        for step in 0..2000 {
            assert!(on_a_wall(step).abs_diff_eq(on_a_wall(step + 1), 0.025), "step {step}");
        }
    }
}
