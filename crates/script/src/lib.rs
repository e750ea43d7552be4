//! Runs JavaScript in QuickJS, on a thread of its own. A script has the language's built-ins, and can reach nothing but
//! the functions that its caller names and answers.
//!
//! This crate serves `tabhand-tools`; programs use the `tabhand` crate.

mod engine;

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

/// What a script may use.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Its own running time, without the time that its calls take.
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
    /// It has ended, with the value that it returned.
    End(Result<Value, Failure>),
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
#[derive(Debug, Clone, PartialEq, Eq)]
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
    /// The engine could not run it.
    Engine(String),
}

/// An exception that nothing caught.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Thrown {
    /// Such as `TypeError: x is not a function`.
    pub message: String,
    /// The line that it came from.
    pub line: Option<u32>,
    /// If it is the error of a call: the number of that call, from 1.
    pub call: Option<usize>,
}

/// A running script. Dropping it stops the script.
#[derive(Debug)]
pub struct Script {
    events: mpsc::Receiver<Event>,
}

impl Script {
    /// Starts the body of an async function. Each of `functions` is a global that returns a promise.
    pub fn start(code: String, functions: Vec<String>, limits: Limits) -> std::io::Result<Self> {
        let (sender, events) = mpsc::channel(1);
        std::thread::Builder::new().name("tabhand-script".into()).stack_size(engine::THREAD_STACK).spawn(
            move || {
                let outcome = engine::run(code, functions, limits, sender.clone());
                _ = sender.blocking_send(Event::End(outcome));
            },
        )?;
        Ok(Self { events })
    }

    /// Waits until it makes a call or ends.
    pub async fn next(&mut self) -> Event {
        self.events.recv().await.unwrap_or_else(|| Event::End(Err(Failure::Engine("its thread ended".into()))))
    }
}
