//! What checking 200 pages costs, beside only opening them in the same way: each in a task of its own, four at once.

use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;
use futures_util::{StreamExt, stream};
use tabhand::check::{Baselines, CheckOptions, Suite, Variables, Verdict};
use tabhand::{Browser, Config};
use tabhand_benches::timed;
use tabhand_testkit::site::Site;

/// Unless the first argument gives another number.
const PAGES: usize = 200;
/// Opening and checking take turns, so that a change in the machine's load meets both.
const BATCH: usize = 20;

/// 120 controls, most of them below the screen.
async fn page(Path(page): Path<usize>) -> Html<String> {
    let links: String = (0..20).map(|link| format!("<a href=/page/{link}>Section {link}</a> ")).collect();
    let row = |row| format!("<tr><td><a href=/order/{page}/{row}>Order {row}</a><td>{row}.50<td><button>Edit</button>");
    Html(format!("<title>Page {page}</title><nav>{links}</nav><table>{}</table>", (0..50).map(row).collect::<String>()))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> tabhand::Result<()> {
    let site = Site::with(axum::Router::new().route("/page/{page}", get(page))).await;
    let (browser, folder) = (Browser::new(&Config::load()?)?, tempfile::tempdir().expect("a folder"));
    let pages = std::env::args().nth(1).map_or(PAGES, |pages| pages.parse().expect("a number of pages"));
    let urls: Vec<_> = (0..pages).map(|page| site.url(&format!("/page/{page}"))).collect();
    let mut options = CheckOptions::default();
    options.baselines = Baselines::AddMissing;
    let open = async |url: &String| {
        let mut task = browser.task().await.expect("a task");
        task.navigate(url).await.expect("the page opens");
        task.close().await.expect("the task closes");
    };
    let (mut opening, mut checking) = (0.0, 0.0);
    for batch in urls.chunks(BATCH) {
        let suite = Suite::of(batch, &Variables::new())?.with_baselines(folder.path());
        suite.check(|| browser.task(), &options).await?;
        opening += timed(stream::iter(batch).for_each_concurrent(options.jobs, open)).await.1;
        let (report, time) = timed(suite.check(|| browser.task(), &options)).await;
        assert!(report?.results.iter().all(|result| result.verdict == Verdict::Same));
        checking += time;
    }
    println!("{pages} pages: opened in {opening:.0} ms, checked in {checking:.0} ms, ratio {:.2}", checking / opening);
    browser.shutdown().await;
    Ok(())
}
