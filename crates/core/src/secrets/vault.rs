//! Puts a task's secrets into text on their origins, and takes them out of what comes back.
//!
//! A mask tells the reader that a text was the value. So a secret is masked only in what comes from a site that can
//! know it, and never within a text that the agent wrote itself. Otherwise the agent could test its guesses.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use base64::prelude::{BASE64_STANDARD, Engine};
use tabhand_snapshot::{quote, shorten};
use url::Url;

use super::Secret;
use super::credentials::{self, MASK};
use super::masks::{Masks, replace};
use super::placeholders::{self, Filled};
use super::spelling::{Leniency, Pattern};
use crate::address::origin_of;
use crate::error::{Error, ErrorKind, Result};

/// What replies show in place of a person's text.
pub(crate) const PERSONS: &str = "(typed by the person)";

// Of each of these, the latest are kept.
const MAX_TOKENS: usize = 64;
const MAX_GIVEN: usize = 16;
const MAX_ADDRESSES: usize = 512;
/// A longer text of the agent's is not spared, and a longer token or address is not kept.
const MAX_KEPT_BYTES: usize = 64 << 10;

pub(crate) struct Vault {
    secrets: Vec<Secret>,
    shows_credentials: bool,
    /// Whether the text at hand may come from a site that knows a secret.
    is_near: AtomicBool,
    known: RwLock<Known>,
}

#[derive(Default)]
struct Known {
    masks: Masks,
    /// The agent's own texts that hold a masked value.
    given: Vec<Pattern>,
    /// The site's tokens that look random, which are masked wherever they recur.
    tokens: VecDeque<String>,
    /// Addresses as they were shown, and as they are. `None` if several were shown alike.
    addresses: VecDeque<(String, Option<String>)>,
    /// The placeholders that have gone into a password field.
    passwords: HashSet<String>,
    /// The origins that can know a secret: its own, those that they led to, and those that a person used.
    origins: HashSet<String>,
    /// The origins where the agent may run no code, each with the secret's name. A person's text has none.
    closed: BTreeMap<String, Option<String>>,
}

/// What a vault has learnt and could not learn again, in the form that is stored with a task.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Learnt {
    masks: Vec<(String, String)>,
    passwords: BTreeSet<String>,
    origins: BTreeSet<String>,
    closed: BTreeMap<String, Option<String>>,
}

impl Secret {
    pub(super) fn is_for(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.origins.contains(&url.origin()))
    }
}

impl Vault {
    pub fn new(secrets: &[Secret], shows_credentials: bool) -> Self {
        let mut known = Known::default();
        for secret in secrets {
            // A snapshot folds white space.
            let folded = secret.value.split_whitespace().collect::<Vec<_>>().join(" ");
            let basic = secret.http_user.iter().map(|user| BASE64_STANDARD.encode(format!("{user}:{}", secret.value)));
            for value in [secret.value.clone(), folded].into_iter().chain(basic) {
                known.masks.keep(&value, &secret.placeholder());
            }
            for origin in secret.origins.iter().map(url::Origin::ascii_serialization) {
                known.closed.extend(secret.is_guarded.then(|| (origin.clone(), Some(secret.name.clone()))));
                known.origins.insert(origin);
            }
        }
        Self { secrets: secrets.to_vec(), shows_credentials, is_near: AtomicBool::new(false), known: known.into() }
    }

    fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self) -> RwLockWriteGuard<'_, Known> {
        self.known.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes all that another vault of the same secrets has learnt. Doing it again changes nothing.
    pub fn take_over(&self, earlier: &Self) {
        let learnt = std::mem::take(&mut *earlier.change());
        if !learnt.masks.is_empty() || !learnt.origins.is_empty() || !learnt.tokens.is_empty() {
            *self.change() = learnt;
        }
    }

    pub fn learnt(&self) -> Learnt {
        let known = self.known();
        let [passwords, origins] = [&known.passwords, &known.origins].map(|it| it.iter().cloned().collect());
        Learnt { masks: known.masks.learnt(), passwords, origins, closed: known.closed.clone() }
    }

    /// Adds to what it knows of today's secrets, which may be others than those of then.
    pub fn relearn(&self, learnt: Learnt) {
        let mut known = self.change();
        learnt.masks.iter().for_each(|(value, mask)| known.masks.learn(value, mask));
        known.passwords.extend(learnt.passwords);
        known.origins.extend(learnt.origins);
        known.closed.extend(learnt.closed);
    }

    /// The text to type into a field of this origin.
    pub fn fill(&self, text: &str, origin: &str) -> Result<Filled> {
        let filled = placeholders::fill(text, &self.secrets, origin)?;
        filled.values.iter().for_each(|(value, placeholder)| self.hide(value, placeholder));
        Ok(filled)
    }

    pub fn placeholders(&self) -> impl Iterator<Item = String> {
        self.secrets.iter().map(Secret::placeholder)
    }

    pub fn placeholders_for(&self, origin: &str) -> Vec<String> {
        self.secrets.iter().filter(|secret| secret.is_for(origin)).map(Secret::placeholder).collect()
    }

    pub fn mark_passwords(&self, placeholders: Vec<String>) {
        self.change().passwords.extend(placeholders);
    }

    pub fn is_password(&self, placeholder: &str) -> bool {
        self.known().passwords.contains(placeholder)
    }

    /// Masks one more value from now on.
    pub fn hide(&self, value: &str, mask: &str) {
        self.change().masks.learn(value, mask);
    }

    /// Takes note of a text that the agent wrote. It learns nothing by reading that text again.
    pub fn spare(&self, given: &str) {
        let holds_value = |known: &Known| !known.masks.find(given, Leniency::Whole, &[]).is_empty();
        if given.len() <= MAX_KEPT_BYTES && holds_value(&self.known()) {
            let spared = &mut self.change().given;
            spared.insert(0, Pattern::new(given.trim()));
            spared.truncate(MAX_GIVEN);
        }
    }

    /// Whether the site at this address can know a secret, or what a person typed.
    pub fn is_known_to(&self, url: &str) -> bool {
        let known = self.known();
        !known.origins.is_empty() && origin_of(url).is_some_and(|origin| known.origins.contains(&origin))
    }

    pub fn make_known_to(&self, url: &str) {
        self.change().origins.extend(origin_of(url));
    }

    /// A person has typed on this site.
    pub fn close_for_person(&self, url: &str) {
        self.make_known_to(url);
        if let Some(origin) = origin_of(url).filter(|_| !self.shows_credentials) {
            self.change().closed.entry(origin).or_insert(None);
        }
    }

    /// A request carries this text to that address. A site that gets a guarded secret is guarded like its own.
    pub fn follow(&self, text: &str, url: &str) {
        if !self.secrets.iter().any(|secret| secret.is_guarded) {
            return;
        }
        let spans = self.spans(text);
        let is_sent = |secret: &&Secret| secret.is_guarded && spans.iter().any(|(_, it)| *it == secret.placeholder());
        if let Some((secret, origin)) = self.secrets.iter().find(is_sent).zip(origin_of(url)) {
            let mut known = self.change();
            known.origins.insert(origin.clone());
            known.closed.entry(origin).or_insert_with(|| Some(secret.name.clone()));
        }
    }

    /// Refuses the agent's own code on any origin that passes the test, if a secret or a person's text may be there.
    pub fn check_code(&self, what: &str, test: impl Fn(&str) -> bool) -> Result<()> {
        let why = match self.known().closed.iter().find(|(origin, _)| test(origin)) {
            None => return Ok(()),
            Some((origin, Some(name))) => format!(
                "{what} could read {{{{{name}}}}} on {origin}. Use the other tools, or have the user set \
                secrets.{name}.expressions = true"
            ),
            Some((origin, None)) => format!(
                "{what} could read what the person typed on {origin}. Use the other tools, or have the user set \
                policy.show_credentials = true"
            ),
        };
        Err(Error::new(ErrorKind::Forbidden, format!("not done: {why}.")))
    }

    pub fn set_near(&self, is_near: bool) {
        self.is_near.store(is_near, Relaxed);
    }

    /// Whether the page at hand may show a secret, or what a person typed.
    pub fn is_near(&self) -> bool {
        self.is_near.load(Relaxed)
    }

    /// Where secrets and a person's texts stand in a text of a site that can know them, with their masks.
    pub fn spans(&self, text: &str) -> Vec<(Range<usize>, String)> {
        let known = self.known();
        known.masks.find(text, Leniency::Whole, &known.given).into_iter().map(|(at, mask)| (at, mask.into())).collect()
    }

    pub fn shows_credentials(&self) -> bool {
        self.shows_credentials
    }

    /// Masks a credential wherever it recurs, unless it could be an ordinary word or number.
    pub fn learn_token(&self, value: &str) {
        if self.shows_credentials || value.len() > MAX_KEPT_BYTES || !credentials::looks_random(value) {
            return;
        }
        let mut known = self.change();
        // Tokens are masked on every site, which would let any of them test a guess at a secret.
        if !known.masks.find(value, Leniency::Whole, &[]).is_empty() {
            return;
        }
        let tokens = &mut known.tokens;
        for form in [value.into(), percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned()] {
            tokens.retain(|known| *known != form);
            tokens.push_front(form);
        }
        tokens.truncate(MAX_TOKENS);
    }

    /// Learns the credentials of an address or a body. An id that merely stands under `key` or `code` is data.
    pub fn learn_tokens_in(&self, text: &str) {
        credentials::find_sure(text).into_iter().for_each(|range| self.learn_token(&text[range]));
    }

    /// Learns the credentials of a request, or of the head of its answer.
    pub fn learn_tokens_of(&self, url: &str, headers: &[(String, String)], body: Option<&str>) {
        std::iter::once(url).chain(body).for_each(|text| self.learn_tokens_in(text));
        for (name, value) in headers.iter().filter(|(name, _)| credentials::is_credential_header(name)) {
            match name.to_ascii_lowercase().ends_with("cookie") {
                true => self.learn_tokens_in(value),
                // The last word follows a scheme, such as `Bearer`.
                false => self.learn_token(value.rsplit(' ').next().unwrap_or_default()),
            }
        }
    }

    fn mask_values(&self, text: &mut String, is_near: bool, leniency: Leniency, spares: bool) {
        let known = self.known();
        if is_near {
            replace(text, known.masks.find(text, leniency, if spares { &known.given } else { &[] }));
        }
        for token in &known.tokens {
            if text.len() >= token.len() && text.contains(token) {
                *text = text.replace(token, MASK);
            }
        }
    }

    fn mask_credentials(&self, text: &mut String) {
        if !self.shows_credentials {
            replace(text, credentials::find(text).into_iter().map(|range| (range, MASK)).collect());
        }
    }

    /// Whether [`mask`](Self::mask) can change anything now.
    pub fn has_masks(&self) -> bool {
        self.is_near() || !self.known().tokens.is_empty()
    }

    /// Masks known values in what a page shows. Do it before the text is cut or quoted, so that no part is left.
    pub fn mask(&self, text: &mut String) {
        self.mask_values(text, self.is_near(), Leniency::Whole, true);
    }

    /// Also masks credentials by their names: for addresses, bodies, the console and messages.
    pub fn masked(&self, text: &str) -> String {
        self.masked_from(self.is_near(), text)
    }

    /// [`masked`](Self::masked), for a text of another page than the one at hand.
    pub fn masked_from(&self, is_near: bool, text: &str) -> String {
        let mut masked = text.to_owned();
        self.mask_values(&mut masked, is_near, Leniency::Whole, true);
        self.mask_credentials(&mut masked);
        if masked != text && text.starts_with("http") && text.len() <= MAX_KEPT_BYTES && !text.contains(' ') {
            self.keep_address(&masked, text);
        }
        masked
    }

    fn keep_address(&self, shown: &str, real: &str) {
        let addresses = &mut self.change().addresses;
        match addresses.iter_mut().find(|(known, _)| known == shown) {
            Some((_, earlier)) => _ = earlier.take_if(|earlier| earlier != real),
            None => addresses.push_front((shown.into(), Some(real.into()))),
        }
        addresses.truncate(MAX_ADDRESSES);
    }

    /// The address that was shown as this one. Only a whole address is restored, so no token moves to another.
    pub fn unmasked_address(&self, shown: &str) -> Result<String> {
        match self.known().addresses.iter().find(|(known, _)| known == shown) {
            Some((_, Some(real))) if shown.contains(MASK) => Ok(real.clone()),
            _ if credentials::holds_mask(shown) => {
                let why =
                    "not done: *** stands for a masked token, and this is not the one address that was shown with it";
                Err(Error::new(ErrorKind::Argument, format!("{why}. Click its link, or reload the page.")))
            }
            _ => Ok(shown.into()),
        }
    }

    /// For files, which the agent does not read: every secret is masked, whoever wrote it.
    pub fn without_secrets(&self, text: &str) -> String {
        self.known().masks.masked(text)
    }

    /// [`without_secrets`](Self::without_secrets), and without credentials.
    pub fn concealed(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.mask_values(&mut text, true, Leniency::Whole, false);
        self.mask_credentials(&mut text);
        text
    }

    pub fn masked_file_name(&self, is_near: bool, name: &str) -> String {
        let mut name = name.to_owned();
        self.mask_values(&mut name, is_near, Leniency::Whole, true);
        self.mask_values(&mut name, is_near, Leniency::FileName, true);
        name
    }

    /// Page text for a message: masked, cut and quoted.
    pub fn quoted(&self, text: &str, chars: usize) -> String {
        quote(&shorten(&self.masked(text), chars))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vault() -> Vault {
        Vault::new(&[Secret::new("pw", "plum_otter*41", &["https://shop.test"]).unwrap()], false)
    }

    #[test]
    fn a_secret_is_masked_near_its_site_and_in_files() {
        let vault = vault();
        assert_eq!(vault.masked("plum_otter*41"), "plum_otter*41");
        assert_eq!(vault.concealed("plum_otter*41"), "{{pw}}");
        assert_eq!(vault.masked_from(true, "plum_otter*41"), "{{pw}}");
        assert_eq!(vault.masked_file_name(true, "plum_otter_41.txt"), "{{pw}}.txt");
    }

    #[test]
    fn the_agents_own_list_of_guesses_reads_as_written_and_unmasks_nothing_else() {
        let (vault, guesses) = (vault(), "plum_otter*40 plum_otter*41");
        vault.spare(guesses);
        assert_eq!(vault.masked_from(true, &format!("{guesses}: plum_otter*41")), format!("{guesses}: {{{{pw}}}}"));
    }

    #[test]
    fn a_masked_address_is_restored_only_whole_and_if_it_is_the_only_one() {
        let (vault, shown) = (vault(), "https://a.test/?token=***");
        assert_eq!(vault.masked("https://a.test/?token=abcdef"), shown);
        assert_eq!(vault.unmasked_address(shown).unwrap(), "https://a.test/?token=abcdef");
        assert!(vault.unmasked_address("https://b.test/?token=***").is_err());
        assert_eq!(vault.unmasked_address("https://a.test/?q=***").unwrap(), "https://a.test/?q=***");
        vault.masked("https://a.test/?token=ghijkl");
        assert!(vault.unmasked_address(shown).is_err());
    }
}
