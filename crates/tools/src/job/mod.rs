//! `browser_job`: lists, saves and runs the jobs of a folder, and a page's own tools.

mod folder;
mod list;
mod run;
mod save;

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};
use tabhand_core::{Error, ErrorKind, Reply, Result};
use tabhand_job::Inputs;

use crate::job_state::{JobOptions, Stopped};
use crate::tool::{Call, Jobs};
use crate::{Dispatcher, Output, ToolFuture};

fn wrong(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Argument, format!("not done: {message}."))
}

fn given(call: &Call<'_>) -> Map<String, Value> {
    serde_json::from_str(call.arguments.text("inputs")).unwrap_or_default()
}

/// Any other value than a text stands as its JSON.
fn texts(given: &Map<String, Value>) -> Inputs {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    given.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.clone(), text(value))).collect()
}

impl Jobs for Dispatcher {
    fn folder(&self) -> Option<&JobOptions> {
        self.shared.jobs.as_ref()
    }

    fn call<'a>(&'a self, call: Call<'a>) -> ToolFuture<'a> {
        Box::pin(run(call, self))
    }

    fn announce<'a>(&self, call: Call<'a>, reply: Reply) -> BoxFuture<'a, (Call<'a>, Reply)> {
        Box::pin(list::announce(call, reply))
    }
}

async fn run(call: Call<'_>, dispatcher: &Dispatcher) -> Result<Output> {
    let arguments = call.arguments;
    match (arguments.optional("name").map(str::trim), arguments.optional("save"), arguments.optional("code")) {
        (None, None, None) => list::list(call).await,
        (None, ..) => Err(wrong("name is missing: give the job one, such as close_issue")),
        (Some(name), Some(does), code) => save::save(call, name, does, code),
        (Some(_), None, Some(_)) => {
            Err(wrong("code is for saving. Give save too, with a sentence that says what it does"))
        }
        (Some(name), None, None) => run::run(call, dispatcher, name).await,
    }
}
