//! Runs the conformance suite on every backend. `TABHAND_TEST_CHECK` narrows it to the checks with that in their name.

use tabhand_testkit::backends::Backend;

async fn conform(backend: Backend) {
    let part = std::env::var("TABHAND_TEST_CHECK").unwrap_or_default();
    tabhand_backend::conformance::run_matching(&*backend.connector().await, &part).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn cdp_conforms() {
    conform(Backend::Cdp).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn cloud_conforms() {
    conform(Backend::Cloud).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn webdriver_chromium_conforms() {
    conform(Backend::WebDriverChromium).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn webdriver_firefox_conforms() {
    conform(Backend::WebDriverFirefox).await;
}
