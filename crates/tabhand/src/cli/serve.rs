//! `tabhand mcp`.

use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command};
use tabhand::mcp::{HttpServer, serve_stdio};
use tabhand::{Browser, Config};
use tabhand_platform::process::end_requested;

use crate::invocation::{Invocation, tell_distrust};
use crate::outcome::{Failure, Outcome};
use crate::runtime::{block_on, with_browser};

/// The exit code after SIGTERM, with which a deploy asks for an orderly end.
const TERMINATED: u8 = 143;

pub fn command() -> Command {
    let http = Arg::new("http").long("http").value_name("[IP:]PORT").value_parser(address);
    Command::new("mcp")
        .about("Serve the tools over MCP, on stdio or HTTP")
        .arg(
            http.num_args(0..=1)
                .default_missing_value("8931")
                .help("Serve Streamable HTTP, by default on 127.0.0.1:8931"),
        )
        .arg(
            Arg::new("watch").long("watch").action(ArgAction::SetTrue).help("Print a link at which you see every task"),
        )
        // For the clients. Unlike arguments, the environment is hidden from other users.
        .arg(Arg::new("settings-from").long("settings-from").value_name("VARIABLE").hide(true))
        .after_help("Examples:\n  tabhand mcp\n  tabhand mcp --http 8931")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.trim_start_matches("localhost").trim_start_matches(':').parse();
    let address = on_loopback.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse());
    address.map_err(|_| "give a port such as 8931, or an address such as 0.0.0.0:8931")
}

pub fn run(invocation: &Invocation) -> Outcome {
    let mut flags = invocation.config_flags()?;
    if let Some(variable) = invocation.text("settings-from") {
        let pairs = std::env::var(variable).ok().and_then(|json| serde_json::from_str::<Vec<_>>(&json).ok());
        flags
            .overrides
            .extend(pairs.ok_or_else(|| Failure::usage(format!("{variable} must hold a JSON list of [key, value].")))?);
    }
    let config = flags.load().inspect(tell_distrust)?;
    let is_watched = invocation.matches.get_flag("watch");
    if let Some(address) = invocation.matches.get_one::<SocketAddr>("http") {
        return block_on(serve_http(*address, &config, is_watched));
    }
    with_browser(&config, async |browser| {
        if is_watched {
            eprintln!("tabhand: watch the tasks at {}", browser.registry().watch().await?);
        }
        serve_stdio(browser, &config).await.map(|()| ExitCode::SUCCESS).map_err(stopped)
    })
}

fn stopped(error: std::io::Error) -> Failure {
    Failure::broken(format!("the MCP server stopped: {error}"))
}

async fn serve_http(address: SocketAddr, config: &Config, is_watched: bool) -> Outcome {
    let (ending, browser) = (end_requested().map_err(Failure::broken)?, Browser::new(config)?);
    let server = HttpServer::bind(address, &browser, config).await?;
    if is_watched {
        eprintln!("tabhand: watch the tasks at {}", browser.registry().watch().await?);
        for (name, registry) in server.tenants() {
            eprintln!("tabhand: watch the tasks of {name} at {}", registry.watch().await?);
        }
    }
    eprintln!("tabhand: serving MCP at {}", server.url());
    let mut code = 0;
    let stop = async {
        code = ending.await;
        code == TERMINATED
    };
    server.serve_until(stop).await.map_err(stopped)?;
    Ok(ExitCode::from(code))
}
