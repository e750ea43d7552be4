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

#[tokio::test(flavor = "multi_thread")]
async fn plain_braces_are_typed_as_they_are() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = site.page("<input oninput='document.title = value'><button onclick='document.title = prompt()'>Ask");
    let steps = format!("open \"{page}\"\n")
        + r#"type "${{a}}" into textbox
        append "${{b}}" to textbox
        insert "${{c}}"
        expect title "${{a}}${{b}}${{c}}"
        set "${{d}}" in textbox
        expect title "${{d}}"
        click button
        dialog accept "${{e}}"
        expect title "${{e}}""#;
    assert_has(run(&home, &steps, &["--json"]).await, r#""ok":true"#);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_baseline_holds_no_token_and_one_that_did_still_compares() {
    let home = Home::new();
    let (page, baseline) = (home.path().join("a.html"), home.path().join("baselines/a.txt"));
    let check = async |link: &str| {
        std::fs::write(&page, format!("<a href='https://shop.test/{link}'>Go</a>")).unwrap();
        crate::cli::check(&home, &["a.html"], &[]).await
    };
    check("in?access_token=tok_first_4711").await;
    let stored = std::fs::read_to_string(&baseline).unwrap();
    assert_has(&stored, "in?access_token=***");
    for earlier in ["tok_first_4711", "{word}"] {
        std::fs::write(&baseline, stored.replace("***", earlier)).unwrap();
        assert_eq!(check("in?access_token=tok_other_0815").await.0, 0, "{earlier}");
    }
    assert_eq!(check("out?access_token=tok_other_0815").await.0, 1);
}
