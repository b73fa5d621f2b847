//! A client of ContentDB's HTTP API.

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
    net::IpAddr,
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use loam_protocol::clean_line;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};
use ureq::{
    Agent, Body,
    http::{Response, Uri},
    tls::TlsConfig,
};

use crate::{
    Kind, Origin, Progress, Step,
    installed::{DESCRIPTION_CHARS_MAX, TITLE_CHARS_MAX},
    progress::{copy, report},
};

/// The Luanti whose API Loam offers. ContentDB picks the releases that suit it.
const ENGINE: &str = "engine_version=5.15.0&protocol_version=51";
/// Each result costs a further request, for its licence.
const RESULTS_MAX: usize = 30;
const REQUESTS_AT_ONCE: usize = 3;
const ANSWER_BYTES_MAX: u64 = 32 << 20;
const DOWNLOAD_BYTES_MAX: u64 = 1 << 30;
/// How long the server may be silent.
const TIMEOUT: Duration = Duration::from_secs(30);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// Making one sends nothing.
#[derive(Clone)]
pub struct ContentDb {
    url: String,
    agent: Agent,
}

/// A package on ContentDB.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Listing {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub author: String,
    pub name: String,
    pub title: String,
    #[serde(default, rename = "short_description")]
    pub description: String,
    /// `None` if the server has not told it.
    #[serde(skip)]
    pub licence: Option<String>,
    /// The newest that suits Loam.
    pub release: u64,
    /// Its former keys.
    #[serde(default)]
    pub(crate) aliases: Vec<String>,
    /// The names of its mods.
    #[serde(skip)]
    pub(crate) provides: Vec<String>,
}

#[derive(Deserialize)]
struct Details {
    license: Option<String>,
    media_license: Option<String>,
    #[serde(default)]
    provides: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Dependency {
    /// A mod's name.
    pub(crate) name: String,
    #[serde(default)]
    is_optional: bool,
    /// The keys of the packages that have such a mod.
    #[serde(default)]
    pub(crate) packages: Vec<String>,
}

#[derive(Deserialize)]
struct Refusal {
    error: String,
}

impl ContentDb {
    pub const DEFAULT_URL: &str = "https://content.luanti.org";

    pub fn new(url: &str) -> Result<Self> {
        let url = url.trim().trim_end_matches('/');
        let is_web = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        let uri = url.parse().ok().filter(is_web).with_context(|| {
            format!("{url:?} is no address of a server, such as {}", Self::DEFAULT_URL)
        })?;
        #[expect(deprecated, reason = "ring builds without CMake")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
            // A redirect must not take code from a secure server through an open connection.
            .https_only(uri.scheme_str() == Some("https"))
            .http_status_as_error(false)
            .user_agent(concat!("Loam/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(TIMEOUT))
            .timeout_connect(Some(TIMEOUT))
            .timeout_per_read(Some(TIMEOUT))
            .timeout_per_write(Some(TIMEOUT));
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
            config = config.proxy(None);
        }
        Ok(Self { url: url.to_owned(), agent: config.build().new_agent() })
    }

    /// The best matches among the packages with a free licence. Without words, the most popular.
    pub fn search(
        &self,
        words: &str,
        kind: Option<Kind>,
        progress: Progress<'_>,
    ) -> Result<Vec<Listing>> {
        let kind = match kind {
            None => "",
            Some(Kind::Game) => "&type=game",
            Some(Kind::Mod) => "&type=mod",
            Some(Kind::TexturePack) => "&type=txp",
        };
        let words = utf8_percent_encode(words.trim(), ESCAPED);
        let query = format!("&q={words}{kind}&hide=nonfree&hide=deprecated&limit={RESULTS_MAX}");
        let mut found = self.list(&query, progress)?;
        found.truncate(RESULTS_MAX);
        thread::scope(|scope| {
            for share in found.chunks_mut(RESULTS_MAX / REQUESTS_AT_ONCE) {
                // The results are of use without their licences, and an install asks again.
                scope.spawn(|| _ = share.iter_mut().try_for_each(|it| self.describe(it, progress)));
            }
        });
        report(progress, Step::Asking).map(|()| found)
    }

    /// Every package, the most popular first.
    pub(crate) fn catalogue(&self, progress: Progress<'_>) -> Result<Vec<Listing>> {
        self.list("", progress)
    }

    /// Fills in what a list leaves out.
    pub(crate) fn describe(&self, listing: &mut Listing, progress: Progress<'_>) -> Result<()> {
        let details: Details = self.ask(&format!("/api{}", listing.path()), progress)?;
        let mut licences = Vec::from_iter(details.license.into_iter().chain(details.media_license));
        if listing.kind == Kind::TexturePack {
            // It has no code, so only the licence of its media counts.
            licences = Vec::from_iter(licences.pop());
        }
        licences.dedup();
        let licence = clean_line(&licences.join(", "), TITLE_CHARS_MAX);
        (listing.licence, listing.provides) =
            (Some(licence).filter(|it| !it.is_empty()), details.provides);
        Ok(())
    }

    pub(crate) fn hard_dependencies(
        &self,
        listing: &Listing,
        progress: Progress<'_>,
    ) -> Result<Vec<Dependency>> {
        let path = format!("/api{}dependencies/?only_hard=1", listing.path());
        let mut by_key: BTreeMap<String, Vec<Dependency>> = self.ask(&path, progress)?;
        let own = by_key.remove(&listing.key()).unwrap_or_default();
        Ok(own.into_iter().filter(|it| !it.is_optional).collect())
    }

    pub(crate) fn download(
        &self,
        listing: &Listing,
        to: impl Write,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (title, mut done) = (&*listing.title, 0);
        report(progress, Step::Downloading { title, done, total: None })?;
        let path = format!("{}releases/{}/download/", listing.path(), listing.release);
        let body = self.get(&path)?.into_body();
        let total = body.content_length();
        let copied = copy(body.into_reader(), to, |length| {
            done += length;
            ensure!(
                done.max(total.unwrap_or(0)) <= DOWNLOAD_BYTES_MAX,
                "it is larger than {} MiB",
                DOWNLOAD_BYTES_MAX >> 20
            );
            report(progress, Step::Downloading { title, done, total })
        });
        copied.with_context(|| format!("the download stopped after {done} bytes"))
    }

    /// A package of an unknown kind, or without a release, is left out.
    fn list(&self, query: &str, progress: Progress<'_>) -> Result<Vec<Listing>> {
        let values: Vec<serde_json::Value> =
            self.ask(&format!("/api/packages/?fmt=short&{ENGINE}{query}"), progress)?;
        let listings = values.into_iter().filter_map(|it| serde_json::from_value(it).ok());
        Ok(listings.filter_map(Listing::cleaned).collect())
    }

    fn ask<T: DeserializeOwned>(&self, path: &str, progress: Progress<'_>) -> Result<T> {
        report(progress, Step::Asking)?;
        let bytes = read_answer(self.get(path)?);
        let bytes = bytes.with_context(|| format!("the answer of {} broke off", self.url))?;
        serde_json::from_slice(&bytes).map_err(|cause| {
            let cause = clean_line(&cause.to_string(), DESCRIPTION_CHARS_MAX);
            anyhow!("{} does not answer as ContentDB does: {cause}", self.url)
        })
    }

    fn get(&self, path: &str) -> Result<Response<Body>> {
        let response = self.agent.get(format!("{}{path}", self.url)).call().map_err(|cause| {
            let cause = match cause {
                ureq::Error::Io(cause) => cause.to_string(),
                cause => clean_line(&cause.to_string(), DESCRIPTION_CHARS_MAX),
            };
            anyhow!("{} cannot be reached: {cause}", self.url)
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        match serde_json::from_slice(&read_answer(response).unwrap_or_default()) {
            Ok(Refusal { error }) => {
                bail!(
                    "{} answers {status}: {}",
                    self.url,
                    clean_line(&error, DESCRIPTION_CHARS_MAX)
                )
            }
            Err(_) => bail!("{} answers {status}", self.url),
        }
    }
}

fn read_answer(response: Response<Body>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    response.into_body().into_reader().take(ANSWER_BYTES_MAX).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Listing {
    /// `AUTHOR/NAME`, which no other package has.
    pub fn key(&self) -> String {
        format!("{}/{}", self.author, self.name)
    }

    /// Whether this is the package that was installed from there, perhaps under a former key.
    pub fn is_from(&self, origin: &Origin) -> bool {
        self.has_key(&format!("{}/{}", origin.author, origin.name))
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        [&self.key()].into_iter().chain(&self.aliases).any(|it| it.eq_ignore_ascii_case(key))
    }

    pub(crate) fn origin(&self) -> Origin {
        let Self { author, name, title, description, licence, release, .. } = self.clone();
        Origin { author, name, release, title, description, licence }
    }

    fn path(&self) -> String {
        format!("/packages/{}/{}/", utf8_percent_encode(&self.author, ESCAPED), self.name)
    }

    /// `None` unless the name is fit for a folder, and the author's for a URL.
    fn cleaned(self) -> Option<Self> {
        let is_name = (1..=TITLE_CHARS_MAX).contains(&self.name.len())
            && self.name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let is_author = self.author == clean_line(&self.author, TITLE_CHARS_MAX)
            && !self.author.trim_matches('.').is_empty();
        (is_name && is_author).then(|| Self {
            title: clean_line(&self.title, TITLE_CHARS_MAX),
            description: clean_line(&self.description, DESCRIPTION_CHARS_MAX),
            ..self
        })
    }
}
