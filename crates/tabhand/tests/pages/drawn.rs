//! What is drawn on a canvas: its text, its grids and its charts.

use serde_json::Value;
use tabhand::{Area, DragOptions, ErrorKind, Secret, TableFormat, Then};
use tabhand_testkit::backends::{Backend, connector};
use tabhand_testkit::bundle::app;

use crate::support::*;

/// A canvas, and a script that has its `pen`. A click on it is logged with its point.
fn drawing(script: &str) -> String {
    format!(
        "<canvas id=board width=400 height=200 onclick='log(`${{event.offsetX}}/${{event.offsetY}}`)'></canvas>
        <script>const pen = board.getContext('2d'); pen.font = '14px sans-serif'; {script}</script>"
    )
}

/// Classic WebDriver starts the hooks after the page's own scripts, and declares that.
async fn reading_page() -> Option<Page> {
    let is_classic = matches!(Backend::chosen(), Backend::ClassicChromium | Backend::WebKit);
    if is_classic { None } else { Some(Page::blank(settings()).await) }
}

fn labels_in(view: &str) -> Vec<String> {
    let labels = view.lines().filter(|line| line.contains("\" [ref=")).filter_map(|line| line.split('"').nth(1));
    let mut labels: Vec<String> = labels.map(String::from).collect();
    labels.sort();
    labels
}

async fn last_click(page: &mut Page) -> (u32, u32) {
    let log = page.log().await;
    let (x, y) = log.rsplit(',').next().unwrap().split_once('/').unwrap();
    (x.parse().unwrap(), y.parse().unwrap())
}

#[tokio::test]
async fn the_labels_of_a_random_drawing_are_exactly_those_that_can_be_seen() {
    let Some(mut page) = reading_page().await else { return };
    let mut clicks = 0;
    for seed in [2, 17, 18] {
        page.open(&format!("/drawn-labels.html?seed={seed}")).await;
        for step in 0..25 {
            let slots: Vec<Option<String>> = serde_json::from_value(page.js("step()").await).unwrap();
            let (mut seen, view) = (slots.iter().flatten().cloned().collect::<Vec<_>>(), page.whole().await);
            seen.sort();
            assert_eq!(labels_in(&view), seen, "seed {seed}, step {step}");
            let only = seen.iter().find(|label| seen.iter().filter(|other| other == label).count() == 1);
            if let Some(label) = only.filter(|_| step % 8 == 7) {
                _ = page.click_ref(&ref_of(&view, &format!("\"{label}\" [ref"))).await;
                let slot = slots.iter().position(|slot| slot.as_ref() == Some(label));
                assert_eq!(page.js("clicked").await, Value::from(slot), "seed {seed}, step {step}");
                clicks += 1;
            }
        }
    }
    assert!(clicks >= 5);
}

#[tokio::test]
async fn text_is_read_as_a_person_sees_it() {
    let Some(mut page) = reading_page().await else { return };
    let copy = "const other = new OffscreenCanvas(200, 50); other.getContext('2d').fillText('Copied', 9, 20);";
    let cases: [(String, &[&str]); 10] = [
        ("board.style.background = '#111'; pen.fillText('Black on nearly black', 9, 20)".into(), &[]),
        (
            "['save a copy', 'quit'].forEach((line, at) => pen.fillText(line, 9, 20 + 17 * at))".into(),
            &["quit", "save a copy"],
        ),
        ("pen.fillStyle = 'white'; pen.fillText('White on white', 9, 20)".into(), &[]),
        ("board.style.background = 'navy'; pen.fillStyle = 'white'; pen.fillText('On navy', 9, 20)".into(), &["On navy"]),
        (
            "pen.fillText('Delete all', 9, 20); pen.fillStyle = '#ddd'; pen.arc(40, 20, 60, 0, 7); pen.fill();
            pen.fillStyle = 'black'; pen.fillText('Cancel', 9, 20)"
                .into(),
            &["Cancel"],
        ),
        (
            "['The lamp is out of', 'stock until May', 'Open', 'Save'].forEach((line, at) => pen.fillText(line, 9, 20 + 17 * at))"
                .into(),
            &["Open", "Save", "The lamp is out of stock until May"],
        ),
        ("pen.font = '20px monospace'; pen.fillText('Seen      and hidden', 400 - 8 * 12, 30)".into(), &["Seen …"]),
        (format!("{copy} pen.drawImage(other.transferToImageBitmap(), 50, 50)"), &["Copied"]),
        (
            "board.style.position = 'absolute'; pen.fillText('Under', 9, 20); pen.fillText('Free', 9, 120);
            const upper = document.body.appendChild(board.cloneNode()).getContext('2d');
            upper.fillRect(0, 0, 200, 50); upper.fillStyle = 'white'; upper.fillText('Over', 9, 20)"
                .into(),
            &["Free", "Over"],
        ),
        ("pen.font = 'no such font'; pen.translate(NaN, 0); pen.fillText(42, 9, 20)".into(), &["42"]),
    ];
    for (script, labels) in cases {
        let view = page.show(&drawing(&script)).await;
        assert_eq!(labels_in(&view), labels, "{script}");
        assert_eq!(view.matches("canvas (").count(), 1, "{view}");
    }
}

#[tokio::test]
async fn a_line_that_was_taken_for_the_rest_of_a_sentence_is_still_a_target() {
    let Some(mut page) = reading_page().await else { return };
    let view = page.show(&drawing("pen.fillText('Delete my account', 9, 20); pen.fillText('cancel', 9, 40)")).await;
    has(view, "text \"Delete my account cancel\"");
    page.click_ref("text \"cancel\"").await.unwrap();
    assert!(matches!(last_click(&mut page).await, (9..=50, 29..=41)));
}

#[tokio::test]
async fn what_cannot_be_read_says_so() {
    let Some(mut page) = reading_page().await else { return };
    let worker = "<canvas id=board></canvas><script>const part = board.transferControlToOffscreen();
        new Worker(URL.createObjectURL(new Blob(['']))).postMessage(part, [part])</script>";
    has(page.show(worker).await, "canvas (drawn by a worker, 300x150, not read: use browser_vision)");
    has(page.find("Total", None).await.unwrap().text, "canvas or map is not searched");
    let foreign = "const image = new Image(); image.src = '{{OTHER_SITE}}/printer.svg';
        image.onload = () => { pen.drawImage(image, 200, 0); pen.fillText('Printer', 9, 20); document.title = 'Drawn' }";
    page.show(&drawing(foreign)).await;
    page.js("image.decode()").await;
    has(page.whole().await, "canvas (its text may be hidden, 400x200");
    page.show(&drawing("for (let at = 0; at < 40000; at++) pen.fillText(at, (at % 397) + at / 1e5, 9 + (at % 190))"))
        .await;
    has(&page.opened, "some text is left out");
}

#[tokio::test]
async fn a_page_that_asks_for_no_context_is_not_hooked_and_one_that_does_cannot_tell() {
    let Some(mut page) = reading_page().await else { return };
    page.show("<script>const methods = CanvasRenderingContext2D.prototype, { fillText } = methods</script>Text").await;
    assert_eq!(page.js("methods.fillText === fillText").await, true);
    page.js("document.createElement('canvas').getContext('2d'), 0").await;
    assert_eq!(page.js("methods.fillText === fillText").await, false);
    let looks = "[fillText, methods.fillText].map((it) => [it.name, it.length, `${it}`, 'prototype' in it].join())";
    let looks = page.js(looks).await;
    assert_eq!(looks[0], looks[1]);
}

#[tokio::test]
async fn a_canvas_that_is_never_cleared_keeps_no_history() {
    let Some(mut page) = reading_page().await else { return };
    let script = "pen.fillText('Level 1', 200, 100); pen.fillStyle = 'white';
        for (let score = 0; score <= 70000; score++) {
          pen.fillStyle = 'white'; pen.fillRect(0, 0, 150, 30); pen.fillStyle = 'black'; pen.fillText(`Score ${score}`, 9, 20) }";
    let view = page.show(&drawing(script)).await;
    assert_eq!(labels_in(&view), ["Level 1", "Score 70000"]);
    lacks(view, "left out");
}

#[tokio::test]
async fn a_ref_follows_its_label_and_never_leads_to_another() {
    let Some(mut page) = reading_page().await else { return };
    let script = "let names = ['Ada', 'Ben', 'Cleo'], top0 = 30;
        const draw = () => { pen.clearRect(0, 0, 400, 200);
          names.forEach((name, at) => { pen.fillText(name, 9 + 120 * at, top0); pen.fillText('Delete', 9 + 120 * at, top0 + 40) }) };
        draw()";
    let view = page.show(&drawing(script)).await;
    let deletes: Vec<String> =
        view.lines().filter(|line| line.contains("Delete")).map(|line| ref_of(line, "Delete")).collect();
    page.js("names.shift(), top0 = 90, draw()").await;
    fails(page.click_ref(&deletes[0]).await, ErrorKind::Stale, "was text \"Delete\" and is gone");
    page.click_ref(&deletes[1]).await.unwrap();
    assert!(matches!(last_click(&mut page).await, (9..=55, 118..=132)));
    page.js("names = ['Dan'], draw()").await;
    let only = page.the("Delete").await;
    page.js("names = ['Eve'], draw()").await;
    fails(page.click_ref(&only).await, ErrorKind::Stale, "now shows text \"Delete\"");
    assert_eq!(page.log().await.split(',').count(), 1);
    assert_eq!(page.locator("text \"Eve\"").await.unwrap(), "text \"Eve\"");
    has(page.read(None, None).await.unwrap().text, "Eve\n\nDelete");
}

#[tokio::test]
async fn a_label_is_hit_however_its_canvas_is_placed() {
    let Some(mut page) = reading_page().await else { return };
    let script = "pen.fillText('From', 20, 30); pen.fillText('Onto', 320, 180);
        board.onpointerdown = board.onpointerup = ({ offsetX, offsetY }) => log(Math.round(offsetX / board.clientWidth))";
    for style in ["width: 200px", "transform: rotate(180deg); margin: 40px", "margin-top: 2000px; border: 30px solid"] {
        page.show(&format!("<style>canvas {{ {style} }}</style>{}", drawing(script))).await;
        let mut options = DragOptions::default();
        options.to = Some("text \"Onto\"".into());
        has(page.drag("text \"From\"", &options).await.unwrap().text, "dragged text \"From\" onto text \"Onto\"");
        assert!(page.log().await.starts_with("0,1"), "{style}");
    }
}

#[tokio::test]
async fn a_redrawing_is_a_change_and_a_caption_names_its_shape() {
    let Some(mut page) = reading_page().await else { return };
    let script = "pen.fillText('Billing', 80, 80); pen.fillText('Note', 300, 80); pen.fillRect(85, 86, 30, 30);
        board.onclick = ({ offsetY }) => { if (offsetY > 86) { pen.fillStyle = 'gold'; pen.fillRect(85, 86, 30, 30) } }";
    page.show(&drawing(script)).await;
    has(page.click_on("Note").await, "nothing changed");
    let error = fails(page.try_click("Billing").await, ErrorKind::NotApplied, "To click the shape beside it");
    let shape = ref_of(&error, "shape");
    has(page.click_ref(&shape).await.unwrap(), "~ canvas (redrawn)");
    has(page.click_ref(&shape).await.unwrap(), "nothing changed");
}

#[tokio::test]
async fn a_drawn_grid_is_read_whole_and_its_cells_are_set() {
    let Some(mut page) = reading_page().await else { return };
    for (kind, header, first) in [("sheet", 1, 1), ("wheel", 0, 0)] {
        has(page.open(&format!("/drawn-grid.html?{kind}")).await, "Part 3 is held at");
        lacks(&page.opened, "customs");
        let (table, reply) = page.table(None, TableFormat::Csv).await.unwrap();
        assert!(table.missing.is_empty(), "{}", reply.text);
        let rows: Vec<Vec<String>> = serde_json::from_value(page.js("rows").await).unwrap();
        assert_eq!(table.rows[header..].iter().map(|row| &row[first..]).collect::<Vec<_>>(), rows[1..], "{kind}");
        assert_eq!(page.js("first").await, 0);
        has(page.type_text("text \"Part 2\"", "Bolt", Then::Stay).await.unwrap().text, "Bolt | 1 | 103");
        fails(page.type_text("text \"103\"", "5", Then::Stay).await, ErrorKind::NotApplied, "still holds \"103\"");
    }
    page.open("/drawn-grid.html?sheet").await;
    page.type_text("text \"B4\"", "77", Then::Stay).await.unwrap();
    assert_eq!(page.js("rows[3][1]").await, "77");
}

#[tokio::test]
async fn a_chart_is_one_line_and_its_tooltips_are_a_table() {
    let Some(_) = reading_page().await else { return };
    let source = "import Chart from 'chart.js/auto';
        root.innerHTML = '<div style=\"width: 420px\"><canvas></canvas></div>';
        const datasets = [{ label: 'Sales', data: [412, 17, 653] }, { label: 'Costs', data: [301, 244, 398] }];
        window.chart = new Chart(root.querySelector('canvas'), { type: 'bar', data: { labels: ['May', 'June', 'July'], datasets },
          options: { animation: false, plugins: { title: { display: true, text: 'Branch 7' } } } })";
    let mut page = Page::on(connector().await, settings(), app(source).await).await;
    has(page.open("/app").await, "canvas \"Branch 7\" (chart, 420x210, values: use browser_table)");
    let (_, reply) = page.table(None, TableFormat::Csv).await.unwrap();
    has(&reply.text, "rows: 3 so far; read from tooltips");
    has(&reply.text, "label,Sales,Costs\nMay,412,301\nJune,17,244\nJuly,653,398");
    has(page.click_on("Costs").await, "(redrawn)");
    assert_eq!(page.js("chart.isDatasetVisible(1)").await, false);
}

#[tokio::test]
async fn a_secret_that_is_drawn_stays_masked() {
    let Some(Page { site, .. }) = reading_page().await else { return };
    let mut settings = settings();
    settings.secrets = vec![Secret::new("key", "Jqz7Xv4wK9py", &[site.url("")]).unwrap()];
    let mut page = Page { task: tabhand::Task::new(connector().await, settings), site, opened: String::new() };
    let script = "pen.fillStyle = '#f0f'; oninput = ({ target: { value } }) => { pen.clearRect(0, 0, 400, 200);
        pen.fillText(`Key ${value}`, 9, 20); pen.fillText(`Cut ${value}`, 320, 100);
        [...value].reduce((x, letter) => (pen.fillText(letter, x, 160), x + pen.measureText(letter).width + 3), 9) }";
    page.show(&format!("<input aria-label=Key>{}", drawing(script))).await;
    let replies = [page.fill("textbox", "{{key}}").await.unwrap(), page.whole().await, page.click_on("Cut").await];
    has(&replies[1], "text \"Key {{key}}\"");
    replies.iter().for_each(|reply| lacks(reply, "Jqz"));
    let picture = image::load_from_memory(&page.screenshot(&Area::Screen).await.unwrap().png).unwrap().to_rgb8();
    assert!(!picture.pixels().any(|it| it[0] > 200 && it[1] < 60 && it[2] > 200));
}

#[tokio::test]
async fn a_painted_apps_tree_is_turned_on() {
    let html = "<flt-semantics-placeholder style='position: absolute; left: -1px; width: 1px; height: 1px'
        onclick=\"this.remove(); requestAnimationFrame(() => host.innerHTML = '<flt-semantics role=button>Add</flt-semantics>')\">
        </flt-semantics-placeholder><canvas></canvas><div id=host></div>";
    has(&Page::of(html).await.opened, "button \"Add\"");
}
