//! The commands that are no tools. Most name a file of the user's choice, so no model and no script has them.

use std::path::Path;

use serde_json::{Value, json};
use tabhand_core::{
    Area, Error, ErrorKind, Mock, ReadOptions, Reply, Result, StorageState, TabAction, Task, batch, inspect,
};

use crate::Kind::{Count, Flag, List, Number, Text};
use crate::state::{read_storage_state, write_private, write_storage_state};
use crate::tool::{Body, run};
use crate::vision::draw_refs;
use crate::{Arguments, Effect, Output, Parameter, Tool, hands, har, look};

pub(crate) const NOTHING_TO_SAVE: &str = "that task has opened no page, so there is nothing to save.";
/// Of the cookies that were not loaded. The data lists them all.
const MAX_NAMED: usize = 10;

const FILE: Parameter = Parameter::required("file", Text, "");
const SOME_FILE: Parameter = Parameter::optional("file", Text, "");
const REF: Parameter = Parameter::required("ref", Text, "");
const X: Parameter = number("x");
const Y: Parameter = number("y");
const MOCK: &[Parameter] = &[
    Parameter::required("pattern", Text, ""),
    Parameter::required("status", Count, ""),
    Parameter::optional("body", Text, ""),
    SOME_FILE,
];

/// When a command is allowed although the setting `tools` lists only some. Its own name there always allows it.
pub(crate) enum Given {
    Always,
    /// With the tool that shows or does as much.
    With(&'static str),
    ByName,
}

const fn command(name: &'static str, parameters: &'static [Parameter], run: Body) -> Tool {
    Tool { name, description: "", parameters, effect: Effect::Reads, example: "", run }
}

const fn flag(name: &'static str) -> Parameter {
    Parameter::optional(name, Flag, "")
}

const fn number(name: &'static str) -> Parameter {
    Parameter::optional(name, Number, "")
}

const fn list(name: &'static str) -> Parameter {
    Parameter::optional(name, List, "")
}

#[rustfmt::skip]
pub(crate) static COMMANDS: &[(Tool, Given)] = &[
    (command("save_state", &[FILE], run!(|task, given| save_state(task, file(given)))), Given::ByName),
    (command("load_state", &[FILE], run!(|task, given| load_state(task, file(given)))), Given::ByName),
    (command("save_pdf", &[FILE], run!(|task, given| save_pdf(task, file(given)))), Given::With("vision")),
    (command("save_har", &[FILE], run!(|task, given| save_har(task, file(given)))), Given::With("network")),
    (command("locator", &[REF], run!(|task, given| text(task.locator(given.text("ref"))))), Given::With("snapshot")),
    (command("explain", &[REF], run!(|task, given| text(task.explain(given.text("ref"))))), Given::With("snapshot")),
    (command("start_recording", &[SOME_FILE, flag("force")], run!(|task, given| record(task, given))), Given::Always),
    (command("stop_recording", &[], run!(|task, _| stop_recording(task))), Given::Always),
    // A fixed response can run any JavaScript in a site, as an expression can.
    (command("mock", MOCK, run!(|task, given| mock(task, given))), Given::With("console")),
    (command("unmock", &[], run!(|task, _| async { task.unmock().await.map(|()| Output::default()) })), Given::Always),
    (command("propose_reads", &[], run!(|task, _| propose_reads(task))), Given::Always),
    (command("exists", &[REF], run!(|task, given| answer(inspect::has_page(task), batch::exists(task, given.text("ref"))))), Given::With("snapshot")),
    (command("text", &[REF], run!(|task, given| answer(inspect::has_page(task), batch::text(task, given.text("ref"))))), Given::With("snapshot")),
    (command("value", &[REF], run!(|task, given| answer(inspect::has_page(task), batch::value(task, given.text("ref"))))), Given::With("snapshot")),
    (command("all", &[REF], run!(|task, given| answer(inspect::has_page(task), batch::all(task, given.text("ref"))))), Given::With("snapshot")),
    // What the vendors' toolsets ask for.
    (command("find_like", &[Parameter::required("text", Text, "")], run!(|task, given| task.find_like(given.text("text")))), Given::With("find")),
    (command("read_whole", &[], run!(|task, _| read_whole(task))), Given::With("read")),
    (command("picture", &[Parameter::optional("region", Text, "")], run!(look::picture)), Given::With("vision")),
    (command("scroll_to", &[REF], run!(|task, given| task.scroll_to(given.text("ref")))), Given::With("scroll")),
    (command("wheel", &[X, Y, number("right"), number("down")], run!(hands::wheel)), Given::With("scroll")),
    (command("mouse_down", &[X, Y], run!(hands::down)), Given::With("click")),
    (command("mouse_up", &[X, Y], run!(hands::up)), Given::With("click")),
    (command("drag_path", &[list("points"), list("modifiers")], run!(hands::drag_path)), Given::With("drag")),
    (command("hold_keys", &[list("keys"), number("seconds")], run!(hands::hold_keys)), Given::With("press")),
    // What Hermes asks for.
    (command("location", &[], run!(|task, _| task.tabs(TabAction::List))), Given::Always),
    (command("messages", &[flag("exceptions"), flag("clear")], run!(|task, given| messages(task, given))), Given::With("console")),
    (command("screenshot", &[FILE, flag("full"), flag("annotate")], run!(|task, given| screenshot(task, given))), Given::With("vision")),
];

fn file(given: &Arguments) -> &Path {
    Path::new(given.text("file"))
}

fn with_data(text: String, data: Value) -> Result<Output> {
    Ok(Output { data: Some(data), ..Output::text(text) })
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    let unwritten = |error| Error::new(ErrorKind::File, format!("{} cannot be written: {error}.", file.display()));
    std::fs::write(file, bytes).map_err(unwritten)
}

fn nothing_to_save() -> Result<Output> {
    Err(Error::new(ErrorKind::Argument, NOTHING_TO_SAVE))
}

async fn text(work: impl Future<Output = Result<String>>) -> Result<Output> {
    work.await.map(Output::text)
}

/// A program reads only the value, so "no" from a task that has lost its page would pass for the page's answer.
async fn answer(has_page: bool, work: impl Future<Output = Result<impl serde::Serialize>>) -> Result<Output> {
    if !has_page {
        return Err(Error::new(ErrorKind::NotFound, "not done: this task has no page to ask. Open one first."));
    }
    let value = json!(work.await?);
    with_data(value.to_string(), value)
}

async fn read_whole(task: &mut Task) -> Result<Reply> {
    let mut options = ReadOptions::default();
    options.max_tokens = Some(0);
    task.read_with(&options).await
}

fn contents(state: &StorageState, dropped: usize) -> String {
    let items: usize = state.origins.iter().map(|origin| origin.local_storage.len()).sum();
    let databases =
        Some(state.origins.iter().map(|origin| origin.indexed_db.len()).sum::<usize>()).filter(|it| *it > 0);
    let databases = databases.map(|count| format!(", databases: {count}")).unwrap_or_default();
    format!("the logins (cookies: {}, local storage items: {items}{databases})", state.cookies.len() - dropped)
}

async fn save_state(task: &mut Task, file: &Path) -> Result<Output> {
    let state = task.storage_state().await?;
    if state == StorageState::default() && !inspect::has_page(task) {
        return nothing_to_save();
    }
    write_storage_state(file, &state)?;
    let left_out: String = state.left_out.iter().map(|what| format!("\nleft out, of {what}")).collect();
    let text = format!("saved {} to {}{left_out}", contents(&state, 0), file.display());
    with_data(text, json!({"left_out": state.left_out}))
}

async fn load_state(task: &mut Task, file: &Path) -> Result<Output> {
    let state = read_storage_state(file)?;
    let dropped = task.load_logins(&state).await?;
    let mut text = format!("loaded {}", contents(&state, dropped.len()));
    text.extend(dropped.iter().take(MAX_NAMED).map(|what| format!("\nnot loaded, {what}")));
    text.extend((dropped.len() > MAX_NAMED).then(|| format!("\nand {} more", dropped.len() - MAX_NAMED)));
    with_data(text, json!({"not_loaded": dropped}))
}

async fn save_pdf(task: &mut Task, file: &Path) -> Result<Output> {
    if !inspect::has_page(task) {
        return nothing_to_save();
    }
    let pdf = task.pdf().await?;
    write(file, &pdf)?;
    Ok(Output::text(format!("saved {} ({} bytes)", file.display(), pdf.len())))
}

async fn save_har(task: &mut Task, file: &Path) -> Result<Output> {
    let archive = har(task).await?;
    let count = archive["log"]["entries"].as_array().map_or(0, Vec::len);
    if count == 0 && !inspect::has_page(task) {
        return nothing_to_save();
    }
    write_private(file, format!("{archive:#}").as_bytes())?;
    Ok(Output::text(format!("saved {} (requests: {count})", file.display())))
}

async fn record(task: &mut Task, given: &Arguments) -> Result<Output> {
    let file = given.optional("file").map(Path::new);
    if let Some(file) = file.filter(|file| file.exists() && !given.flag("force")) {
        let message = format!("{} exists. Choose another name, or add force (--force in the shell).", file.display());
        return Err(Error::new(ErrorKind::Argument, message));
    }
    task.start_recording(file)?;
    Ok(Output::text(file.map_or("recording".into(), |file| format!("recording to {}", file.display()))))
}

async fn stop_recording(task: &mut Task) -> Result<Output> {
    let message = "nothing is being recorded. Begin with `tabhand record start FILE`, or start_recording.";
    let flow = task.stop_recording().ok_or_else(|| Error::new(ErrorKind::Argument, message))?;
    Ok(Output::text(flow.trim_end()))
}

async fn mock(task: &mut Task, given: &Arguments) -> Result<Output> {
    let (pattern, status) = (given.text("pattern"), given.number("status").unwrap_or_default() as u16);
    let mock = match given.optional("file") {
        Some(_) => Mock::from_file(pattern, status, file(given)),
        None => Mock::new(pattern, status, given.text("body")),
    };
    task.mock(mock?).await.map(|()| Output::default())
}

async fn propose_reads(task: &mut Task) -> Result<Output> {
    let rules = inspect::guard(task).proposed_rules();
    let lines: String = rules.iter().map(|rule| format!("  {},\n", json!(rule))).collect();
    let text = match rules.is_empty() {
        true => {
            "# The guard has met no write of a page's script in this task. Set policy.writes, and browse first.".into()
        }
        false => format!("# Keep only those that change nothing.\n[policy]\nreads = [\n{lines}]"),
    };
    with_data(text, json!({"rules": rules}))
}

async fn messages(task: &mut Task, given: &Arguments) -> Result<Output> {
    let is_wanted = |level: &str| (level == "exception") == given.flag("exceptions");
    let entries: Vec<_> = task.console().into_iter().filter(|entry| is_wanted(&entry.level)).collect();
    if given.flag("clear") {
        task.clear_console(|entry| is_wanted(&entry.level));
    }
    with_data(format!("messages: {}", entries.len()), json!(entries))
}

/// At its full size, with the place of each ref that is drawn on it.
async fn screenshot(task: &mut Task, given: &Arguments) -> Result<Output> {
    let shot = task.screenshot(if given.flag("full") { &Area::Page } else { &Area::Screen }).await?;
    let mut data = json!({"path": given.text("file")});
    if given.flag("annotate") {
        let annotations = shot.controls.iter().map(|(shown, place)| {
            let number = shown.reference.trim_start_matches('e').parse::<u64>().ok();
            json!({"ref": shown.reference, "number": number, "role": shown.role, "name": shown.name, "box": place})
        });
        data["annotations"] = annotations.collect();
    }
    write(file(given), &if given.flag("annotate") { draw_refs(shot)? } else { shot.png })?;
    with_data(format!("saved {}", given.text("file")), data)
}
