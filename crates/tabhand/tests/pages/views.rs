//! The default view, paging, formats, search and reading.

use tabhand::{Direction, ErrorKind, Format, SnapshotOptions};

use crate::support::*;

#[tokio::test]
async fn only_what_a_person_can_see_is_shown() {
    let mut page = Page::fixture("hidden").await;
    let source = std::fs::read_to_string(tabhand_testkit::site::fixtures().join("hidden.html")).unwrap();
    for snapshot in [page.view().await, page.whole().await] {
        lacks(&snapshot, "Unseen");
        assert_eq!(snapshot.matches("Seen:").count(), source.matches("Seen:").count(), "{snapshot}");
    }
}

#[tokio::test]
async fn a_long_table_shows_its_rows_on_screen_and_opens_by_ref() {
    let mut page = Page::fixture("orders").await;
    let view = page.view().await;
    has(&view, "table \"Orders\" (50 rows, ");
    has(&view, "row \"Order | Customer | Total\"");
    has(&view, "heading \"Returns\"");
    lacks(&view, "1090");
    assert_eq!(page.inside(&ref_of(&view, "table ")).await.matches("button \"Edit\"").count(), 50);

    let counted: usize =
        view.split("below: ").nth(1).unwrap().split(", ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    let below = page.inside(&ref_of(&view, "below: ")).await;
    let is_new =
        |line: &&str| line.split_once("[ref=").is_some_and(|(_, number)| !view.contains(&format!("[ref={number}")));
    assert_eq!(below.lines().filter(is_new).count(), counted, "{view}\n{below}");
    assert_eq!(page.whole().await.matches("[ref=").count(), counted + view.matches("button ").count() + 4);

    let scrolled = page.scroll(Direction::Down, None).await.unwrap().text;
    for part in ["scrolled down", "above: ", "row \"Order | Customer | Total\"", "row \"1050 "] {
        has(&scrolled, part);
    }
    lacks(&scrolled, "row \"1041 ");
    has(page.scroll(Direction::Bottom, None).await.unwrap(), "row \"1090 ");
    has(page.scroll(Direction::Down, None).await.unwrap(), "did not scroll");
}

#[tokio::test]
async fn cards_lists_and_selects_fold_like_tables() {
    let mut page = Page::of(
        "<select aria-label=Year id=years></select><div id=cards></div><ul id=list></ul><script>
        for (let i = 0; i < 40; i++) {
          years.add(new Option(1980 + i));
          cards.insertAdjacentHTML('beforeend', `<div class=card style='height:200px'><b>Card ${i}</b><button>Buy</button></div>`);
          list.insertAdjacentHTML('beforeend', `<li><a href='#${i}'>Entry ${i}</a>`);
        }</script>",
    )
    .await;
    for part in ["combobox \"Year\" (40 options)", "list (40 items, 4 shown)", "list (40 items, 3 shown)"] {
        has(&page.opened, part);
    }
    let years = ref_of(&page.opened, "Year");
    has(page.inside(&years).await, "option \"2019\"");
}

#[tokio::test]
async fn an_inner_scroll_box_counts_its_rest_and_scrolls() {
    let mut page = Page::of(
        "<style>html, body { height: 100%; margin: 0; overflow: hidden } p { height: 100px; margin: 0 }</style>
        <main id=box style='height: 100%; overflow: auto'></main>
        <script>for (let i = 0; i < 400; i++) box.insertAdjacentHTML('beforeend', `<p><a href='#${i}'>Paragraph number ${i} of the text</a></p>`)</script>",
    )
    .await;
    has(&page.opened, "main (scrolls, more: 392 controls)");
    let scrolled = page.scroll(Direction::Down, None).await.unwrap().text;
    has(&scrolled, "number 12 ");
    lacks(&scrolled, "number 2 ");
}

#[tokio::test]
async fn the_view_has_fixed_bars_messages_and_the_rest_of_a_form_wherever_they_are_in_the_document() {
    let mut page = Page::of(
        "<form><input aria-label=First><div style='height: 1500px'></div><button>Send the form</button></form><div id=filler></div>
        <footer><div><div role=alert>Saving failed</div><div style='position: fixed; top: 0; right: 0'><button>Chat</button></div></div></footer>
        <script>filler.innerHTML = '<p>Many words of filler that go on and on, well past any budget.</p>'.repeat(600)</script>",
    )
    .await;
    for part in ["button \"Send the form\"", "alert \"Saving failed\"", "button \"Chat\"", "below: "] {
        has(page.view().await, part);
    }
    assert!(tokens(&page.opened) < 300, "the budget is a cap, not a quota:\n{}", page.opened);
}

#[tokio::test]
async fn a_modal_hides_the_page_and_a_banner_is_pointed_out() {
    let mut page = Page::of(
        "<button onclick='native.showModal()'>Open native</button><button onclick='made.hidden = false'>Open made</button>
        <button style='position: absolute; bottom: 10px'>Under</button>
        <div style='position: fixed; inset: auto 0 0; height: 80px; background: white'>We use cookies</div>
        <dialog id=native aria-label=Native><button onclick='native.close()'>Shut</button></dialog>
        <div id=made hidden style='position: fixed; inset: 0; background: gray'><div role=dialog aria-label=Made><button>Inside</button></div></div>",
    )
    .await;
    has(&page.opened, "button \"Under\" [ref=e3] [covered]");
    has(&page.opened, "group (covers 1 control) [ref=e4]\n  text \"We use cookies\"");
    has(page.click_on("Open native").await, "+ dialog \"Native\" [modal]\n+   button \"Shut\"");
    lacks(page.whole().await, "Open native");
    assert_eq!(page.click_on("Shut").await, "clicked button \"Shut\"\n- dialog \"Native\"");
    page.click_on("Open made").await;
    lacks(page.view().await, "Open made");
}

#[tokio::test]
async fn pages_fit_their_budget_and_add_up_to_the_whole() {
    let mut page = Page::fixture("orders").await;
    let whole = page.whole().await;
    let mut options = SnapshotOptions::default();
    (options.full, options.max_tokens) = (true, Some(300));
    let mut lines = Vec::new();
    loop {
        let reply = page.snapshot(&options).await.unwrap();
        assert!(tokens(&reply.text) <= 300, "{reply}");
        // Pages come from one observation, whatever happens between them.
        page.js("rows.firstElementChild?.remove()").await;
        let text = without_header(reply);
        let Some((body, more)) = text.rsplit_once("\nmore: ") else { break lines.push(text) };
        lines.push(body.to_owned());
        options.cursor = Some(more.split('"').nth(1).unwrap().to_owned());
    }
    assert!(lines.len() > 3);
    assert_eq!(lines.join("\n"), whole);
    options.cursor = Some("c99-1".into());
    fails(page.snapshot(&options).await, ErrorKind::Argument, "Start again");
    (options.cursor, options.max_tokens) = (None, Some(5));
    fails(page.snapshot(&options).await, ErrorKind::Argument, "at least 200");
}

#[tokio::test]
async fn the_estimate_is_within_15_percent_of_the_encoding_or_too_high() {
    let mut page = Page::blank(settings()).await;
    for name in crate::goldens::FIXTURES {
        page.open(&format!("/{name}.html")).await;
        let snapshot = page.whole().await;
        let languages = snapshot.split("heading ").filter(|_| name == "languages");
        for text in languages.chain([snapshot.as_str()]).filter(|text| !text.is_empty()) {
            let ratio = tabhand_core::estimate_tokens(text) as f64 / tokens(text) as f64;
            assert!((0.87..1.3).contains(&ratio), "{name}: the estimate is {ratio:.2} of the count for:\n{text}");
        }
    }
}

#[tokio::test]
async fn other_formats_show_the_same_observation() {
    let mut page =
        Page::of("<h1>Shop</h1><nav><button onclick='log(1)'>One</button></nav><input aria-label=Two value=x>").await;
    let mut shown = async |format| {
        let mut options = SnapshotOptions::default();
        options.format = format;
        page.snapshot(&options).await.unwrap()
    };
    assert_eq!(
        without_header(shown(Format::Interactive).await),
        "button \"One\" [ref=e1]\ntextbox \"Two\" [ref=e2] = \"x\""
    );
    let json: serde_json::Value = serde_json::from_str(&shown(Format::Json).await.text).unwrap();
    assert_eq!(json["nodes"][2], serde_json::json!({"depth": 1, "role": "button", "name": "One", "ref": "e1"}));
    assert_eq!(without_header(shown(Format::Indexed).await), "[0] button \"One\"\n[1] textbox \"Two\" = \"x\"");
    page.js("document.body.insertAdjacentHTML('afterbegin', '<button onclick=log(0)>New</button>')").await;
    page.click_ref("0").await.unwrap();
    assert_eq!(page.log().await, "1");
    fails(page.click_ref("2").await, ErrorKind::NotFound, "has 0 to 1");
}

#[tokio::test]
async fn find_gives_each_match_its_row_or_group_blind_to_case_and_accents() {
    let mut page = Page::fixture("orders").await;
    let found = page.find("1088", None).await.unwrap().text;
    for part in
        ["1 match", "row \"Order | Customer | Total\"", "row \"1088 | Cleo Ford | 145.00\"", "button \"Edit\" [ref="]
    {
        has(&found, part);
    }
    has(page.find("edit", Some("button")).await.unwrap(), "50 matches");
    has(page.find("within 30 days. How returns", None).await.unwrap(), "link \"How returns work\"");
    fails(page.find("x", Some("knob")).await, ErrorKind::Argument, "such as button");
    page.open("/languages.html").await;
    has(page.find("DAT HANG", None).await.unwrap(), "button \"Đặt hàng\"");
    page.open("/login.html").await;
    has(page.find("a month", None).await.unwrap(), "group \"Stay signed in\"");
    page.open("/nested.html").await;
    has(page.find("two frames", None).await.unwrap(), "iframe \"Innermost\"");
    page.open("/poor-markup.html").await;
    has(
        page.find("revenue", None).await.unwrap(),
        "no match; text on the page's canvas or map is not searched: use browser_vision",
    );
}

#[tokio::test]
async fn any_text_can_be_found_and_clicked() {
    let mut page = Page::of("<p>Pick <span>this word</span> or another</p><script>onclick = (event) => log(event.target.textContent)</script>").await;
    let found = page.find("this word", None).await.unwrap().text;
    page.click_ref(&ref_of(&found, "this word")).await.unwrap();
    assert_eq!(page.log().await, "this word");
}

#[tokio::test]
async fn read_gives_markdown_of_a_page_or_a_section() {
    let mut page = Page::fixture("article").await;
    let all = page.read(None, None).await.unwrap().text;
    let code = "```\nfor item in order:\n    if item.returned:\n\n        refund(item)  # \"at once\"\n```";
    for part in [
        "# How returns work\n\nSend any item back within 30 days, with [the return form](https://shop.test/form), and we",
        "1. Pack the item.\n2. Print the label.\n   - Use plain paper.",
        "Call `refund()` like this:",
        code,
        "| Reason | Fee |\n| --- | --- |\n| Faulty | None |\n| Unwanted \\| other | 3.00 |",
    ] {
        has(&all, part);
    }
    let steps = ref_of(&page.find("Steps", Some("heading")).await.unwrap().text, "Steps");
    let section = page.read(Some(&steps), None).await.unwrap().text;
    assert!(section.starts_with("## Steps") && section.ends_with(code), "{section}");

    page.show(
        "<div id=text></div><script>for (let i = 0; i < 900; i++) text.innerHTML += `<p>Sentence ${i}.</p>`</script>",
    )
    .await;
    let first = page.read(None, None).await.unwrap().text;
    assert!(tokens(&first) <= 2000);
    let last_read: usize = first.rsplit("Sentence ").next().unwrap().split('.').next().unwrap().parse().unwrap();
    let second = page.read(None, first.rsplit('"').nth(1)).await.unwrap().text;
    assert!(second.trim_start().starts_with(&format!("Sentence {}.", last_read + 1)), "{second}");
}

#[tokio::test]
async fn a_frame_that_cannot_be_read_is_marked_and_the_rest_shows() {
    let mut page = Page::of("<iframe title=Broken src='http://127.0.0.1:1/'></iframe><button>After</button>").await;
    let whole = page.whole().await;
    has(&whole, "iframe \"Broken\" (cannot be read)");
    has(&whole, "button \"After\"");
}

#[tokio::test]
async fn the_console_expressions_and_images() {
    let mut page = Page::of("<img src=/printer.svg alt=Printer width=9><script>console.warn('careful', 2); var mine = {a: [1]}; null.x</script>").await;
    let console = page.console();
    assert_eq!(
        (console[0].level.as_str(), console[0].text.as_str(), console[1].level.as_str()),
        ("warning", "careful 2", "exception")
    );
    page.clear_console(|entry| entry.level == "warning");
    assert_eq!(page.console().len(), 1);
    assert_eq!(page.js("Promise.resolve(mine)").await, serde_json::json!({"a": [1]}));
    fails(page.evaluate("missing").await, ErrorKind::Script, "missing is not defined");
    let images = page.images().await.unwrap();
    assert_eq!(
        (images[0].src.clone(), images[0].alt.as_str(), images.len()),
        (page.site.url("/printer.svg"), "Printer", 1)
    );
}

#[tokio::test]
async fn text_that_a_later_style_sheet_hides_is_left_out() {
    let mut page = Page::of("<p>Kept <span>faded</span> <b>moved</b> <a href=/ class=tiny>shrunk</a> words</p>").await;
    has(page.whole().await, "Kept faded moved");
    let rules = "span { color: transparent } b { position: absolute; left: -9999px } .tiny { font-size: 0 }";
    page.js(&format!("void (document.head.appendChild(document.createElement('style')).textContent = '{rules}')"))
        .await;
    assert_eq!(page.whole().await, "text \"Kept words\"");
}

#[tokio::test]
async fn a_declared_closed_root_is_found_in_any_element_that_can_have_one() {
    let root = "<template shadowrootmode=closed><button>Inside</button></template>";
    let mut page = Page::of(&format!("<blockquote>{root}</blockquote><section>{root}</section>")).await;
    assert_eq!(page.whole().await.matches("button \"Inside\"").count(), 2);
}

#[tokio::test]
async fn the_menu_of_the_last_page_is_counted_and_its_refs_still_work() {
    let shop = async |axum::extract::Path(name): axum::extract::Path<String>| {
        let links: String = ["a", "b", "c", "d", "e", "f"].map(|to| format!("<a href={to}>Aisle {to}</a> ")).concat();
        axum::response::Html(format!("<nav>{links}<a href=edit-{name}>Edit</a></nav><h1>In {name}</h1>"))
    };
    let routes = axum::Router::new().route("/shop/{name}", axum::routing::get(shop));
    let mut page = Page::on(tabhand_testkit::backends::connector().await, settings(), routes).await;
    let first = page.open("/shop/a").await;
    let second = page.click_ref(&ref_of(&first, "Aisle b")).await.unwrap();
    for part in ["navigation (6 links as on the last page) [ref=", "link \"Edit\"", "In b"] {
        has(&second, part);
    }
    lacks(&second, "Aisle c");
    has(page.click_ref(&ref_of(&first, "Aisle c")).await.unwrap(), "In c");
    // Its name stayed, and it leads elsewhere.
    assert!(page.click_ref(&ref_of(&first, "Edit")).await.is_err());
    has(page.view().await, "link \"Aisle f\"");
}
