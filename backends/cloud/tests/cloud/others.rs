use std::path::Path;
use std::time::Duration;

use serde_json::json;
use tabhand_cloud::{CloudOptions, Provider};
use tabhand_testkit::cloud::{KEY, StandIn};
use tabhand_testkit::probe::Probe;
use tabhand_testkit::site::Site;
use tokio::process::Command;

use crate::connector;

#[tokio::test]
async fn tasks_never_share_a_self_hosted_steels_browser() {
    let (cloud, site) = (StandIn::start().await, Site::start().await);
    let own_server = || connector(&cloud, Provider::Steel, |options| options.base_url = Some(cloud.steel_server_url()));
    let (ours, another_program) = (own_server(), own_server());
    let mut first = Probe::open(&ours).await;
    first.visit(&site.page("<script>document.cookie = 'user=ada; max-age=999'</script>")).await;
    assert_eq!(first.backend.live_view_url().await.unwrap(), Some(cloud.steel_server_url() + "/"));

    for second in [&ours, &another_program] {
        assert!(Probe::refusal(second).await.contains("has one browser"));
    }
    assert_eq!(first.value("document.cookie").await, "user=ada");
    first.backend.close().await.unwrap();

    let mut next = Probe::open(&ours).await;
    next.visit(&site.page("")).await;
    assert_eq!(next.value("document.cookie").await, "");

    let timed = connector(&cloud, Provider::Steel, |options| {
        (options.base_url, options.session_timeout) = (Some(cloud.steel_server_url()), Some(Duration::from_secs(90)));
    });
    assert!(Probe::refusal(&timed).await.contains("cloud.session_timeout has no effect"));
}

#[tokio::test]
async fn browser_use_has_the_viewport_and_a_proxy_only_when_asked() {
    let cases: [(fn(&mut CloudOptions), _); 3] = [
        (|_| {}, json!(null)),
        (|options| options.proxies = true, json!("us")),
        (|options| options.proxy_country = Some("DE".into()), json!("de")),
    ];
    for (adjust, country) in cases {
        let cloud = StandIn::start().await;
        let probe = Probe::open(&connector(&cloud, Provider::BrowserUse, adjust)).await;
        assert_eq!(probe.value("[innerWidth, innerHeight]").await, json!([1280, 720]));
        assert_eq!(cloud.creates()[0]["proxyCountryCode"], country);
    }
}

#[tokio::test]
async fn the_official_sdks_accept_the_stand_ins() {
    let cloud = StandIn::start().await;
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cloud/others.mjs");
    let urls = [Provider::Steel, Provider::Kernel, Provider::BrowserUse].map(|provider| cloud.url(provider));
    let output = Command::new("node").arg(script).arg(KEY).args(urls).output().await.expect("Node is installed");
    assert!(output.status.success(), "(after `npm ci`?) {}", String::from_utf8_lossy(&output.stderr));
    assert_eq!((cloud.creates().len(), cloud.running()), (3, 0));
}
