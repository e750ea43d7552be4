//! Turns a tool's checked arguments into those of a task.

use std::path::PathBuf;
use std::time::Duration;

use tabhand_backend::Button;
use tabhand_core::{
    Answer, ClickOptions, Direction, DragOptions, EmulateOptions, Error, ErrorKind, Format, ReadOptions, Result, Side,
    SnapshotOptions, TabAction, TableFormat, TableOptions, Then, TypeOptions, WaitOptions,
};

use crate::arguments::Arguments;
use crate::tool::Call;
use crate::{Output, look};

fn wrong(message: &str) -> Error {
    Error::new(ErrorKind::Argument, message)
}

pub(crate) async fn navigate(call: Call<'_>) -> Result<Output> {
    let reply = call.task.navigate(call.arguments.text("url")).await?;
    #[cfg(feature = "job")]
    let (call, reply) = call.jobs.announce(call, reply).await;
    Ok(look::illustrate(call, reply).await)
}

pub(crate) async fn snapshot(call: Call<'_>) -> Result<Output> {
    let given = call.arguments;
    let mut options = SnapshotOptions::default();
    options.full = given.flag("full");
    options.target = given.owned("ref");
    options.max_tokens = given.number("max_tokens").map(|tokens| tokens as usize);
    options.cursor = given.owned("cursor");
    options.format = match given.text("format") {
        "interactive" => Format::Interactive,
        "indexed" => Format::Indexed,
        "json" => Format::Json,
        _ => Format::Tree,
    };
    let reply = call.task.snapshot(&options).await?;
    Ok(if options.format == Format::Json { reply.into() } else { look::illustrate(call, reply).await })
}

pub(crate) async fn click(call: Call<'_>) -> Result<Output> {
    let given = call.arguments;
    let mut options = ClickOptions::default();
    options.button = match given.text("button") {
        "right" => Button::Right,
        "middle" => Button::Middle,
        _ => Button::Left,
    };
    options.count = match given.number("count") {
        Some(count) if !(1.0..=3.0).contains(&count) => return Err(wrong("count must be 1, 2 or 3.")),
        count => count.map(|count| count as u8),
    };
    options.modifiers = given.list("modifiers").into();
    (options.point, options.hold) = (point(&call)?, hold(given)?);
    Ok(call.task.click(given.text("ref"), &options).await?.into())
}

/// A point inside the element, or with none a point of the last screenshot.
fn point(call: &Call<'_>) -> Result<Option<(f64, f64)>> {
    let given = call.arguments;
    match (given.optional("ref"), given.number("x"), given.number("y")) {
        (Some(_), None, None) => Ok(None),
        (Some(_), Some(x), Some(y)) => Ok(Some((x, y))),
        (None, Some(x), Some(y)) => call.memory.framing.to_screen((x, y), call.task.settings().viewport).map(Some),
        (None, None, None) => Err(wrong("ref is missing: give one from the last snapshot, such as e5.")),
        _ => Err(wrong("a point needs both x and y.")),
    }
}

fn hold(given: &Arguments) -> Result<Option<Duration>> {
    // No hold lasts 100 seconds, so such a number is in milliseconds, as other tools have it.
    let seconds = given.number("hold").map(|time| if time >= 100.0 { time / 1000.0 } else { time });
    seconds.map(Duration::try_from_secs_f64).transpose().map_err(|_| wrong("hold is from 0 to 30 seconds."))
}

pub(crate) async fn hover(call: Call<'_>) -> Result<Output> {
    let point = point(&call)?;
    Ok(call.task.hover(call.arguments.optional("ref"), point).await?.into())
}

pub(crate) async fn drag(call: Call<'_>) -> Result<Output> {
    let given = call.arguments;
    let mut options = DragOptions::default();
    let places = [("to", None), ("before", Some(Side::Before)), ("after", Some(Side::After))];
    let mut places = places.into_iter().filter_map(|(name, side)| Some((Some(given.owned(name)?), side)));
    (options.to, options.side) = places.next().unwrap_or_default();
    if places.next().is_some() {
        return Err(wrong("give only one of to, before and after."));
    }
    (options.from, options.hold) = (point(&call)?, hold(given)?);
    let words = given.text("path").split(|c: char| c.is_whitespace() || ",;()[]".contains(c));
    let numbers: Option<Vec<f64>> = words.filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect();
    let numbers = numbers.filter(|numbers| numbers.len() % 2 == 0);
    let numbers = numbers.ok_or_else(|| wrong("path is pairs of pixels to the right and down, such as 40,0 40,90."))?;
    options.path = numbers.chunks(2).map(|pair| (pair[0], pair[1])).collect();
    // A path from a point of the screenshot is in its pixels too.
    if let (None, None, Some((x, y)), Some(from)) =
        (given.optional("ref"), &options.to, given.number("x").zip(given.number("y")), options.from)
    {
        for (right, down) in &mut options.path {
            let to = call.memory.framing.to_screen((x + *right, y + *down), call.task.settings().viewport)?;
            (*right, *down) = (to.0 - from.0, to.1 - from.1);
        }
    }
    Ok(call.task.drag(given.text("ref"), &options).await?.into())
}

pub(crate) async fn type_text(call: Call<'_>) -> Result<Output> {
    let given = call.arguments;
    let mut options = TypeOptions::default();
    (options.append, options.replace, options.then) = (given.flag("append"), given.owned("replace"), then(given));
    Ok(call.task.type_with(given.optional("ref"), given.text("text"), &options).await?.into())
}

pub(crate) async fn read(call: Call<'_>) -> Result<Output> {
    let (given, mut options) = (call.arguments, ReadOptions::default());
    (options.target, options.cursor, options.full) = (given.owned("ref"), given.owned("cursor"), given.flag("full"));
    (options.file, options.password) = (given.owned("file"), given.owned("password"));
    Ok(call.task.read_with(&options).await?.into())
}

pub(crate) async fn table(call: Call<'_>) -> Result<Output> {
    let (task, given) = (&mut *call.task, call.arguments);
    if let Some(cursor) = given.optional("cursor") {
        return Ok(task.read(None, Some(cursor)).await?.into());
    }
    let mut options = TableOptions::default();
    options.format = if given.text("format") == "json" { TableFormat::Json } else { TableFormat::Csv };
    (options.target, options.file) = (given.owned("ref"), given.owned("file"));
    // Models fill in 0 for a count that they do not mean to give.
    options.pages = given.number("pages").map(|pages| (pages as usize).max(1));
    if options.pages > Some(1) && !call.offered.iter().any(|tool| tool.name == "browser_click") {
        let message = "not done: turning pages is switched off with browser_click, by the setting tools.";
        return Err(Error::new(ErrorKind::Forbidden, message));
    }
    let (table, reply) = task.table_with(&options).await?;
    Ok(Output { data: Some(serde_json::json!(table)), ..reply.into() })
}

pub(crate) async fn emulate(call: Call<'_>) -> Result<Output> {
    let (given, mut options) = (call.arguments, EmulateOptions::default());
    for name in EmulateOptions::NAMES.iter().filter(|name| given.has(name)) {
        options.set(name, &given.owned(name).unwrap_or_else(|| given.flag(name).to_string()))?;
    }
    Ok(call.task.emulate(&options).await?.into())
}

pub(crate) fn then(given: &Arguments) -> Then {
    if given.flag("submit") { Then::Submit } else { Then::Stay }
}

pub(crate) fn direction(given: &Arguments) -> Direction {
    match given.text("direction") {
        "up" => Direction::Up,
        "left" => Direction::Left,
        "right" => Direction::Right,
        "top" => Direction::Top,
        "bottom" => Direction::Bottom,
        "leftmost" => Direction::Leftmost,
        "rightmost" => Direction::Rightmost,
        _ => Direction::Down,
    }
}

pub(crate) fn answer(given: &Arguments) -> Answer {
    if given.text("action") == "accept" { Answer::Accept(given.owned("prompt_text")) } else { Answer::Dismiss }
}

pub(crate) fn paths(given: &Arguments) -> Vec<PathBuf> {
    given.list("paths").iter().map(PathBuf::from).collect()
}

pub(crate) fn tab_action(given: &Arguments) -> Result<TabAction> {
    let tab = given.number("tab").map(|number| number as u32);
    match given.text("action") {
        "open" => Ok(TabAction::Open(given.owned("url"))),
        "close" => Ok(TabAction::Close(tab)),
        "switch" => tab.map(TabAction::Switch).ok_or_else(|| wrong("tab is missing: give a number from the list.")),
        "end" => Err(wrong("a task is ended by a call of its own, not by a step of a script or a flow.")),
        "" if tab.is_some() || given.optional("url").is_some() => {
            Err(wrong("action is missing: give open, switch or close."))
        }
        _ => Ok(TabAction::List),
    }
}

pub(crate) fn wait_options(given: &Arguments) -> Result<WaitOptions> {
    const LONGEST_SECONDS: f64 = 600.0;
    let mut options = WaitOptions::default();
    options.text = given.owned("text");
    options.gone = given.owned("gone");
    if let Some(pause) = given.number("pause") {
        let seconds = if pause > LONGEST_SECONDS { pause / 1000.0 } else { pause };
        options.pause =
            Some(Duration::try_from_secs_f64(seconds).map_err(|_| wrong("pause is from 0 to 600 seconds."))?);
    }
    if let Some(timeout) = given.number("timeout") {
        // No wait lasts 1,000 seconds, so such a number is in milliseconds, as other tools have it.
        let seconds = if timeout >= 1000.0 { timeout / 1000.0 } else { timeout };
        if !(0.0..=LONGEST_SECONDS).contains(&seconds) {
            return Err(wrong("timeout must be from 0 to 600 seconds."));
        }
        options.timeout = Some(Duration::from_secs_f64(seconds));
    }
    Ok(options)
}
