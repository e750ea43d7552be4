//! Encrypts a record under its own id, which the store never gets: a record's name there is only a hash.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};

use crate::Result;

/// The first byte of a record. The nonce and the ciphertext follow it.
const VERSION: u8 = 1;

#[derive(Clone)]
pub(crate) struct Seal {
    key: String,
    tenant: String,
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).map_err(|_| "the system gives no random numbers")?;
    Ok(bytes)
}

/// Lower case alone, since some file systems tell no cases apart.
fn as_name(bytes: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes).to_lowercase()
}

pub(crate) fn random_name() -> Result<String> {
    random::<18>().map(|bytes| as_name(&bytes))
}

impl Seal {
    pub fn new(key: &str, tenant: &str) -> Self {
        Self { key: key.into(), tenant: tenant.into() }
    }

    pub fn of_tenant(&self, tenant: &str) -> Self {
        Self::new(&self.key, tenant)
    }

    fn derive(&self, purpose: &str, key: &str, id: &str) -> hmac::Tag {
        let message = serde_json::json!([purpose, self.tenant, id]).to_string();
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()), message.as_bytes())
    }

    /// It does not depend on the key, so that a wrong key is told from a missing record.
    pub fn name(&self, id: &str) -> String {
        as_name(self.derive("name", "", id).as_ref())
    }

    fn cipher(&self, id: &str) -> Result<LessSafeKey> {
        let key = UnboundKey::new(&CHACHA20_POLY1305, self.derive("content", &self.key, id).as_ref());
        Ok(LessSafeKey::new(key.map_err(|_| "no key could be made")?))
    }

    pub fn close(&self, id: &str, mut data: Vec<u8>) -> Result<Vec<u8>> {
        let nonce = random::<NONCE_LEN>()?;
        let sealed = self.cipher(id)?.seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::from([VERSION]),
            &mut data,
        );
        sealed.map_err(|_| "the record is too large")?;
        Ok([&[VERSION][..], &nonce, &data].concat())
    }

    pub fn open(&self, id: &str, mut sealed: Vec<u8>) -> Result<Vec<u8>> {
        const DAMAGED: &str = "its record is damaged, or was saved with another TABHAND_STATE_KEY";
        let (&mut version, rest) = sealed.split_first_mut().ok_or(DAMAGED)?;
        if version != VERSION {
            return Err(format!("its record is of version {version}, and this tabhand reads version {VERSION}"));
        }
        let (&mut nonce, content) = rest.split_first_chunk_mut().ok_or(DAMAGED)?;
        let opened = self.cipher(id)?.open_in_place(Nonce::assume_unique_for_key(nonce), Aad::from([VERSION]), content);
        Ok(opened.map_err(|_| DAMAGED)?.to_vec())
    }
}

#[test]
fn a_record_opens_only_whole_and_with_its_id_its_tenant_and_the_key() {
    let seal = Seal::new("key", "a");
    let sealed = seal.close("id", b"cookie".to_vec()).unwrap();
    assert_eq!(seal.open("id", sealed.clone()).unwrap(), b"cookie");
    for (other, id) in [(seal.clone(), "id2"), (seal.of_tenant("b"), "id"), (Seal::new("", "a"), "id")] {
        assert!(other.open(id, sealed.clone()).is_err());
    }
    for at in 0..sealed.len() {
        let mut changed = sealed.clone();
        changed[at] ^= 2;
        assert!(seal.open("id", changed).is_err() && seal.open("id", sealed[..at].to_vec()).is_err());
    }
}
