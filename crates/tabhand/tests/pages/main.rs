//! What an agent sees and does, in a real browser. `TABHAND_TEST_BACKEND` chooses the backend.

mod answers;
mod bounds;
mod clicking;
mod devices;
mod dialogs_and_tabs;
mod edits;
mod faults;
mod files;
mod forms;
mod goldens;
mod hands;
mod modules;
mod network;
mod oracle;
mod pdfs;
mod real_apps;
mod refs;
mod scripts;
mod secrets;
mod seeing;
mod setters;
mod settling;
mod support;
mod tables;
mod views;
