//! Uploads and downloads.

use std::path::PathBuf;

use serde_json::json;

use super::harness::{Harness, assert_unsupported, eventually};
use crate::{Connector, Event, Navigation};

pub async fn files_are_uploaded(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let files = ["a.txt", "hóa đơn.csv"].map(|name| session.folder.path().join(name));
    for (file, text) in files.iter().zip(["one", "hai"]) {
        std::fs::write(file, text).expect("a file is written");
    }
    let field = "<input id=field type=file multiple onchange='window.changed = true'>";
    session.show(&format!("{field}<iframe src='{}'></iframe>", session.other.page(field))).await;
    session.click().await.expect("no panic").expect("a file chooser blocks nothing");
    for frame in [session.top.clone(), session.frames(&session.top).await.remove(0)] {
        session.offer(&frame, "input").await;
        let outcome = session.backend.set_files(&frame, &files).await;
        if !session.backend.capabilities().upload {
            assert_unsupported(outcome);
            continue;
        }
        outcome.expect("the files are set");
        session.until(&frame, "window.changed").await;
        let read = "Promise.all([...field.files].map(async (file) => [file.name, await file.text()]))";
        assert_eq!(session.page_value(&frame, read).await, json!([["a.txt", "one"], ["hóa đơn.csv", "hai"]]));
    }
    session.close().await;
}

async fn download(session: &mut Harness, wanted: &str) -> Result<PathBuf, String> {
    let id = session.event("a download", |event| match event {
        Event::DownloadStarted { id, name } if name == wanted => Some(id.clone()),
        _ => None,
    });
    let started = id.await;
    let file = session.event("its end", |event| match event {
        Event::DownloadEnded { id, file } if *id == started => Some(file.clone()),
        _ => None,
    });
    file.await
}

pub async fn downloads_arrive_within_their_limit(connector: &dyn Connector) {
    let session = Harness::with(connector, |options, _| options.max_download_bytes = 1_000).await;
    let mut session = session.expect("a session opens");
    if !session.backend.capabilities().download {
        return session.close().await;
    }
    let export = |session: &Harness, name: &str, body: &str| {
        let attachment = format!("attachment; filename={name}");
        session
            .site
            .url("/export", &[("content-disposition", &attachment), ("content-type", "text/csv"), ("body", body)])
    };
    session
        .show(&format!("<a href='{}' style='font-size:30px'>Export</a>", export(&session, "b.csv", "clicked")))
        .await;

    session.navigate(Navigation::Url(export(&session, "a.csv", "opened"))).await.expect("a download is no error");
    assert_eq!(session.ended().await, None);
    let opened = download(&mut session, "a.csv").await.expect("the file arrives");
    session.click().await.expect("no panic").expect("the click is delivered");
    let clicked = download(&mut session, "b.csv").await.expect("the file arrives");
    for (file, text) in [(opened, "opened"), (clicked, "clicked")] {
        assert!(file.starts_with(session.folder.path()), "{file:?}");
        assert_eq!(std::fs::read_to_string(file).expect("the file is there"), text);
    }

    session.navigate(Navigation::Url(export(&session, "big.csv", &"x".repeat(2_000)))).await.expect("no error");
    download(&mut session, "big.csv").await.expect_err("it is over the limit");
    eventually("the large file was removed", || session.folder.path().read_dir().is_ok_and(|files| files.count() == 2))
        .await;
    session.close().await;
}
