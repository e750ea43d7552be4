//! Bundles a test's script with the real libraries that `package.json` lists.

use std::path::Path;
use std::process::Stdio;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

/// A production build of a module that may use JSX, and import packages and their style sheets' text.
pub async fn bundle(source: &str) -> String {
    bundle_with(source, &[]).await
}

/// The same, with more flags for esbuild.
pub async fn bundle_with(source: &str, flags: &[&str]) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut esbuild = Command::new(root.join("node_modules/.bin/esbuild"))
        .args(["--bundle", "--minify", "--loader=jsx", "--jsx=automatic", "--loader:.css=text", "--log-level=error"])
        .args(flags)
        .current_dir(root)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("esbuild starts: scripts/test installs it");
    esbuild.stdin.take().expect("a pipe").write_all(source.as_bytes()).await.expect("esbuild takes the source");
    let output = esbuild.wait_with_output().await.expect("esbuild ends");
    assert!(output.status.success(), "esbuild failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("a bundle is text")
}

/// Serves `/app`, a page with one `<div id=root>` that runs the [`bundle`] of this source.
pub async fn app(source: &str) -> Router {
    const PAGE: &str = "<!doctype html><meta charset=utf-8><div id=root></div><script src=/app.js></script>";
    let script = bundle(source).await;
    Router::new()
        .route("/app", get(async || ([(CONTENT_TYPE, "text/html")], PAGE)))
        .route("/app.js", get(async move || ([(CONTENT_TYPE, "text/javascript; charset=utf-8")], script)))
}
