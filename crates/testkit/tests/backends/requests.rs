//! The request filter against each way of `ways.txt`, towards a forbidden site and a forbidden path of the page's own.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{Path, Query};
use axum::response::Html;
use axum::routing::{any, get};
use tabhand_backend::{Event, Navigation, RequestFilter};
use tabhand_testkit::backends::Backend;
use tabhand_testkit::probe::Probe;
use tabhand_testkit::site::Site;
use tabhand_testkit::ways::{aimed, answer, ways};

/// A browser itself refuses these towards another origin, before any filter is asked.
const SAME_ORIGIN_ONLY: &str = "service-worker shared-worker svg-use worker xslt";

/// Chromium itself loses some of these, filter or none, so they get a new page until one shows up.
const UNSURE: &str = "fetch-later";
const NEXT_TRY: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(60);

/// The ways by which nothing need arrive at an allowed address: they are switched off, or the browser lacks them.
fn silent(backend: Backend) -> String {
    let own = match backend {
        Backend::WebDriverFirefox => {
            "fetch-later link-prefetch paint-worklet prefetch service-worker service-worker-fetch service-worker-import \
             shared-worker shared-worker-fetch speculation-prefetch speculation-prerender"
        }
        Backend::Cloud => "pop-up speculation-prefetch speculation-prerender",
        _ => "speculation-prefetch speculation-prerender",
    };
    format!("background-fetch manifest media-artwork notification-icon ping prerender reporting-api {own}")
}

fn page(base: &str, only: &str) -> String {
    let chosen = ways().filter(|(name, _)| only.is_empty() || *name == only);
    let html: String = chosen.map(|(name, way)| aimed(way, &format!("{base}/{name}"))).collect();
    format!("<!doctype html><style>iframe, object, embed, video, svg {{ width: 9px; height: 9px }}</style><body>{html}")
}

async fn check(backend: Backend) -> Result<(), String> {
    let log = Arc::new(Mutex::new(BTreeSet::new()));
    let noted = log.clone();
    let note = any(async move |Path(request): Path<(String, String)>| {
        noted.lock().unwrap().insert(request);
        Html("")
    });
    let serve = get(async |Query(query): Query<HashMap<String, String>>| Html(page(&query["base"], &query["only"])));
    let site =
        Site::with(Router::new().route("/page", serve).route("/answer", any(answer)).route("/to/{place}/{way}", note))
            .await;
    let arrived = |place: &str| -> BTreeSet<String> {
        log.lock().unwrap().iter().filter(|(at, _)| at == place).map(|(_, way)| way.clone()).collect()
    };
    let mut filter = RequestFilter::new(|url| {
        !url.contains("://localhost") && !url.split('?').next().unwrap().contains("/to/denied/")
    });
    filter.sockets = ["ws://localhost:*/*", "ws://*:*/to/denied/*"].map(|pattern| (pattern.into(), false)).into();
    let connector = backend.connector().await;
    let Ok(mut probe) = Probe::with(&*connector, |options| options.filter = Some(filter)).await else {
        assert!(!Probe::open(&*connector).await.backend.capabilities().filter_requests);
        return Ok(());
    };
    let open = async |base: &str, only: &str| {
        let base: String = url::form_urlencoded::byte_serialize(base.as_bytes()).collect();
        let url = site.url(&format!("/page?base={base}&only={only}"));
        let tab = probe.backend.open_tab().await.unwrap();
        probe.backend.navigate(&tab, Navigation::Url(url)).await.unwrap();
    };

    // The same page with an allowed address shows that each way works.
    let names = |list: &str| list.split_whitespace().map(String::from).collect::<BTreeSet<_>>();
    let expected = &ways().map(|(name, _)| name.to_owned()).collect() - &names(&silent(backend));
    let (start, base) = (Instant::now(), site.url("/to/allowed"));
    open(&base, "").await;
    let mut tried = Instant::now();
    while !arrived("allowed").is_superset(&expected) && start.elapsed() < PATIENCE {
        tokio::time::sleep(Duration::from_millis(50)).await;
        if tried.elapsed() > NEXT_TRY && (&expected - &arrived("allowed")).contains(UNSURE) {
            open(&base, UNSURE).await;
            tried = Instant::now();
        }
    }
    // Towards a forbidden address, each must then be reported as stopped.
    let foreign = &expected - &names(SAME_ORIGIN_ONLY);
    for (base, mut ways) in [(site.other_url("/to/elsewhere"), foreign), (site.url("/to/denied"), expected.clone())] {
        let start = Instant::now();
        let place = base.rsplit('/').next().unwrap().to_owned();
        open(&base, "").await;
        let mut tried = Instant::now();
        while !ways.is_empty() {
            if start.elapsed() > PATIENCE {
                let passed = arrived(&place);
                return Err(format!(
                    "{backend:?}: {ways:?} were not stopped on their way to {place}. {passed:?} arrived"
                ));
            }
            let event = tokio::time::timeout(NEXT_TRY, probe.events.recv()).await;
            if let Ok(Event::RequestBlocked { url }) = event.map(|event| event.expect("the session lasts")) {
                ways.retain(|way| !url.ends_with(&format!("/{place}/{way}")));
            }
            if tried.elapsed() > NEXT_TRY && ways.contains(UNSURE) {
                open(&base, UNSURE).await;
                tried = Instant::now();
            }
        }
    }
    connector.shutdown().await;

    let missing = &expected - &arrived("allowed");
    let passed = &arrived("elsewhere") | &arrived("denied");
    if missing.is_empty() && passed.is_empty() {
        return Ok(());
    }
    Err(format!("{backend:?}: {passed:?} passed the filter, and {missing:?} sent nothing to an allowed address"))
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn no_way_of_causing_a_request_passes_the_filter() {
    let mut failures = Vec::new();
    for backend in crate::backends() {
        failures.extend(check(backend).await.err());
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[tokio::test]
async fn a_redirect_that_is_stopped_ends_at_the_address_that_was_refused() {
    let site = Site::with(Router::new().route("/answer", any(answer))).await;
    let target = site.other_url("/target");
    for backend in crate::backends() {
        let connector = backend.connector().await;
        let filter = RequestFilter::new(|url| !url.starts_with("http://localhost"));
        let Ok(mut probe) = Probe::with(&*connector, |options| options.filter = Some(filter)).await else { continue };
        let start = Navigation::Url(site.url(&format!("/answer?status=302&location={target}")));
        probe.backend.navigate(&probe.tab, start).await.unwrap_err();
        let started = std::iter::from_fn(|| probe.events.try_recv().ok()).filter_map(|event| match event {
            Event::NavigationStarted { url, .. } => Some(url),
            _ => None,
        });
        assert_eq!(started.last().as_ref(), Some(&target), "{backend:?}");
    }
}
