//! The `tabhand` command.

mod check;
mod commands;
mod doctor;
mod export;
mod flows;
mod hermes;
mod invocation;
mod journal;
mod outcome;
mod paths;
mod printing;
mod runtime;
mod serve;
mod session;
mod setup;
mod tools;
mod translator;
mod trust;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use clap::Command;
use invocation::Invocation;
use outcome::Outcome;
use tabhand::tools::TOOLS;

/// A command that is not a tool: how it is typed, and what it does.
type Subcommand = (fn() -> Command, fn(&Invocation) -> Outcome);

const SUBCOMMANDS: &[Subcommand] = &[
    (commands::locator_command, commands::locator),
    (commands::explain_command, commands::explain),
    (commands::reads_command, commands::reads),
    (commands::record_command, commands::record),
    (flows::run_command, flows::run),
    (export::command, export::run),
    (check::command, check::run),
    (commands::pdf_command, commands::pdf),
    (journal::command, journal::run),
    (watch::command, watch::run),
    (commands::state_command, commands::state),
    (session::close_command, session::close),
    (session::list_command, session::list),
    (serve::command, serve::run),
    (setup::command, setup::run),
    (printing::config_command, printing::config),
    (trust::command, trust::run),
    (doctor::command, doctor::run),
    (printing::schemas_command, printing::schemas),
    (printing::completions_command, printing::completions),
    (hermes::link_command, hermes::link),
];

const EXAMPLES: &str = "\
Examples:
  tabhand open example.com      Open a page. The browser stays for the next command
  tabhand click @e3             Act on a ref, and see what changed
  tabhand close                 End the session
  tabhand snapshot page.html    Print one page, with no session
  tabhand check localhost:3000  Compare what an agent sees with a baseline
  tabhand mcp                   Serve the tools to an MCP client

Exit codes:
  0 done, 1 not done, 2 wrong usage or config, 3 the browser failed, 4 timed out, 5 forbidden or over a limit";

fn command() -> Command {
    Command::new("tabhand")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(EXAMPLES)
        .arg_required_else_help(true)
        .subcommand_required(true)
        .args(invocation::flags())
        .subcommands(TOOLS.iter().map(tools::command))
        .subcommands(SUBCOMMANDS.iter().map(|(define, _)| define()))
}

fn main() -> ExitCode {
    tabhand::isolate_pdfs();
    #[cfg(feature = "script")]
    tabhand::isolate_scripts();
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    if words.next().is_some_and(|word| word == session::DAEMON_WORD) {
        return outcome::finish(session::run_daemon(), false);
    }
    if Path::new(&program).file_stem().is_some_and(|name| name == hermes::PROGRAM) {
        return hermes::main();
    }
    let mut matches = match command().try_get_matches() {
        Ok(matches) => matches,
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            return outcome::finish(Err(outcome::Failure::usage(error.to_string().trim())), true);
        }
        Err(error) => error.exit(),
    };
    let Some((name, matches)) = matches.remove_subcommand() else { return ExitCode::from(2) };
    let invocation = Invocation { matches };
    let outcome = match TOOLS.iter().find(|tool| tools::name(tool) == name) {
        Some(tool) => tools::run(tool, &invocation),
        None => {
            let chosen = SUBCOMMANDS.iter().find(|(define, _)| define().get_name() == name);
            chosen.map_or(Ok(ExitCode::from(2)), |(_, run)| run(&invocation))
        }
    };
    outcome::finish(outcome, invocation.wants_json())
}

#[test]
fn every_example_in_the_help_parses() {
    command().debug_assert();
    for tool in TOOLS {
        let quoted = tool.example.split('\'').enumerate();
        let words =
            quoted.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let name = tools::name(tool);
        command().try_get_matches_from(["tabhand", &name].into_iter().chain(words)).unwrap();
    }
}
