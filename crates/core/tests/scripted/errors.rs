use std::error::Error as _;

use serde_json::json;
use tabhand_backend::Error;
use tabhand_core::Outcome;

use crate::backend::Cue::{Answer, Fail};
use crate::backend::{click, mention, opened};
use crate::has;

#[tokio::test(start_paused = true)]
async fn a_refusal_carries_its_cover_and_serialises() {
    let (browser, mut task) = opened().await;
    browser.on("aim", [Answer(json!({"refused": {"why": "covered", "cover": mention(7, "dialog", "Cookies")}}))]);
    let error = click(&mut task).await.unwrap_err();
    assert_eq!(
        serde_json::to_value(&error).unwrap(),
        json!({
            "kind": "refused",
            "message": "not done: e1 is covered by dialog \"Cookies\" [ref=e2]. Close that or answer it first.",
            "outcome": "not_done",
            "cover": {"ref": "e2", "role": "dialog", "name": "Cookies"},
            "replacement": null,
            "cause": null,
        })
    );
    assert_eq!(browser.count("input"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_stale_ref_carries_its_replacement() {
    let (browser, mut task) = opened().await;
    browser.on("aim", [Answer(json!({"refused": {"why": "stale", "moved": mention(8, "button", "Save")}}))]);
    assert_eq!(click(&mut task).await.unwrap_err().replacement().unwrap().reference, "e2");
}

#[tokio::test(start_paused = true)]
async fn a_backends_error_is_the_source() {
    let (browser, mut task) = opened().await;
    browser.on("aim", [Fail(Error::Protocol("no such world".into()))]);
    let error = click(&mut task).await.unwrap_err();
    assert_eq!(error.source().unwrap().downcast_ref(), Some(&Error::Protocol("no such world".into())));
    let error = task.back().await.unwrap_err();
    assert_eq!(error.outcome(), Outcome::NotDone);
    has(error, "not done: there is no such page");
}

#[tokio::test(start_paused = true)]
async fn a_reply_serialises() {
    let (_, mut task) = opened().await;
    let reply = serde_json::to_value(task.snapshot(&Default::default()).await.unwrap()).unwrap();
    assert_eq!(reply["refs"], json!([{"ref": "e1", "role": "button", "name": "Save"}]));
    assert_eq!((&reply["title"], &reply["dialog"]), (&json!("Shop"), &json!(null)));
}
