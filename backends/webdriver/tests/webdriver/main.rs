//! The WebDriver backend on real browsers and a real Selenium Grid.

/// Runs each `async fn(WebDriverOptions)` once on Chromium and once on Firefox.
macro_rules! on_both_browsers {
    ($($test:ident),+ $(,)?) => {
        on_both_browsers!(@on chromium, "chrome", $($test),+);
        on_both_browsers!(@on firefox, "firefox", $($test),+);
    };
    (@on $module:ident, $name:literal, $($test:ident),+) => {
        mod $module {
            $(#[tokio::test]
            async fn $test() {
                crate::support::in_time(super::$test(crate::support::browser($name))).await;
            })+
        }
    };
}

mod grid;
mod lifetime;
mod older;
mod pages;
mod refusals;
mod settings;
mod support;
