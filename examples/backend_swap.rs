//! One program on several browsers. Each argument is a profile of the `tabhand.toml` beside this file.
//!
//! `cargo run --example backend_swap -- dev firefox`

use std::path::Path;

use tabhand::{Browser, Config, Reply, Result, SnapshotOptions, Then};

#[tokio::main]
async fn main() -> Result<()> {
    for profile in std::env::args().skip(1) {
        println!("--- {profile}\n{}", run_on(&profile).await?);
    }
    Ok(())
}

/// The profile is all that differs from backend to backend.
pub async fn run_on(profile: &str) -> Result<Reply> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tabhand.toml");
    let browser = Browser::new(&Config::load_from(Some(&file), Some(profile))?)?;
    let page = greet(&browser).await;
    browser.shutdown().await;
    page
}

async fn greet(browser: &Browser) -> Result<Reply> {
    let mut task = browser.task().await?;
    let page =
        task.navigate("data:text/html,<input aria-label=Name oninput=out.innerText=value><h1 id=out></h1>").await?;
    task.type_text(&page.refs[0].reference, "Ada", Then::Stay).await?;
    task.snapshot(&SnapshotOptions::whole_page()).await
}
