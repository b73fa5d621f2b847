//! The names of bundled content, with and without their prefix.

/// `stone` for `loam:stone`. Any other prefix stays.
pub(crate) fn short_name(name: &str) -> &str {
    name.strip_prefix("loam:").unwrap_or(name)
}

pub(crate) fn full_name(name: &str) -> String {
    format!("loam:{name}")
}
