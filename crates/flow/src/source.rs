//! What flows share with the other line-based files that people edit.

/// Without a byte-order mark, and with Unix line ends.
pub fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The lines that are neither blank nor comments, each with its number.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim_end))
        .filter(|(_, line)| !line.is_empty() && !line.trim_start().starts_with('#'))
}

/// Checks a first line such as `tabhand flow 1`.
pub fn check_header(line: &str, header: &str) -> Result<(), String> {
    let (kind, version) = header.rsplit_once(' ').unwrap_or_default();
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    match line.strip_prefix(kind).map(str::trim) {
        Some(found) if found == version => Ok(()),
        Some(found) if found.parse::<u32>().is_ok() => {
            Err(format!("this is version {found} of the format, and this tabhand reads version {version}. Upgrade it"))
        }
        _ => Err(format!("the first line must be `{header}`")),
    }
}

/// `Did you mean …?` for a typo, or else the whole choice.
pub fn suggestion(word: &str, known: &[&str]) -> String {
    match tabhand_snapshot::nearest(word, known.iter().copied()) {
        Some(near) => format!("Did you mean {near}?"),
        None if known.is_empty() => "There is none".into(),
        None => format!("There are: {}", known.join(", ")),
    }
}
