//! Bounds on what a server can ask to be played.

/// Past this the oldest effect gives way; if all are loops or music, the new sound is dropped.
pub(super) const VOICES_MAX: usize = 64;

/// A server's number within bounds. One that is no number takes the lower bound.
pub(super) fn clamp_or_min(value: f32, min: f32, max: f32) -> f32 {
    if value.is_nan() { min } else { value.clamp(min, max) }
}
