//! What `tabhand run` tells of a flow, whether or not it stops.

use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::StatusCode;
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tabhand_testkit::site::Site;

use crate::support::{Home, assert_has};

const PAGE: &str = "<button onclick='fetch(`/pay`, { method: `POST` })'>Pay</button><a href=/file>File</a>";

/// Both outlast the settling of their steps.
async fn slow_shop() -> Site {
    let late = || tokio::time::sleep(Duration::from_secs(2));
    let pay = post(async move || (late().await, (StatusCode::INTERNAL_SERVER_ERROR, "down")).1);
    let file = get(async move || {
        let parts =
            stream::iter(0..2).then(move |_| async move { (late().await, std::io::Result::Ok("x".repeat(2000))).1 });
        ([("content-disposition", "attachment; filename=a.txt")], Body::from_stream(parts))
    });
    Site::with(Router::new().route("/pay", pay).route("/file", file)).await
}

async fn run(home: &Home, steps: &str, flags: &[&str]) -> String {
    std::fs::write(home.path().join("a.flow"), format!("tabhand flow 1\n{steps}")).unwrap();
    let words = [&["run", "a.flow", "--patience", "0", "--set", "timeouts.settle=200ms"], flags].concat();
    String::from_utf8(home.run(&words).await.stdout).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flow_tells_its_steps_its_failed_requests_and_its_downloads_however_it_ends() {
    let (home, site) = (Home::new(), slow_shop().await);
    let steps = format!("open \"{}\"\nclick button \"Pay\"\nclick link \"File\"", site.page(PAGE));
    let json = async |steps: &str| serde_json::from_str::<Value>(&run(&home, steps, &["--json"]).await).unwrap();
    let (ended, stopped) = (json(&steps).await, json(&format!("{steps}\nclick link \"Receipt\"")).await);
    assert_eq!(ended["ok"], true, "{ended}");
    assert_eq!((&stopped["error"]["kind"], &stopped["error"]["outcome"]), (&"not_found".into(), &"partly_done".into()));
    for told in [&ended, &stopped["error"]] {
        assert_eq!(told["steps"].as_array().unwrap().len(), 3, "{told}");
        assert_has(&told["steps"][1]["notes"], "got status 500");
        assert_has(&told["notes"], "got status 500");
        assert!(!told["notes"].to_string().contains("still busy"), "{told}");
        assert_eq!(std::fs::read(told["downloads"][0].as_str().expect("a download")).unwrap().len(), 4000);
    }
    let text = run(&home, &steps, &[]).await;
    ["got status 500", "a.txt\" (4000 bytes)", "replayed"].iter().for_each(|part| assert_has(&text, part));
    assert_eq!(json("expect no button\nclick button").await["error"]["outcome"], "not_done");
}
