//! Runs `backend_swap`. The agents of all three languages are run by `test_agents.py`.
#![allow(dead_code, reason = "the example's main function")]

#[path = "../backend_swap.rs"]
mod backend_swap;

#[tokio::test]
async fn a_profile_swaps_the_browser_and_the_result_is_the_same() {
    let [chromium, firefox] =
        [backend_swap::run_on("dev").await.unwrap(), backend_swap::run_on("firefox").await.unwrap()];
    assert!(chromium.text.contains("heading \"Ada\""), "{chromium}");
    assert_eq!(chromium.text, firefox.text);
}
