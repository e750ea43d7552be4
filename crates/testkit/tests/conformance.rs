//! Runs the conformance suite on every backend, or on the one that `TABHAND_TEST_BACKEND` names.
//! `TABHAND_TEST_CHECK` narrows it to the checks with that in their name.

use tabhand_backend::conformance::run_matching;
use tabhand_testkit::backends::Backend;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn every_backend_conforms() {
    let backends = std::env::var_os("TABHAND_TEST_BACKEND").map_or(Backend::ALL.to_vec(), |_| vec![Backend::chosen()]);
    let mut failed = Vec::new();
    for backend in backends {
        eprintln!("{}:", backend.name());
        let part = std::env::var("TABHAND_TEST_CHECK").unwrap_or_default();
        if tokio::spawn(async move { run_matching(&*backend.connector().await, &part).await }).await.is_err() {
            failed.push(backend);
        }
    }
    assert_eq!(failed, []);
}
