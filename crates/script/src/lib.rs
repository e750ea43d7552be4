//! Runs JavaScript in QuickJS, in a process or on a thread. A script has the language's built-ins, and can reach nothing but
//! the functions that its caller names and answers.
//!
//! This crate serves `tabhand-tools`; programs use the `tabhand` crate.

mod engine;
mod worker;

use std::time::Duration;

use engine::{Job, Message};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use worker::Worker;
pub use worker::isolate_scripts;

/// What a script may use.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    /// The processor time that it takes itself.
    pub compute: Duration,
    /// The bytes of its heap.
    pub memory: usize,
    /// The bytes of JSON in the arguments of one call, and in the returned value.
    pub message: usize,
}

/// What a script does next.
#[derive(Debug)]
pub enum Event {
    /// It calls one of the named functions, and waits for the answer.
    Call(Call),
    /// It has ended, and so have all its callbacks.
    End(Result<Returned, Failure>),
}

/// What a script returned.
#[derive(Debug, Deserialize)]
pub struct Returned {
    /// Null if it returned nothing.
    pub value: Value,
    /// Whether calls that it had not awaited were still to be made.
    pub is_early: bool,
}

/// A call of one of the named functions.
#[derive(Debug)]
pub struct Call {
    /// Which.
    pub name: String,
    /// Its arguments.
    pub arguments: Vec<Value>,
    /// The line that it stands on.
    pub line: Option<u32>,
    /// Takes its value, or the fields of the error that it throws. Dropping this ends the script.
    pub answer: oneshot::Sender<Result<Value, Value>>,
}

/// Why a script did not return.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Failure {
    /// It threw, or is not valid JavaScript.
    Threw(Thrown),
    /// It computed for too long.
    Time,
    /// It used too much memory.
    Memory,
    /// It called itself too deeply.
    Stack,
    /// It passed or returned too large a value.
    Message,
    /// It awaits something that can never happen.
    Stuck,
    /// It made no call, and returned nothing.
    Idle,
    /// The engine could not run it.
    Engine(String),
}

/// An exception that nothing caught.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thrown {
    /// Such as `TypeError: x is not a function`.
    pub message: String,
    /// The line that it came from.
    pub line: Option<u32>,
    /// If it is the error of a call: the number of that call, from 1.
    pub call: Option<usize>,
}

/// How `prelude.js` says that the script ended.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Returned(Returned),
    Thrown(Thrown),
    Stuck,
    Idle,
}

/// A running script. Dropping it stops the script.
#[derive(Debug)]
pub struct Script {
    worker: Worker,
    answer: Option<oneshot::Receiver<Result<Value, Value>>>,
}

impl Script {
    /// Starts the body of an async function, or a whole function.
    ///
    /// Each of `functions` is a global that returns a promise. One with a dot, such as `console.log`, is called at once
    /// and returns its value. With `host.inputs` a script has `inputs`, and with `host.url` it has `URL`.
    pub fn start(code: String, functions: Vec<String>, limits: Limits) -> std::io::Result<Self> {
        Ok(Self { worker: Worker::start(Job { code, functions, limits })?, answer: None })
    }

    /// Waits until it makes a call or ends.
    pub async fn next(&mut self) -> Event {
        if let Some(answer) = self.answer.take() {
            let Ok(answer) = answer.await else { return Event::End(Err(Failure::Engine("a call was dropped".into()))) };
            self.worker
                .answer(answer.map_or_else(|error| json!({"error": error}), |it| json!({"value": it})).to_string());
        }
        let request = match self.worker.next().await {
            Message::End(ending) => return Event::End(ending.and_then(|ending| read_ending(&ending))),
            Message::Call(request) => request,
        };
        match serde_json::from_str(&request) {
            Ok((name, arguments, line)) => {
                let (answer, answered) = oneshot::channel();
                self.answer = Some(answered);
                Event::Call(Call { name, arguments, line, answer })
            }
            Err(error) => Event::End(Err(not_plain("an argument", &error))),
        }
    }
}

fn not_plain(what: &str, error: &serde_json::Error) -> Failure {
    Failure::Threw(Thrown { message: format!("{what} is not plain data: {error}"), ..Thrown::default() })
}

fn read_ending(ending: &str) -> Result<Returned, Failure> {
    match serde_json::from_str(ending).map_err(|error| not_plain("the value", &error))? {
        Ending::Returned(returned) => Ok(returned),
        Ending::Stuck => Err(Failure::Stuck),
        Ending::Idle => Err(Failure::Idle),
        // With no memory left for an error, QuickJS throws null.
        Ending::Thrown(thrown) if ["InternalError: out of memory", "null"].contains(&thrown.message.as_str()) => {
            Err(Failure::Memory)
        }
        Ending::Thrown(thrown) if thrown.message.starts_with("RangeError: Maximum call stack") => Err(Failure::Stack),
        Ending::Thrown(thrown) => Err(Failure::Threw(thrown)),
    }
}
