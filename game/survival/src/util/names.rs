//! The names of bundled content, with and without their prefix.

/// `stone` for `loam:stone`. Any other prefix stays.
pub(crate) fn short_name(name: &str) -> &str {
    name.strip_prefix("loam:").unwrap_or(name)
}

/// `urn` for `gems:urn`, whatever the prefix.
pub(crate) fn bare_name(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, bare)| bare)
}

pub(crate) fn full_name(name: &str) -> String {
    format!("loam:{name}")
}
