//! Whatever an agent or a user types, each parser answers.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| tabhand_core::parse_as_everything(text));
