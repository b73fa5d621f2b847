//! Asking the router to forward a port, by PCP, NAT-PMP or UPnP.

use std::{
    io,
    net::{Ipv4Addr, SocketAddrV4},
    num::NonZeroU16,
    thread::{self, JoinHandle},
    time::Duration,
};

use loam_ui::Router;
use portmapper::Client;
use tokio::{
    runtime,
    sync::{oneshot, watch},
    time::timeout,
};

/// A router that has not answered by then counts as having refused, until it does.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// Asking again calls off the last request, and with it the removal of a mapping that it may yet make.
const RETRY_PERIOD: Duration = Duration::from_secs(60);

/// Keeps the mapping renewed. Dropping it removes the mapping, which can take some seconds.
pub(crate) struct PortMapping {
    state: watch::Receiver<Router>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl PortMapping {
    pub(crate) fn request(port: NonZeroU16) -> io::Result<Self> {
        let ((report, state), (stop, stopped)) =
            (watch::channel(Router::Asking), oneshot::channel());
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let run = move || {
            runtime.block_on(async {
                let client = Client::default();
                tokio::select! {
                    () = keep_mapped(&client, port, &report) => {}
                    _ = stopped => {}
                }
                if *report.borrow() == Router::Asking {
                    // A mapping can be removed only once it is known.
                    _ = timeout(
                        ANSWER_TIMEOUT,
                        client.watch_external_address().wait_for(Option::is_some),
                    )
                    .await;
                }
                client.deactivate();
                // Requests are dealt with in order, so this one's answer means that the mapping has gone.
                _ = timeout(ANSWER_TIMEOUT, client.probe()).await;
            });
        };
        let thread = thread::Builder::new().name("port mapping".to_owned()).spawn(run)?;
        Ok(Self { state, running: Some((stop, thread)) })
    }

    pub(crate) fn state(&self) -> Router {
        *self.state.borrow()
    }
}

impl Drop for PortMapping {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

async fn keep_mapped(client: &Client, port: NonZeroU16, report: &watch::Sender<Router>) {
    if !matches!(client.probe().await, Ok(Ok(it)) if it.pcp || it.nat_pmp || it.upnp) {
        report.send_replace(Router::Silent);
        return;
    }
    let mut outside = client.watch_external_address();
    loop {
        // This does nothing while there is a mapping.
        client.update_local_port(port);
        for wait in [ANSWER_TIMEOUT, RETRY_PERIOD] {
            let answer = timeout(wait, outside.changed()).await;
            report.send_replace(judge(*outside.borrow_and_update()));
            match answer {
                Ok(Ok(())) => break,
                Ok(Err(_)) => return,
                Err(_) => {}
            }
        }
    }
}

fn judge(outside: Option<SocketAddrV4>) -> Router {
    let is_of_carrier = |ip: &Ipv4Addr| matches!(ip.octets(), [100, 64..128, ..] | [192, 0, 0, _]);
    match outside {
        Some(it) if it.ip().is_private() || is_of_carrier(it.ip()) => {
            Router::BehindAnother(*it.ip())
        }
        Some(it) if !it.ip().is_unspecified() => Router::Mapped(it),
        _ => Router::Refused,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_outside_address_means_a_second_router() {
        let is_behind =
            |ip: &str| matches!(judge(format!("{ip}:9").parse().ok()), Router::BehindAnother(_));
        assert!(
            ["10.0.0.2", "192.168.0.2", "100.64.0.1", "100.127.9.9"].into_iter().all(is_behind)
        );
        assert!(!["100.128.0.1", "203.0.113.7"].into_iter().any(is_behind));
    }
}
