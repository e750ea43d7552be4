//! Values that an agent types by placeholder and never sees.

use std::fmt;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use base64::prelude::{BASE64_STANDARD, Engine};
use tabhand_backend::HttpLogin;
use tabhand_snapshot::{quote, shorten};
use totp_rs::Totp;
use url::Url;

use crate::error::{Error, ErrorKind, Result};
use crate::spelling::{Leniency, Pattern};

/// A shorter value would be masked inside ordinary words, and the masks would give it away.
const MIN_CHARS: usize = 4;
const MAX_HIDDEN: usize = 64;
const MAX_HIDDEN_CHARS: usize = 1000;

/// A value that `{{name}}` stands for, on certain origins only.
#[derive(Clone)]
pub struct Secret {
    name: String,
    value: String,
    origins: Vec<url::Origin>,
    http_user: Option<String>,
    totp: Option<Totp>,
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
        Ok(Self { name: name.into(), value: value.into(), origins: parsed, http_user: None, totp: None })
    }

    /// A secret whose placeholder types the current one-time code. `key` is in base32, or an `otpauth://` URL.
    pub fn totp(name: &str, key: &str, origins: &[impl AsRef<str>]) -> Result<Self> {
        // Sites show a key in groups, and in either case.
        let plain = key.replace(|c: char| c.is_whitespace() || "-=".contains(c), "").to_uppercase();
        let totp = match totp_rs::Secret::try_from_base32(&plain) {
            Ok(bytes) => Some(totp_rs::Builder::new().with_secret(bytes).build_noncompliant()),
            Err(_) => Totp::from_url_unchecked(key.trim()).ok(),
        };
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

/// Puts secrets into text on their origins, and takes them out of everything that comes back.
#[derive(Default)]
pub(crate) struct Vault {
    secrets: Vec<Secret>,
    /// Longest first, so that a secret that contains another is masked whole.
    masks: Vec<(Pattern, String)>,
    /// Values that have turned up since, such as one-time codes, also longest first.
    hidden: RwLock<Vec<Hidden>>,
}

struct Hidden {
    mask: (Pattern, String),
    length: usize,
    turn: usize,
}

impl Vault {
    pub fn new(secrets: &[Secret]) -> Self {
        let mut values: Vec<_> = secrets
            .iter()
            .flat_map(|secret| {
                // A snapshot folds white space.
                let folded = secret.value.split_whitespace().collect::<Vec<_>>().join(" ");
                let basic =
                    secret.http_user.as_ref().map(|user| BASE64_STANDARD.encode(format!("{user}:{}", secret.value)));
                [secret.value.clone(), folded].into_iter().chain(basic).map(|value| (value, secret.placeholder()))
            })
            .collect();
        values.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then(a.cmp(b)));
        values.dedup();
        let masks = values.into_iter().map(|(value, placeholder)| (Pattern::new(&value), placeholder)).collect();
        Self { secrets: secrets.to_vec(), masks, hidden: RwLock::default() }
    }

    /// Replaces placeholders in one pass, so that a value is never read as a placeholder.
    pub fn fill(&self, text: &str, origin: &str) -> Result<String> {
        let here = Url::parse(origin).map(|url| url.origin()).ok();
        let (mut filled, mut rest) = (String::new(), text);
        while let Some(start) = rest.find("{{") {
            filled.push_str(&rest[..start]);
            rest = &rest[start..];
            let Some(secret) = self.secrets.iter().find(|secret| rest.starts_with(&secret.placeholder())) else {
                filled.push('{');
                rest = &rest[1..];
                continue;
            };
            if !here.as_ref().is_some_and(|here| secret.origins.contains(here)) {
                let allowed: Vec<_> = secret.origins.iter().map(url::Origin::ascii_serialization).collect();
                let (placeholder, allowed) = (secret.placeholder(), allowed.join(", "));
                let message =
                    format!("not done: {placeholder} may be typed only on {allowed}, and this field is on {origin}.");
                return Err(Error::new(ErrorKind::Forbidden, message));
            }
            let code = secret.totp.as_ref().map(|totp| totp.generate_current().to_string());
            code.iter().for_each(|code| self.hide(code, &secret.placeholder()));
            filled.push_str(code.as_ref().unwrap_or(&secret.value));
            rest = &rest[secret.placeholder().len()..];
        }
        Ok(filled + rest)
    }

    fn hidden(&self) -> RwLockReadGuard<'_, Vec<Hidden>> {
        self.hidden.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Masks one more value from now on. Only the latest are kept.
    pub fn hide(&self, value: &str, mask: &str) {
        let length = value.chars().count();
        if !(MIN_CHARS..=MAX_HIDDEN_CHARS).contains(&length) || self.masked(value) == mask {
            return;
        }
        let mut hidden = self.hidden.write().unwrap_or_else(PoisonError::into_inner);
        let turn = hidden.iter().map(|it| it.turn + 1).max().unwrap_or(0);
        hidden.retain(|it| it.turn + MAX_HIDDEN > turn);
        hidden.push(Hidden { mask: (Pattern::new(value), mask.into()), length, turn });
        hidden.sort_by_key(|it| std::cmp::Reverse(it.length));
    }

    pub fn placeholders(&self) -> impl Iterator<Item = String> {
        self.secrets.iter().map(Secret::placeholder)
    }

    pub fn is_empty(&self) -> bool {
        self.masks.is_empty() && self.hidden().is_empty()
    }

    /// Masks in place. Page text is masked before it is cut or quoted, so that no part of a value is left.
    pub fn mask(&self, text: &mut String) {
        self.mask_as(text, Leniency::Whole);
    }

    /// For the console, where a page may log a value as it grows.
    pub fn masked_with_beginnings(&self, text: &str) -> String {
        let mut text = self.masked(text);
        self.mask_as(&mut text, Leniency::Beginning(MIN_CHARS));
        text
    }

    pub fn masked_file_name(&self, name: &str) -> String {
        let mut name = self.masked(name);
        self.mask_as(&mut name, Leniency::FileName);
        name
    }

    fn mask_as(&self, text: &mut String, leniency: Leniency) {
        if self.is_empty() {
            return;
        }
        let hidden = self.hidden();
        let masks = || self.masks.iter().chain(hidden.iter().map(|it| &it.mask));
        let (mut masked, mut copied, mut at) = (String::new(), 0, 0);
        while let Some(next) = text[at..].chars().next() {
            let rest = &text[at..];
            let found = masks().find_map(|(value, name)| Some((value.length_at(rest, leniency)?, name)));
            if let Some((length, placeholder)) = found {
                masked.extend([&text[copied..at], placeholder]);
                (at, copied) = (at + length, at + length);
                continue;
            }
            // A value may be a part of its own placeholder.
            let kept = matches!(next, '{' | '(').then(|| masks().find(|(_, name)| rest.starts_with(name.as_str())));
            at += kept.flatten().map_or(next.len_utf8(), |(_, placeholder)| placeholder.len());
        }
        if copied > 0 {
            *text = masked + &text[copied..];
        }
    }

    /// Page text for a message: masked, cut and quoted.
    pub fn quoted(&self, text: &str, chars: usize) -> String {
        quote(&shorten(&self.masked(text), chars))
    }

    pub fn masked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.mask(&mut text);
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vault() -> Vault {
        Vault::new(&[Secret::new("pw", "plum \"otter\"&é", &["https://shop.test"]).unwrap()])
    }

    #[test]
    fn fills_only_on_its_origin() {
        assert_eq!(vault().fill("{{{pw}}} {{other}}", "https://shop.test").unwrap(), "{plum \"otter\"&é} {{other}}");
        for origin in ["http://shop.test", "https://shop.test:8443", "https://a.shop.test", "null"] {
            assert_eq!(vault().fill("{{pw}}", origin).unwrap_err().kind(), ErrorKind::Forbidden, "{origin}");
        }
    }

    #[test]
    fn masks_the_usual_spellings() {
        for text in
            ["plum \"otter\"&é", r#"plum \"otter\"&é"#, "plum+%22otter%22%26%C3%A9", "plum%20%22otter%22%26%C3%A9"]
        {
            assert_eq!(vault().masked(&format!("a={text};")), "a={{pw}};");
        }
    }

    #[test]
    fn masks_any_mix_of_encodings() {
        let value = "plum'ot ter!41%é*";
        let vault = Vault::new(&[Secret::new("pw", value, &["https://shop.test"]).unwrap()]);
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let encoded = |c: char, form: u8| -> String {
                let bytes = c.to_string().into_bytes().into_iter();
                match form {
                    0 => bytes.map(|byte| format!("%{byte:02X}")).collect(),
                    1 => bytes.map(|byte| format!("%{byte:02x}")).collect(),
                    2 => bytes.map(|byte| format!("%25{byte:02X}")).collect(),
                    _ => c.into(),
                }
            };
            let text: String = value.chars().map(|c| encoded(c, random.u8(..6))).collect();
            assert_eq!(vault.masked(&format!("?p={text}&q")), "?p={{pw}}&q", "{text}");
        }
        assert_eq!(vault.masked("plum'ot ter!41"), "plum'ot ter!41");
    }

    #[test]
    fn masks_beginnings_in_the_console_and_replaced_characters_in_file_names() {
        let vault = Vault::new(&[Secret::new("pw", "plum_otter*41", &["https://shop.test"]).unwrap()]);
        assert_eq!(vault.masked_with_beginnings("plu plum plum_otter*4."), "plu {{pw}} {{pw}}.");
        assert_eq!(vault.masked_file_name("plum_otter_41.txt"), "{{pw}}.txt");
        assert_eq!(vault.masked("plum jam"), "plum jam");
    }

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
