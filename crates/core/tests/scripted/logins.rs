use std::time::Duration;

use tabhand_core::{ErrorKind, Task};
use tokio::time::{sleep, timeout};

use crate::backend::Cue::Delay;
use crate::backend::{Scripted, opened};

/// Each site writes its login after tabhand has last looked at it.
async fn visit(browser: &Scripted, task: &mut Task, sites: usize) {
    for site in 0..sites {
        task.navigate(&format!("http://site{site}.test/")).await.unwrap();
        browser.world().storage.insert(format!("http://site{site}.test"), site.to_string());
    }
}

#[tokio::test(start_paused = true)]
async fn the_storage_of_every_visited_site_is_saved() {
    let (browser, mut task) = opened().await;
    visit(&browser, &mut task, 250).await;
    assert_eq!(task.storage_state().await.unwrap().origins.len(), 250);
}

#[tokio::test(start_paused = true)]
async fn with_more_sites_than_time_the_next_call_goes_on() {
    let (browser, mut task) = opened().await;
    visit(&browser, &mut task, 900).await;
    assert_eq!(task.storage_state().await.unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(task.storage_state().await.unwrap().origins.len(), 900);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_reading_leaves_no_tab_open() {
    let (browser, mut task) = opened().await;
    visit(&browser, &mut task, 3).await;
    // While the tab opens, and while it visits a site.
    for millis in [5, 60] {
        browser.on("open_tab", [Delay(20)]);
        assert!(timeout(Duration::from_millis(millis), task.storage_state()).await.is_err());
        sleep(Duration::from_secs(1)).await;
        assert_eq!(browser.world().tabs.len(), 1);
        let shown = browser.count("activate_tab");
        task.snapshot(&Default::default()).await.unwrap();
        assert_eq!(browser.count("activate_tab"), shown + 1);
    }
}
