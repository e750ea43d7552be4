//! The front ends, driven by real clients against a real browser.

mod browsers;
mod cli;
mod cloud;
mod commands;
mod docs;
mod forgetful;
mod generate;
mod handover;
mod hermes;
mod journal;
mod languages;
mod library;
mod logins;
mod mcp_http;
mod mcp_stdio;
mod providers;
mod registry;
mod released;
mod runaways;
mod sessions;
mod shop;
mod state;
mod support;
mod trust;
mod uploads;
mod vision;
