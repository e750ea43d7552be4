//! Native dialogs never hang a call, and tabs are followed.

use tabhand::{Answer, ErrorKind, TabAction};

use crate::support::*;

/// Only the hooks see its closed root, its listener and its timer.
const HIDES_AND_DELAYS: &str = "<div id=host></div><span id=send>Send</span><script>
    host.attachShadow({ mode: 'closed' }).innerHTML = '<button>Inside</button>';
    send.addEventListener('click', () => setTimeout(() => document.body.append('Sent'), 400));
</script>";

#[tokio::test]
async fn dialogs_are_reported_and_block_nothing_but_the_page() {
    let mut page = Page::of("<button onclick='log(confirm(`Sure?`)); setTimeout(() => { log(prompt(`Name?`, `Ada`)); alert(`Done`); this.append(`!`) })'>Ask</button>").await;
    let ask = ref_of(&page.opened, "Ask");
    has(page.click_ref(&ask).await.unwrap(), "a confirm dialog is open: \"Sure?\"");
    has(page.view().await, "\"Sure?\"");
    fails(page.click_ref(&ask).await, ErrorKind::Dialog, "browser_dialog");
    has(page.dialog(Answer::Dismiss).await.unwrap(), "a prompt dialog is open: \"Name?\", holding \"Ada\"");
    has(page.dialog(Answer::Accept(Some("Ben".into()))).await.unwrap(), "an alert dialog is open: \"Done\"");
    has(page.dialog(Answer::Accept(None)).await.unwrap(), "+ button \"Ask!\"");
    assert_eq!(page.log().await, "false,Ben");
    fails(page.dialog(Answer::Dismiss).await, ErrorKind::Refused, "no alert, confirm or prompt is open");

    has(page.show("<script>alert('Early')</script><button>After</button>").await, "\"Early\"");
    has(page.dialog(Answer::Accept(None)).await.unwrap(), "button \"After\"");
}

#[tokio::test]
async fn unsaved_work_is_never_dropped_silently() {
    let mut page = Page::of("<input aria-label=Draft><a href=/login.html>Away</a><script>onbeforeunload = (event) => event.preventDefault()</script>").await;
    page.fill("Draft", "half a thought").await.unwrap();
    has(page.click_on("Away").await, "unsaved changes");
    page.dialog(Answer::Dismiss).await.unwrap();
    fails(page.tabs(TabAction::Close(None)).await, ErrorKind::Dialog, "unsaved changes");
    page.dialog(Answer::Dismiss).await.unwrap();
    has(page.whole().await, "half a thought");
    let elsewhere = page.site.url("/article.html");
    fails(page.navigate(&elsewhere).await, ErrorKind::Dialog, "not left yet");
    has(page.dialog(Answer::Accept(None)).await.unwrap(), "heading \"How returns work\"");
}

#[tokio::test]
async fn a_tab_that_an_action_opens_is_followed_until_it_closes() {
    let mut page = Page::of(
        "<button onclick='window.open(`{{OTHER_SITE}}/slow?ms=200&body=<button onclick=window.close()>Done</button>`)'>Pop</button>
        <a href=/login.html target=_blank>Blank</a>",
    )
    .await;
    let pop = ref_of(&page.opened, "Pop");
    let opened = page.click_ref(&pop).await.unwrap();
    has(&opened, "tab 2 opened");
    fails(page.click_ref(&pop).await, ErrorKind::Refused, "is in tab 1");
    let closed = page.click_ref(&ref_of(&opened, "Done")).await.unwrap();
    has(&closed, "tab 2 closed; back on tab 1");
    assert_eq!(ref_of(&closed, "Pop"), pop);

    has(page.click_on("Blank").await, "heading \"Sign in\"");
    let article = page.site.url("/article.html");
    has(page.tabs(TabAction::Open(Some(article))).await.unwrap(), "opened tab 4");
    has(page.tabs(TabAction::Switch(1)).await.unwrap(), "button \"Pop\"");
    has(page.tabs(TabAction::Close(Some(3))).await.unwrap(), "closed tab 3; on tab 1");
    has(page.tabs(TabAction::List).await.unwrap(), "[current]\ntab 4 \"How returns work\"");
    fails(page.tabs(TabAction::Switch(3)).await, ErrorKind::NotFound, "Open tabs: 1, 4");
}

#[tokio::test]
async fn a_popup_of_the_same_site_is_read_and_awaited_like_any_page() {
    let mut page = Page::blank(settings()).await;
    let url = page.site.page(HIDES_AND_DELAYS);
    page.show(&format!("<button onclick='window.open(\"{url}\")'>Pop</button>")).await;
    let opened = page.click_on("Pop").await;
    has(&opened, "button \"Inside\"");
    has(page.click_ref(&ref_of(&opened, "Send")).await.unwrap(), "Sent");
}

#[tokio::test]
async fn a_page_that_takes_over_a_blank_frame_is_read_and_awaited_like_any_page() {
    let mut page = Page::of("<button id=load>Load</button>").await;
    let url = page.site.page(HIDES_AND_DELAYS);
    page.js(&format!("void (load.onclick = () => document.body.appendChild(Object.assign(document.createElement('iframe'), {{ src: '{url}' }})).contentWindow.Object)")).await;
    let loaded = page.click_on("Load").await;
    has(&loaded, "button \"Inside\"");
    has(page.click_ref(&ref_of(&loaded, "Send")).await.unwrap(), "Sent");
}
