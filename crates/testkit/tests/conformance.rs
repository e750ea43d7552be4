//! Runs the conformance suite on every backend. `TABHAND_TEST_CHECK` narrows it to the checks with that in their name.

use tabhand_backend::conformance::run_matching;
use tabhand_testkit::backends::Backend;

macro_rules! conforms {
    ($($name:ident: $backend:ident,)*) => {$(
        #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
        async fn $name() {
            let part = std::env::var("TABHAND_TEST_CHECK").unwrap_or_default();
            run_matching(&*Backend::$backend.connector().await, &part).await;
        }
    )*};
}

conforms! {
    cdp: Cdp,
    classic_chromium: ClassicChromium,
    cloud: Cloud,
    bidi_chromium: WebDriverChromium,
    bidi_firefox: WebDriverFirefox,
    webkit: WebKit,
}
