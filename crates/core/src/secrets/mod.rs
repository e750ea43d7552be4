//! Values that an agent types by placeholder and never sees, and the masks that keep them out of replies.

pub(crate) mod credentials;
mod masks;
mod placeholders;
mod spelling;
mod vault;

use std::fmt;

use tabhand_backend::HttpLogin;
use totp_rs::{Algorithm, Totp};
use url::Url;

use crate::error::{Error, ErrorKind, Result};
pub(crate) use masks::Masks;
pub(crate) use placeholders::Filled;
pub(crate) use vault::{Learnt, PERSONS, Vault};

/// A shorter value would be masked inside ordinary words, and the masks would give it away.
const MIN_CHARS: usize = 4;

/// A value that `{{name}}` stands for, on certain origins only.
#[derive(Clone)]
pub struct Secret {
    name: String,
    value: String,
    origins: Vec<url::Origin>,
    http_user: Option<String>,
    totp: Option<Totp>,
    /// Whether code that the agent writes is kept away from it.
    is_guarded: bool,
}

impl Secret {
    /// A secret for origins such as `https://shop.example`.
    pub fn new(name: &str, value: &str, origins: &[impl AsRef<str>]) -> Result<Self> {
        let wrong = |why: String| Err(Error::new(ErrorKind::Argument, format!("secret {name:?}: {why}")));
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            return wrong("a name holds only letters, digits, _ and -.".into());
        }
        if value.trim().chars().count() < MIN_CHARS {
            return wrong(format!("a value needs at least {MIN_CHARS} characters to be masked safely."));
        }
        if origins.is_empty() {
            return wrong("list the origins where it may be typed, such as https://shop.example.".into());
        }
        let mut parsed = Vec::new();
        for origin in origins.iter().map(AsRef::as_ref) {
            match Url::parse(origin.trim()).map(|url| url.origin()) {
                Ok(tuple) if tuple.is_tuple() && !origin.contains('*') => parsed.push(tuple),
                _ => return wrong(format!("{origin:?} is not an origin. Write one like https://shop.example.")),
            }
        }
        Ok(Self {
            name: name.into(),
            value: value.into(),
            origins: parsed,
            http_user: None,
            totp: None,
            is_guarded: true,
        })
    }

    /// A secret whose placeholder types the current one-time code. `key` is in base32, or an `otpauth://` URL.
    pub fn totp(name: &str, key: &str, origins: &[impl AsRef<str>]) -> Result<Self> {
        let totp = read_totp(key);
        // Sites use 80 bits or more, so anything shorter is a code or a password in the wrong place.
        let totp = totp.filter(|it| it.secret().len() >= 10 && it.step() > 0 && (6..=8).contains(&it.digits()));
        let why = "a TOTP key is the text beside the QR code, of 16 or more letters and digits 2 to 7, or its otpauth:// URL.";
        let totp = totp.ok_or_else(|| Error::new(ErrorKind::Argument, format!("secret {name:?}: {why}")))?;
        let secret = Self::new(name, &totp.secret().to_base32(), origins)?;
        Ok(Self { totp: Some(totp), ..secret })
    }

    /// The same secret, which also answers HTTP authentication on its origins, as this user's password.
    pub fn with_http_user(self, user: &str) -> Result<Self> {
        if self.totp.is_some() || user.contains(':') {
            let why = "http_user goes with a password, and holds no colon.";
            return Err(Error::new(ErrorKind::Argument, format!("secret {:?}: {why}", self.name)));
        }
        Ok(Self { http_user: Some(user.into()), ..self })
    }

    /// The same secret, with expressions and fixed responses allowed on its origins, and editors and terminals as its
    /// fields. The agent can then read it, so use this only for a value that it may know.
    pub fn with_expressions(self) -> Self {
        Self { is_guarded: false, ..self }
    }

    pub(crate) fn http_logins(&self) -> impl Iterator<Item = HttpLogin> {
        let login = |origin: &url::Origin| {
            Some(HttpLogin::new(origin.ascii_serialization(), self.http_user.clone()?, self.value.clone()))
        };
        self.origins.iter().filter_map(login)
    }

    /// The name between the braces.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn placeholder(&self) -> String {
        format!("{{{{{}}}}}", self.name)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Secret").field("name", &self.name).finish_non_exhaustive()
    }
}

/// <https://github.com/google/google-authenticator/wiki/Key-Uri-Format>. Real URLs break its rules for the label and
/// the issuer, which no code depends on.
fn read_totp(key: &str) -> Option<Totp> {
    let url = Url::parse(key).ok().filter(|url| url.scheme() == "otpauth");
    let is_by_time = url.as_ref().is_none_or(|url| url.host_str().is_some_and(|it| it.eq_ignore_ascii_case("totp")));
    let part = |wanted: &str, usual: &str| {
        let given = url.iter().flat_map(Url::query_pairs).find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        given.map_or_else(|| usual.to_uppercase(), |(_, value)| value.to_uppercase())
    };
    // Sites show a key in groups, and in either case.
    let plain = part("secret", key).replace(|c: char| c.is_whitespace() || "-=".contains(c), "");
    let algorithm = match part("algorithm", "SHA1").as_str() {
        "SHA1" => Algorithm::SHA1,
        "SHA256" => Algorithm::SHA256,
        "SHA512" => Algorithm::SHA512,
        _ => return None,
    };
    let builder = totp_rs::Builder::new()
        .with_secret(totp_rs::Secret::try_from_base32(&plain).ok()?)
        .with_algorithm(algorithm)
        .with_digits(part("digits", "6").parse().ok()?)
        .with_step_duration(part("period", "30").parse().ok()?);
    is_by_time.then(|| builder.build_noncompliant())
}

#[test]
fn an_otpauth_url_is_read_as_sites_write_it() {
    let code = |key: &str| read_totp(key).map(|totp| totp.generate(59).to_string());
    for url in [
        "otpauth://totp/Acme:ada?secret=gezdgnbvgy3tqojqgezdgnbvgy3tqojq&issuer=Other",
        "otpauth://totp/Acme+Co:ada?issuer=Acme+Co&secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ%3D&algorithm=sha1",
    ] {
        assert_eq!(code(url).as_deref(), Some("287082"), "{url}");
    }
    assert_eq!(code("otpauth://hotp/a?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"), None);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// <https://www.rfc-editor.org/rfc/rfc6238#appendix-B>
    #[test]
    fn codes_match_the_standards_vectors() {
        let code = |key: &str, time| {
            Secret::totp("a", key, &["https://a.test"]).unwrap().totp.unwrap().generate(time).to_string()
        };
        let url = |algorithm, length| {
            let key = totp_rs::Secret::from(b"1234567890".repeat(7)[..length].to_vec()).to_base32();
            format!("otpauth://totp/a?secret={key}&digits=8&algorithm={algorithm}")
        };
        for (time, codes) in [
            (59, ["94287082", "46119246", "90693936"]),
            (1111111109, ["07081804", "68084774", "25091201"]),
            (1111111111, ["14050471", "67062674", "99943326"]),
            (1234567890, ["89005924", "91819424", "93441116"]),
            (2000000000, ["69279037", "90698825", "38618901"]),
            (20000000000, ["65353130", "77737706", "47863826"]),
        ] {
            assert_eq!(
                [("SHA1", 20), ("SHA256", 32), ("SHA512", 64)].map(|(hash, length)| code(&url(hash, length), time)),
                codes
            );
            assert_eq!(code("gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n", time), codes[0][2..]);
        }
        assert!(Secret::totp("a", "234567", &["https://a.test"]).is_err());
    }

    #[test]
    fn refuses_what_cannot_be_kept_safe() {
        assert!(Secret::new("pin", "12", &["https://a.test"]).unwrap_err().to_string().contains("at least 4"));
        assert!(Secret::new("pin", "1234", &["a.test"]).unwrap_err().to_string().contains("not an origin"));
        assert!(!format!("{:?}", Secret::new("pin", "1234", &["https://a.test"])).contains("1234"));
    }
}
