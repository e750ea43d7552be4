//! Reads what a tool replied.

/// The ref on the first line that has one and holds a text. It reads the peers' formats too.
pub fn find_ref(reply: &str, text: &str) -> Option<String> {
    let after = reply.lines().filter(|line| line.contains(text)).find_map(|line| Some(line.split_once("ref=")?.1))?;
    Some(after.chars().take_while(char::is_ascii_alphanumeric).collect())
}

/// Like [`find_ref`], and panics if there is none.
#[track_caller]
pub fn ref_of(reply: &str, text: &str) -> String {
    find_ref(reply, text).unwrap_or_else(|| panic!("no line with a ref holds {text:?} in:\n{reply}"))
}

/// Like [`ref_of`], from the first mention of `anchor` on.
#[track_caller]
pub fn ref_after(reply: &str, anchor: &str, text: &str) -> String {
    let Some(start) = reply.find(anchor) else { panic!("no {anchor:?} in:\n{reply}") };
    ref_of(&reply[start..], text)
}
