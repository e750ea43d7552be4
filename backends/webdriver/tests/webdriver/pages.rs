//! Where the drivers differ from each other, or from the trait.

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::get;
use tabhand_backend::{Error, Evaluation, Event, Navigation};
use tabhand_testkit::site::Site;
use tabhand_webdriver::{WebDriverConnector, WebDriverOptions};

use crate::support::{Task, in_time};

on_both_browsers!(
    expressions_survive_half_an_emoji_and_a_hostile_page,
    quick_clicks_stay_single_and_objects_are_logged,
    a_blank_frame_takes_calls_after_its_first_navigation,
    frames_of_another_site_take_calls_after_their_neighbours_go,
    history_starts_at_the_first_page_and_an_empty_error_is_told,
    a_popup_that_knows_its_opener_gets_the_hooks_first_and_once,
);

async fn expressions_survive_half_an_emoji_and_a_hostile_page(options: WebDriverOptions) {
    let (site, task) = (Site::start().await, Task::start(options).await);
    let policy = "script-src 'none'; require-trusted-types-for 'script'";
    task.go(&site.page(&format!(r#"<meta http-equiv=content-security-policy content="{policy}"><p id=tabhand>"#)))
        .await;

    assert_eq!(task.value("const face = '😀'; 'a' + face[0]").await, "a\u{FFFD}");
    let thrown = task.backend.evaluate(&task.tab.frame(), "throw new TypeError('😀'[0])", "String").await;
    assert_eq!(thrown.unwrap(), Evaluation::Threw("TypeError: \u{FFFD}".into()));
    assert_eq!(task.backend.call(&task.tab.frame(), "offer", "p").await.unwrap(), "1");

    task.go(&site.page("<script>window.eval = () => 'forged'</script>")).await;
    assert_eq!(task.value("Promise.resolve([6 * 7])").await, "42");
}

async fn quick_clicks_stay_single_and_objects_are_logged(options: WebDriverOptions) {
    let (site, mut task) = (Site::start().await, Task::start(options).await);
    task.go(&site.page("<button onclick='console.log(`count`, { is: [event.detail] })'>Count")).await;

    for _ in 0..3 {
        task.click().await.unwrap();
    }

    for _ in 0..3 {
        let logged = task.wait(|event| if let Event::Console { text, .. } = event { Some(text) } else { None }).await;
        assert_eq!(logged, "count {is: [1]}");
    }
}

async fn a_blank_frame_takes_calls_after_its_first_navigation(options: WebDriverOptions) {
    let site = Site::with(Router::new().route("/nothing", get(StatusCode::NO_CONTENT))).await;
    let mut task = Task::start(options).await;
    let top = task.tab.frame();
    task.backend.navigate(&task.tab, Navigation::Url(site.url("/nothing"))).await.unwrap();
    assert_eq!(task.value("location.href").await, "about:blank");

    task.go(&site.page("<iframe></iframe>")).await;
    task.backend.call(&top, "offer", "iframe").await.unwrap();
    let frame = task.backend.reveal(&top).await.unwrap().remove(0).unwrap();
    assert_eq!(task.backend.call(&frame, "offer", "p").await.unwrap(), "0");
    let target = site.page("<p>");
    task.value(&format!(
        "new Promise((onload) => Object.assign(frames[0].frameElement, {{ onload, src: '{target}' }}))"
    ))
    .await;
    task.wait(|event| matches!(event, Event::Committed { url, .. } if url == target).then_some(())).await;
    assert_eq!(task.backend.call(&frame, "offer", "p").await.unwrap(), "1");
}

async fn frames_of_another_site_take_calls_after_their_neighbours_go(options: WebDriverOptions) {
    let (site, task) = (Site::start().await, Task::start(options).await);
    let (top, far) = (task.tab.frame(), site.other_url("/html?body=Far"));
    // Each process numbers its own realms, so with several frames in both, some numbers are the same.
    let pair = format!("<iframe class=near srcdoc=Near></iframe><iframe class=far src='{far}'></iframe>");
    task.go(&site.page(&pair.repeat(6))).await;
    task.value("document.readyState == 'complete' || new Promise((done) => (onload = () => done()))").await;
    task.backend.call(&top, "offer", ".far").await.unwrap();
    let frames = task.backend.reveal(&top).await.unwrap();
    assert_eq!(frames.len(), 6);

    task.value("document.querySelectorAll('.near').forEach((frame) => frame.remove())").await;

    for frame in frames {
        assert_eq!(in_time(task.backend.call(&frame.unwrap(), "offer", "body")).await.unwrap(), "1");
    }
}

async fn history_starts_at_the_first_page_and_an_empty_error_is_told(options: WebDriverOptions) {
    let fail = get(async |Path(status)| StatusCode::from_u16(status).unwrap());
    let site = Site::with(Router::new().route("/fail/{status}", fail)).await;
    let task = Task::start(options).await;
    task.go(&site.page("First")).await;
    assert_eq!(task.backend.navigate(&task.tab, Navigation::Back).await, Err(Error::NoHistory));

    for status in ["503", "404", "500", "403"] {
        // Chromium shows an error page of its own, and Firefox the empty one.
        let told = match task.backend.navigate(&task.tab, Navigation::Url(site.url(&format!("/fail/{status}")))).await {
            Ok(()) => task.value("performance.getEntriesByType('navigation')[0].responseStatus").await,
            Err(error) => error.to_string(),
        };
        assert!(told.contains(status), "{told}");
    }
}

async fn a_popup_that_knows_its_opener_gets_the_hooks_first_and_once(options: WebDriverOptions) {
    let (site, connector) = (Site::start().await, WebDriverConnector::new(options));
    let hooks = "window.hooks = (window.hooks ?? 0) + 1".into();
    let mut task = Task::on(&connector, |options| options.hook_script = Some(hooks)).await.unwrap();
    let popup = site.page("<script>first = window.hooks</script>");
    task.go(&site.page(&format!("<button onclick='window.open(\"{popup}\")'>Open</button>"))).await;
    let opener = task.tab.clone();

    // The driver's own scripts come too late only now and then.
    for _ in 0..10 {
        task.click().await.unwrap();
        task.tab = task.wait(|event| if let Event::TabOpened { tab, .. } = event { Some(tab) } else { None }).await;
        task.wait(|event| matches!(event, Event::Committed { url, .. } if url == popup).then_some(())).await;
        task.value("document.readyState == 'complete' || new Promise((done) => (onload = () => done()))").await;
        assert_eq!(task.value("[window.first, window.hooks]").await, "1,1");
        task.backend.close_tab(&task.tab).await.unwrap();
        task.tab = opener.clone();
        task.backend.activate_tab(&opener).await.unwrap();
    }
}
