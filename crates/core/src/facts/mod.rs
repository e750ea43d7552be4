//! What the rooms tell each other. Nothing here is worded: `reply` does that, once, at the end of a call.

mod fault;
mod news;
mod problem;
mod remark;
mod step;
mod target;

pub(crate) use fault::{Fault, Step, invalid};
pub(crate) use news::{Busy, FailedRequest, Later, News, NoPdf, Note, Topic, Unsent};
pub(crate) use problem::{Mismatch, NearLine, Problem};
pub(crate) use remark::{PagerEnd, Remark};
pub(crate) use step::Done;
pub(crate) use target::Target;
