//! A server's key, by which clients recognise it.

use std::{
    fmt,
    io::{self, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;
use rcgen::{CertificateParams, KeyPair, PublicKeyData};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use serde::{Deserialize, Serialize};

use super::NetError;

pub struct ServerKey(KeyPair);

impl ServerKey {
    /// Makes a key that is not saved, for a server that nobody needs to recognise later.
    pub fn generate() -> Result<Self, NetError> {
        KeyPair::generate_for(&rcgen::PKCS_ED25519).map(Self).map_err(NetError::setup)
    }

    /// Loads the key, or makes and saves one if the file is missing. The file is PKCS#8, and
    /// readable only by its owner. A damaged one is an error, since a new key would make every
    /// client distrust the server.
    pub fn load_or_create(path: &Path) -> Result<Self, NetError> {
        match std::fs::read(path) {
            Ok(bytes) => {
                KeyPair::try_from(bytes).map(Self).map_err(|cause| NetError::file(path, cause))
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                let key = Self::generate()?;
                key.write(path).map_err(|cause| NetError::file(path, cause))?;
                Ok(key)
            }
            Err(cause) => Err(NetError::file(path, cause)),
        }
    }

    /// From the bytes of [`to_secret_bytes`](Self::to_secret_bytes).
    pub fn from_secret_bytes(bytes: &[u8]) -> Result<Self, NetError> {
        KeyPair::try_from(bytes).map(Self).map_err(NetError::setup)
    }

    /// What the key's file holds.
    pub fn to_secret_bytes(&self) -> Vec<u8> {
        self.0.serialize_der()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.0.subject_public_key_info())
    }

    /// A self-signed certificate, with the private key. Clients look at nothing in the certificate
    /// but the public key.
    pub(super) fn certified(
        &self,
    ) -> Result<(CertificateDer<'static>, PrivateKeyDer<'static>), NetError> {
        let certificate =
            CertificateParams::default().self_signed(&self.0).map_err(NetError::setup)?;
        Ok((certificate.into(), PrivatePkcs8KeyDer::from(self.0.serialize_der()).into()))
    }

    /// Only the file's owner can read it.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has modes"))]
        let mut options = AtomicWriteFile::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.open(path)?;
        file.write_all(&self.0.serialize_der())?;
        file.commit()
    }
}

/// The BLAKE3 hash of a public key, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub(super) fn of(subject_public_key_info: &[u8]) -> Self {
        Self(blake3::hash(subject_public_key_info).to_string())
    }

    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(blake3::Hash::from(bytes).to_string())
    }

    /// `None` for one that was read from a garbled file.
    pub fn to_bytes(&self) -> Option<[u8; 32]> {
        blake3::Hash::from_hex(&self.0).ok().map(Into::into)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
