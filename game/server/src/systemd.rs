//! What a service manager is told. Without one, these functions do nothing.

use std::net::SocketAddr;

#[cfg(target_os = "linux")]
use sd_notify::{NotifyState, notify};

#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "there is nobody to tell"))]
pub(crate) fn announce_ready(address: SocketAddr) {
    #[cfg(target_os = "linux")]
    if let Err(cause) =
        notify(&[NotifyState::Ready, NotifyState::Status(&format!("listening on {address}"))])
    {
        tracing::warn!("cannot tell the service manager that the server is ready: {cause}");
    }
}

pub(crate) fn announce_stopping() {
    #[cfg(target_os = "linux")]
    let _ = notify(&[NotifyState::Stopping]);
}

/// A manager that expects this restarts the server once these signs of life stop.
pub(crate) fn announce_alive() {
    #[cfg(target_os = "linux")]
    if sd_notify::watchdog_enabled().is_some() {
        _ = notify(&[NotifyState::Watchdog]);
    }
}
