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
    (options.baselines, options.screenshots, options.keeps_pictures) = (Baselines::AddMissing, true, true);
    options.command = "tabhand check".into();
    // At the end of a long page, and low in a scroll box.
    let far = "add('main', '<p style=\"height: 9000px\"></p>'); $('main').append($('#export'));
        $('#export').style = 'background: rgb(0 0 200); border: 0; padding: 20px';
        $('#team').style = 'height: 90px; padding-top: 80px; overflow: auto'; $('#team .card').style.marginTop = '500px';";
    app.change(far);
    suite.check(|| browser.task(), &options).await.unwrap();
    app.change(&format!(
        "{far} $('#export').style.background = 'rgb(0 200 0)'; $('#export').textContent = '';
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
        &app.url(),
        "tabhand check --update",
    ] {
        assert_has(&page, part);
    }
    let seen = "(() => {
        const cornersOf = (figure) => {
            const box = figure.querySelector('.mark').getBoundingClientRect();
            const image = [...figure.querySelectorAll('img')].findLast((it) => it.getBoundingClientRect().top < box.top - 3);
            const shot = image.getBoundingClientRect(), scale = image.naturalWidth / shot.width;
            const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
            pen.drawImage(image, 0, 0);
            const colourAt = (x, y) => pen.getImageData((x - shot.x) * scale, (y - shot.y) * scale, 1, 1).data.join();
            return [colourAt(box.left + 2, box.top + 2), colourAt(box.right - 2, box.bottom - 2), colourAt(box.left + 2, box.top - 3)];
        };
        const figures = [...document.querySelector('.place').children];
        return {
            loaded: performance.getEntriesByType('resource').length, corners: figures.map(cornersOf),
            marks: [...document.querySelectorAll('.mark')].map((mark) => mark.textContent),
            diffIsBeside: document.querySelector('.diff').getBoundingClientRect().right < figures[0].getBoundingClientRect().left,
        };
    })()";
    let corners = ["0,0,200,255", "0,200,0,255"].map(|colour| [colour, colour, "255,255,255,255"]);
    let expected = json!({"loaded": 0, "marks": ["1", "1", "2"], "diffIsBeside": true, "corners": corners});
    assert_eq!(task.evaluate(seen).await.unwrap().value, expected);

    task.emulate(tabhand::EmulateOptions::default().set("viewport", "390x844").unwrap()).await.unwrap();
    let on_a_phone = "[document.documentElement.scrollWidth <= 390, document.querySelector('td').offsetWidth > 300,
        [...document.querySelectorAll('.mark')].every((it) => it.getBoundingClientRect().left > 0 && it.getBoundingClientRect().left < 360)]";
    assert_eq!(task.evaluate(on_a_phone).await.unwrap().value, json!([true, true, true]));

    let xml = format!("new DOMParser().parseFromString({}, 'text/xml')", json!(report.junit()));
    let read = format!(
        "[...{xml}.querySelectorAll('*')].map((it) => it.localName + (it.localName === 'failure' && it.textContent.includes('<img src=x') ? '!' : ''))"
    );
    assert_eq!(task.evaluate(&read).await.unwrap().value, json!(["testsuites", "testsuite", "testcase", "failure!"]));
    browser.shutdown().await;
}
