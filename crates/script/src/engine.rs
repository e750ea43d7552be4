//! The script's own thread: one QuickJS runtime, its limits, and the one function that leads out of it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use cpu_time::ThreadTime;
use rquickjs::{Context, Ctx, Function, Persistent, Runtime};
use serde::{Deserialize, Serialize};

use crate::{Failure, Limits};

/// QuickJS checks its stack only between calls, so the thread has room to spare.
pub(crate) const THREAD_STACK: usize = 32 << 20;
const SCRIPT_STACK: usize = 2 << 20;

/// What is to be run.
#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub code: String,
    pub functions: Vec<String>,
    pub limits: Limits,
}

/// What the engine says. Each text is JSON from `prelude.js`.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    Call(String),
    End(Result<String, Failure>),
}

/// The engine's way to whoever started it.
pub(crate) trait Caller: 'static {
    /// Waits for the answer to a call. `None` if none will come.
    fn ask(&self, request: String) -> Option<String>;
    fn has_left(&self) -> bool;
}

/// What the engine's callbacks share.
struct Host {
    caller: Box<dyn Caller>,
    limits: Limits,
    began: ThreadTime,
    /// Once this is set, no call goes out, and the script is interrupted.
    stopped: RefCell<Option<Failure>>,
    /// The rejected promises that have no handler yet, each with its number and its reason.
    rejections: RefCell<HashMap<Kept, (u64, Kept)>>,
    rejected: Cell<u64>,
}

type Kept = Persistent<rquickjs::Value<'static>>;

impl Host {
    fn stop(&self, why: Failure) {
        self.stopped.borrow_mut().get_or_insert(why);
    }

    fn must_stop(&self) -> bool {
        if self.began.elapsed() > self.limits.compute || self.caller.has_left() {
            self.stop(Failure::Time);
        }
        self.stopped.borrow().is_some()
    }

    fn track(&self, promise: Kept, reason: Kept, is_handled: bool) {
        let mut rejections = self.rejections.borrow_mut();
        if is_handled {
            rejections.remove(&promise);
        } else {
            rejections.insert(promise, (self.rejected.replace(self.rejected.get() + 1), reason));
        }
    }

    fn call(&self, request: String) -> Option<String> {
        if request.len() > self.limits.message {
            self.stop(Failure::Message);
        }
        if self.must_stop() {
            return None;
        }
        let answer = self.caller.ask(request);
        if answer.is_none() {
            self.stop(Failure::Time);
        }
        answer
    }
}

/// Returns how the script ended.
pub(crate) fn run(Job { code, functions, limits }: Job, caller: impl Caller) -> Result<String, Failure> {
    let broken = |error: rquickjs::Error| Failure::Engine(error.to_string());
    let (stopped, rejections, rejected) = Default::default();
    let host =
        Rc::new(Host { caller: Box::new(caller), limits, began: ThreadTime::now(), stopped, rejections, rejected });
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
    host.rejections.take();
    if let Some(failure) = host.stopped.take() {
        return Err(failure);
    }
    // The prelude catches every exception, unless it has no memory to do so.
    let ending = ending.map_err(|_| Failure::Memory)?;
    if ending.len() > limits.message { Err(Failure::Message) } else { Ok(ending) }
}

fn evaluate(context: &Ctx<'_>, code: String, functions: Vec<String>, host: &Rc<Host>) -> rquickjs::Result<String> {
    let called = Rc::clone(host);
    let call = Function::new(context.clone(), move |request: String| called.call(request))?;
    let web: Function = context.eval(include_str!("web.js"))?;
    let advance: Function =
        context.eval::<Function, _>(include_str!("prelude.js"))?.call((code, functions, call, web))?;
    let (never, ..) = context.promise()?;
    while !host.must_stop() {
        // Waiting for it runs every callback that is due.
        match never.finish::<()>() {
            Err(rquickjs::Error::WouldBlock) => {}
            failed => failed?,
        }
        let first = host.rejections.take().into_values().min_by_key(|(number, _)| *number);
        let uncaught = Vec::from_iter(first.map(|(_, reason)| reason));
        if let Some(ending) = advance.call((uncaught,))? {
            return Ok(ending);
        }
    }
    Ok(String::new())
}
