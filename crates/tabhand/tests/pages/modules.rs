//! The page script's own tests, from `crates/core/page/tests`, each file in a new document.

use std::path::{Path, PathBuf};

use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Router, extract};
use serde_json::json;
use tabhand_testkit::backends::Backend;

use crate::support::*;

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/page").join(path)
}

async fn pass(backend: Backend) {
    let module = async |extract::Path(path): extract::Path<String>| {
        ([(CONTENT_TYPE, "text/javascript")], std::fs::read_to_string(source(&path)).unwrap())
    };
    let connector = backend.shared().await;
    let mut page = Page::on(connector.clone(), settings(), Router::new().route("/page/{*path}", get(module))).await;
    let files =
        std::fs::read_dir(source("tests")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut failures = Vec::new();
    for file in files.filter(|file| file.ends_with(".test.js")) {
        page.show("<body>").await;
        let run =
            format!("import('/page/tests/{file}').then(() => import('/page/tests/harness.js')).then(it => it.run())");
        let outcome = page.js(&run).await;
        assert_ne!(outcome["count"], json!(0), "{file} has no test");
        failures.extend(
            outcome["failures"].as_array().unwrap().iter().map(|it| format!("{file}: {}", it.as_str().unwrap())),
        );
    }
    page.close().await.unwrap();
    connector.shutdown().await;
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[tokio::test]
async fn on_chromium() {
    pass(Backend::Cdp).await;
}

#[tokio::test]
async fn on_firefox() {
    pass(Backend::WebDriverFirefox).await;
}
