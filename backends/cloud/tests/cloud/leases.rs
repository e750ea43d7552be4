use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tabhand_backend::{Connector, Error, Event, conformance};
use tabhand_cloud::{CloudOptions, Provider};
use tabhand_testkit::cloud::{Fault, KEY, SIGNING_KEY, StandIn};
use tabhand_testkit::probe::Probe;
use tokio::sync::Notify;

use crate::{connector, kept_alive};

#[tokio::test]
async fn every_provider_leases_after_a_429_in_its_own_units_and_releases() {
    for (provider, field, timeout) in [
        (Provider::Browserbase, "timeout", json!(90)),
        (Provider::Steel, "timeout", json!(90_000)),
        (Provider::Kernel, "timeout_seconds", json!(90)),
        (Provider::BrowserUse, "timeout", json!(2)),
        (Provider::Browserless, "timeout", json!("90000")),
    ] {
        let cloud = StandIn::start().await;
        cloud.inject([Fault::Refuse(429)]);
        let connector = connector(&cloud, provider, |options| {
            (options.session_timeout, options.timezone) = (Some(Duration::from_secs(90)), Some("Asia/Tokyo".into()));
        });
        let probe = Probe::open(&connector).await;
        assert_eq!(probe.value("new Date(0).getHours()").await, 9, "{provider}");
        assert_eq!(
            (cloud.creates().len(), &cloud.creates()[1][field], cloud.running()),
            (2, &timeout, 1),
            "{provider}"
        );
        let live_view = probe.backend.live_view_url().await.unwrap();
        assert_eq!(live_view.is_some_and(|url| url.contains("/live/")), provider != Provider::Browserless);
        assert_eq!(probe.backend.capabilities().download, provider == Provider::Browserbase);
        probe.backend.close().await.unwrap();
        cloud.until_running(0).await;
    }
}

#[tokio::test]
async fn a_provider_without_a_file_api_still_takes_uploads() {
    let cloud = StandIn::start().await;
    conformance::run_matching(&connector(&cloud, Provider::Kernel, |_| {}), "files::").await;
}

#[tokio::test]
async fn a_lost_answer_leaves_no_orphan_and_spares_other_sessions() {
    for provider in [Provider::Browserbase, Provider::Steel, Provider::Kernel, Provider::BrowserUse] {
        let cloud = StandIn::start().await;
        let unrelated = Probe::open(&connector(&cloud, provider, |_| {})).await;
        cloud.inject([Fault::LoseAnswer, Fault::Refuse(503)]);
        let _retried = Probe::open(&connector(&cloud, provider, |_| {})).await;
        assert_eq!((cloud.creates().len(), cloud.running()), (4, 2), "{provider}");
        assert_eq!(unrelated.value("1").await, 1);
    }
    let cloud = StandIn::start().await;
    cloud.inject([Fault::Refuse(500), Fault::Refuse(500), Fault::Refuse(500), Fault::LoseAnswer]);
    assert!(Probe::refusal(&kept_alive(&cloud)).await.contains("504"));
    assert_eq!((cloud.creates().len(), cloud.running()), (4, 0), "nor does the last attempt");
}

#[tokio::test]
async fn a_browser_is_released_on_close_drop_error_and_shutdown() {
    let cloud = StandIn::start().await;
    let connector = kept_alive(&cloud);
    Probe::open(&connector).await.backend.close().await.unwrap();
    assert_eq!(cloud.running(), 0);

    drop(Probe::open(&connector).await);
    cloud.until_running(0).await;

    cloud.inject([Fault::RefuseSocket]);
    assert!(Probe::refusal(&connector).await.contains("403"));
    assert_eq!(cloud.running(), 0);

    let (first, _second) = tokio::join!(Probe::open(&connector), Probe::open(&connector));
    assert_eq!(cloud.running(), 2);
    connector.shutdown().await;
    assert_eq!(cloud.running(), 0);
    assert!(matches!(first.backend.cookies().await, Err(Error::Disconnected(_))));
}

#[tokio::test]
async fn a_browser_that_arrives_after_its_caller_gave_up_is_released_before_shutdown_returns() {
    let (cloud, answer) = (StandIn::start().await, Arc::new(Notify::new()));
    let connector = kept_alive(&cloud);
    cloud.inject([Fault::Hold(answer.clone())]);
    tokio::select! {
        _ = Probe::open(&connector) => panic!("the answer is held"),
        () = cloud.until_running(1) => {}
    }
    tokio::join!(connector.shutdown(), async { answer.notify_one() });
    assert_eq!(cloud.running(), 0);
}

#[tokio::test]
async fn a_dropped_connection_ends_the_session_and_releases_the_browser() {
    let cloud = StandIn::start().await;
    let mut probe = Probe::open(&connector(&cloud, Provider::Steel, |_| {})).await;
    cloud.cut_connections();
    probe.event(|event| matches!(event, Event::Disconnected { .. }).then_some(())).await;
    cloud.until_running(0).await;
}

#[tokio::test]
async fn errors_name_the_next_step_and_no_secret() {
    let cloud = StandIn::start().await;
    type Adjust = fn(&mut CloudOptions);
    let cases: [(Provider, Adjust, Option<u16>, &str); 11] = [
        (Provider::Browserbase, |options| options.api_key = Some(" ".into()), None, "Set BROWSERBASE_API_KEY"),
        (Provider::Browserbase, |options| options.api_key = Some("hush".into()), None, "Check BROWSERBASE_API_KEY"),
        (
            Provider::Browserbase,
            |options| options.api_key = Some("hush\nhush".into()),
            None,
            "Check BROWSERBASE_API_KEY",
        ),
        (Provider::Browserbase, |options| options.base_url = Some("hush".into()), None, "Check BROWSERBASE_BASE_URL"),
        (Provider::Browserbase, |options| options.region = Some("moon".into()), None, "unknown region"),
        (Provider::Browserbase, |options| options.session_timeout = Some(Duration::from_secs(5)), None, "60 to 21600"),
        (Provider::Browserbase, |_| {}, Some(402), "The plan does not cover it"),
        (Provider::Kernel, |options| options.proxies = true, None, "cloud.proxies has no effect with kernel"),
        (
            Provider::BrowserUse,
            |options| options.user_agent = Some("Tester/1".into()),
            None,
            "user_agent has no effect",
        ),
        (Provider::Steel, |_| {}, Some(400), "refused for key [hidden] at [URL]"),
        (Provider::Browserless, |options| options.api_key = Some("hush".into()), None, "Check BROWSERLESS_TOKEN"),
    ];
    for (provider, adjust, status, advice) in cases {
        cloud.inject(status.map(Fault::Refuse));
        let error = Probe::refusal(&connector(&cloud, provider, adjust)).await;
        assert!(error.contains(advice), "{error}");
        assert!([KEY, SIGNING_KEY, "hush"].iter().all(|secret| !error.contains(secret)), "{error}");
    }
    assert_eq!(cloud.creates().len(), 2, "none of these is retried");
}
