//! Settling, recovery and the order of events, on a scripted backend and a paused clock. No browser runs.

mod backend;
mod errors;
mod logins;
mod news;
mod policy;
mod recovery;
mod settling;

#[track_caller]
fn has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "expected {part:?} in:\n{}", text.to_string());
}
