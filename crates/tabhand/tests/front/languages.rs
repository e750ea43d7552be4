//! Runs the tests of the Python and TypeScript clients against this build.

use std::path::{Path, PathBuf};

use crate::support::{BINARY, Home, assert_has, installed, node, succeeded};

fn folder(language: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../clients").join(language)
}

#[tokio::test]
async fn python() {
    pytest(folder("python/tests")).await;
}

#[tokio::test]
async fn python_against_tenants_stores_and_replicas() {
    pytest(folder("../deploy/tests")).await;
}

#[tokio::test]
async fn the_agents_the_readme_and_the_tutorial() {
    pytest(folder("../examples/tests")).await;
}

async fn pytest(tests: PathBuf) {
    let (home, paths) = (Home::new(), ["python", "python/tests", "../deploy"].map(folder));
    let mut pytest = home.command(installed("clients/bin/python"));
    pytest.args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]).arg(tests);
    let programs = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    let output = pytest
        .env("PATH", std::env::join_paths([installed("bin")].into_iter().chain(programs)).unwrap())
        .env("PYTHONPATH", std::env::join_paths(paths).unwrap())
        .env("TABHAND_TEST_PROGRAM", BINARY)
        .output()
        .await;
    assert_has(succeeded(output.expect("Python; see scripts/test")), " passed");
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn typescript() {
    let (home, tests) = (Home::new(), folder("typescript/tests"));
    let mut node = home.command(node());
    node.arg("--test")
        .args(["client", "frameworks", "remote", "toolsets"].map(|name| tests.join(format!("{name}.test.mjs"))));
    let output = node.env("TABHAND_TEST_PROGRAM", BINARY).output().await;
    assert_has(succeeded(output.expect("Node; see scripts/test")), "the Vercel AI SDK");
    home.assert_nothing_runs().await;
}
