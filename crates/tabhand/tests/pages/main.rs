//! What an agent sees and does, in a real browser. `TABHAND_TEST_BACKEND` chooses the backend.

mod bounds;
mod clicking;
mod dialogs_and_tabs;
mod edits;
mod faults;
mod files;
mod forms;
mod goldens;
mod modules;
mod oracle;
mod real_apps;
mod refs;
mod seeing;
mod settling;
mod support;
mod views;
