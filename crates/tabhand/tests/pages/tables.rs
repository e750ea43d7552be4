//! Whole tables, grids and runs of cards.

use tabhand::{ErrorKind, TableFormat};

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
