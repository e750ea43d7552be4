//! The programs in the user docs of afc78c1, word for word, each with what it needs around it.

use std::path::Path;

use serde_json::json;
use tabhand::check::{StableOptions, stable_text};
use tabhand::tools::{Effect, Kind, Parameter};
use tabhand::{Browser, Config, Dialect, ErrorKind, Secret, Then, Toolset, UrlPolicy};
use tabhand_testkit::site::Site;

use super::{file, shop};
use crate::support::{BINARY, Home, assert_has, browser, call, installed, node, succeeded};

#[tokio::test]
async fn the_first_program() -> tabhand::Result<()> {
    let browser = tabhand::Browser::new(&tabhand::Config::load()?)?;
    let mut task = browser.task().await?;
    let page = task.navigate("data:text/html,<button onclick='this.append(`d`)'>Save</button>").await?;
    let change = task.click(&page.refs[0].reference, &Default::default()).await?;
    assert!(change.text.contains(r#"button "Saved""#));
    browser.shutdown().await;
    Ok(())
}

#[tokio::test]
async fn settings_and_a_tool_of_the_programs_own_in_an_agent_loop() -> tabhand::Result<()> {
    let password = String::from("open sesame");
    let mut builder = Browser::builder(&Config::default())?;
    builder.settings.secrets.push(Secret::new("password", &password, &["https://shop.example"])?);
    builder.settings.policy = UrlPolicy::new(&["shop.example"], &["shop.example/admin"])?;
    builder.registry.max_tasks = 8;
    const PARAMETERS: &[Parameter] = &[Parameter::required("sku", Kind::Text, "The article's number")];

    let mut tools = Toolset::only(&["navigate", "snapshot", "click"])?;
    tools.add("open_article", "Open an article's page.", PARAMETERS, Effect::Moves, |task, arguments| {
        Box::pin(async move {
            task.navigate("https://shop.example/search").await?;
            Ok(task.type_text("searchbox", arguments.text("sku"), Then::Submit).await?.into())
        })
    })?;
    builder.registry.tools = tools;
    let browser = builder.build()?;

    let lists = [Dialect::OpenAi, Dialect::OpenAiResponses, Dialect::Anthropic, Dialect::Gemini];
    lists.into_iter().for_each(|it| assert_has(browser.registry().tools().schemas(it), "open_article"));
    let error = browser.registry().dispatch("open_article", json!({}), "ada").await.unwrap_err();
    assert_eq!(serde_json::to_value(&error).unwrap()["kind"], "argument");
    let refused = browser.registry().dispatch("navigate", json!({"url": "127.0.0.1"}), "ada").await.unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::Forbidden);
    let output = browser.registry().dispatch("snapshot", json!({}), "ada").await?;
    assert!(output.picture.is_none());
    assert_eq!(serde_json::to_value(&output).unwrap()["reply"]["text"], output.to_string());
    browser.registry().close_task("ada").await;
    browser.shutdown().await;
    Ok(())
}

#[tokio::test]
async fn stable_text_a_recording_and_a_script() -> tabhand::Result<()> {
    let (site, browser) = (shop("", "").await, browser(&[]));
    let mut task = browser.task().await?;
    task.start_recording(None)?;
    task.navigate(&site.url("/shop")).await?;
    let options = StableOptions::default().mask("Updated {date}")?.ignore("css=.advert")?;
    assert_has(stable_text(&mut task, &options).await?, "Updated {date}");
    assert_has(task.stop_recording().unwrap(), "open \"${base}/shop\"");

    let site = Site::start().await;
    let table = |total| format!("<table><tr><th>Item<th>Total<tr><td>Lamp<td>{total}<tr><td>Desk<td>1</table>");
    let first = site.page(&format!("{}<a href='{}'>Next</a>", table(20), site.page(&table(300))));
    call(browser.registry(), "navigate", json!({"url": first})).await;
    let output = browser.registry().dispatch("script", json!({"code": program("script")}), "").await?;
    assert_eq!(output.data, Some(json!(322)));
    browser.shutdown().await;
    Ok(())
}

fn program(name: &str) -> String {
    std::fs::read_to_string(file(&format!("afc78c1/{name}.txt"))).unwrap()
}

#[tokio::test]
async fn python_and_typescript() {
    let (home, clients) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../clients"));
    let mut python = home.command(installed("clients/bin/python"));
    let code = program("python").replace("Browser()", "Browser(program=__import__('sys').argv[1])");
    python.args(["-B", "-c", &code, BINARY]).env("PYTHONPATH", clients.join("python"));
    assert_has(succeeded(python.output().await.unwrap()), "desk lamp");

    // Node 22 has no `await using`.
    let compile = "require('esbuild').transformSync(process.argv[1], { loader: 'ts', target: 'es2022' }).code";
    let code = program("typescript").replace("start()", "start({ program: process.argv[1] })");
    let run = async |words: &[&str]| {
        succeeded(home.command(node()).current_dir(clients.join("typescript")).args(words).output().await.unwrap())
    };
    let code = run(&["-p", compile, &code]).await;
    assert_has(run(&["--input-type=module", "-e", &code, BINARY]).await, "desk lamp");
}
