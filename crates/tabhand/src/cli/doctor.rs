//! `tabhand doctor`: really uses the configured backend, and stops at the first step that fails.

use std::time::Instant;

use clap::Command;
use serde_json::json;
use tabhand::{Area, ClickOptions, Task, Then};

use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, print, report};
use crate::runtime::with_browser;

/// Needs no server, so a remote browser can open it too. The button shows the field's text and the browser's name.
const PAGE: &str = "data:text/html,<input aria-label=Word><button \
    onclick=\"document.title=this.previousSibling.value+' '+navigator.userAgent\">Check</button>";

pub fn command() -> Command {
    Command::new("doctor").about("Open a page on the configured backend, and say how to fix what fails")
}

pub fn run(invocation: &Invocation) -> Outcome {
    let config = invocation.config_flags()?.load()?;
    let mut steps = Steps { passed: Vec::new(), since: Instant::now(), quiet: invocation.wants_json() };
    let given = config.entries().into_iter().filter(|entry| entry.source.is_some() || entry.key == "backend");
    let given: Vec<_> = given.map(|entry| format!("{} = {}", entry.key, entry.value.unwrap_or_default())).collect();
    with_browser(&config, async |browser| {
        steps.pass(format!("config: {}", given.join(", ")));
        let warnings = config.warnings();
        for warning in warnings.iter().filter(|_| !steps.quiet) {
            print(format!("warning: {warning}"));
        }
        examine(&mut browser.task().await?, &mut steps).await?;
        let text =
            if warnings.is_empty() { "tabhand is ready" } else { "tabhand works, but not every setting is used" };
        report(json!({"text": text, "passed": steps.passed, "warnings": warnings}), invocation.wants_json())
    })
}

struct Steps {
    passed: Vec<String>,
    since: Instant,
    quiet: bool,
}

impl Steps {
    fn pass(&mut self, step: String) {
        if !self.quiet {
            print(format!("ok  {step} ({} ms)", self.since.elapsed().as_millis()));
        }
        self.passed.push(step);
        self.since = Instant::now();
    }
}

async fn examine(task: &mut Task, steps: &mut Steps) -> Result<(), Failure> {
    let wrong = |what: &str| Failure::broken(format!("{what}. Update the browser, or choose another with --browser."));
    let page = task.navigate(PAGE).await?;
    let [field, button] = page.refs.as_slice() else { return Err(wrong("the test page was misread")) };
    steps.pass("started the browser and read a page".into());

    task.type_text(&field.reference, "héllo", Then::Stay).await?;
    let title = task.click(&button.reference, &ClickOptions::default()).await?.title;
    let agent = title.strip_prefix("héllo ").ok_or_else(|| wrong("typing and clicking had no effect"))?;
    steps.pass(format!("typed and clicked in {agent:?}"));

    let bytes = task.screenshot(&Area::Screen).await?.png.len();
    steps.pass(format!("took a screenshot of {bytes} bytes"));
    Ok(task.close().await?)
}
