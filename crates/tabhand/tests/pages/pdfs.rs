//! PDFs in tabs, frames and embeds, and printing.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::Path;
use axum::routing::{any, get};
use tabhand::{ErrorKind, UrlPolicy};
use tabhand_testkit::backends::{Backend, connector};
use tabhand_testkit::pdf;

use crate::support::*;

const HEADERS: [(&str, &str); 2] = [("content-type", "application/pdf"), ("cache-control", "no-store")];

fn invoice() -> Vec<u8> {
    pdf::with_lines(&["Invoice 17", "Total 12.99"])
}

/// `/say/WORDS.pdf` is a file of one page with those words.
fn routes() -> Router {
    let say = async |Path(name): Path<String>| (HEADERS, pdf::with_lines(&[name.trim_end_matches(".pdf")]));
    let long = || pdf::with_lines(&(1..=200).map(|page| format!("Clause {page} of the terms")).collect::<Vec<_>>());
    Router::new()
        .route("/say/{name}", get(say))
        .route("/terms.pdf", get(async move || (HEADERS, long())))
        .route("/scan.pdf", get(async || (HEADERS, pdf::with_contents(&[pdf::SCAN.into()]))))
        .route("/broken.pdf", get(async || (HEADERS, "%PDF-1.4 and nothing else")))
}

async fn reads_and_saves_the_answer_to_a_post(backend: Backend) {
    let (requests, connector) = (Arc::new(AtomicUsize::new(0)), backend.connector().await);
    let count = requests.clone();
    let answer = async move || {
        count.fetch_add(1, Ordering::Relaxed);
        (HEADERS, invoice())
    };
    let mut page = Page::on(connector.clone(), settings(), routes().route("/invoice.pdf", any(answer))).await;
    page.show("<form method=post action=/invoice.pdf><button>Order</button></form>").await;
    let view = page.click_on("Order").await;
    has(&view, "title: \"invoice.pdf\"");
    let save = ref_of(&view, "Save PDF");
    let expected = format!(
        "button \"Save PDF\" [ref={save}]\nheading \"Page 1 of 2\" [level=2]\ntext \"Invoice 17\"\n\
         heading \"Page 2 of 2\" [level=2]\ntext \"Total 12.99\""
    );
    assert_eq!(page.whole().await, expected);

    let saved = page.click(&save, &Default::default()).await.unwrap();
    assert_eq!(std::fs::read(&saved.downloads[0]).unwrap(), invoice());
    assert_eq!(page.pdf().await.unwrap(), invoice());
    assert_eq!(requests.load(Ordering::Relaxed), 1);

    has(page.show("<h1>Order</h1><iframe src='/say/In a frame.pdf'></iframe>").await, "In a frame");
    page.close().await.unwrap();
    connector.shutdown().await;
}

#[tokio::test]
async fn on_cdp_and_in_the_cloud() {
    reads_and_saves_the_answer_to_a_post(Backend::Cdp).await;
    reads_and_saves_the_answer_to_a_post(Backend::Cloud).await;
}

#[tokio::test]
async fn on_chromedriver() {
    reads_and_saves_the_answer_to_a_post(Backend::WebDriverChromium).await;
}

#[tokio::test]
async fn on_classic_chromedriver() {
    reads_and_saves_the_answer_to_a_post(Backend::ClassicChromium).await;
}

#[tokio::test]
async fn on_firefox() {
    reads_and_saves_the_answer_to_a_post(Backend::WebDriverFirefox).await;
}

#[tokio::test]
async fn on_webkit() {
    reads_and_saves_the_answer_to_a_post(Backend::WebKit).await;
}

#[tokio::test]
async fn a_long_file_is_folded_and_each_page_is_one_call_away() {
    let mut page = Page::on(connector().await, settings(), routes()).await;
    let view = page.open("/terms.pdf").await;
    has(&view, "Clause 1 of");
    has(&view, "199 screens");
    lacks(&view, "Clause 200");
    let found = page.find("clause 157", None).await.unwrap().text;
    has(&found, "Page 157 of 200");
    let target = ref_of(&found, "Page 157");
    assert_eq!(page.read(Some(&target), None).await.unwrap().text, "## Page 157 of 200\n\nClause 157 of the terms");
    fails(page.click_ref(&target).await, ErrorKind::Argument, "can only be read and saved");
    has(page.open("/terms.pdf#page=90").await, "Clause 90 of");
}

#[tokio::test]
async fn embeds_objects_and_blobs_are_read_under_an_allow_list() {
    let mut settings = settings();
    settings.policy = UrlPolicy::new(&["127.0.0.1", "localhost"], &[] as &[&str]).unwrap();
    let mut page = Page::on(connector().await, settings, routes()).await;
    page.show(
        "<embed src='/say/First one.pdf'><object data='{{OTHER_SITE}}/say/Second one.pdf'>No viewer</object>
            <embed src='{{OTHER_SITE}}/say/Third one.pdf' type=application/pdf><button>Open</button><script>
            document.querySelector('button').onclick = async () => {
              const url = URL.createObjectURL(await (await fetch('/say/From a blob.pdf')).blob());
              open(url);
              URL.revokeObjectURL(url);
            }</script>",
    )
    .await;
    // Three viewers take longer to start on a busy machine than a page's frames are waited for.
    for words in ["First one", "Second one", "Third one"] {
        let mut shown = tabhand::WaitOptions::default();
        (shown.text, shown.timeout) = (Some(words.into()), Some(std::time::Duration::from_secs(60)));
        page.wait(&shown).await.unwrap();
    }
    let view = page.view().await;
    ["First one", "Second one", "Third one"].into_iter().for_each(|words| has(&view, words));
    has(page.click_on("button \"Open").await, "From a blob");
}

#[tokio::test]
async fn a_scan_points_to_vision_and_a_broken_file_says_so() {
    let mut page = Page::on(connector().await, settings(), routes()).await;
    has(page.open("/scan.pdf").await, "browser_vision reads it, with #page=1");
    has(page.open("/broken.pdf").await, "the PDF is not read: the file is damaged");
    has(page.open("/say/Fine again.pdf").await, "Fine again");
}

#[tokio::test]
async fn a_print_button_saves_the_page_in_its_print_style() {
    let folder = tempfile::tempdir().unwrap();
    let serve = |folder: std::path::PathBuf| async move || (HEADERS, std::fs::read(folder.join("Ticket.pdf")).unwrap());
    let mut settings = settings();
    settings.download_dir = Some(folder.path().into());
    let routes = Router::new().route("/saved.pdf", get(serve(folder.path().into())));
    let mut page = Page::on(connector().await, settings, routes).await;
    let style = "<style>@media print { button { display: none } }</style>";
    page.show(&format!("<title>Ticket</title>{style}<p>Seat 14C</p><button onclick=print()>Print it</button>")).await;
    has(page.click_on("Print it").await, "Ticket.pdf");
    let printed = page.open("/saved.pdf").await;
    has(&printed, "Seat 14C");
    lacks(&printed, "Print it");
}
