//! A reply for a model that has a vendor's members in place of our tools, within that vendor's limits.

use super::Vendor;

const DIALOG: &str = "the key Enter to accept or Escape to dismiss (type a prompt's answer first)";
/// Each tool that a reply may name, with the nearest member of Anthropic's and of OpenAI's.
const NEAREST: &[(&str, &str, &str)] = &[
    ("navigate", "navigate", "browser_navigate"),
    ("reload", "navigate", "browser_navigate"),
    ("back", "navigate", "browser_navigate"),
    ("snapshot", "read_page", "browser_read_page"),
    ("click", "left_click", "browser_click"),
    ("hover", "hover", "browser_hover"),
    ("type", "form_input", "browser_type"),
    ("select", "form_input", "browser_select_option"),
    ("press", "key", "browser_key"),
    ("scroll", "scroll", "browser_scroll"),
    ("vision", "screenshot", "browser_screenshot"),
    ("console", "read_console", "browser_read_diagnostics"),
    ("network", "read_network", "browser_read_diagnostics"),
    ("dialog", DIALOG, DIALOG),
    ("find", "find", "browser_find"),
    ("read", "get_page_text", "browser_get_page_text"),
    ("table", "get_page_text", "browser_get_page_text"),
    ("upload", "file_upload", "browser_upload_file"),
    ("tabs", "switch_tab", "browser_switch_tab"),
    ("wait", "wait", "browser_wait_for"),
    ("handover", "your answer to the user", "your answer to the user"),
];

/// Page text is quoted, and stays as it is. So does an address, in which no space comes before the name.
pub(super) fn renamed(text: &str, vendor: Vendor) -> String {
    let (mut new, mut rest, mut is_quoted) = (String::new(), text, false);
    while let Some(next) = rest.chars().next() {
        let is_word = !is_quoted && (new.is_empty() || new.ends_with([' ', '\n']));
        let tool = rest.strip_prefix("browser_").filter(|_| is_word).and_then(|after| {
            let name = after.split(|c: char| !c.is_ascii_lowercase() && c != '_').next()?;
            Some((NEAREST.iter().find(|(known, ..)| *known == name)?, &after[name.len()..]))
        });
        if let Some((&(_, anthropic, openai), after)) = tool {
            new += if vendor == Vendor::Anthropic { anthropic } else { openai };
            rest = after;
            continue;
        }
        let escaped = rest.chars().nth(1).filter(|_| is_quoted && next == '\\').map_or(0, char::len_utf8);
        let (taken, after) = rest.split_at(next.len_utf8() + escaped);
        (new, rest, is_quoted) = (new + taken, after, next != '\n' && is_quoted != (next == '"'));
    }
    new
}

/// The whole lines that fit, and then what is left out.
pub(super) fn within(text: &str, max_chars: usize, separator: &str) -> String {
    const NOTE_CHARS: usize = 120;
    let Some((end, _)) = text.char_indices().nth(max_chars - NOTE_CHARS).filter(|_| text.chars().count() > max_chars)
    else {
        return text.into();
    };
    let kept = &text[..text[..end].rfind(separator).filter(|at| *at > end / 2).unwrap_or(end)];
    let more = text[kept.len()..].chars().count();
    format!("{kept}{separator}({more} more characters are left out: use find, or read a part of the page)")
}

/// One line that still shows what lies within what.
pub(super) fn one_line(text: &str) -> String {
    let line = |line: &str| {
        let content = line.trim_start_matches(' ');
        format!("{}{content}", "> ".repeat((line.len() - content.len()) / 2))
    };
    text.lines().map(line).collect::<Vec<_>>().join("; ")
}

#[test]
fn only_our_own_words_are_renamed_and_a_cut_is_told() {
    let text = "url: http://a.test/browser_find\ntext \"a \\\" browser_find\" (use browser_find, browser_read_me)";
    assert_eq!(renamed(text, Vendor::Anthropic), text.replace("use browser_find", "use find"));
    let cut = within(&one_line(&"row\n  é\n".repeat(900)), 4096, "; ");
    assert!(cut.starts_with("row; > é; row") && cut.chars().count() <= 4096 && cut.contains("more characters"));
}
