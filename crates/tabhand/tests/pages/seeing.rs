//! The snapshot says what a person sees: grids, the meaning of text, what only a style shows, and the news.

use tabhand::Direction;

use crate::support::*;

/// The whole page, without its refs' numbers.
async fn seen(page: &mut Page, html: &str) -> String {
    page.show(html).await;
    let whole = page.whole().await;
    let mut parts = whole.split("[ref=e");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| format!("{text}[ref{}", part.trim_start_matches(char::is_numeric)))
}

/// Forty rows of 300, drawn backwards in a pinned and a scrolling half.
const GRID: &str = r#"<style>[role=row] { position: absolute; display: flex; height: 30px } [role=row] > * { width: 90px }
  #rows > div { position: relative; width: 200px; height: 9000px }</style>
<div role=grid aria-label=Runs aria-rowcount=301>
  <div style="height: 30px"><div role=row aria-rowindex=1><div role=columnheader aria-colindex=1>Name</div>
    <div role=columnheader aria-colindex=2 aria-sort=descending>Score</div></div></div>
  <div id=rows style="display: flex; height: 90px; overflow: auto"><div id=right style="order: 1"></div><div id=left></div></div>
</div><script>
  for (let n = 40; n; n--) for (const [half, column, text] of [[left, 1, `run-${n}`], [right, 2, 100 - n]])
    half.innerHTML += `<div role=row aria-rowindex=${n + 1} style="transform: translateY(${n * 30 - 30}px)">
      <div role=gridcell tabindex=-1 aria-colindex=${column}>${text}</div></div>`;
</script>"#;

#[tokio::test]
async fn a_grid_is_a_table_in_the_order_of_the_screen() {
    let mut page = Page::of(GRID).await;
    let rows = r#"grid "Runs" (300 rows, 3 shown, only partly drawn) [ref=e1]
  row "Name | Score (descending)"
  row "run-1 | 99"
    clickable "run-1" [ref=e2]
    clickable "99" [ref=e3]
  row "run-2 | 98"
    clickable "run-2" [ref=e4]
    clickable "98" [ref=e5]
  row "run-3 | 97"
"#;
    has(&page.opened, rows);
    has(page.find("61", None).await.unwrap().text, "row \"run-39 | 61\"\n    clickable \"run-39\"");
    has(page.find("run-41", None).await.unwrap().text, "no match");
    has(
        page.read(None, None).await.unwrap().text,
        "| Name | Score (descending) |\n| --- | --- |\n| run-1 | 99 |\n| run-2 | 98 |",
    );
    has(page.scroll(Direction::Down, Some("e1")).await.unwrap().text, "run-5 | 95");
}

#[tokio::test]
async fn the_cells_of_a_large_grid_are_counted_and_not_listed() {
    let row = |n| format!("<tr>{}", format!("<td role=gridcell tabindex=-1>{n}").repeat(10));
    let page = Page::of(&format!("<table role=grid>{}</table>", (0..11).map(row).collect::<String>())).await;
    has(&page.opened, "row \"9 | 9 | 9 | 9 | 9 | 9 | 9 | 9 | 9 | 9\"\n  row \"10 | 10 |");
    has(&page.opened, "110 controls");
}

#[tokio::test]
async fn like_items_follow_the_screen_and_stay_apart() {
    let mut page = Page::blank(settings()).await;
    let item =
        |name: &str, style: &str| format!("<p class=item style='margin: 0 9px; height: 20px; {style}'>{name}</p>");
    for (outer, first, second) in [
        ("display: flex", "order: 1", ""),
        ("display: flex; flex-direction: column-reverse", "", ""),
        ("", "transform: translateY(20px)", "transform: translateY(-20px)"),
        ("position: relative; height: 60px", "position: absolute; top: 30px", "position: absolute; top: 0"),
    ] {
        let html = format!("<div style='{outer}'>{}{}</div>", item("B", first), item("A", second));
        assert_eq!(seen(&mut page, &html).await, "text \"A\"\ntext \"B\"", "{html}");
    }
    let cards = "<div><div class=post><b>Ada</b> <button>Like</button></div><div class=post><b>Ben</b> <button>Like</button></div></div>";
    assert_eq!(
        seen(&mut page, cards).await,
        "listitem \"Ada\"\n  button \"Like\" [ref]\nlistitem \"Ben\"\n  button \"Like\" [ref]"
    );

    let table =
        "<table><caption><a href=/a>Orders</a></caption><tr><th><a href=#b>Orders</a><td>1<tr><th>Stock<td>2</table>";
    has(seen(&mut page, table).await, "link \"Orders\" [ref]\ntable \"Orders\"\n  row \"Orders | 1\"");
    page.click_ref("row \"Orders\" >> link \"Orders\"").await.unwrap();
    assert_eq!(page.js("location.hash").await, "#b");
}

#[tokio::test]
async fn text_keeps_its_meaning() {
    let mut page = Page::blank(settings()).await;
    for (html, expected) in [
        ("$12<sup>99</sup> H<sub>2</sub>O e<sup>x</sup> 1<sup>st</sup>", r#"text "$12⁹⁹ H₂O e^x 1st""#),
        ("$12<span style='font-size: 60%'>99</span> 1<b>2</b>", r#"text "$12⁹⁹ 12""#),
        (
            "<del>$40 <b>each</b></del> $25 <i style='text-decoration: line-through'>$9</i>$7",
            r#"text "~~$40 each~~ $25 ~~$9~~$7""#,
        ),
        ("<a href=/a>Mug <s>$4</s> $2<sup>50</sup></a>", "link \"Mug $4 $2⁵⁰\" [ref]\n  text \"Mug ~~$4~~ $2⁵⁰\""),
        (
            "<style>p::after { content: ' Sold out' } p::before { content: '•' }</style><p>Vase",
            r#"text "Vase Sold out""#,
        ),
        ("<style>button::after { content: '✓'; opacity: 0 }</style><button>Red</button>", r#"button "Red" [ref]"#),
        ("<pre><button>Copy</button><code>a:\n  b: 1</code></pre>", "button \"Copy\" [ref]\ncode \"a:\\n  b: 1\""),
        ("<pre><code tabindex=0 style='display: block'>a\n b</code></pre>", r#"code "a\n b""#),
        ("<a href=/a><img alt=Delete src=/printer.svg width=9> Delete</a>", r#"link "Delete" [ref]"#),
        ("<button>get /\u{200b}orders</button>", r#"button "get /orders" [ref]"#),
        (
            "<canvas><table><tr><th>Item<th>Stock<tr><td>Lamp<td>4</table></canvas>",
            "canvas (with a table, 300x150) [ref]\n  table\n    row \"Item | Stock\"\n    row \"Lamp | 4\"",
        ),
        (
            "<canvas></canvas><p style='position: absolute; top: 9px; color: transparent'>Total</p><p style='color: transparent'>Unseen",
            "canvas (with the text beside it, 300x150) [ref]\ntext \"Total\"",
        ),
    ] {
        assert_eq!(seen(&mut page, html).await, expected, "{html}");
    }
    page.show("H<sub>2</sub>O <del>$40</del> $25<ol start=4><li>Four</ol>").await;
    has(page.find("h2o $40 $25", None).await.unwrap().text, "1 match");
    has(page.read(None, None).await.unwrap().text, "4. Four");

    let errors = "<p id=a>Required.</p><input aria-label=A aria-invalid=true aria-describedby=a><p>Required.</p><input aria-label=B>";
    has(seen(&mut page, errors).await, "text \"Required.\"\ntextbox \"B\"");

    page.show("<a id=a>Feed</a><script>a.href = URL.createObjectURL(new Blob(['<a><b c=\"1\">2</b><d/></a>'], { type: 'text/xml' }))</script>").await;
    has(page.click_on("Feed").await, r#"code "<a>\n  <b c=\"1\">2</b>\n  <d/>\n</a>""#);
}

#[tokio::test]
async fn what_only_a_style_says_is_marked_as_a_guess() {
    let mut page = Page::blank(settings()).await;
    for (html, expected) in [
        (
            "<a href=#a class='tab is-active'>A</a> <a href=#b class=tab>B</a>",
            "link \"A\" [ref] [selected?]\nlink \"B\" [ref]",
        ),
        (
            "<ul><li><a href=/a>A</a><li class=current><a href=/b>B</a></ul>",
            "link \"A\" [ref]\nlink \"B\" [ref] [selected?]",
        ),
        (
            "<style>.x2 { background: navy }</style><button class=x1>S</button><button class=x2>M</button><button class=x1>L</button>",
            "button \"S\" [ref]\nbutton \"M\" [ref] [selected?]\nbutton \"L\" [ref]",
        ),
        (
            "<style>.primary { background: navy }</style><button>A</button><button>B</button><button class=primary>C</button>",
            "button \"A\" [ref]\nbutton \"B\" [ref]\nbutton \"C\" [ref]",
        ),
        ("<a href=# class='deploy disabled'>Deploy</a>", "link \"Deploy\" [ref] [disabled?]"),
        (
            "<button class='sc-bdVaJa iHZvIS'></button><button class=Bar_close__aZqWx></button><button class='css-qhdmzu ui-root'></button>",
            "button [ref]\nbutton (icon bar close) [ref]\nbutton [ref]",
        ),
    ] {
        assert_eq!(seen(&mut page, html).await, expected, "{html}");
    }
    let rows = "<style>button { opacity: 0 } a { display: none } li:hover * { opacity: 1; display: inline }</style>
        <li>Notes <button onclick='log(1)'>Rename</button> <a href=/a>Quick edit</a></li>";
    assert_eq!(seen(&mut page, rows).await, "listitem \"Notes\"\n  button \"Rename\" [ref] [on hover]");
    let found = page.find("quick", None).await.unwrap().text;
    has(&found, &format!("link \"Quick edit\" [ref={}] [on hover]", ref_of(&found, "Quick edit")));
    page.click_on("Rename").await;
    assert_eq!(page.log().await, "1");

    let mouse =
        "<style>p { display: none } @media (hover: hover) and (pointer: fine) { p { display: block } }</style><p>Mouse";
    assert_eq!(seen(&mut page, mouse).await, "text \"Mouse\"");
}

#[tokio::test]
async fn whatever_can_be_used_has_a_ref_and_a_handle_has_none() {
    let mut page = Page::blank(settings()).await;
    for (html, expected) in [
        ("<div style='height: 30px; overflow: auto'><p>A<p>B</div>", "group (scrolls) [ref]\n"),
        (
            "<div style='height: 99px; overflow: auto'><div style='height: 900px'>A</div></div>",
            "group (scrolls, only partly drawn) [ref]",
        ),
        ("<div role=listbox><p role=option aria-setsize=40>A</div>", "listbox (40 options, only partly drawn) [ref]"),
        (
            "<table role=treegrid><tr tabindex=-1 aria-expanded=false><td>A<td>1</table>",
            "row \"A | 1\" [ref] [collapsed]",
        ),
        ("<div tabindex=0><svg width=900 height=600></svg></div>", "canvas (drawing, 900x600) [ref]"),
        ("<input list=a><datalist id=a><option>Oslo</datalist>", "combobox [ref]\n  option \"Oslo\""),
    ] {
        has(seen(&mut page, html).await, expected);
    }
    assert_eq!(
        seen(&mut page, "A<div onmousedown='' onclick='' style='width: 9px; height: 20px; cursor: col-resize'></div>")
            .await,
        "text \"A\""
    );
    page.show("<svg><line x1=9 x2=200 y1=40 y2=40 stroke=red stroke-width=8 role=button aria-label=Leg onclick='log(1)' /></svg>").await;
    page.click_on("Leg").await;
    assert_eq!(page.log().await, "1");
}

#[tokio::test]
async fn a_reply_holds_the_news_and_no_more() {
    let mut page = Page::blank(settings()).await;
    page.show("<button onclick=\"box.innerText = 'Not saved'; setTimeout(() => box.innerText = '', 900)\">Save</button><p id=box role=status>").await;
    for _ in 0..2 {
        assert_eq!(page.click_on("Save").await, "clicked button \"Save\"\n+ status \"Not saved\" (gone now)");
    }

    page.show("<button onclick='more.hidden = false'>Add</button><div id=more hidden>New<p style='height: 200vh'></p><p><input><p><input></div>").await;
    has(page.click_on("Add").await, "+ text \"New\"\n+ more below: 2 controls");

    page.show("<button onclick=\"className = 'icon-cross'\" class=icon-ring style='padding: 9px'></button>").await;
    has(page.click_on("ring").await, "~ button (icon cross)");

    page.show("<button onclick='bar.innerHTML += \"\"'>Redraw</button><nav id=bar><button onclick='log(1)'>Run</button></nav>").await;
    let (redraw, run) = (ref_of(&page.opened, "Redraw"), ref_of(&page.opened, "Run"));
    for _ in 0..2 {
        assert_eq!(page.click_ref(&redraw).await.unwrap(), "clicked button \"Redraw\"\nnothing changed in view");
    }
    page.click_ref(&run).await.unwrap();
    assert_eq!(page.log().await, "1");

    page.show("<button onclick='far.remove()'>Drop</button><p style='height: 200vh'></p><p id=far>Far").await;
    has(page.click_on("Drop").await, "- 1 line off screen");

    page.show(&format!("{}<p style='margin-top: 100vh'>End", "<p style='position: fixed; top: 0'>Tool</p>".repeat(4)))
        .await;
    assert_eq!(page.scroll(Direction::Down, None).await.unwrap().text, "scrolled down\n+ text \"End\"");

    page.show(&format!("<p>Top{}", "<div style='height: 300px'></div>".repeat(9))).await;
    lacks(&page.opened, "0 controls");
}

#[tokio::test]
async fn a_very_long_paragraph_of_links_is_seen_and_counted() {
    let html = "<p id=all></p><script>all.innerHTML = Array.from({ length: 3000 }, (_, n) => `<a href=/${n}>Link ${n}</a>`).join(' ')</script>";
    let mut page = Page::of(html).await;
    page.js("all.children[1500].scrollIntoView()").await;
    let mut options = tabhand::SnapshotOptions::default();
    options.max_tokens = Some(20_000);
    let view = page.snapshot(&options).await.unwrap().text;
    has(&view, "link \"Link 1500\"");
    lacks(&view, "Link 1400");
    let folded =
        view.lines().filter_map(|line| line.split_once(" controls")?.0.rsplit(' ').next()?.parse::<usize>().ok());
    assert_eq!(folded.sum::<usize>() + view.matches("link \"").count(), 3000, "{view}");
    has(page.find("Link 2999", None).await.unwrap().text, "1 match");
}

#[tokio::test]
async fn the_hooks_leave_functions_their_names() {
    let mut page = Page::of("").await;
    let names = "[fetch, setTimeout, addEventListener, Function.prototype.toString].map((it) => /function (\\w*)/.exec(it)[1]).join()";
    assert_eq!(page.js(names).await, "fetch,setTimeout,addEventListener,toString");
}

#[tokio::test]
async fn explain_names_the_rule_behind_each_line_and_each_missing_one() {
    let mut page = Page::of(
        "<ul><li data-id=7>Ada <button id=edit aria-label=Edit>x</button><li>Ben <button aria-label=Edit>x</button></ul>
        <div id=menu class=shut style=display:none><a id=away href=/a>Away</a></div><p id=clear style=opacity:0>Clear</p>
        <div style='height:20px;overflow:hidden'><p id=far style=margin-top:90px>Far</p></div>
        <p id=white style=color:transparent>White</p><details><summary>More</summary><p id=more>Text</p></details>
        <div id=card style=cursor:pointer>Open</div><span>City</span> <input id=city>",
    )
    .await;
    for (id, parts) in [
        (
            "edit",
            &[
                "line: button \"Edit\" [ref=e1]\n  field:",
                "nameByAriaLabel",
                "\"Ada\", \"x\", \"7\"\n  knownAmongAlike",
            ][..],
        ),
        ("away", &["line: none", "of its ancestor \"div#menu.shut\", notDisplayed", "knownByAddress"]),
        ("clear", &["line: none", "\n  transparent:"]),
        ("far", &["\n  outOfReach:"]),
        ("white", &["\n  textUnseen:"]),
        ("more", &["of its ancestor \"details\", closedDetails"]),
        ("card", &["line: clickable \"Open\"", "pointerCursor", "nameByContent"]),
        ("city", &["name: \"City\"\n  nameByNearText"]),
    ] {
        let told = page.explain(&format!("css=#{id}")).await.unwrap();
        parts.iter().for_each(|part| has(&told, part));
    }
}

#[tokio::test]
async fn text_is_given_as_it_reads() {
    let mut page = Page::blank(settings()).await;
    for (html, lines) in [
        ("<p style='white-space: pre-line'>Flat 4\n<b>12</b> Mill Lane</p>", "text \"Flat 4\"\ntext \"12 Mill Lane\""),
        ("<p><ruby>茶<rt>ちゃ</rt></ruby>を<ruby>飲<rt>の</rt></ruby>む", "text \"茶を飲む (ちゃ の)\""),
        ("<button>Zahlungs&shy;weise&rlm;</button>", "button \"Zahlungsweise\" [ref]"),
        ("<svg><title></title><text y=20>Bergen</text></svg>", "text \"Bergen\""),
        ("<svg aria-label=Rain><text y=20>Bergen</text></svg>", "img \"Rain\"\n  text \"Bergen\""),
        (
            "<div contenteditable>See <b>Monday</b> and <a href=/plan>the plan</a></div>",
            "textbox [ref] = \"See Monday and the plan\"\n  text \"Monday\" (bold)\n  text \"the plan\" (link) = \"/plan\"",
        ),
        ("<input aria-label=Born placeholder=DD.MM.YYYY>", "textbox \"Born\" [ref] (placeholder \"DD.MM.YYYY\")"),
        ("<p style='width: 3000px'>Wide", "text \"Wide\"\nmore (the page is wider than the screen: scroll sideways)"),
    ] {
        assert_eq!(seen(&mut page, html).await, lines, "{html}");
    }
    page.show("<ol reversed><li>Bronze<li>Gold</ol><ol type=I start=4><li>Rent<li value=9>Deposit</ol>").await;
    has(page.read(None, None).await.unwrap(), "2. Bronze\n1. Gold\n\nIV. Rent\nIX. Deposit");
}

#[tokio::test]
async fn a_custom_element_has_the_role_and_state_that_it_gives_itself() {
    let mut page = Page::of(
        "<label for=night>Night</label> <a-switch id=night style='display: inline-block; padding: 9px'></a-switch>
        <script>customElements.define('a-switch', class extends HTMLElement {
          static formAssociated = true;
          own = Object.assign(this.attachInternals(), { role: 'switch', ariaChecked: 'false' });
          connectedCallback() { this.onclick = () => (this.own.ariaChecked = 'true') }
        })</script>",
    )
    .await;
    has(page.click_on("switch \"Night\"").await, "[checked]");
}

#[tokio::test]
async fn a_wait_that_runs_out_says_that_the_page_holds_more() {
    let mut page =
        Page::of("<div style='height: 99px; overflow: hidden'><p style='height: 200px'>Top<p>End</div>").await;
    let mut options = tabhand::WaitOptions::default();
    (options.text, options.timeout) = (Some("End".into()), Some(std::time::Duration::from_millis(1)));
    fails(page.wait(&options).await, tabhand::ErrorKind::Timeout, "does not show in what is drawn");
}

#[tokio::test]
async fn a_pop_over_leaves_its_modal_dialog_in_sight() {
    let mut page = Page::of(
        "<body style='pointer-events: none'><button>Behind</button>
        <div role=dialog aria-label=Save style='position: fixed; inset: 99px; pointer-events: auto'><button>Write</button>
        <div role=dialog style='position: fixed; top: 200px'><p role=option>March</div></div>",
    )
    .await;
    let view = page.view().await;
    for part in ["dialog \"Save\" [modal]", "button \"Write\"", "option \"March\""] {
        has(&view, part);
    }
    lacks(view, "Behind");
}

#[tokio::test]
async fn text_is_seen_by_its_fill_and_its_outline() {
    let mut page = Page::blank(settings()).await;
    page.show(
        "<p style='color: transparent; -webkit-text-stroke: 1px red'>Outlined<p style='-webkit-text-fill-color: transparent'>Clear
        <p style='color: transparent; -webkit-text-fill-color: red'>Filled",
    )
    .await;
    has(page.whole().await, "text \"Outlined\"\ntext \"Filled\"");
}
