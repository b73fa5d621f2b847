//! Async jobs, and the values that all Lua states of a game share. Both are packed by `lua/base/transfer.lua`.

use std::{
    collections::HashMap,
    num::NonZeroUsize,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use loam_jobs::{Mailbox, Pool, Priority};
use mlua::{BString, Error, Result};

use super::{Api, STATE, Shared};
use crate::script::{Role, Script};

/// So many jobs run at once.
const THREADS: NonZeroUsize = NonZeroUsize::new(2).expect("it is not 0");
const IPC_BYTES_MAX: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Ipc {
    /// With the bytes of all keys and values.
    values: Mutex<(HashMap<BString, BString>, usize)>,
    changed: Condvar,
}

/// Lua states of one role that are not in use. Each is made when it is first needed.
pub(super) struct Spares {
    role: Role,
    scripts: Mutex<Vec<Script>>,
}

pub(crate) struct Jobs {
    pool: Pool,
    results: Mailbox<(u32, std::result::Result<BString, String>)>,
    spares: Arc<Spares>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Default for Jobs {
    fn default() -> Self {
        Self {
            pool: Pool::for_computing("lua-async", THREADS),
            results: Mailbox::new(THREADS.get()),
            spares: Arc::new(Spares::new(Role::Async)),
        }
    }
}

impl Spares {
    pub(super) fn new(role: Role) -> Self {
        Self { role, scripts: Mutex::default() }
    }

    pub(super) fn with<R>(
        &self,
        shared: &Arc<Shared>,
        work: impl FnOnce(&Script) -> std::result::Result<R, String>,
    ) -> std::result::Result<R, String> {
        let spare = lock(&self.scripts).pop();
        let start = || {
            let script = shared.start(self.role)?;
            script.load::<()>("load", shared.snapshot.get().map(|it| BString::from(&it[..])))?;
            Ok::<_, String>(script)
        };
        let script = spare.map_or_else(start, Ok)?;
        script.share_memory();
        let result = work(&script);
        lock(&self.scripts).push(script);
        result
    }
}

pub(super) fn add(api: &Api) -> Result<()> {
    api.table.raw_set("job_threads", THREADS.get())?;
    api.add("set_snapshot", |_, shared, snapshot: BString| {
        Ok(shared.snapshot.set(snapshot.into()).is_ok())
    })?;
    api.add("start_job", |_, shared, (number, job): (u32, BString)| {
        let start = |state: &mut super::State| {
            let (shared, spares) = (Arc::clone(shared), Arc::clone(&state.jobs.spares));
            let run = move || (number, spares.with(&shared, |script| script.call("run_job", job)));
            state
                .jobs
                .results
                .submit(&state.jobs.pool, Priority::Background, run)
                .map(loam_jobs::Ticket::detach)
                .is_some()
        };
        Ok(STATE.is_set() && STATE.with(start))
    })?;
    api.add_for_world("take_job", |_, _, state, ()| {
        Ok(match state.jobs.results.take() {
            Some((number, Ok(result))) => (Some(number), Some(result), None),
            Some((number, Err(cause))) => (Some(number), None, Some(cause)),
            None => (None, None, None),
        })
    })?;
    api.add("ipc_get", |_, shared, key: BString| {
        Ok(lock(&shared.ipc.values).0.get(&key).cloned())
    })?;
    // With `compares`, nothing is set unless the value is still `old`.
    api.add(
        "ipc_set",
        |_,
         shared,
         (key, new, compares, old): (BString, Option<BString>, bool, Option<BString>)| {
            let (values, bytes) = &mut *lock(&shared.ipc.values);
            if compares && values.get(&key) != old.as_ref() {
                return Ok(false);
            }
            let size = |value: Option<&BString>| value.map_or(0, |it| it.len() + key.len());
            let total = *bytes + size(new.as_ref()) - size(values.get(&key));
            if total > IPC_BYTES_MAX {
                return Err(Error::runtime(format!(
                    "the shared values may hold {IPC_BYTES_MAX} bytes together"
                )));
            }
            *bytes = total;
            match new {
                Some(new) => values.insert(key, new),
                None => values.remove(&key),
            };
            shared.ipc.changed.notify_all();
            Ok(true)
        },
    )?;
    api.add("ipc_wait", |_, shared, (key, ms): (BString, u32)| {
        let timeout = Duration::from_millis(ms.into())
            .min(Duration::from_secs(shared.limits.seconds.into()) / 2);
        let waited = shared.ipc.changed.wait_timeout_while(
            lock(&shared.ipc.values),
            timeout,
            |(values, _)| !values.contains_key(&key),
        );
        Ok(waited.is_ok_and(|(_, outcome)| !outcome.timed_out()))
    })
}
