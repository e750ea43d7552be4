//! Reads `{{name}}` in a text that is about to be typed.

use tabhand_snapshot::{quote, shorten};

use super::Secret;
use crate::error::{Error, ErrorKind, Result};

/// A text with its secrets filled in.
#[derive(Debug, Default)]
pub(crate) struct Filled {
    pub text: String,
    /// Each value that went in, with its placeholder.
    pub values: Vec<(String, String)>,
    /// The name of one of them that no code of the agent's may come near.
    pub guarded: Option<String>,
    /// The placeholders of those that are guarded and never change.
    pub lasting: Vec<String>,
}

/// The `{{name}}` that a text begins with, whether or not a secret has that name.
fn placeholder_at(text: &str) -> Option<&str> {
    let inner = text.strip_prefix("{{")?;
    let end = inner.find(|c: char| !(c.is_alphanumeric() || "_- ".contains(c)))?;
    (inner[end..].starts_with("}}") && !inner[..end].trim().is_empty()).then(|| &text[..end + 4])
}

fn unknown(placeholder: &str, secrets: &[Secret], origin: &str) -> Error {
    let fitting: Vec<_> = secrets.iter().filter(|it| it.is_for(origin)).map(Secret::placeholder).collect();
    let known = match fitting.is_empty() {
        true => "None is set for this site".into(),
        false => format!("This site has {}", fitting.join(", ")),
    };
    let written = quote(&shorten(placeholder, 60));
    let message = format!("not done: {written} names no secret. {known}. To type the braces, put \\ before them.");
    Error::new(ErrorKind::Argument, message)
}

/// Replaces placeholders in one pass, so that a value is never read as a placeholder.
pub(super) fn fill(text: &str, secrets: &[Secret], origin: &str) -> Result<Filled> {
    let (mut filled, mut rest) = (Filled::default(), text);
    while let Some(start) = rest.find("{{") {
        let (before, found) = (&rest[..start], placeholder_at(&rest[start..]));
        let Some(placeholder) = found else {
            filled.text.push_str(&rest[..=start]);
            rest = &rest[start + 1..];
            continue;
        };
        rest = &rest[start + placeholder.len()..];
        match (before.strip_suffix('\\'), secrets.iter().find(|secret| secret.placeholder() == placeholder)) {
            (Some(before), _) => filled.text.extend([before, placeholder]),
            // A task with no secret may well be writing a template.
            (None, None) if secrets.is_empty() && text.trim() != placeholder => {
                filled.text.extend([before, placeholder])
            }
            (None, None) => return Err(unknown(placeholder, secrets, origin)),
            (None, Some(secret)) if !secret.is_for(origin) => {
                let allowed: Vec<_> = secret.origins.iter().map(url::Origin::ascii_serialization).collect();
                let allowed = allowed.join(", ");
                let message =
                    format!("not done: {placeholder} may be typed only on {allowed}, and this field is on {origin}.");
                return Err(Error::new(ErrorKind::Forbidden, message));
            }
            (None, Some(secret)) => {
                let code = secret.totp.as_ref().map(|totp| totp.generate_current().to_string());
                let value = code.unwrap_or_else(|| secret.value.clone());
                filled.text.extend([before, &value]);
                filled.lasting.extend((secret.is_guarded && secret.totp.is_none()).then(|| placeholder.into()));
                filled.values.push((value, placeholder.into()));
                filled.guarded = filled.guarded.or(secret.is_guarded.then(|| secret.name.clone()));
            }
        }
    }
    filled.text.push_str(rest);
    Ok(filled)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(text: &str, origin: &str) -> Result<String> {
        Ok(fill(text, &[Secret::new("pw", "{{pw}}é", &["https://shop.test"]).unwrap()], origin)?.text)
    }

    #[test]
    fn a_secret_is_filled_in_only_on_its_origin() {
        assert_eq!(typed("{{{pw}}} {{a.b}} {{", "https://shop.test").unwrap(), "{{{pw}}é} {{a.b}} {{");
        for origin in ["http://shop.test", "https://shop.test:8443", "https://a.shop.test", "null"] {
            assert_eq!(typed("{{pw}}", origin).unwrap_err().kind(), ErrorKind::Forbidden, "{origin}");
        }
    }

    #[test]
    fn an_unknown_name_is_refused_unless_it_is_escaped_or_part_of_a_template() {
        for text in ["{{password}}", "{{PW}}", "{{ pw }}", "a{{pw}}{{code}}"] {
            assert!(typed(text, "https://shop.test").unwrap_err().to_string().contains("This site has {{pw}}."));
        }
        assert_eq!(typed(r"Dear \{{name}}, \{{pw}}", "null").unwrap(), "Dear {{name}}, {{pw}}");
        assert_eq!(fill("Dear {{name}}", &[], "null").unwrap().text, "Dear {{name}}");
        assert!(fill("{{password}}", &[], "null").unwrap_err().to_string().contains("None is set"));
    }
}
