//! What both backends tell a Chromium, so that it sends nothing but what a request filter has seen.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tabhand_backend::{Outgoing, RequestFilter};

/// No traffic but the pages' own.
pub const QUIET_FLAGS: &[&str] = &[
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    // Some components are fetched on demand all the same, the profile asks who is signed in, and push messaging checks in.
    "--component-updater=url-source=data:",
    r#"--gaia-config-contents={"urls":{"list_accounts_url":{"url":"data:,"}}}"#,
    "--gcm-checkin-url=data:,",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-sync",
    "--no-pings",
    // No request filter sees what this fetches.
    "--disable-blink-features=BackgroundFetch",
];

/// The features to disable for the same end.
pub const NOISY_FEATURES: &[&str] = &[
    // These call home, or change where a navigation goes.
    "AimEnabled",
    "AutofillServerCommunication",
    "HttpsUpgrades",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "OverscrollHistoryNavigation",
    "TouchpadOverscrollHistoryNavigation",
    "Translate",
    // No request filter sees the reports of these two.
    "NetworkErrorLogging",
    "Reporting",
];

/// The statements that a document or a worker runs first, in order, so that nothing of it passes the filter.
///
/// `holds_sockets` is set where WebSockets are stopped on their way, as by a gate.
pub fn filter_scripts(filter: Option<&RequestFilter>, holds_sockets: bool) -> Vec<String> {
    let Some(filter) = filter else { return Vec::new() };
    let scripts = [
        filter.only.is_none().then(|| include_str!("unfiltered.js").into()),
        filter.hold.is_some().then(|| include_str!("lasting.js").into()),
        (!holds_sockets && !filter.sockets.is_empty()).then(|| socket_script(&filter.sockets)),
    ];
    scripts.into_iter().flatten().collect()
}

/// Statements for a document in a person's own profile, whose workers serve that person's tabs too and pass no filter.
pub const WITHOUT_SHARED_WORKERS: &str = "delete globalThis.SharedWorker; delete Navigator.prototype.serviceWorker;";

/// The request of a `Fetch.requestPaused` event.
pub fn outgoing(paused: &Value) -> Outgoing {
    let (request, mut outgoing) = (&paused["request"], Outgoing::default());
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    (outgoing.id, outgoing.method, outgoing.url) =
        (text(&paused["networkId"]), text(&request["method"]), text(&request["url"]));
    outgoing.is_navigation = paused["resourceType"] == "Document";
    outgoing.is_beacon = paused["resourceType"] == "Ping" || paused["resourceType"] == "CSPViolationReport";
    let headers = request["headers"].as_object().into_iter().flatten();
    outgoing.headers = headers.map(|(name, value)| (name.clone(), text(value))).collect();
    let parts = request["postDataEntries"].as_array().map_or(&[][..], Vec::as_slice);
    let bytes: Vec<_> = parts.iter().map(|part| BASE64_STANDARD.decode(part["bytes"].as_str()?).ok()).collect();
    outgoing.is_cut = bytes.iter().any(Option::is_none) || (parts.is_empty() && request["hasPostData"] == true);
    outgoing.body = bytes.into_iter().flatten().flatten().collect();
    outgoing
}

/// Why a session is refused where the command of [`socket_rules`] fails.
pub const NO_SOCKET_RULES: &str = "this Chromium is too old to hold WebSockets to a URL policy. Update it, let tabhand \
    start it with no proxy and no lasting profile, or remove the allow and deny lists.";

/// The command that takes a page or a worker off the network, or puts it back. It ends any [`socket_rules`].
pub fn network_conditions(offline: bool) -> (&'static str, Value) {
    let conditions = json!({"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
    ("Network.emulateNetworkConditions", conditions)
}

/// The command that holds a page's or a worker's WebSockets to URL patterns, each with whether it admits.
///
/// Chromium cannot pause a WebSocket, but it fails one whose address is offline.
pub fn socket_rules(rules: impl IntoIterator<Item = (String, bool)>) -> (&'static str, Value) {
    let rule = |(pattern, admits): (String, bool)| {
        let (_, mut rule) = network_conditions(!admits);
        rule["urlPattern"] = pattern.into();
        rule
    };
    let rules: Vec<_> = rules.into_iter().map(rule).collect();
    ("Network.emulateNetworkConditionsByRule", json!({"matchedNetworkConditions": rules}))
}

/// Where [`socket_script`] sends a refused WebSocket, with its address after this. Chromium never connects to that port.
const REFUSED_SOCKET: &str = "wss://127.0.0.1:9/?";

/// The address that a page gave, for the one that the browser reports.
pub fn socket_asked_for(reported: &str) -> String {
    reported.strip_prefix(REFUSED_SOCKET).unwrap_or(reported).into()
}

/// Statements for a document or a worker, which hold it to the patterns of [`socket_rules`] even as it ends.
fn socket_script(rules: &[(String, bool)]) -> String {
    let function = include_str!("sockets.js").trim_end().trim_end_matches(';');
    format!("({function})({}, {});", json!(rules), json!(REFUSED_SOCKET))
}

/// The command that sizes a tab, and its screen with it, which would otherwise be 800 by 600.
pub fn device_metrics(tabhand_backend::Viewport { width, height }: tabhand_backend::Viewport) -> (&'static str, Value) {
    let size = json!({
        "width": width, "height": height, "screenWidth": width, "screenHeight": height,
        "deviceScaleFactor": 1, "mobile": false,
    });
    ("Emulation.setDeviceMetricsOverride", size)
}

/// What `navigator.userAgentData` and the `Sec-CH-UA` headers say beside an emulated device's user agent.
pub fn client_hints(user_agent: &str) -> Value {
    let version = user_agent.split_once("Chrome/").and_then(|(_, rest)| rest.split('.').next());
    json!({
        "brands": Vec::from_iter(version.map(|version| json!({"brand": "Chromium", "version": version}))),
        "platform": if user_agent.contains("Android") { "Android" } else { "iOS" },
        "mobile": user_agent.contains("Mobile") && !user_agent.contains("iPad"),
        "platformVersion": "", "architecture": "", "model": "",
    })
}
