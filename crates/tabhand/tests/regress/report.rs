use serde_json::json;
use tabhand::check::{Baselines, CheckOptions, Colour, StableOptions, Suite, Variables};
use tabhand_testkit::site::Site;

use crate::support::assert_has;
use crate::{App, browser, whole_page};

const MARKUP: &str = "</code><img src=x onerror=document.title=1>]]>&amp;\u{1b}[2J\u{ffff}";

#[tokio::test(flavor = "multi_thread")]
async fn the_reports_mark_what_changed_and_keep_page_text_as_text() {
    let (browser, app, folder) = (browser().await, App::start().await, tempfile::tempdir().unwrap());
    let steady = StableOptions::default().mask("Updated {any}").unwrap().ignore("css=.advert").unwrap();
    let suite = Suite::of(&[app.url()], &Variables::new()).unwrap().with_baselines(folder.path()).leaving_out(&steady);
    let mut options = CheckOptions::default();
    (options.baselines, options.screenshots) = (Baselines::AddMissing, true);
    suite.check(|| browser.task(), &options).await.unwrap();
    app.change(&format!(
        "$('#export').style = 'background: rgb(0 200 0); border: 0; padding: 20px; margin-top: 900px'; $('#export').textContent = '';
        $('.name').textContent = {}",
        json!(MARKUP)
    ));
    let report = suite.check(|| browser.task(), &options).await.unwrap();
    assert!(!report.text(Colour::Never).contains('\u{1b}'));

    let html = report.html();
    let site =
        Site::with(axum::Router::new().route("/", axum::routing::get(async || axum::response::Html(html)))).await;
    let mut task = browser.task().await.unwrap();
    task.navigate(&site.url("/")).await.unwrap();
    let page = whole_page(&mut task).await;
    for part in [
        "title: \"tabhand check: 1 changed\"",
        "control no longer named",
        "<img src=x onerror=",
        "img \"Screenshot of app\"",
    ] {
        assert_has(&page, part);
    }
    let seen = "(() => {
        const [image] = document.images, shot = image.getBoundingClientRect(), scale = image.naturalWidth / shot.width;
        const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
        pen.drawImage(image, 0, 0);
        const marks = [...document.querySelectorAll('.mark')], box = marks[0].getBoundingClientRect();
        const colourAt = (x, y) => pen.getImageData((x - shot.x) * scale, (y - shot.y) * scale, 1, 1).data.join();
        return {
            images: document.images.length, loaded: performance.getEntriesByType('resource').length,
            marks: marks.map((mark) => mark.textContent), diffIsBeside: document.querySelector('.diff').getBoundingClientRect().right < shot.left,
            corners: [colourAt(box.left + 2, box.top + 2), colourAt(box.right - 2, box.bottom - 2), colourAt(box.left + 2, box.top - 3)],
        };
    })()";
    let corners = ["0,200,0,255", "0,200,0,255", "255,255,255,255"];
    let expected = json!({"images": 1, "loaded": 0, "marks": ["1", "2"], "diffIsBeside": true, "corners": corners});
    assert_eq!(task.evaluate(seen).await.unwrap().value, expected);

    let xml = format!("new DOMParser().parseFromString({}, 'text/xml')", json!(report.junit()));
    let read = format!(
        "[...{xml}.querySelectorAll('*')].map((it) => it.localName + (it.localName === 'failure' && it.textContent.includes('<img src=x') ? '!' : ''))"
    );
    assert_eq!(task.evaluate(&read).await.unwrap().value, json!(["testsuites", "testsuite", "testcase", "failure!"]));
    browser.shutdown().await;
}
