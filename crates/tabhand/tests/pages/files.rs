//! Uploads and downloads.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use tabhand::ErrorKind;
use tabhand_testkit::backends::connector;

use crate::support::*;

#[tokio::test]
async fn a_file_goes_through_an_input_a_label_or_a_button_that_opens_a_chooser() {
    let (allowed, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let file = allowed.path().join("my data.csv");
    std::fs::write(&file, "a,b").unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), allowed.path().join("link")).unwrap();
    let mut settings = settings();
    settings.upload_dirs = Some(vec![allowed.path().into()]);
    let mut page = Page::blank(settings).await;
    page.show(
        "<script>var got = ({ target }) => log(target.files[0].name + target.files[0].size)</script>
        <input type=file aria-label=Plain onchange=got(event)><label>Drawn<input type=file hidden onchange=got(event)></label><button>Idle</button>
        <button onclick='Object.assign(document.createElement(`input`), { type: `file`, onchange: got }).click()'>Detached</button>",
    )
    .await;
    let [plain, drawn, detached, idle] = ["Plain", "Drawn", "Detached", "Idle"].map(|name| ref_of(&page.opened, name));
    has(page.click_ref(&detached).await.unwrap(), "call browser_upload");
    for target in [&plain, &drawn, &detached] {
        has(page.upload(target, std::slice::from_ref(&file)).await.unwrap(), "gave \"my data.csv\"");
    }
    fails(page.upload(&idle, std::slice::from_ref(&file)).await, ErrorKind::NotApplied, "asked for no file");
    fails(page.upload(&plain, &[file.clone(), file.clone()]).await, ErrorKind::Refused, "one file at a time");
    fails(page.upload(&plain, &[allowed.path().join("link")]).await, ErrorKind::Forbidden, "outside the folders");
    fails(page.upload(&plain, &[allowed.path().join("missing")]).await, ErrorKind::File, "Check the path");
    assert_eq!(page.log().await, ["my data.csv3"; 3].join(","));
}

#[tokio::test]
async fn a_download_is_saved_under_a_safe_name_and_reported() {
    let folder = tempfile::tempdir().unwrap();
    let mut settings = settings();
    (settings.download_dir, settings.max_download_bytes) = (Some(folder.path().into()), 1000);
    let attachment =
        |body: String| get(async move || ([("content-disposition", "attachment; filename=\"$(totals).csv\"")], body));
    let routes =
        Router::new().route("/export", attachment("a,b\n".into())).route("/huge", attachment("x".repeat(100_000)));
    let mut page = Page::on(connector().await, settings, routes).await;
    page.show(
        "<a href=/export>Export</a> <a href='/slow?ms=300&body=late' download=late.txt>Late</a> <a href=/huge>Huge</a>
        <button onclick='Object.assign(document.createElement(`a`), { href: window.URL.createObjectURL(new Blob([`made`])), download: `made.txt` }).click()'>Made</button>",
    )
    .await;
    for (link, name, content) in
        [("Export", "_(totals).csv", "a,b\n"), ("Late", "late.txt", "late"), ("Made", "made.txt", "made")]
    {
        has(page.click_on(link).await, &format!("{name}\" (4 bytes)"));
        assert_eq!(std::fs::read_to_string(folder.path().join(name)).unwrap(), content);
    }
    let direct = page.site.url("/export");
    assert_eq!(page.navigate(&direct).await.unwrap().downloads, [folder.path().join("_(totals) (2).csv")]);
    has(page.click_on("Huge").await, "failed");
}

#[tokio::test]
async fn a_download_that_is_slow_to_begin_is_named_and_can_be_waited_for() {
    let mut settings = settings();
    settings.settle = Duration::from_secs(3);
    let answer = Arc::new(tokio::sync::Notify::new());
    let asked = answer.clone();
    let export = get(async move || {
        asked.notified().await;
        "late"
    });
    let mut page = Page::on(connector().await, settings, Router::new().route("/export", export)).await;
    page.show("<a href=/export download=late.txt>Export</a>").await;
    has(page.click_on("Export").await, "the download has not begun yet");
    let release = async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        answer.notify_one();
    };
    let mut options = tabhand::WaitOptions::default();
    options.timeout = Some(Duration::from_secs(30));
    let (waited, ()) = tokio::join!(page.wait(&options), release);
    assert_eq!(waited.unwrap().downloads.len(), 1);
}
