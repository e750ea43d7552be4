//! Finds a site's own tokens and passwords by the names that they stand under: in addresses, forms, JSON and cookies.

use std::ops::Range;

pub(crate) const MASK: &str = "***";

/// Whatever stands under a name with one of these words is private.
const PASSWORDS: &[&str] =
    &["password", "passwd", "passphrase", "passcode", "pwd", "secret", "cvv", "cvc", "otp", "totp", "cardnumber"];
/// As a name's last word, these are too short or too common to count anywhere else.
const SHORT_PASSWORDS: &[&str] = &["pass", "pw", "pin"];
const TOKENS: &[&str] = &[
    "token",
    "jwt",
    "apikey",
    "accesskey",
    "privatekey",
    "secretkey",
    "sessionkey",
    "authorization",
    "credential",
    "credentials",
    "cookie",
    "csrf",
    "xsrf",
    "sessid",
    "sessionid",
    "signature",
    "assertion",
    "samlresponse",
    "verifier",
];
/// These also name plain things, such as a country's code or a sort key, so the value decides.
const UNSURE: &[&str] = &["key", "code", "session", "sid", "auth", "sig", "ticket", "hmac", "bearer"];
/// A token under one of these words is a place in a list.
const CURSORS: &[&str] = &["page", "next", "prev", "previous", "continuation", "pagination", "cursor", "sync"];
/// A name that ends so holds a fact about a credential.
const FACTS: &[&str] =
    &["type", "length", "policy", "url", "uri", "name", "label", "hint", "at", "in", "error", "errors", "required"];
/// A shorter token is a ticker or a count.
const MIN_TOKEN: usize = 6;
/// A word or a number in a page's text is seldom this long and mixed.
const MIN_RANDOM: usize = 12;
/// No name is longer, which keeps the search linear.
const MAX_NAME: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Plain,
    Unsure,
    Token,
    Password,
}

/// The words of `user[newPassword2]` or `X-CSRF-Token`, in lower case.
fn words(name: &str) -> Vec<String> {
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        if c.is_alphabetic() {
            if !last.is_alphabetic() || (last.is_lowercase() && c.is_uppercase()) {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(c.to_lowercase()));
        }
        last = c;
    }
    words
}

fn kind_of(name: &str) -> Kind {
    let words = words(name);
    let (whole, last) = (words.concat(), words.last().map_or("", String::as_str));
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let ends = |list: &[&str]| list.iter().any(|word| whole.ends_with(word));
    match () {
        _ if FACTS.contains(&last) => Kind::Plain,
        _ if has(PASSWORDS) || ends(PASSWORDS) || SHORT_PASSWORDS.contains(&last) => Kind::Password,
        _ if has(CURSORS) && matches!(last, "token" | "key") && !has(&["auth", "session", "access"]) => Kind::Plain,
        _ if ends(TOKENS) => Kind::Token,
        _ if has(TOKENS) || has(UNSURE) => Kind::Unsure,
        _ => Kind::Plain,
    }
}

/// Whether a value would not turn up on a page by chance, so that it can be masked under any name or none.
pub(crate) fn looks_random(value: &str) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    let (digits, lower, upper) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_lowercase), count(u8::is_ascii_uppercase));
    let is_constant = lower == 0 && value.contains('_');
    let is_mixed = (digits >= 2 && lower + upper >= 2) || lower.min(upper) >= value.len() / 4;
    value.len() >= MIN_RANDOM && is_mixed && !is_constant && !value.contains([' ', '"']) && !value.contains("://")
}

/// Whether a value under this name is a token or a password.
pub(crate) fn is_credential(name: &str, value: &str) -> bool {
    match kind_of(name) {
        _ if value.is_empty() || matches!(value, "true" | "false" | "null") => false,
        Kind::Password => true,
        Kind::Token => value.len() >= MIN_TOKEN,
        Kind::Unsure => looks_random(value),
        Kind::Plain => false,
    }
}

/// Whether a secret's name says that it is a password. A PIN or a code is often asked for in plain boxes.
pub(crate) fn names_password(name: &str) -> bool {
    words(name).iter().any(|word| matches!(word.as_str(), "password" | "passwd" | "passphrase" | "pass" | "pwd" | "pw"))
}

/// A header's name says more than a parameter's, since no page shows headers as data.
pub(crate) fn is_credential_header(name: &str) -> bool {
    kind_of(name) > Kind::Plain && !name.to_ascii_lowercase().starts_with("access-control-")
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.-[]%$".contains(&byte)
}

/// The name that ends at `end`. In an address within an address, an encoded `?`, `&` or `#` comes before it.
fn name_before(text: &str, end: usize) -> &str {
    let length = text.as_bytes()[..end].iter().rev().take(MAX_NAME).take_while(|byte| is_name_byte(**byte)).count();
    let name = &text[end - length..end];
    ["%3F", "%3f", "%26", "%23"].iter().filter_map(|mark| name.rfind(mark)).max().map_or(name, |at| &name[at + 3..])
}

/// The inside of the string that opens at `start`. In JSON within JSON, a backslash comes before each quote.
fn quoted_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let quote = ["\\\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote))?;
    let (bytes, mut at) = (rest.as_bytes(), quote.len());
    while at < bytes.len() && !bytes[at..].starts_with(quote.as_bytes()) {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(start + quote.len()..start + at.min(bytes.len()))
}

fn run_from(text: &str, start: usize, ends: impl Fn(&str) -> bool) -> Range<usize> {
    let rest = &text[start..];
    start..start + rest.char_indices().map(|(at, _)| at).find(|at| ends(&rest[*at..])).unwrap_or(rest.len())
}

fn ends_parameter(rest: &str) -> bool {
    rest.starts_with(['&', '#', ' ', '\n', '\r', '\t', '"', '<', '>', '\\']) || rest == ";" || rest.starts_with("; ")
}

/// The name and the value around a mark, such as `=`, if the name may be a credential's.
fn pair_at(text: &str, at: usize) -> Option<(&str, Range<usize>)> {
    let (before, rest) = text.split_at(at);
    let named = |end: usize| Some(name_before(text, end)).filter(|name| kind_of(name) > Kind::Plain);
    if rest.starts_with("=\"") && before.ends_with("form-data; name") {
        let name = quoted_at(text, at + 1)?;
        let start = text[name.end..].strip_prefix("\"\r\n\r\n").map(|_| name.end + 5)?;
        return Some((named(name.end)?, run_from(text, start, |rest| rest.starts_with("\r\n"))));
    }
    if rest.starts_with('=') {
        let name = named(at)?;
        // In code, a quote after the mark may end a string.
        let quoted = quoted_at(text, at + 1).filter(|value| !text[value.start..].starts_with([' ', '+', ',', ')']));
        return Some((name, quoted.unwrap_or_else(|| run_from(text, at + 1, ends_parameter))));
    }
    if rest.starts_with("%3D") || rest.starts_with("%3d") {
        let ends = |rest: &str| ends_parameter(rest) || rest.starts_with("%26") || rest.starts_with("%23");
        return Some((named(at)?, run_from(text, at + 3, ends)));
    }
    let after = rest.strip_prefix(':')?.trim_start();
    let key = before.trim_end().strip_suffix(['"', '\'']).map(|key| key.trim_end_matches('\\'));
    // A console writes an object's keys without quotes.
    let name = named(key.map_or(at, str::len))?;
    let start = text.len() - after.len();
    let number = || run_from(text, start, |rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    Some((name, quoted_at(text, start).or_else(|| key.map(|_| number()))?))
}

/// A credential that needs no name: the password in an address, a bearer's token, or a JSON Web Token.
fn nameless_at(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = &text[at..];
    let token = |start| {
        run_from(text, start, |it| !it.starts_with(|c: char| c.is_ascii_alphanumeric() || "-_.~+/=".contains(c)))
    };
    if rest.starts_with("://") {
        let authority = run_from(text, at + 3, |it| it.starts_with(['/', '?', '#', ' ', '\n', '"', '\\']));
        let login = text[authority.clone()].rsplit_once('@')?.0;
        return Some(authority.start + login.find(':')? + 1..authority.start + login.len());
    }
    if rest.starts_with("Bearer ") {
        return Some(token(at + 7)).filter(|range| looks_random(&text[range.clone()]));
    }
    let starts_word = !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let ends_word = |it: &str| !it.starts_with(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let word = (starts_word && rest.starts_with("eyJ")).then(|| run_from(text, at, ends_word))?;
    (text[word.clone()].matches('.').count() >= 2).then_some(word)
}

/// Where the credentials of a text stand, in order. A value that is masked already is left as it is.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    find_by(text, is_credential)
}

/// Those whose names leave no doubt.
pub(crate) fn find_sure(text: &str) -> Vec<Range<usize>> {
    find_by(text, |name, value| kind_of(name) > Kind::Unsure && is_credential(name, value))
}

/// Whether a mask stands where a credential would.
pub(crate) fn holds_mask(text: &str) -> bool {
    find_by(text, |_, value| value == MASK).into_iter().any(|range| &text[range] == MASK)
}

fn find_by(text: &str, is_credential: fn(&str, &str) -> bool) -> Vec<Range<usize>> {
    let (mut found, mut at, mut read_to) = (Vec::new(), 0, 0);
    while let Some(offset) = text.as_bytes()[at..].iter().position(|byte| b"=%:Be".contains(byte)) {
        at += offset;
        // No value is read twice, which keeps the search linear.
        let is_mark = b"=%:".contains(&text.as_bytes()[at]);
        let pair = (is_mark && at >= read_to).then(|| pair_at(text, at)).flatten();
        read_to = pair.as_ref().map_or(read_to, |(_, value)| value.end);
        let named = pair.filter(|(name, value)| is_credential(name, &text[value.clone()])).map(|(_, value)| value);
        let is_mask = |value: &str| {
            (value.starts_with("{{") && value.ends_with("}}"))
                || value.starts_with("(password")
                || value.starts_with("(typed")
        };
        match named.or_else(|| nameless_at(text, at)).filter(|range| !range.is_empty()) {
            Some(range) => {
                at = range.end;
                found.extend((!is_mask(&text[range.clone()])).then_some(range));
            }
            None => at += 1,
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        let mut masked = text.to_owned();
        super::super::masks::replace(&mut masked, find(text).into_iter().map(|range| (range, MASK)).collect());
        masked
    }

    #[test]
    fn credentials_are_found_wherever_they_are_written() {
        for (text, shown) in [
            ("/api?access_token=tok_abc&page=2", "/api?access_token=***&page=2"),
            ("/cb#id_token=abcdefg&state=1", "/cb#id_token=***&state=1"),
            ("/cb?code=4%2F0AfJohXk91&x", "/cb?code=***&x"),
            ("/in?next=%2Fcb%3Ftoken%3Dabcdef%26a%3D1", "/in?next=%2Fcb%3Ftoken%3D***%26a%3D1"),
            ("http://ada:p@ss@shop.test:81/a@b", "http://ada:***@shop.test:81/a@b"),
            ("user%5Bpassword%5D=it's&new_password2=é", "user%5Bpassword%5D=***&new_password2=***"),
            ("csrfmiddlewaretoken=abcdef&cvc=123", "csrfmiddlewaretoken=***&cvc=***"),
            ("theme=dark; PHPSESSID=abcdef; a=1", "theme=dark; PHPSESSID=***; a=1"),
            (r#"{"refreshToken" : "a\"bcdef", "pin":1234}"#, r#"{"refreshToken" : "***", "pin":***}"#),
            (r#"{"body":"{\"api_key\":\"abcdef\"}"}"#, r#"{"body":"{\"api_key\":\"***\"}"}"#),
            ("{password: 'a b', user: 'ada'}", "{password: '***', user: 'ada'}"),
            ("form-data; name=\"pwd\"\r\n\r\na b\r\n--", "form-data; name=\"pwd\"\r\n\r\n***\r\n--"),
            ("sent Bearer tok_a1b2c3d4e5, eyJhbGc.eyJzdWI.c2ln!", "sent Bearer ***, ***!"),
        ] {
            assert_eq!(masked(text), shown);
        }
    }

    #[test]
    fn plain_data_is_left_alone() {
        for text in [
            "/issues?key=SHOP-1041&author=ada&code=US&session=morning&keyword=lamp&sort_key=name",
            "/list?pageToken=CiAKGjBpNDd2Nmp2&next_token=a1b2c3d4e5f6g7&token=ETH&passenger=2&bypass=1",
            r#"{"token_type":"Bearer","max_tokens":100000,"code":"E1001_INVALID_INPUT","has_password":true}"#,
            r#"{"password":{"min":8},"key":"user.profile.title","password_hint":"a fruit"}"#,
            "http://shop.test:8080/a:b@c Password: required, p={{pw}}&password={{pw}}",
        ] {
            assert_eq!(masked(text), text);
        }
    }

    #[test]
    fn no_text_makes_the_search_fail() {
        let parts =
            ["token", "key", "=", "%3D", ":", "\"", "\\", "'", "é", "://", "@", "eyJ", ".", "Bearer ", "a1", " "];
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..14)).map(|_| parts[random.usize(..parts.len())]).collect();
            let found = find(&text);
            assert!(found.iter().all(|range| text.get(range.clone()).is_some()), "{text}");
            assert!(found.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text}");
        }
    }
}
