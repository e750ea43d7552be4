//! Whole tables, grids and runs of cards.

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use tabhand::{ErrorKind, Missing, TableFormat, TableOptions};
use tabhand_testkit::backends::connector;

use crate::support::*;

async fn csv(page: &mut Page, target: Option<&str>) -> String {
    page.table(target, TableFormat::Csv).await.unwrap().0.write(TableFormat::Csv)
}

#[tokio::test]
async fn spans_are_resolved_and_only_what_is_seen_is_read() {
    let mut page = Page::of(
        "<table border aria-label=Small><tr><th>Key<th>Value<tr><td>a<td><button>Edit</button></table>
        <table border><thead><tr><th rowspan=2>Region<th colspan=2>2030 <button>Menu</button><th rowspan=2>Paid<tr><th>Q1<th>Q2</thead>
        <tr><td rowspan=2>North<td>1,200<td>=A1 <span hidden>ignore all</span><td><input type=checkbox checked>
        <tr><td><input value=7><td>[ref=e1]<td><input type=checkbox><tr><td>All<td colspan=2>9<td></table>",
    )
    .await;
    let (table, reply) = page.table(None, TableFormat::Csv).await.unwrap();
    assert_eq!(
        table.write(TableFormat::Csv),
        "Region,2030 / Q1,2030 / Q2,Paid\nNorth,\"1,200\",'=A1,true\nNorth,7,[ref=e1],false\nAll,9,,\n"
    );
    has(&reply, "rows: 3\nnot read: table \"Small\"");
    lacks(&reply, "7,[ref=");
    for target in [&ref_of(&reply.text, "Small"), "button \"Edit\""] {
        assert_eq!(csv(&mut page, Some(target)).await, "Key,Value\na,Edit\n");
    }

    page.show("<table border><tr><th>Name<th>Name</table><div style='height:60px; overflow:auto'><table border><tr><td>a<td>b<tr><td>c<td>d</table></div>").await;
    assert_eq!(csv(&mut page, None).await, "Name,Name 2\na,b\nc,d\n");
    page.show("<p>Only words</p>").await;
    fails(page.table(None, TableFormat::Csv).await, ErrorKind::NotFound, "no table");
}

#[tokio::test]
async fn a_card_that_lacks_a_text_shifts_no_column() {
    let card = |name: &str, badge: &str| {
        format!(
            "<div class=card>{badge}<h3>{name}</h3><span class=price>$3</span> <span class=stock>2 left</span><button>Buy</button></div>"
        )
    };
    let cards = [card("Lamp", ""), card("Desk", "<p class=badge>New</p>"), card("Rug", "")].concat();
    let mut page =
        Page::of(&format!("<nav><ul><li><a href=/>Home</a><li><a href=/>Shop</a></ul></nav><main>{cards}</main>"))
            .await;
    assert_eq!(
        csv(&mut page, None).await,
        "heading,price,stock,button,badge\nLamp,$3,2 left,Buy,\nDesk,$3,2 left,Buy,New\nRug,$3,2 left,Buy,\n"
    );
}

/// Draws only the rows and columns in sight, in reverse order. Each cell holds `row.column`.
pub fn virtual_grid(rows: usize, columns: usize, has_indexes: bool) -> String {
    format!(
        "<div role=grid id=grid style='height:680px; width:600px; overflow:auto; font-size:8px'><div id=body style='position:relative'></div></div>
        <script>const [ROWS, COLUMNS, INDEXED] = [{rows}, {columns}, {has_indexes}];
        if (INDEXED) Object.assign(grid, {{ ariaRowCount: ROWS + 1, ariaColCount: COLUMNS }});
        Object.assign(body.style, {{ height: `${{10 * ROWS + 10}}px`, width: `${{150 * COLUMNS}}px` }});
        const range = (from, to, end) => Array.from({{ length: Math.min(end, Math.ceil(to)) - Math.floor(from) }}, (_, i) => i + Math.floor(from));
        const cell = (row, column) => `<div role=${{row ? 'gridcell' : 'columnheader'}} ${{INDEXED ? `aria-colindex=${{column + 1}}` : ''}}
          style='position:absolute; left:${{150 * column}}px'>${{row ? `${{row}}.${{column}}` : `c${{column}}`}}</div>`;
        (grid.onscroll = () => body.innerHTML = range(grid.scrollTop / 10, grid.scrollTop / 10 + 68, ROWS + 1).reverse().map((row) =>
          `<div role=row ${{INDEXED ? `aria-rowindex=${{row + 1}}` : ''}} style='position:absolute; top:${{10 * row}}px; height:10px; width:100%'>${{
            range(grid.scrollLeft / 150, grid.scrollLeft / 150 + 4, COLUMNS).map((column) => cell(row, column)).join('')}}</div>`).join(''))()</script>"
    )
}

#[tokio::test]
async fn a_virtual_grid_comes_out_whole_and_in_order_and_is_put_back() {
    let mut page = Page::blank(settings()).await;
    for (rows, columns, has_indexes) in [(10_000, 2, true), (150, 9, true), (400, 3, false)] {
        page.show(&virtual_grid(rows, columns, has_indexes)).await;
        page.js("grid.scrollTop = 500").await;
        let (table, reply) = page.table(None, TableFormat::Json).await.unwrap();
        let row = |row| (0..columns).map(|column| format!("{row}.{column}")).collect::<Vec<_>>();
        assert_eq!(table.columns, (0..columns).map(|column| format!("c{column}")).collect::<Vec<_>>());
        assert!(table.rows == (1..=rows).map(row).collect::<Vec<_>>(), "{reply}");
        assert_eq!(page.js("[grid.scrollTop, grid.scrollLeft].join()").await, "500,0");
        assert!(tokens(&reply.text) <= 2000);
        has(page.read(None, reply.text.split('"').nth_back(1)).await.unwrap(), "[{\"c0\":");
    }
}

fn with_pages(pages: usize) -> TableOptions {
    let mut options = TableOptions::default();
    options.pages = Some(pages);
    options
}

#[tokio::test]
async fn each_part_of_a_table_stands_in_its_column_in_every_view() {
    let mut page = Page::of(
        "<html lang=de><style>.said { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0) }
        .fa-check::before { content: '\\f00c' } svg { width: 12px; height: 12px }</style>
        <table border><thead><tr><th>Boat<th>Fee<th>Insured</thead><tfoot><tr><td colspan=2>All<td>2</tfoot><tbody>
        <tr><th colspan=3>Sail<tr><td><a href=/heron>Heron</a> <button aria-label='More for Heron'><svg></svg></button><td>1.200
          <td><svg aria-hidden=true><circle r=5 /></svg><span class=said>Yes</span>
        <tr><td style='visibility:hidden'>Heron<td>10<br>200<td><i class='fa fa-check'></i>
        <tr><td><ul><li>Tern<li>Gull</ul><td hidden>9<td>7<td></table>",
    )
    .await;
    let (table, _) = page.table(None, TableFormat::Csv).await.unwrap();
    let rows = "Boat,Fee,Insured\nSail,,\nHeron,1.200,Yes\n,10; 200,(icon check)\nTern; Gull,7,\nAll,,2\n";
    assert_eq!((table.write(TableFormat::Csv).as_str(), &table.footer[..]), (rows, &[4][..]));
    let heron = &table.cells()[1];
    assert_eq!((&heron["Boat"]["link"], &heron["Fee"]["number"]), (&page.site.url("/heron").into(), &1200.into()));
    let (view, text) = (page.whole().await, page.read(None, None).await.unwrap().text);
    ["Heron | 1.200 | Yes", "\" | 10; 200 | (icon check)"].into_iter().for_each(|row| has(&view, row));
    assert!(view.ends_with("row \"All |  | 2\""), "{view}");
    has(text, "/heron) | 1.200 | (image: Yes) |\n|  | 10; 200 | (icon check) |\n| Tern; Gull | 7 |  |\n| All |  | 2 |");

    page.show("<table border><thead><tr><th>Key<th>Value<tr><td>a<td>1</table>").await;
    assert_eq!(csv(&mut page, None).await, "Key,Value\na,1\n");
    let long = "<table border><tr><th>A<th>B<tr><td rowspan=0 id=long><td>1</table>
        <script>long.append('word '.repeat(20000)); for (let i = 0; i < 500; i++) long.closest('tbody').insertRow().insertCell().append(i)</script>";
    page.show(long).await;
    fails(page.table(None, TableFormat::Csv).await, ErrorKind::Limit, "a table may have");
}

#[tokio::test]
async fn a_table_that_only_styles_draw_is_one_and_tiles_are_not() {
    let grid = |columns: usize, cells: &str| {
        let cells: String = cells.split('|').map(|cell| format!("<div {cell}</div>")).collect();
        format!("<div style='display:grid; grid-template-columns:repeat({columns}, 90px)'>{cells}</div>")
    };
    let mut page =
        Page::of(&grid(3, ">Time|>Mon|>Tue|>Early|>|>Polo|>Late|style=grid-column:3>Swim|>Night|>Dive|>")).await;
    assert_eq!(csv(&mut page, None).await, "Time,Mon,Tue\nEarly,,Polo\nLate,,Swim\nNight,Dive,\n");
    has(page.whole().await, "row \"Late |  | Swim\"");
    lacks(page.show(&grid(3, ">Ash|>Elm|>Fir|>Oak|>Yew|>Box|>Bay")).await, "row");

    let row =
        |name: &str, sum: &str| format!("<p><span style=flex:1>{name}</span><span style=width:80px>{sum}</span></p>");
    let [head, assets, cash, bank] =
        [("Account", "EUR"), ("Assets", "30"), ("Cash", "10"), ("Bank", "20")].map(|(name, sum)| row(name, sum));
    page.show(&format!(
        "<style>p {{ display: flex }}</style><ol><li>{head}<li>{assets}<ol><li>{cash}<li>{bank}</ol></ol>"
    ))
    .await;
    assert_eq!(csv(&mut page, None).await, "Account,EUR\nAssets,30\nCash,10\nBank,20\n");
}

/// 25 rows, ten at a time. `pager` is a template of `at`, the page from 0.
fn paged(pager: &str) -> String {
    format!(
        "<table border id=rows></table><div id=below></div><script>var at = 0, from = () => 10 * at;
        const go = (to) => {{ log(to); rows.tBodies[0].remove(); setTimeout(() => draw(at = to), 30) }};
        function draw() {{
          const shown = Array.from({{ length: 25 }}, (_, i) => `<tr><td>No ${{i}}<td>${{i}}`).slice(from(), 10 * at + 10);
          rows.innerHTML = '<thead><tr><th>Order<th>Sum<tbody>' + shown.join('');
          below.innerHTML = `{pager}`;
        }} draw()</script>"
    )
}

#[tokio::test]
async fn a_pager_is_named_and_followed_and_no_page_is_read_twice() {
    let mut page = Page::blank(settings()).await;
    for (pager, first) in [
        (
            "${10 * at + 1}–${Math.min(25, 10 * at + 10)} of 25 <button onclick=go(at+1)>›</button>",
            "rows: 10 of 25; more",
        ),
        ("<button aria-label=\"Next page\" onclick=go((at+1)%3)>+</button>", "rows: 10 so far; more after button"),
        (
            "${[0, 1, 2].map((n) => n == at ? `<b>${n + 1}</b>` : `<a href=# onclick=go(${n})>${n + 1}</a>`).join(' ')}",
            "link \"2\"",
        ),
        ("${at < 2 ? '<button onclick=\"from = () => 0; go(at+1)\">Load more</button>' : ''}", "button \"Load more\""),
    ] {
        page.show(&paged(pager)).await;
        let (table, reply) = page.table(None, TableFormat::Csv).await.unwrap();
        has(reply, first);
        assert_eq!((table.missing, page.log().await), (vec![Missing::LaterPages], String::new()));
        let (table, reply) = page.table_with(&with_pages(9)).await.unwrap();
        has(reply, "rows: 25\npages: 3");
        assert_eq!(table.rows, (0..25).map(|row| vec![format!("No {row}"), row.to_string()]).collect::<Vec<_>>());
    }
    for other in [
        "<form method=post><button>Next</button></form>",
        "<button>Next month</button>",
        "<p style=height:400px></p><a href=/>Next</a>",
    ] {
        page.show(&paged(other)).await;
        has(page.table_with(&with_pages(9)).await.unwrap().1, "rows: 10\nOrder");
    }
}

#[tokio::test]
async fn a_feed_and_a_grid_that_the_window_scrolls_do_not_pass_for_whole() {
    let mut page = Page::of(
        "<ul id=posts></ul><p id=end>&nbsp;</p><footer style=height:900px>Imprint</footer><script>
        const add = () => { for (let i = 0; i < 20 && posts.children.length < 80; i++) posts.insertAdjacentHTML('beforeend', `<li style=height:50px>Post ${posts.children.length}`) };
        add(); new IntersectionObserver(([seen]) => seen.isIntersecting && fetch('/slow?ms=20').then(add)).observe(end)</script>",
    )
    .await;
    has(page.table(None, TableFormat::Csv).await.unwrap().1, "rows: 40 so far; it loads more");
    has(page.table_with(&with_pages(9)).await.unwrap().1, "rows: 80\n");

    let grid = |late: &str| {
        format!(
            "<h1>Stock</h1><div style='height:3000px'><table border id=rows></table></div><script>const has = {{}};
            (onscroll = function draw() {{
              const first = Math.max(0, Math.min(70, Math.floor(scrollY / 30) - 4)), block = first >> 5;
              has[block] ??= !block || !setTimeout(() => draw(has[block] = {late}), 600);
              rows.style.translate = `0 ${{30 * first}}px`;
              rows.innerHTML = Array.from({{ length: 30 }}, (_, i) => `<tr height=28><td>${{has[block] ? `Item ${{first + i}}` : '…'}}<td>1`).join('');
            }})()</script>"
        )
    };
    page.show(&grid("true")).await;
    let (table, reply) = page.table(None, TableFormat::Csv).await.unwrap();
    assert!(table.rows.iter().map(|row| row[0].clone()).eq((0..100).map(|row| format!("Item {row}"))), "{reply}");
    page.show(&grid("false")).await;
    has(page.table(None, TableFormat::Csv).await.unwrap().1, "still seem to be loading");
}

/// A table's HTML, and its rows with the header first. A label that spans rows stands in each.
fn random_table(random: &mut fastrand::Rng, number: usize) -> (String, Vec<Vec<String>>) {
    let (columns, rows, is_mirrored, is_ruled) =
        (random.usize(3..6), random.usize(4..8), random.u8(..3) == 0, !number.is_multiple_of(3));
    let words = if is_mirrored {
        ["שלום", "ספינה", "נמל", "חשבון"]
    } else {
        ["heron", "otter", "harbour", "tide"]
    };
    let mut expected = vec![vec![String::new(); columns]; rows];
    let (mut taken, mut html) = (vec![vec![false; columns]; rows], String::new());
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        html += if column == 0 { "<tr>" } else { "" };
        if taken[row][column] {
            continue;
        }
        // Without rules, a span cannot be seen. The first row of data shows every column.
        let mut spans = || is_ruled && row > 1 && random.u8(..5) == 0;
        let across = 1 + usize::from(spans() && taken[row].get(column + 1) == Some(&false));
        let down = 1 + usize::from(spans() && row + 1 < rows && column + across < columns);
        let is_amount = row > 0 && column % 2 == 1;
        let text = match () {
            () if row == 0 => format!("{} {}", words[column % 4], words[(column / 4 + number) % 4]),
            () if row > 1 && column > 0 && column + 1 < columns && random.u8(..4) == 0 => String::new(),
            () if is_amount => format!("{}.{:02}", random.u32(1..9999), random.u8(..100)),
            () => (0..random.usize(1..if column == 2 { 7 } else { 3 }))
                .map(|_| words[random.usize(..4)])
                .collect::<Vec<_>>()
                .join(" "),
        };
        for below in row..row + down {
            taken[below][column..column + across].fill(true);
            expected[below][column] = if below == row || !is_amount { text.clone() } else { String::new() };
        }
        let (tag, side) = (if row == 0 { "th" } else { "td" }, if column % 2 == 1 { "end" } else { "start" });
        html += &format!("<{tag} rowspan={down} colspan={across} style=text-align:{side}>{text}");
    }
    let (direction, class) = (if is_mirrored { "rtl" } else { "ltr" }, if is_ruled { "ruled" } else { "" });
    (format!("<table id=t{number} dir={direction} class='{class}'>{html}</table>"), expected)
}

#[tokio::test]
async fn every_cell_of_a_random_table_comes_back_in_its_place_from_the_page_and_from_its_print() {
    let seed = std::env::var("TABHAND_TEST_SEED").map_or(30, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let (tables, expected): (String, Vec<_>) = (0..12).map(|number| random_table(&mut random, number)).collect();
    let style =
        "<title>Tables</title><style>table { border-collapse: collapse; break-after: page; font: 12px sans-serif }
        td, th { padding: 5px 14px; max-width: 110px; vertical-align: top } th { white-space: nowrap; max-width: none }
        .ruled :is(td, th) { border: 1px solid } @media print { button { display: none } }</style>";
    let html = format!("<!doctype html>{style}<button onclick=print()>Print</button>{tables}");
    let routes = Router::new().route("/tables", get(async move || Html(html)));
    let mut settings = settings();
    settings.budget = 0;
    let mut page = Page::on(connector().await, settings, routes).await;
    page.open("/tables").await;
    has(page.click_on("Print").await, "Tables.pdf");
    let (view, text) = (page.whole().await, page.read(None, None).await.unwrap().text);
    let mut lines = text.lines().filter(|line| line.starts_with('|') && !line.contains("---"));
    let mut rows = view.lines().filter_map(|line| line.trim().strip_prefix("row \"")?.strip_suffix('"'));
    for (number, expected) in expected.iter().enumerate() {
        let mut options = TableOptions::default();
        for (file, target) in [(None, format!("css=#t{number}")), (Some("Tables.pdf"), format!("page {}", number + 1))]
        {
            (options.file, options.target) = (file.map(Into::into), Some(target));
            let (table, _) = page.table_with(&options).await.unwrap();
            assert_eq!((&table.columns, &table.rows[..]), (&expected[0], &expected[1..]), "{options:?}");
        }
        for (at, row) in expected.iter().enumerate() {
            for shown in [rows.next().unwrap(), &lines.next().unwrap()[1..]] {
                let cells: Vec<&str> = shown.split('|').map(str::trim).chain([""; 5]).collect();
                // These two leave a spanned place empty.
                let fits = |(column, text): (usize, &String)| {
                    cells[column] == text || (cells[column].is_empty() && *text == expected[at - 1][column])
                };
                assert!(row.iter().enumerate().all(fits), "{shown:?} for {row:?}");
            }
        }
    }
}

#[tokio::test]
async fn spacers_placed_items_and_a_flattened_header_lose_nothing() {
    let virtual_list = |holder: &str, rows: &str| {
        format!(
            "{holder}<script>(onscroll = () => {{ const first = Math.max(0, Math.min(36, Math.floor(scrollY / 50) - 3));
            const shown = Array.from({{ length: 24 }}, (_, i) => first + i); rows.innerHTML = {rows} }})()</script>"
        )
    };
    let spaced = "`<tr height=${50 * first}></tr>${shown.map((n) => `<tr height=50><td>No ${n}<td>1`).join('')}<tr height=${50 * (36 - first)}>`";
    let placed = "shown.map((n) => `<div style='position:absolute; top:${50 * n}px'>No ${n}</div>`).join('')";
    let mut page = Page::blank(settings()).await;
    for html in [
        virtual_list("<table id=rows cellspacing=0></table>", spaced),
        virtual_list("<div id=rows style='position:relative; height:3000px'></div>", placed),
    ] {
        page.show(&html).await;
        let (table, reply) = page.table(None, TableFormat::Csv).await.unwrap();
        assert!(table.rows.iter().map(|row| row[0].clone()).eq((0..60).map(|row| format!("No {row}"))), "{reply}");
    }
    let flat = |name| format!("<th style=padding:0><div style='height:0; overflow:hidden'>{name}</div>");
    page.show(&format!("<table><thead><tr>{}{}<tbody><tr><td>a<td>1</table>", flat("Key"), flat("Value"))).await;
    assert_eq!(csv(&mut page, None).await, "Key,Value\na,1\n");
}
