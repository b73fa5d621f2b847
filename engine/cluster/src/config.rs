//! Where the network's services are, and how to be let in.

use std::{fs, net::IpAddr, path::PathBuf, sync::Arc, time::Duration};

use rustls::{
    pki_types::{PrivateKeyDer, pem::PemObject},
    sign::CertifiedKey,
};
use serde::Deserialize;
use ureq::{
    Agent,
    config::ConfigBuilder,
    tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem},
    typestate::AgentScope,
};
use url::Url;

use crate::error::{Result, at, setup};

#[derive(Clone, Debug)]
pub struct Config {
    /// The URLs of etcd's members, with commas between them.
    pub etcd: String,
    pub network: String,
    pub server: String,
    pub store: Option<StoreConfig>,
    pub data: PathBuf,
    /// A file of passwords.
    pub credentials: Option<PathBuf>,
    /// Files in PEM. The authority is for the store too, unless that has a public certificate.
    pub authority: Option<PathBuf>,
    pub certificate_and_key: Option<[PathBuf; 2]>,
    pub lease: Duration,
    /// A world that could not be uploaded for this long freezes.
    pub unsaved_max: Duration,
}

#[derive(Clone, Debug)]
pub struct StoreConfig {
    /// `s3://BUCKET`, and perhaps a folder after it.
    pub bucket: String,
    pub url: String,
    pub region: String,
    pub has_public_certificate: bool,
}

/// It has no `Debug`, so that it cannot get into a log.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Secrets {
    pub(crate) etcd_user: Option<String>,
    pub(crate) etcd_password: String,
    pub(crate) store_key: Option<String>,
    pub(crate) store_secret: String,
}

impl Config {
    pub(crate) fn secrets(&self) -> Result<Secrets> {
        let Some(path) = &self.credentials else { return Ok(Secrets::default()) };
        let text = fs::read_to_string(path).map_err(at(path))?;
        // The parser's own message would quote the line.
        let secrets = toml::from_str::<Secrets>(text.trim_start_matches('\u{feff}')).ok();
        let is_whole = |it: &Secrets| {
            it.store_key.is_some() != it.store_secret.is_empty()
                && it.etcd_user.is_some() != it.etcd_password.is_empty()
        };
        secrets.filter(is_whole).ok_or_else(|| {
            setup(format!(
                "{}: expected only etcd_user with etcd_password, and store_key with store_secret, each as key = \"text\"",
                path.display()
            ))
        })
    }

    pub(crate) fn agent(
        &self,
        trusts_authority: bool,
        url: &Url,
    ) -> Result<ConfigBuilder<AgentScope>> {
        #[expect(deprecated, reason = "ring builds without CMake")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::clone(&crypto));
        if let Some(path) = self.authority.as_ref().filter(|_| trusts_authority) {
            tls = tls.root_certs(RootCerts::new_with_certs(&certificates(path)?));
        }
        if let Some([certificate, key]) = &self.certificate_and_key {
            let (chain, pem) = (certificates(certificate)?, fs::read(key).map_err(at(key))?);
            let unfit = || {
                setup(format!(
                    "{} must hold the private key of {}, in PEM",
                    key.display(),
                    certificate.display()
                ))
            };
            // ureq would panic over a key that does not fit.
            let der = chain.iter().map(|it| it.der().to_vec().into()).collect();
            CertifiedKey::from_der(
                der,
                PrivateKeyDer::from_pem_slice(&pem).map_err(|_| unfit())?,
                &crypto,
            )
            .map_err(|_| unfit())?;
            let key = PrivateKey::from_pem(&pem).map_err(|_| unfit())?;
            tls = tls.client_cert(Some(ClientCert::new_with_certs(&chain, key)));
        }
        let agent = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections_per_host(8)
            .user_agent(concat!("Loam/", env!("CARGO_PKG_VERSION")));
        // Only the public internet is behind a proxy that the environment names.
        let host = url.host_str().unwrap_or_default();
        let is_public = !trusts_authority && host.contains('.') && host.parse::<IpAddr>().is_err();
        Ok(if is_public { agent } else { agent.proxy(None) })
    }
}

fn certificates(path: &PathBuf) -> Result<Vec<Certificate<'static>>> {
    let pem = fs::read(path).map_err(at(path))?;
    let found = Vec::from_iter(parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(it)) => Some(it),
        _ => None,
    }));
    if found.is_empty() {
        return Err(setup(format!("{} holds no certificate in PEM", path.display())));
    }
    Ok(found)
}

/// `key` is the setting that the text comes from. An error does not repeat it, since it may hold a password.
pub(crate) fn parse_url(key: &str, text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|it| ["http", "https"].contains(&it.scheme()));
    let url = url.ok_or_else(|| {
        setup(format!("{key} must be a URL that begins with http:// or https://"))
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(setup(format!(
            "{key} must hold no password; put that into the file of cluster.credentials"
        )));
    }
    Ok(url)
}
