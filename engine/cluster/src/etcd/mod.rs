//! A client of etcd's JSON interface, which tries the next member after each failure.

mod messages;

use std::{
    io::{BufRead, BufReader},
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::{Agent, Body, http::Response};
use url::Url;

pub(crate) use self::messages::{Condition, KeyValue, Operation, Transaction, TransactionResult};
use self::messages::{Failure, Header, Lease, Range, Streamed, Watched, encode};
use crate::{
    ClusterError, Config,
    config::{Secrets, parse_url},
    error::Result,
    mutex::lock,
};

/// A member that takes longer is stuck, and the lease leaves time to try two others.
const CALL_TIMEOUT: Duration = Duration::from_millis(1800);
/// Reading many keys, or checking a password, can take longer.
const SLOW_CALL_TIMEOUT: Duration = Duration::from_secs(10);
/// A watch that is silent this long is begun again, since its member may have gone without a word.
const WATCH_SILENCE_MAX: Duration = Duration::from_secs(4);
const PAGE_KEYS: u32 = 2000;
const VERSION_MIN: [u32; 2] = [3, 4];
/// gRPC's codes.
const NOT_FOUND: i32 = 5;
const UNAUTHENTICATED: i32 = 16;

pub(crate) struct Etcd {
    agent: Agent,
    endpoints: Vec<Url>,
    current: AtomicUsize,
    login: Option<Value>,
    token: Mutex<Option<String>>,
}

/// How a watch has ended, if not by an error.
pub(crate) enum WatchEnd {
    Resume,
    /// The changes that were asked for have been compacted away.
    Gap,
}

impl Etcd {
    pub(crate) fn connect(config: &Config, secrets: &Secrets) -> Result<Self> {
        let endpoints = config.etcd.split(',').map(|it| parse_url("cluster.etcd", it));
        let endpoints: Vec<_> = endpoints.collect::<Result<_>>()?;
        let login = secrets
            .etcd_user
            .as_ref()
            .map(|name| json!({ "name": name, "password": secrets.etcd_password }));
        let etcd = Self {
            agent: config
                .agent(true, &endpoints[0])?
                .timeout_connect(Some(CALL_TIMEOUT))
                .build()
                .new_agent(),
            endpoints,
            current: 0.into(),
            login,
            token: Mutex::default(),
        };
        etcd.on_any_member(|endpoint| etcd.check_version(endpoint))?;
        Ok(etcd)
    }

    pub(crate) fn endpoint(&self) -> &Url {
        &self.endpoints[self.current.load(Relaxed) % self.endpoints.len()]
    }

    pub(crate) fn get(&self, key: &[u8]) -> Result<Option<KeyValue>> {
        let mut range: Range =
            self.call("kv/range", &json!({ "key": encode(key) }), CALL_TIMEOUT)?;
        Ok(range.kvs.pop())
    }

    /// All keys that begin with the prefix, at one revision, and that revision.
    pub(crate) fn list(&self, prefix: &[u8]) -> Result<(Vec<KeyValue>, i64)> {
        let (mut found, mut revision, mut from) = (Vec::new(), 0, prefix.to_vec());
        loop {
            let request = json!({
                "key": encode(&from), "range_end": encode(&end_of(prefix)), "limit": PAGE_KEYS, "revision": revision,
            });
            let page: Range = self.call("kv/range", &request, SLOW_CALL_TIMEOUT)?;
            revision = if revision == 0 { page.header.revision } else { revision };
            found.extend(page.kvs);
            match found.last().filter(|_| page.more) {
                Some(last) => from = [&last.key[..], &[0]].concat(),
                None => return Ok((found, revision)),
            }
        }
    }

    /// It is sent once, so after an error it may or may not have been applied.
    pub(crate) fn apply(&self, transaction: &Transaction) -> Result<TransactionResult> {
        self.on_current_member(|it| self.post(it, "kv/txn", &transaction.to_json(), CALL_TIMEOUT))
            .map_err(|(error, _)| error)
    }

    pub(crate) fn grant_lease(&self, time: Duration) -> Result<i64> {
        let lease: Lease =
            self.call("lease/grant", &json!({ "TTL": time.as_secs() }), CALL_TIMEOUT)?;
        Ok(lease.id)
    }

    /// Returns whether the lease was still there.
    pub(crate) fn renew_lease(&self, id: i64) -> Result<bool> {
        let request = json!({ "ID": id.to_string() });
        let renew = |it: &Url| {
            self.post::<Streamed<Lease>>(it, "lease/keepalive", &request, CALL_TIMEOUT)?.result()
        };
        Ok(self.on_current_member(renew).map_err(|(error, _)| error)?.seconds > 0)
    }

    pub(crate) fn revoke_lease(&self, id: i64) -> Result<()> {
        let request = json!({ "ID": id.to_string() });
        self.on_any_member(|it| {
            match self.post::<Value>(it, "lease/revoke", &request, CALL_TIMEOUT) {
                Err(failure) if failure.code != NOT_FOUND => Err(failure),
                _ => Ok(()),
            }
        })
    }

    pub(crate) fn revision(&self) -> Result<i64> {
        let range: Range = self.call("kv/range", &json!({ "key": encode(b"/") }), CALL_TIMEOUT)?;
        Ok(range.header.revision)
    }

    /// Another server may have been quicker, so a failure means nothing.
    pub(crate) fn compact(&self, revision: i64) {
        _ = self.post::<Header>(
            self.endpoint(),
            "kv/compaction",
            &json!({ "revision": revision }),
            CALL_TIMEOUT,
        );
    }

    /// Hands over the changes after a revision, each with whether it is a deletion, for as long as `take` wants more.
    pub(crate) fn watch(
        &self,
        prefix: &[u8],
        after: i64,
        mut take: impl FnMut(Vec<(KeyValue, bool)>) -> bool,
    ) -> Result<WatchEnd> {
        let request = json!({ "create_request": {
            "key": encode(prefix), "range_end": encode(&end_of(prefix)), "start_revision": after + 1,
        }});
        let watch = |endpoint: &Url| {
            let stream = self.send(endpoint, "watch", &request, None)?.into_body().into_reader();
            let mut has_begun = false;
            for line in BufReader::new(stream).lines() {
                let line = match line {
                    Err(_) if has_begun => break,
                    line => line?,
                };
                let watched = serde_json::from_str::<Streamed<Watched>>(&line)?.result()?;
                if watched.compact_revision > 0 {
                    return Ok(WatchEnd::Gap);
                } else if watched.canceled {
                    return Err(Failure { code: UNAUTHENTICATED, message: watched.cancel_reason });
                }
                has_begun = true;
                if !take(
                    watched.events.into_iter().map(|it| (it.kv, it.kind == "DELETE")).collect(),
                ) {
                    break;
                }
            }
            Ok(WatchEnd::Resume)
        };
        self.on_current_member(watch).map_err(|(error, _)| error)
    }

    fn check_version(&self, endpoint: &Url) -> Result<(), Failure> {
        let request = self.agent.get(endpoint.join("version").map_err(Failure::other)?.as_str());
        let text = request
            .config()
            .timeout_global(Some(CALL_TIMEOUT))
            .build()
            .call()?
            .into_body()
            .read_to_string()?;
        check_version(&text).map_err(Failure::other)
    }

    /// For a request that does no harm if it is applied twice.
    fn call<T: DeserializeOwned>(
        &self,
        path: &str,
        request: &Value,
        timeout: Duration,
    ) -> Result<T> {
        self.on_any_member(|endpoint| self.post(endpoint, path, request, timeout))
    }

    fn on_any_member<T>(&self, mut attempt: impl FnMut(&Url) -> Result<T, Failure>) -> Result<T> {
        let mut tries_left = self.endpoints.len();
        loop {
            match self.on_current_member(&mut attempt) {
                Err((_, code)) if tries_left > usize::from(code != UNAUTHENTICATED) => {
                    tries_left -= 1
                }
                outcome => return outcome.map_err(|(error, _)| error),
            }
        }
    }

    /// An error comes with its code.
    fn on_current_member<T>(
        &self,
        attempt: impl FnOnce(&Url) -> Result<T, Failure>,
    ) -> Result<T, (ClusterError, i32)> {
        let index = self.current.load(Relaxed);
        let endpoint = &self.endpoints[index % self.endpoints.len()];
        attempt(endpoint).map_err(|Failure { code, message }| {
            if code == UNAUTHENTICATED {
                lock(&self.token).take();
            } else {
                // Of several threads that have failed on one member, only the first moves on.
                _ = self.current.compare_exchange(index, index.wrapping_add(1), Relaxed, Relaxed);
            }
            (ClusterError::Etcd { endpoint: endpoint.to_string(), cause: message }, code)
        })
    }

    fn post<T: DeserializeOwned>(
        &self,
        endpoint: &Url,
        path: &str,
        request: &Value,
        timeout: Duration,
    ) -> Result<T, Failure> {
        read(self.send(endpoint, path, request, Some(timeout))?)
    }

    /// Without a `timeout`, the answer is a stream.
    fn send(
        &self,
        endpoint: &Url,
        path: &str,
        request: &Value,
        timeout: Option<Duration>,
    ) -> Result<Response<Body>, Failure> {
        let token = self.login.as_ref().map(|login| self.token(endpoint, login)).transpose()?;
        self.send_with(token, endpoint, path, request, timeout)
    }

    fn send_with(
        &self,
        token: Option<String>,
        endpoint: &Url,
        path: &str,
        body: &Value,
        timeout: Option<Duration>,
    ) -> Result<Response<Body>, Failure> {
        let mut request =
            self.agent.post(endpoint.join(&format!("v3/{path}")).map_err(Failure::other)?.as_str());
        if let Some(token) = token {
            request = request.header("Authorization", token);
        }
        // A member that is cut off from the others then refuses, and does not keep a watch waiting.
        let request = request.header("Grpc-Metadata-Hasleader", "true").config();
        let request =
            request.timeout_global(timeout).timeout_per_read(timeout.or(Some(WATCH_SILENCE_MAX)));
        let response = request.build().send(body.to_string())?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, text) = (response.status(), response.into_body().read_to_string()?);
        let streamed = || serde_json::from_str::<Streamed<Value>>(&text).ok()?.result().err();
        let plain = serde_json::from_str::<Failure>(&text).ok().filter(|it| !it.message.is_empty());
        Err(plain.or_else(streamed).unwrap_or_else(|| {
            Failure::other(format!(
                "{status}: {}",
                text.chars().take(200).collect::<String>().trim()
            ))
        }))
    }

    fn token(&self, endpoint: &Url, login: &Value) -> Result<String, Failure> {
        if let Some(token) = lock(&self.token).clone() {
            return Ok(token);
        }
        let answer: Value = read(self.send_with(
            None,
            endpoint,
            "auth/authenticate",
            login,
            Some(SLOW_CALL_TIMEOUT),
        )?)?;
        Ok(lock(&self.token)
            .insert(answer["token"].as_str().unwrap_or_default().to_owned())
            .clone())
    }
}

fn read<T: DeserializeOwned>(response: Response<Body>) -> Result<T, Failure> {
    Ok(serde_json::from_reader(BufReader::new(response.into_body().into_reader()))?)
}

/// The first key after all that begin with the prefix, which ends in a slash.
fn end_of(prefix: &[u8]) -> Vec<u8> {
    [&prefix[..prefix.len() - 1], b"0"].concat()
}

fn check_version(answer: &str) -> Result<(), String> {
    let answer: Value = serde_json::from_str(answer).unwrap_or_default();
    let version = answer["etcdserver"].as_str().ok_or("what answers there is not etcd")?;
    let numbers = Vec::from_iter(version.split('.').map_while(|it| it.parse::<u32>().ok()));
    if numbers[..] < VERSION_MIN[..] {
        let [major, minor] = VERSION_MIN;
        return Err(format!("it has version {version}, and Loam needs {major}.{minor} or later"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_etcd_and_another_program_are_named_as_such() {
        let of = |version: &str| check_version(&json!({ "etcdserver": version }).to_string());
        assert!(["3.4.0", "3.10.1", "4.0.0-alpha"].into_iter().all(|it| of(it).is_ok()));
        assert_eq!(
            of("3.3.25"),
            Err("it has version 3.3.25, and Loam needs 3.4 or later".to_owned())
        );
        assert_eq!(check_version("<html>"), Err("what answers there is not etcd".to_owned()));
    }
}
