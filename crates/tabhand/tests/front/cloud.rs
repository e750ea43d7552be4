//! The binary gives a paid browser back, however it stops needing it.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;
use tabhand_testkit::cloud::{KEY, SIGNING_KEY, StandIn};
use tabhand_testkit::site::Site;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::support::{BINARY, Home, assert_has};

#[derive(Debug, Clone, Copy)]
enum Ending {
    Signal(Signal),
    EndOfInput,
    Idle,
}

#[tokio::test]
async fn a_paid_session_is_released_on_a_signal_at_the_end_of_input_and_when_idle() {
    for ending in [Ending::Signal(Signal::SIGINT), Ending::Signal(Signal::SIGTERM), Ending::EndOfInput, Ending::Idle] {
        let (home, site, cloud) = (Home::new(), Site::start().await, StandIn::start_tls().await);
        // A kept-alive session outlives its socket, so only a release can end it.
        let idle = if matches!(ending, Ending::Idle) { "1s" } else { "1h" };
        let config = format!("backend = 'cloud'\ncloud.keep_alive = true\ntimeouts.idle = '{idle}'");
        home.configure(config).await;
        let mut command = home.command(BINARY);
        command.arg("mcp").envs(cloud.env()).env("TABHAND_LOG", "trace");
        let log = home.path().join("log");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(std::fs::File::create(&log).unwrap());
        let mut server = command.spawn().unwrap();
        let (mut input, mut output) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());

        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let navigate = json!({"name": "browser_navigate", "arguments": {"url": site.page("<h1>Leased</h1>")}});
        for message in [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": navigate}),
        ] {
            input.write_all(format!("{message}\n").as_bytes()).await.unwrap();
        }
        output.next_line().await.unwrap();
        assert_has(output.next_line().await.unwrap().unwrap(), r#"heading \"Leased\""#);

        match ending {
            Ending::Signal(signal) => kill(Pid::from_raw(server.id().unwrap().cast_signed()), signal).unwrap(),
            Ending::EndOfInput => drop(input),
            Ending::Idle => {
                cloud.until_running(0).await;
                drop(input);
            }
        }
        server.wait().await.unwrap();
        assert_eq!((cloud.creates().len(), cloud.running()), (1, 0), "{ending:?}");
        let log = std::fs::read_to_string(log).unwrap();
        assert!(!log.is_empty() && !log.contains(KEY) && !log.contains(SIGNING_KEY), "{log}");
    }
}
