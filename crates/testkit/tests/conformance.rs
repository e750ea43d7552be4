//! Runs the conformance suite on every backend. `TABHAND_TEST_CHECK` narrows it to the checks with that in their name.
//!
//! A quick run has all checks on one backend of each protocol. The others run the group in which they differ most.

use tabhand_backend::conformance::run_matching;
use tabhand_testkit::backends::Backend;
use tabhand_testkit::quick_or_thorough;

macro_rules! conforms {
    ($($name:ident: $backend:ident $quick:literal,)*) => {$(
        #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
        async fn $name() {
            let part = std::env::var("TABHAND_TEST_CHECK").unwrap_or(quick_or_thorough($quick, "").into());
            run_matching(&*Backend::$backend.connector().await, &part).await;
        }
    )*};
}

conforms! {
    cdp: Cdp "",
    classic_chromium: ClassicChromium "input::",
    cloud: Cloud "files::",
    bidi_chromium: WebDriverChromium "filter::",
    bidi_firefox: WebDriverFirefox "",
    webkit: WebKit "",
}
