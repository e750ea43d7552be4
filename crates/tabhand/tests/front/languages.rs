//! Runs the tests of the Python and TypeScript clients against this build.

use std::path::{Path, PathBuf};

use crate::support::{BINARY, Home, assert_has, installed, node, succeeded};

fn folder(language: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../clients").join(language)
}

#[tokio::test]
async fn python() {
    let (home, folder) = (Home::new(), folder("python"));
    let mut pytest = home.command(installed("clients/bin/python"));
    pytest.args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]).arg(folder.join("tests"));
    let output = pytest.env("PYTHONPATH", &folder).env("TABHAND_TEST_PROGRAM", BINARY).output().await;
    assert_has(succeeded(output.expect("Python; see scripts/test")), " passed");
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn typescript() {
    let (home, tests) = (Home::new(), folder("typescript/tests"));
    let mut node = home.command(node());
    node.arg("--test").args(["client.test.mjs", "frameworks.test.mjs"].map(|file| tests.join(file)));
    let output = node.env("TABHAND_TEST_PROGRAM", BINARY).output().await;
    assert_has(succeeded(output.expect("Node; see scripts/test")), "the Vercel AI SDK");
    home.assert_nothing_runs().await;
}
