//! Values that an agent types by placeholder and never sees.

use std::fmt;

use tabhand_snapshot::{quote, shorten};
use url::Url;

use crate::error::{Error, ErrorKind, Result};
use crate::spelling::{Leniency, Pattern};

/// A shorter value would be masked inside ordinary words, and the masks would give it away.
const MIN_CHARS: usize = 4;
const MAX_HIDDEN: usize = 32;
const MAX_HIDDEN_CHARS: usize = 1000;

/// A value that `{{name}}` stands for, on certain origins only.
#[derive(Clone)]
pub struct Secret {
    name: String,
    value: String,
    origins: Vec<url::Origin>,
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
        Ok(Self { name: name.into(), value: value.into(), origins: parsed })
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
}

impl Vault {
    pub fn new(secrets: &[Secret]) -> Self {
        let mut values: Vec<_> = secrets
            .iter()
            .flat_map(|secret| {
                // A snapshot folds white space.
                let folded = secret.value.split_whitespace().collect::<Vec<_>>().join(" ");
                [secret.value.clone(), folded].map(|value| (value, secret.placeholder()))
            })
            .collect();
        values.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then(a.cmp(b)));
        values.dedup();
        let masks = values.into_iter().map(|(value, placeholder)| (Pattern::new(&value), placeholder)).collect();
        Self { secrets: secrets.to_vec(), masks }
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
            filled.push_str(&secret.value);
            rest = &rest[secret.placeholder().len()..];
        }
        Ok(filled + rest)
    }

    /// Masks a value that no placeholder types. Only the latest are kept.
    pub fn hide(&mut self, value: &str, mask: &str) {
        if (MIN_CHARS..=MAX_HIDDEN_CHARS).contains(&value.chars().count()) && self.masked(value) != mask {
            self.masks.insert(0, (Pattern::new(value), mask.into()));
            self.masks.truncate(MAX_HIDDEN);
        }
    }

    pub fn placeholders(&self) -> impl Iterator<Item = String> {
        self.secrets.iter().map(Secret::placeholder)
    }

    pub fn is_empty(&self) -> bool {
        self.masks.is_empty()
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
        let (mut masked, mut copied, mut at) = (String::new(), 0, 0);
        while let Some(next) = text[at..].chars().next() {
            let rest = &text[at..];
            let found = self.masks.iter().find_map(|(value, name)| Some((value.length_at(rest, leniency)?, name)));
            if let Some((length, placeholder)) = found {
                masked.extend([&text[copied..at], placeholder]);
                (at, copied) = (at + length, at + length);
                continue;
            }
            // A value may be a part of its own placeholder.
            let kept = (next == '{').then(|| self.masks.iter().find(|(_, name)| rest.starts_with(name.as_str())));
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

    #[test]
    fn refuses_what_cannot_be_kept_safe() {
        assert!(Secret::new("pin", "12", &["https://a.test"]).unwrap_err().to_string().contains("at least 4"));
        assert!(Secret::new("pin", "1234", &["a.test"]).unwrap_err().to_string().contains("not an origin"));
        assert!(!format!("{:?}", Secret::new("pin", "1234", &["https://a.test"])).contains("1234"));
    }
}
