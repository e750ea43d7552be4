//! `browser_read` on articles, and the files that a task downloads.

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use tabhand::{ErrorKind, ReadOptions, Secret, TableFormat, TableOptions};
use tabhand_testkit::backends::connector;
use tabhand_testkit::pdf;

use crate::support::*;

const LOCKED: &[u8] = include_bytes!("../../../../fixtures/locked.pdf");
const PASSWORD: &str = "plum-otter-41";

#[tokio::test]
async fn an_article_is_read_without_what_stands_around_it_and_says_so() {
    let prose = "<p>The tide comes in twice a day, and the harbour master opens the lock an hour before.</p>".repeat(5);
    let around = "<header><a href=/>Harbour News</a><nav><a href=/a>Weather</a> <a href=/b>Boats</a></nav></header>";
    let mut page = Page::of(&format!(
        "{around}<h1>The lock</h1><p role=alert>Closed today</p><div><div>{prose}<pre>open 06:00</pre>
        <div class=share-bar>Tell a friend</div><ul><li>Bring a rope</ul></div>
        <aside><p>Our other stories are about gulls, and how to keep them from your lunch on the quay.</aside></div>
        <footer>Imprint</footer>"
    ))
    .await;
    let article = page.read(None, None).await.unwrap().text;
    ["only the article; full: true", "# The lock", "Closed today", "open 06:00", "- Bring a rope"]
        .into_iter()
        .for_each(|it| has(&article, it));
    let mut options = ReadOptions::default();
    options.full = true;
    let whole = page.read_with(&options).await.unwrap().text;
    for part in ["Weather", "Tell a friend", "gulls", "Imprint"] {
        lacks(&article, part);
        has(&whole, part);
    }
    // What a shop's page says beside its description is the point of it.
    page.show(&format!("{around}<main><h1>Rope</h1><p>$12</p><button>Add to cart</button><input type=number value=1><div>{prose}</div></main>")).await;
    has(page.read(None, None).await.unwrap(), "$12");
    page.show(&format!("{around}<h1>Thread</h1>{}", format!("<article>{prose}</article>").repeat(3))).await;
    lacks(page.read(None, None).await.unwrap(), "only the article");
    page.show(&format!("{around}<p>Your order has left.</p>")).await;
    lacks(page.read(None, None).await.unwrap(), "only the article");
}

fn statement() -> Vec<u8> {
    let row = |y: usize, cells: [&str; 3]| {
        let cell = |(x, text): (usize, &str)| format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET ");
        [50, 200, 300].into_iter().zip(cells).map(cell).collect::<String>()
    };
    let first = row(700, ["Item", "Out", "In"]) + &row(680, ["Rent", "500.00", ""]) + &row(660, ["Pay", "", "900.00"]);
    let second =
        row(700, ["Refund", "", "20.00"]) + &row(680, ["Gift", "", "5.00"]) + &row(400, ["See our terms", "", ""]);
    let link = "/Annots [<< /Subtype /Link /Rect [86 395 120 410] /A << /S /URI /URI (https://bank.test/terms) >> >>] /Contents";
    String::from_utf8(pdf::with_contents(&[first, second])).unwrap().replace("/Contents", link).into()
}

fn file(name: &str) -> Vec<u8> {
    match name {
        "fees.csv" => b"Harbour fees;\r\nTown;Fee\r\nK\xf6ln;1.200,50\r\nM\xfcnster;3.400\r\n".into(),
        "keys.json" => {
            format!(r#"[{{"user": "ada", "note": "{PASSWORD}", "access_token": "tok_9f8e7d6c5b4a"}}]"#).into()
        }
        "bank.pdf" => statement(),
        "pay.pdf" => LOCKED.into(),
        _ => b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01".into(),
    }
}

async fn site_with_files() -> Page {
    let saved = async |Path(name): Path<String>| ([("content-disposition", "attachment")], file(&name));
    let shown = async |Path(name): Path<String>| ([("content-type", "application/pdf")], file(&name));
    let routes = Router::new().route("/get/{name}", get(saved)).route("/show/{name}", get(shown));
    let site = tabhand_testkit::site::Site::with(routes).await;
    let mut settings = settings();
    settings.secrets = vec![Secret::new("pay", PASSWORD, &[site.url("")]).unwrap()];
    Page { task: tabhand::Task::new(connector().await, settings), site, opened: String::new() }
}

fn reading(file: Option<&str>, password: Option<&str>) -> ReadOptions {
    let mut options = ReadOptions::default();
    (options.file, options.password) = (file.map(Into::into), password.map(Into::into));
    options
}

fn table_of(file: &str) -> TableOptions {
    let mut options = TableOptions::default();
    options.file = Some(file.into());
    options
}

const STATEMENT: &str = "Item,Out,In\nRent,500.00,\nPay,,900.00\nRefund,,20.00\nGift,,5.00\n";

#[tokio::test]
async fn a_tasks_own_downloads_are_read_and_no_other_file() {
    let mut page = site_with_files().await;
    let names = ["fees.csv", "keys.json", "bank.pdf", "pay.pdf", "logo.png"];
    page.show(&names.map(|name| format!("<p><a download href=/get/{name}>{name}</a>")).concat()).await;
    let mut paths = Vec::new();
    for name in names {
        paths.extend(page.click(&format!("link \"{name}\""), &Default::default()).await.unwrap().downloads);
    }
    let (fees, reply) = page.table_with(&table_of("fees.csv")).await.unwrap();
    has(reply, "before its rows: \"Harbour fees\"\nTown,Fee\nKöln,\"1.200,50\"\nMünster,3.400");
    assert_eq!(fees.cells()[1]["Fee"]["number"], 3400);
    has(page.read_with(&reading(paths[0].to_str(), None)).await.unwrap(), "```\nHarbour fees;\nTown;Fee\n");
    has(page.table_with(&table_of("bank.pdf")).await.unwrap().1, STATEMENT.trim());
    has(page.read_with(&reading(Some("bank.pdf"), None)).await.unwrap(), "See our [terms](https://bank.test/terms)");
    fails(page.read_with(&reading(Some("logo.png"), None)).await, ErrorKind::File, "no text, CSV");

    fails(page.table_with(&table_of("pay.pdf")).await, ErrorKind::Argument, "needs a password");
    has(page.read_with(&reading(Some("pay.pdf"), Some("{{pay}}"))).await.unwrap(), "| May | 2,400.00 |");
    has(page.table_with(&table_of("pay.pdf")).await.unwrap().1, "May,\"2,400.00\"");

    page.task.navigate(&page.site.other_url("/login.html")).await.unwrap();
    has(page.table_with(&table_of("keys.json")).await.unwrap().1, "ada,{{pay}},***");
    let text = page.read_with(&reading(Some("keys.json"), None)).await.unwrap();
    [PASSWORD, "tok_9f"].into_iter().for_each(|hidden| lacks(&text, hidden));

    let beside = paths[0].with_file_name("other.csv");
    std::fs::write(&beside, "a,b").unwrap();
    for name in ["other.csv", beside.to_str().unwrap(), "../fees.csv", "Cargo.toml"] {
        fails(page.read_with(&reading(Some(name), None)).await, ErrorKind::NotFound, "none of this task's downloads");
    }
    std::fs::remove_file(&paths[0]).and_then(|()| std::os::unix::fs::symlink(&beside, &paths[0])).unwrap();
    fails(page.table_with(&table_of("fees.csv")).await, ErrorKind::File, "Download it again");
    std::fs::File::create(&paths[1]).and_then(|file| file.set_len(60 << 20)).unwrap();
    fails(page.table_with(&table_of("keys.json")).await, ErrorKind::Limit, "over 50 MB");
}

#[tokio::test]
async fn a_pdf_in_a_tab_gives_its_tables_and_links_and_opens_with_its_password() {
    let mut page = site_with_files().await;
    page.open("/show/bank.pdf").await;
    assert_eq!(page.table(None, TableFormat::Csv).await.unwrap().0.write(TableFormat::Csv), STATEMENT);
    has(page.read(None, None).await.unwrap(), "[terms](https://bank.test/terms)");

    has(page.open("/show/pay.pdf").await, "it needs a password");
    fails(page.read_with(&reading(None, Some("a \"guess\""))).await, ErrorKind::Argument, "not the PDF's password");
    let opened = page.read_with(&reading(None, Some("{{pay}}"))).await.unwrap();
    has(&opened, "| May | 2,400.00 |");
    lacks(opened, "needs a password");
    has(page.view().await, "May | 2,400.00");
}
