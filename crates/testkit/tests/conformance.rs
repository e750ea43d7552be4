//! Runs the conformance suite on the backend that `TABHAND_TEST_BACKEND` names. `TABHAND_TEST_CHECK` narrows it.

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_backend_conforms() {
    let connector = tabhand_testkit::backends::connector().await;
    let part = std::env::var("TABHAND_TEST_CHECK").unwrap_or_default();
    tabhand_backend::conformance::run_matching(&*connector, &part).await;
}
