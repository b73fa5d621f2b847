//! A server's lease in etcd, on which hangs all that ends with the server.

use std::{
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam::channel::{RecvTimeoutError, Sender, bounded};

use crate::{
    error::{Result, setup},
    etcd::Etcd,
    mutex::lock,
};

const RETRY_PERIOD: Duration = Duration::from_millis(200);
/// etcd keeps every old value until it is told not to, and stops when its disk quota is full.
const COMPACTION_PERIOD: Duration = Duration::from_secs(300);

/// A thread renews it, and takes another after it has run out.
pub(crate) struct Lease {
    etcd: Arc<Etcd>,
    time: Duration,
    renewal: Arc<Mutex<Renewal>>,
    keeper: Mutex<Option<(Sender<()>, JoinHandle<()>)>>,
}

#[derive(Clone, Copy)]
struct Renewal {
    id: i64,
    /// etcd has counted the lease's time from some moment after this.
    sent_at: Instant,
}

impl Lease {
    pub(crate) fn grant(etcd: Arc<Etcd>, time: Duration) -> Result<Self> {
        let sent_at = Instant::now();
        let renewal = Arc::new(Mutex::new(Renewal { id: etcd.grant_lease(time)?, sent_at }));
        let ((stop, stopped), client, shared) =
            (bounded::<()>(0), Arc::clone(&etcd), Arc::clone(&renewal));
        let keep = move || {
            let (mut wait, mut compaction) = (time / 5, (Instant::now(), None));
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let outcome = renew(&client, &shared, time);
                if let Err(cause) = &outcome
                    && wait != RETRY_PERIOD
                {
                    tracing::warn!("{cause}");
                }
                wait = if outcome.is_ok() { time / 5 } else { RETRY_PERIOD };
                if outcome.is_ok() && compaction.0.elapsed() > COMPACTION_PERIOD {
                    compaction.1.into_iter().for_each(|revision| client.compact(revision));
                    compaction = (Instant::now(), client.revision().ok());
                }
            }
        };
        let thread = thread::Builder::new().name("lease".to_owned()).spawn(keep).map_err(setup)?;
        Ok(Self { etcd, time, renewal, keeper: Mutex::new(Some((stop, thread))) })
    }

    pub(crate) fn id(&self) -> i64 {
        lock(&self.renewal).id
    }

    /// Whether that is the present lease, and has so much time left that no other server can act on its end yet.
    pub(crate) fn is_fresh(&self, id: i64) -> bool {
        let renewal = *lock(&self.renewal);
        renewal.id == id && renewal.sent_at.elapsed() < self.time * 3 / 5
    }

    pub(crate) fn revoke(&self) {
        if let Some((stop, thread)) = lock(&self.keeper).take() {
            drop(stop);
            _ = thread.join();
            if let Err(cause) = self.etcd.revoke_lease(self.id()) {
                tracing::warn!(
                    "the others will take a moment to notice that this server has left: {cause}"
                );
            }
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.revoke();
    }
}

fn renew(etcd: &Etcd, renewal: &Mutex<Renewal>, time: Duration) -> Result<()> {
    let (mut id, sent_at) = (lock(renewal).id, Instant::now());
    if !etcd.renew_lease(id)? {
        id = etcd.grant_lease(time)?;
        tracing::warn!(
            "this server was out of touch for so long that the network took it for dead"
        );
    }
    *lock(renewal) = Renewal { id, sent_at };
    Ok(())
}
