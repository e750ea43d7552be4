//! Each task has a clipboard of its own.

use axum::Router;
use tabhand::backend::Permission;
use tabhand_testkit::backends::connector;

use crate::support::*;

const NOTE: &str = "<input aria-label=Note><div contenteditable role=textbox aria-label=Editor id=editor></div>";

async fn paste_into(page: &mut Page, field: &str) -> String {
    page.click_on(field).await;
    page.press("Control+v", 1).await.unwrap().text
}

#[tokio::test]
async fn what_one_task_copies_only_that_task_pastes() {
    let shared = connector().await;
    let mut one = Page::on(shared.clone(), settings(), Router::new()).await;
    let mut other = Page::on(shared, settings(), Router::new()).await;
    for (way, handler) in [
        ("text", "navigator.clipboard.writeText(`by text`)"),
        (
            "item",
            "navigator.clipboard.write([new ClipboardItem({ [`text/plain`]: new Blob([`by item`], { type: `text/plain` }) })])",
        ),
        ("command", "source.select(); document.execCommand(`copy`)"),
        (
            "event",
            "document.oncopy = (it) => { it.clipboardData.setData(`text/plain`, `by event`); it.preventDefault() }; source.select(); document.execCommand(`copy`)",
        ),
    ] {
        one.show(&format!("<input id=source value='by command'><button onclick='{handler}'>Copy</button>")).await;
        one.click_on("Copy").await;
        other.show(NOTE).await;
        lacks(paste_into(&mut other, "Note").await, "by ");
        one.show(NOTE).await;
        has(paste_into(&mut one, "Note").await, &format!("= \"by {way}\""));
    }
}

#[tokio::test]
async fn keys_cut_copy_and_paste_text_and_markup() {
    let mut page =
        Page::of(&format!("<input aria-label=Source value=Lamp><p id=rich>A <b>bold</b> word</p>{NOTE}")).await;
    page.click_on("Source").await;
    page.press("Control+a", 1).await.unwrap();
    page.press("Control+x", 1).await.unwrap();
    has(paste_into(&mut page, "Note").await, "= \"Lamp\"");
    has(page.press("Control+v", 1).await.unwrap(), "= \"LampLamp\"");
    assert_eq!(page.js("document.querySelector('input').value").await, "");

    page.js("document.activeElement.blur(); getSelection().selectAllChildren(rich)").await;
    page.press("Control+c", 1).await.unwrap();
    page.js("editor.onpaste = (event) => log([...event.clipboardData.types].sort().join())").await;
    has(paste_into(&mut page, "Editor").await, "A bold word");
    assert_eq!(page.js("editor.querySelector('b').textContent").await, "bold");
    assert_eq!(page.log().await, "text/html,text/plain");
}

#[tokio::test]
async fn a_page_that_may_read_the_clipboard_reads_its_own_tasks() {
    let shared = tabhand_testkit::backends::Backend::Cdp.shared().await;
    let mut writer = Page::on(shared.clone(), settings(), Router::new()).await;
    let mut allowed = settings();
    allowed.permissions.push((Permission::Clipboard, writer.site.url("")));
    let mut reader = tabhand::Task::new(shared, allowed);
    let html = "<button onclick='navigator.clipboard.writeText(location.hash)'>Copy</button>
        <button onclick='navigator.clipboard.readText().then((text) => document.title = `read [${text}]`)'>Read</button>";
    let url = writer.site.page(html);
    writer.navigate(&format!("{url}#theirs")).await.unwrap();
    writer.click_on("Copy").await;
    reader.navigate(&format!("{url}#own")).await.unwrap();
    for expected in ["read []", "read [#own]"] {
        reader.click("button \"Read\"", &Default::default()).await.unwrap();
        assert_eq!(reader.wait(&Default::default()).await.unwrap().title, expected);
        reader.click("button \"Copy\"", &Default::default()).await.unwrap();
    }
}
