//! The script's own thread: one QuickJS runtime, its limits, and the one function that leads out of it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use rquickjs::{Context, Ctx, Function, Persistent, Promise, Runtime};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::{Call, Event, Failure, Limits, Thrown};

/// QuickJS checks its stack only between calls, so the thread has room to spare.
pub(crate) const THREAD_STACK: usize = 32 << 20;
const SCRIPT_STACK: usize = 2 << 20;

/// What the engine's callbacks share.
struct Host {
    events: mpsc::Sender<Event>,
    limits: Limits,
    /// When the script's time is up. A call moves it on by as long as it took.
    deadline: Cell<Instant>,
    /// Once this is set, no call goes out, and the script is interrupted.
    stopped: RefCell<Option<Failure>>,
    /// The first rejected promise that has no handler yet, and its reason.
    rejection: RefCell<Option<(Kept, Kept)>>,
}

type Kept = Persistent<rquickjs::Value<'static>>;

/// How `prelude.js` says that the script ended.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Value(Value),
    Thrown(Thrown),
}

impl Host {
    fn stop(&self, why: Failure) {
        self.stopped.borrow_mut().get_or_insert(why);
    }

    fn must_stop(&self) -> bool {
        if Instant::now() > self.deadline.get() || self.events.is_closed() {
            self.stop(Failure::Time);
        }
        self.stopped.borrow().is_some()
    }

    fn track(&self, promise: Kept, reason: Kept, is_handled: bool) {
        let mut rejection = self.rejection.borrow_mut();
        if is_handled {
            rejection.take_if(|(rejected, _)| *rejected == promise);
        } else {
            rejection.get_or_insert((promise, reason));
        }
    }

    /// Returns the answer as JSON.
    fn call(&self, request: &str) -> Option<String> {
        if request.len() > self.limits.message {
            self.stop(Failure::Message);
        }
        if self.must_stop() {
            return None;
        }
        let (name, arguments, line) = match serde_json::from_str(request) {
            Ok(request) => request,
            Err(error) => return Some(json!({"error": {"message": format!("wrong arguments: {error}")}}).to_string()),
        };
        let ((answer, answered), began) = (oneshot::channel(), Instant::now());
        _ = self.events.blocking_send(Event::Call(Call { name, arguments, line, answer }));
        let answer = answered.blocking_recv().inspect_err(|_| self.stop(Failure::Time)).ok()?;
        self.deadline.set(self.deadline.get() + began.elapsed());
        Some(answer.map_or_else(|error| json!({"error": error}), |value| json!({"value": value})).to_string())
    }
}

pub(crate) fn run(
    code: String,
    functions: Vec<String>,
    limits: Limits,
    events: mpsc::Sender<Event>,
) -> Result<Value, Failure> {
    let broken = |error: rquickjs::Error| Failure::Engine(error.to_string());
    let deadline = Cell::new(Instant::now() + limits.compute);
    let host = Rc::new(Host { events, limits, deadline, stopped: RefCell::default(), rejection: RefCell::default() });
    let runtime = Runtime::new().map_err(broken)?;
    runtime.set_memory_limit(limits.memory);
    runtime.set_max_stack_size(SCRIPT_STACK);
    let watched = Rc::clone(&host);
    runtime.set_interrupt_handler(Some(Box::new(move || watched.must_stop())));
    let tracking = Rc::clone(&host);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(move |context, promise, reason, is_handled| {
        tracking.track(Persistent::save(&context, promise), Persistent::save(&context, reason), is_handled);
    })));
    let ending = Context::full(&runtime).map_err(broken)?.with(|context| evaluate(&context, code, functions, &host));
    // QuickJS aborts if one of its values outlives it.
    host.rejection.take();
    if let Some(failure) = host.stopped.take() {
        return Err(failure);
    }
    let ending = ending?;
    if ending.len() > limits.message {
        return Err(Failure::Message);
    }
    let unreadable = |error| {
        Failure::Threw(Thrown { message: format!("the value is not plain data: {error}"), ..Thrown::default() })
    };
    match serde_json::from_str(&ending).map_err(unreadable)? {
        Ending::Value(value) => Ok(value),
        // With no memory left for an error, QuickJS throws null.
        Ending::Thrown(thrown) if ["InternalError: out of memory", "null"].contains(&thrown.message.as_str()) => {
            Err(Failure::Memory)
        }
        Ending::Thrown(thrown) if thrown.message.starts_with("RangeError: Maximum call stack") => Err(Failure::Stack),
        Ending::Thrown(thrown) => Err(Failure::Threw(thrown)),
    }
}

fn evaluate(context: &Ctx<'_>, code: String, functions: Vec<String>, host: &Rc<Host>) -> Result<String, Failure> {
    let called = Rc::clone(host);
    let ending = context.eval::<Function, _>(include_str!("prelude.js")).and_then(|prelude| {
        let call = Function::new(context.clone(), move |request: String| called.call(&request))?;
        let (stalled, _, fail) = context.promise()?;
        let ending = prelude.call::<_, Promise>((code, functions, call, stalled))?;
        // When a script stalls after an error that nothing caught, that error is the cause.
        match (ending.finish(), host.rejection.take()) {
            (Err(rquickjs::Error::WouldBlock), Some((_, reason))) => {
                fail.call::<_, ()>((reason,))?;
                ending.finish()
            }
            (ended, _) => ended,
        }
    });
    // The prelude catches every exception, unless it has no memory to do so.
    ending.map_err(|error| match error {
        rquickjs::Error::WouldBlock => Failure::Stuck,
        _ => Failure::Memory,
    })
}
