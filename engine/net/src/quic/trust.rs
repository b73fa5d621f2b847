//! Pinning a server's key on first use.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::PathBuf,
    sync::OnceLock,
};

use atomic_write_file::AtomicWriteFile;
use rustls::{
    CertificateError, DigitallySignedStruct, Error, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};
use serde::{Deserialize, Serialize};

use super::{Address, Fingerprint, NetError};

const FORMAT: u32 = 1;

/// How a client decides that a server is the right one.
#[derive(Clone, Debug)]
pub enum Trust {
    /// The server must have this key.
    Key(Fingerprint),
    /// The server must have the key that it had the first time.
    FirstUse(KnownServers),
}

/// A TOML file of addresses and their keys.
#[derive(Clone, Debug)]
pub struct KnownServers(pub PathBuf);

#[derive(Serialize, Deserialize)]
struct Pins {
    format: u32,
    servers: BTreeMap<String, Fingerprint>,
}

impl KnownServers {
    pub fn pinned(&self, address: &Address) -> Result<Option<Fingerprint>, NetError> {
        Ok(self.read()?.servers.remove(&address.to_string()))
    }

    /// Trusts `key` at that address from now on, in place of any other.
    pub fn pin(&self, address: &Address, key: Fingerprint) -> Result<(), NetError> {
        let mut pins = self.read()?;
        pins.servers.insert(address.to_string(), key);
        let text = toml::to_string(&pins).map_err(|cause| NetError::file(&self.0, cause))?;
        let write = || {
            self.0.parent().map(std::fs::create_dir_all).transpose()?;
            let mut file = AtomicWriteFile::open(&self.0)?;
            file.write_all(text.as_bytes())?;
            file.commit()
        };
        write().map_err(|cause| NetError::file(&self.0, cause))
    }

    fn read(&self) -> Result<Pins, NetError> {
        let pins = match std::fs::read_to_string(&self.0) {
            Ok(text) => toml::from_str(&text).map_err(|cause| NetError::file(&self.0, cause))?,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Pins { format: FORMAT, servers: BTreeMap::new() }
            }
            Err(cause) => return Err(NetError::file(&self.0, cause)),
        };
        if pins.format > FORMAT {
            return Err(NetError::file(
                &self.0,
                format!("format {} needs a newer Loam", pins.format),
            ));
        }
        Ok(pins)
    }
}

/// Accepts only the pinned key, if there is one, and always demands proof that the server holds it.
#[derive(Debug)]
pub(super) struct PinVerifier {
    pub(super) pinned: Option<Fingerprint>,
    pub(super) found: OnceLock<Fingerprint>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for PinVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let key =
            Fingerprint::of(&ParsedCertificate::try_from(certificate)?.subject_public_key_info());
        // A name with several addresses is tried at all of them, and they must agree.
        let first = self.found.get_or_init(|| key.clone());
        match self.pinned.as_ref().unwrap_or(first) == &key {
            true => Ok(ServerCertVerified::assertion()),
            false => Err(CertificateError::ApplicationVerificationFailure.into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
