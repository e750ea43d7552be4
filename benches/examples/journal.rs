//! What the journal adds to a click: two servers, one with it and one without, are clicked in turn.

use tabhand_benches::{click_beside_plain, tabhand_mcp};
use tabhand_testkit::site::Site;

#[tokio::main]
async fn main() {
    let site = Site::start().await;
    let folder = tempfile::tempdir().expect("a folder");
    let page = "<button onclick='count.value++'>Go</button><output id=count>0</output>";
    let [without, with] =
        click_beside_plain(tabhand_mcp().env("TABHAND_JOURNAL_DIR", folder.path()), &site.page(page)).await;
    assert_eq!(folder.path().read_dir().expect("the folder").count(), 1, "one run was kept, and no picture");
    println!("a click: {without:.2} ms without the journal, {with:.2} ms with it, ratio {:.2}", with / without);
}
