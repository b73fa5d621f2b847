//! Numbers from a server may be anything, and must not reach a shader as they are.

/// A clamp that turns NaN into `min`.
pub(crate) fn clamp_or_min(value: f32, min: f32, max: f32) -> f32 {
    value.max(min).min(max)
}
