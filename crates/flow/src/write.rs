//! Writes the flow format.

use tabhand_snapshot::quote;

use crate::{
    ClickKind, Direction, Element, Expectation, HEADER, MockBody, Reading, Request, Side, Statement, Step, Wait,
};

/// The text of a flow.
pub fn write(statements: &[Statement]) -> String {
    let mut lines = vec![HEADER.to_owned()];
    let declarations = statements.iter().take_while(|it| matches!(it, Statement::Var(..))).count();
    lines.extend(statements[..declarations].iter().map(write_statement));
    lines.push(String::new());
    lines.extend(statements[declarations..].iter().map(write_statement));
    lines.join("\n") + "\n"
}

/// The line or lines of one statement.
pub fn write_statement(statement: &Statement) -> String {
    let text = match statement {
        Statement::Var(name, None) => format!("var {name}"),
        Statement::Var(name, Some(value)) => format!("var {name} = {}", quote(value)),
        Statement::Comment(text) => format!("# {}", text.replace(['\r', '\n'], " ")),
        Statement::Include(path) => format!("include {}", quote(path)),
        Statement::Follows(locator) => format!("  follows {locator}"),
        Statement::Step(it) => step(it),
    };
    // The parser refuses a no-break space that is not escaped, since it comes unseen with pasted text.
    text.replace('\u{a0}', "\\u00a0")
}

fn step(step: &Step) -> String {
    match step {
        Step::Open(url) => format!("open {}", quote(url)),
        Step::Back => "back".into(),
        Step::Forward => "forward".into(),
        Step::Reload => "reload".into(),
        Step::Click(target, click) => {
            let target = target.as_ref().map_or("screen".into(), element);
            let point = at(click.point) + &hold(click.hold);
            let with = if click.modifiers.is_empty() { "" } else { "\n  with " };
            format!("{} {target}{point}{with}{}", word(&ClickKind::WORDS, click.kind), click.modifiers.join(" "))
        }
        Step::Hover(target, point) => {
            format!("hover {}{}", target.as_ref().map_or("screen".into(), element), at(*point))
        }
        Step::Drag(from, to, gesture) => {
            let onto = optional(&format!("\n  {} ", word(&Side::WORDS, gesture.side)), to.as_ref().map(element));
            let path: String = gesture.path.iter().map(|(x, y)| format!("\n  by {x} {y}")).collect();
            format!(
                "drag {}{}{}{onto}{path}",
                from.as_ref().map_or("screen".into(), element),
                at(gesture.from),
                hold(gesture.hold)
            )
        }
        Step::Append(target, text) => format!("append {} to {}", quote(text), element(target)),
        Step::Replace(target, phrase, text) => {
            format!("replace {} with {} in {}", quote(phrase), quote(text), element(target))
        }
        Step::Pause(time) => format!("pause {}s", time.as_secs_f64()),
        Step::TypeAtCaret(text) => format!("insert {}", quote(text)),
        Step::Type(target, text) => format!("type {} into {}", quote(text), element(target)),
        Step::Set(target, values) => format!("set {} in {}", texts(values), element(target)),
        Step::Select(target, values) => format!("select {} in {}", texts(values), element(target)),
        Step::Upload(target, paths) => format!("upload {} to {}", texts(paths), element(target)),
        Step::Press(key, 1) => format!("press {}", quote(key)),
        Step::Press(key, count) => format!("press {}\n  times {count}", quote(key)),
        Step::Scroll(target, direction) => {
            format!("scroll {}{}", word(&Direction::WORDS, *direction), optional(" in ", target.as_ref().map(element)))
        }
        Step::AcceptDialog(text) => format!("dialog accept{}", optional_text(" ", text)),
        Step::DismissDialog => "dialog dismiss".into(),
        Step::OpenTab(url) => format!("tab open{}", optional_text(" ", url)),
        Step::SwitchTab(tab) => format!("tab switch {tab}"),
        Step::CloseTab(tab) => format!("tab close{}", optional(" ", tab.map(|tab| tab.to_string()))),
        Step::Wait(Wait { seconds, text, gone }) => {
            let limit = optional(" ", seconds.map(|seconds| format!("{seconds}s")));
            format!("wait{limit}{}{}", optional_text(" for ", text), optional_text(" gone ", gone))
        }
        Step::Mock(pattern, status, MockBody::Text(text)) => {
            format!("mock {} {status} {}", quote(pattern), quote(text))
        }
        Step::Mock(pattern, status, MockBody::File(path)) => {
            format!("mock {} {status} file {}", quote(pattern), quote(path))
        }
        Step::Unmock => "unmock".into(),
        Step::Emulate(name, value) => format!("emulate {name} {}", quote(value)),
        Step::Expect(Expectation::Shown(locator)) => format!("expect {locator}"),
        Step::Expect(Expectation::Gone(locator)) => format!("expect no {locator}"),
        Step::Expect(Expectation::Url(wanted)) => format!("expect url {wanted}"),
        Step::Expect(Expectation::Title(wanted)) => format!("expect title {wanted}"),
        Step::Expect(Expectation::Sent(Request { method, path, status })) => {
            format!("expect sent {method} {}{}", quote(path), optional(" ", status.map(|status| status.to_string())))
        }
        Step::Read(name, Reading::Text(locator)) => format!("read {name} from {locator}"),
        Step::Read(name, Reading::Table(locator, pages)) => {
            let pages = optional(" over ", (*pages > 1).then(|| format!("{pages} pages")));
            format!("table {name}{pages}{}", optional(" from ", locator.as_ref().map(ToString::to_string)))
        }
        Step::When(locator) => format!("when {locator}"),
        Step::End => "end".into(),
        Step::Snapshot(name) => format!("snapshot {}", quote(name)),
    }
}

/// `UNKNOWN` is no locator, so that the flow is refused until someone writes one.
fn element(element: &Element) -> String {
    let locators: Vec<_> = element.iter().map(ToString::to_string).collect();
    if locators.is_empty() { "UNKNOWN".into() } else { locators.join("\n  or ") }
}

fn at(point: Option<(f64, f64)>) -> String {
    optional("\n  at ", point.map(|(x, y)| format!("{x} {y}")))
}

fn hold(time: Option<std::time::Duration>) -> String {
    optional("\n  hold ", time.map(|time| format!("{}s", time.as_secs_f64())))
}

fn texts(texts: &[String]) -> String {
    texts.iter().map(|text| quote(text)).collect::<Vec<_>>().join(" ")
}

fn optional(before: &str, written: Option<String>) -> String {
    written.map(|written| format!("{before}{written}")).unwrap_or_default()
}

fn optional_text(before: &str, text: &Option<String>) -> String {
    optional(before, text.as_deref().map(quote))
}

fn word<T: PartialEq>(words: &[(&'static str, T)], value: T) -> &'static str {
    words.iter().find(|(_, it)| *it == value).map_or("", |(word, _)| word)
}
