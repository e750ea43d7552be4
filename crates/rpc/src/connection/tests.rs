use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio_tungstenite::tungstenite::Message;

use super::*;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Handler for Log {
    fn event(&mut self, _: &Connection, event: Event<'_>) {
        self.0.lock().unwrap().push(format!(
            "{} {:?} {}",
            event.method,
            event.session,
            event.parse::<Value>().unwrap()
        ));
    }

    fn closed(&mut self, reason: &str) {
        self.0.lock().unwrap().push(reason.into());
    }
}

fn pair() -> (Connection, BufReader<DuplexStream>, Log) {
    let (near, far) = tokio::io::duplex(1 << 16);
    let (reader, writer) = tokio::io::split(near);
    let log = Log::default();
    (Connection::start(Transport::pipe(reader, writer), log.clone()), BufReader::new(far), log)
}

async fn say(far: &mut BufReader<DuplexStream>, message: &str) {
    far.write_all(format!("{message}\0").as_bytes()).await.unwrap();
}

#[tokio::test]
async fn commands_are_written_in_order_even_when_dropped_or_followed_by_a_close() {
    let (connection, mut far, _) = pair();
    drop(connection.call("first", json!({})));
    let second = connection.call_in(Some("s"), "second", json!({"a": 1}));
    assert_eq!(lock(&connection.0).pending.len(), 1);
    connection.close();
    let mut text = String::new();
    far.read_line(&mut text).await.unwrap();
    let expected = [
        r#"{"id":1,"method":"first","params":{}}"#,
        r#"{"id":2,"method":"second","sessionId":"s","params":{"a":1}}"#,
        "",
    ];
    assert_eq!(text, expected.join("\0"));
    assert!(matches!(second.await, Err(Error::Closed(_))));
}

#[tokio::test]
async fn a_bad_reply_fails_its_own_call_and_events_come_first() {
    let (connection, mut far, log) = pair();
    let [deep, cdp, bidi, half] = [(); 4].map(|()| connection.call("m", json!({})));
    say(&mut far, "not json").await;
    say(&mut far, &format!(r#"{{"id":1,"result":{}{}}}"#, "[".repeat(500), "]".repeat(500))).await;
    say(&mut far, r#"{"id":2,"error":{"code":-32000,"message":"No","data":"why"}}"#).await;
    say(&mut far, r#"{"type":"error","id":3,"error":"no such frame","message":"\ud83d"}"#).await;
    say(&mut far, r#"{"method":"e","sessionId":"s","params":"\ude00"}"#).await;
    say(&mut far, r#"{"id":4,"result":"a\ud83d"}"#).await;

    assert_eq!(half.parse::<String>().await.unwrap(), "a\u{fffd}");
    assert_eq!(*log.0.lock().unwrap(), ["e Some(\"s\") \"\u{fffd}\""]);
    assert!(matches!(deep.parse::<Value>().await, Err(Error::Malformed(_))));
    assert_eq!(cdp.await.unwrap_err(), Error::Remote { code: "-32000".into(), message: "No: why".into() });
    assert_eq!(bidi.await.unwrap_err(), Error::Remote { code: "no such frame".into(), message: "\u{fffd}".into() });
}

#[tokio::test]
async fn pending_calls_fail_by_session_and_on_close() {
    let (connection, far, log) = pair();
    let [ours, other] = ["a", "b"].map(|session| connection.call_in(Some(session), "m", json!({})));
    connection.fail_session("a");
    assert_eq!(ours.await.unwrap_err(), Error::SessionEnded);
    drop(far);
    assert!(matches!(other.await, Err(Error::Closed(_))));
    assert_eq!(log.0.lock().unwrap().len(), 1);
    assert!(matches!(connection.call("late", json!({})).await, Err(Error::Closed(_))));
}

#[tokio::test]
#[allow(clippy::result_large_err, reason = "tungstenite sets the callback's type")]
async fn a_websocket_carries_headers_and_large_messages() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}?key=hush", listener.local_addr().unwrap());
    let server = tokio::spawn(async move {
        let check = |request: &http::Request<()>, response| {
            assert_eq!(request.headers()["x-key"], "k");
            assert_eq!(request.uri(), "/?key=hush");
            Ok(response)
        };
        let mut socket = tokio_tungstenite::accept_hdr_async(listener.accept().await.unwrap().0, check).await.unwrap();
        socket.next().await;
        socket.send(Message::text(format!(r#"{{"id":1,"result":"{}"}}"#, "x".repeat(17 << 20)))).await.unwrap();
    });
    let transport = Transport::websocket(&url, &[("X-Key".into(), "k".into())]).await.unwrap();
    let connection = Connection::start(transport, Log::default());
    assert_eq!(connection.call("m", json!({})).parse::<String>().await.unwrap().len(), 17 << 20);
    server.await.unwrap();
    let refused = Transport::websocket(&url, &[]).await.err().unwrap();
    assert!(!format!("{refused:?}").contains("hush"));
}
