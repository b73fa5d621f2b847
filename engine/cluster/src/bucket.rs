//! A client of an S3 store. Loam needs of it only that an object can be read once it has been written.

use std::{io::Read, time::Duration};

use rusty_s3::{Credentials, S3Action, UrlStyle, actions::ListObjectsV2};
use ureq::{
    Agent, Body,
    http::{Response, StatusCode},
};

use crate::{
    ClusterError, Config, StoreConfig,
    config::{Secrets, parse_url},
    error::{Result, setup},
};

/// How long a request's signature holds, which also allows for clocks that differ.
const SIGNATURE_LIFE: Duration = Duration::from_secs(900);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// A SeaweedFS that has just started takes thirteen seconds over a write.
const SILENCE_MAX: Duration = Duration::from_secs(20);

pub(crate) struct Bucket {
    agent: Agent,
    bucket: rusty_s3::Bucket,
    credentials: Option<Credentials>,
    /// What each name begins with. It is empty, or ends in a slash.
    folder: String,
}

impl Bucket {
    pub(crate) fn new(config: &Config, store: &StoreConfig, secrets: &Secrets) -> Result<Self> {
        let place = store
            .bucket
            .trim()
            .strip_prefix("s3://")
            .map(|it| it.split_once('/').unwrap_or((it, "")));
        let (name, folder) = place
            .filter(|(name, _)| !name.is_empty() && !store.bucket.contains('@'))
            .ok_or_else(|| {
                setup("cluster.store must be s3://BUCKET or s3://BUCKET/FOLDER, with no password")
            })?;
        let url = parse_url("cluster.store_url", &store.url)?;
        let agent = config
            .agent(!store.has_public_certificate, &url)?
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(SILENCE_MAX))
            .timeout_per_write(Some(SILENCE_MAX));
        let own =
            secrets.store_key.as_ref().map(|key| Credentials::new(key, &secrets.store_secret));
        Ok(Self {
            agent: agent.build().new_agent(),
            bucket: rusty_s3::Bucket::new(
                url,
                UrlStyle::Path,
                name.to_owned(),
                store.region.clone(),
            )
            .map_err(|cause| setup(format!("cluster.store: {cause}")))?,
            credentials: own.or_else(Credentials::from_env),
            folder: folder
                .split('/')
                .filter(|it| !it.is_empty())
                .map(|it| format!("{it}/"))
                .collect(),
        })
    }

    /// Makes the bucket if there is none.
    pub(crate) fn create(&self) -> Result<()> {
        let url = self.bucket.head_bucket(self.credentials.as_ref()).sign(SIGNATURE_LIFE);
        let response = self.agent.head(url.as_str()).call().map_err(|cause| self.error(cause))?;
        if let Some(credentials) =
            self.credentials.as_ref().filter(|_| response.status() == StatusCode::NOT_FOUND)
        {
            let url = self.bucket.create_bucket(credentials).sign(SIGNATURE_LIFE);
            self.read(self.agent.put(url.as_str()).send_empty())?;
        }
        Ok(())
    }

    pub(crate) fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let url = self
            .bucket
            .put_object(self.credentials.as_ref(), &self.path(name))
            .sign(SIGNATURE_LIFE);
        self.read(self.agent.put(url.as_str()).send(bytes))?
            .map(drop)
            .ok_or_else(|| self.no_bucket())
    }

    /// `None` if there is no such object.
    pub(crate) fn get(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let url = self
            .bucket
            .get_object(self.credentials.as_ref(), &self.path(name))
            .sign(SIGNATURE_LIFE);
        self.read(self.agent.get(url.as_str()).call())
    }

    pub(crate) fn delete(&self, name: &str) -> Result<()> {
        let url = self
            .bucket
            .delete_object(self.credentials.as_ref(), &self.path(name))
            .sign(SIGNATURE_LIFE);
        self.read(self.agent.delete(url.as_str()).call()).map(drop)
    }

    /// The rest of each name that begins with `prefix`.
    pub(crate) fn list(&self, prefix: &str) -> Result<Vec<String>> {
        let (prefix, mut names) = (self.path(prefix), Vec::new());
        let mut action = self.bucket.list_objects_v2(self.credentials.as_ref());
        action.query_mut().remove("encoding-type");
        action.with_prefix(&*prefix);
        loop {
            let page = self.read(self.agent.get(action.sign(SIGNATURE_LIFE).as_str()).call())?;
            let page = String::from_utf8(page.ok_or_else(|| self.no_bucket())?)
                .map_err(|cause| self.error(cause))?;
            let page = ListObjectsV2::parse_response(&page).map_err(|cause| self.error(cause))?;
            names.extend(
                page.contents
                    .iter()
                    .filter_map(|it| Some(it.key.strip_prefix(&prefix)?.to_owned())),
            );
            match page.next_continuation_token.filter(|it| !it.is_empty()) {
                Some(token) => action.with_continuation_token(token),
                None => return Ok(names),
            }
        }
    }

    fn path(&self, name: &str) -> String {
        format!("{}{name}", self.folder)
    }

    /// `None` for what was not found.
    fn read(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Option<Vec<u8>>> {
        let (response, mut body) = (response.map_err(|cause| self.error(cause))?, Vec::new());
        let status = response.status();
        response
            .into_body()
            .into_reader()
            .read_to_end(&mut body)
            .map_err(|cause| self.error(cause))?;
        if status.is_success() || status == StatusCode::NOT_FOUND {
            return Ok(status.is_success().then_some(body));
        }
        // The rest of such a page can quote the request, with its signature.
        let page = String::from_utf8_lossy(&body);
        let code = page
            .split_once("<Code>")
            .and_then(|(_, rest)| rest.split_once('<'))
            .map_or("", |it| it.0);
        Err(self.error(format!("{status} {}", code.escape_debug()).trim_end()))
    }

    fn no_bucket(&self) -> ClusterError {
        self.error("there is no such bucket")
    }

    fn error(&self, cause: impl ToString) -> ClusterError {
        let mut cause = cause.to_string();
        if cause.contains("UnknownIssuer") {
            cause += "; cluster.store_uses_authority must be true for a certificate from \
                      cluster.authority, and false for a public one";
        }
        ClusterError::Bucket { endpoint: self.bucket.base_url().to_string(), cause }
    }
}
