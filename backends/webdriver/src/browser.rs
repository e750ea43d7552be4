//! Finds the browser, and writes the capabilities that a session is asked for with.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use tabhand_backend::{Error, Result, SessionOptions};
use tabhand_platform::Brand;
use tabhand_platform::browsers::programs;
use tabhand_rpc::Gate;
use tabhand_rpc::chromium::{NOISY_FEATURES, QUIET_FLAGS};
use url::Url;

use crate::WebDriverOptions;

const EDGE: &str = "MicrosoftEdge";
const SAFARI: &str = "safari";
/// WebKitGTK's own browser.
const MINI_BROWSER: &str = "MiniBrowser";

const CHROMIUM_ARGS: &[&str] = &[
    // Chromium 156 draws parts of each window as web pages, which slows its start. chromedriver joins the two lists.
    "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,\
     WebUIOmniboxPopup,WebUIReloadButton",
    // chromedriver loses track of a document that returns from this cache.
    "--disable-back-forward-cache",
    // Nothing navigates by itself, and nothing waits for a person.
    "--disable-auto-reload",
    "--deny-permission-prompts",
    "--disable-background-timer-throttling",
    "--disable-ipc-flooding-protection",
    "--disable-renderer-backgrounding",
    "--disable-smooth-scrolling",
    "--hide-scrollbars",
];

/// The families of browser, which differ in their drivers and their quirks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Engine {
    Chromium,
    Firefox,
    WebKit,
}

/// The browser that a session is for.
#[derive(Debug)]
pub(crate) struct Browser {
    pub engine: Engine,
    /// The `browserName` capability.
    pub name: String,
    /// On the server's machine. A server that is given none uses its own default.
    pub program: Option<PathBuf>,
}

impl Browser {
    /// The browser that the options name, without looking at this machine.
    pub fn named(options: &WebDriverOptions) -> Result<Self> {
        let says = |path: &Option<PathBuf>, word| {
            path.as_ref()
                .and_then(|path| path.file_name())
                .is_some_and(|name| name.to_string_lossy().to_lowercase().contains(word))
        };
        let named = options.browser_name.as_deref().or(options.capabilities.get("browserName").and_then(Value::as_str));
        let (program, driver) = (|word| says(&options.browser, word), |word| says(&options.driver, word));
        let (engine, name) = match named.map(|name| name.trim().to_lowercase()).as_deref() {
            Some("firefox" | "camoufox") => (Engine::Firefox, "firefox"),
            Some("chrome" | "chromium") => (Engine::Chromium, "chrome"),
            Some("microsoftedge" | "msedge" | "edge") => (Engine::Chromium, EDGE),
            Some("webkit" | "webkitgtk" | "minibrowser") => (Engine::WebKit, MINI_BROWSER),
            Some("safari") => (Engine::WebKit, SAFARI),
            Some(other) => {
                return Err(Error::Start(format!(
                    "{other:?} is not a browser that tabhand can drive. Name chrome, firefox, MicrosoftEdge, webkit or safari."
                )));
            }
            None if program("firefox") || program("camoufox") || driver("gecko") => (Engine::Firefox, "firefox"),
            None if program("edge") || driver("edge") => (Engine::Chromium, EDGE),
            None if program("minibrowser") || driver("webkit") => (Engine::WebKit, MINI_BROWSER),
            None if program("safari") || driver("safari") => (Engine::WebKit, SAFARI),
            None => (Engine::Chromium, "chrome"),
        };
        // One setting serves every backend, and a driver that is given another family's browser hangs.
        let families = [("chrom", Engine::Chromium), ("firefox", Engine::Firefox), ("minibrowser", Engine::WebKit)];
        let family = families.into_iter().find(|(word, _)| program(word)).map_or(engine, |(_, family)| family);
        let is_overruled = named.is_some() && family != engine;
        Ok(Self { engine, name: name.into(), program: options.browser.clone().filter(|_| !is_overruled) })
    }

    /// The browser on this machine. When the options name none, Firefox stands in for a missing Chromium.
    pub fn installed(options: &WebDriverOptions) -> Result<Self> {
        let named = Self::named(options)?;
        if let Some(program) = &named.program {
            let found = which::which(program).map_err(|_| {
                Error::Start(format!("there is no browser at {}. Correct the browser setting.", program.display()))
            })?;
            return Ok(Self { program: Some(found), ..named });
        }
        let find = tabhand_rpc::find_program;
        let wants_camoufox =
            options.browser_name.as_ref().is_some_and(|name| name.trim().eq_ignore_ascii_case("camoufox"));
        let candidates = match named.engine {
            // Its driver knows where it is.
            Engine::WebKit => return Ok(named),
            Engine::Firefox if wants_camoufox => vec!["camoufox-bin".into(), "camoufox".into()],
            Engine::Firefox => programs(Brand::Firefox),
            Engine::Chromium if named.name == EDGE => programs(Brand::Edge),
            Engine::Chromium => [programs(Brand::Chromium), programs(Brand::Chrome)].concat(),
        };
        if let Some(program) = find(candidates) {
            return Ok(Self { program: Some(program), ..named });
        }
        match find(programs(Brand::Firefox)) {
            Some(program) if options.browser_name.is_none() && options.driver.is_none() => {
                Ok(Self { engine: Engine::Firefox, name: "firefox".into(), program: Some(program) })
            }
            _ if named.name == "chrome" => Err(Error::Start(format!(
                "no Chromium or Chrome was found. Set TABHAND_BROWSER to one, or {}.",
                tabhand_rpc::install_advice()
            ))),
            _ => Err(Error::Start(format!(
                "{} was not found. Install it, or set TABHAND_BROWSER to its executable.",
                options.browser_name.as_ref().unwrap_or(&named.name)
            ))),
        }
    }

    /// The name of its driver's executable, and how to get that.
    pub fn driver(&self) -> (&'static str, &'static str) {
        match (self.engine, self.name.as_str()) {
            (_, EDGE) => ("msedgedriver", "download Microsoft Edge WebDriver"),
            (_, SAFARI) => ("safaridriver", "it comes with macOS; run `safaridriver --enable` once"),
            (Engine::WebKit, _) => ("WebKitWebDriver", "`apt install webkit2gtk-driver`"),
            (Engine::Firefox, _) => ("geckodriver", "`cargo install geckodriver`"),
            (Engine::Chromium, _) => ("chromedriver", "`apt install chromium-driver`"),
        }
    }

    /// WebKitGTK has no headless mode.
    pub fn needs_display(&self) -> bool {
        self.name == MINI_BROWSER
    }

    /// What begins the names of a Chromium driver's own capabilities and commands.
    pub fn vendor_prefix(&self) -> &'static str {
        if self.name == EDGE { "ms" } else { "goog" }
    }

    /// The capabilities of a new session. `is_local` says that we start the browser on this machine.
    pub fn capabilities(
        &self,
        options: &WebDriverOptions,
        session: &SessionOptions,
        is_local: bool,
        wants_bidi: bool,
    ) -> Result<Map<String, Value>> {
        let mut capabilities =
            json!({"browserName": self.name, "pageLoadStrategy": "none", "unhandledPromptBehavior": "ignore"});
        if wants_bidi {
            capabilities["webSocketUrl"] = true.into();
            capabilities["unhandledPromptBehavior"] = json!({"default": "ignore", "beforeUnload": "ignore"});
        }
        let own = match (self.engine, self.name.as_str()) {
            (_, EDGE) => Some(("ms:edgeOptions", chromium_options(options, session, is_local))),
            (_, SAFARI) => None,
            (Engine::Chromium, _) => Some(("goog:chromeOptions", chromium_options(options, session, is_local))),
            (Engine::Firefox, _) => Some(("moz:firefoxOptions", firefox_options(options, session, is_local))),
            (Engine::WebKit, _) => {
                let args: Vec<_> =
                    ["--automation"].into_iter().chain(options.args.iter().map(String::as_str)).collect();
                (self.program.is_some() || args.len() > 1).then(|| ("webkitgtk:browserOptions", json!({"args": args})))
            }
        };
        if let Some((key, own)) = own {
            capabilities[key] = own;
            if let Some(program) = self.program.as_deref().map(Path::to_string_lossy) {
                capabilities[key]["binary"] = program.into();
            }
        }
        if let Some(address) = &options.proxy {
            capabilities["proxy"] = proxy(address)?;
        }
        for (name, value) in options.capabilities.iter().filter(|(name, _)| *name != "webSocketUrl") {
            if ["pageLoadStrategy", "unhandledPromptBehavior"].contains(&name.as_str()) {
                return Err(Error::Start(format!(
                    "tabhand sets the capability {name} itself. Remove it from webdriver.capabilities."
                )));
            }
            merge(&mut capabilities[name], value);
        }
        Ok(capabilities.as_object().cloned().unwrap_or_default())
    }
}

fn merge(ours: &mut Value, theirs: &Value) {
    match (ours, theirs) {
        (ours @ Value::Object(_), Value::Object(theirs)) => {
            theirs.iter().for_each(|(name, value)| merge(&mut ours[name], value))
        }
        (Value::Array(ours), Value::Array(theirs)) => ours.extend(theirs.iter().cloned()),
        (ours, theirs) => *ours = theirs.clone(),
    }
}

fn chromium_options(options: &WebDriverOptions, session: &SessionOptions, is_local: bool) -> Value {
    let quiet = format!("--disable-features={}", NOISY_FEATURES.join(","));
    let mut args = [QUIET_FLAGS, &[quiet.as_str()], CHROMIUM_ARGS].concat();
    if !options.headed {
        args.push("--headless");
        // Without a screen it reports no mouse, and pages serve their touch styles.
        args.push(
            "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
        );
    }
    if is_local {
        args.extend(tabhand_rpc::machine_flags());
    }
    args.extend(options.args.iter().map(String::as_str));
    // The password manager's bubbles take the input that is meant for the page.
    let mut prefs = json!({"credentials_enable_service": false, "profile.password_manager_leak_detection": false});
    // Turns off "Preload pages": no request filter sees what speculation rules fetch.
    prefs["net.network_prediction_options"] = 2.into();
    if !session.authorities.is_empty() {
        // The preference behind https://chromeenterprise.google/policies/#CACertificates
        let encode = |der| base64::Engine::encode(&base64::prelude::BASE64_STANDARD, der);
        prefs["certificates.ca_certificates"] = session.authorities.iter().map(encode).collect();
    }
    if let Some(locale) = &options.locale {
        prefs["intl.accept_languages"] = locale.as_str().into();
    }
    json!({"args": args, "prefs": prefs})
}

fn firefox_options(options: &WebDriverOptions, session: &SessionOptions, is_local: bool) -> Value {
    const FINE_POINTER_THAT_HOVERS: u8 = 6;
    let mut args: Vec<&str> = options.args.iter().map(String::as_str).collect();
    args.extend((!options.headed).then_some("-headless"));
    let mut prefs = json!({
        // Firefox would otherwise run a script again in the next document.
        "remote.retry-on-abort": false,
        // No event says that a document has returned from the back/forward cache.
        "browser.sessionhistory.max_total_viewers": 0,
        "dom.disable_beforeunload": false,
        // BiDi reports neither of these prompts, and each takes all input from the page.
        "dom.confirm_repost.testing.always_accept": true,
        "network.protocol-handler.external-default": false,
        "remote.network.maxTotalDataSize": 8 << 20,
        "browser.newtab.preload": false,
        "devtools.jsonview.enabled": false,
        "general.smoothScroll": false,
        "ui.useOverlayScrollbars": 1,
        "ui.primaryPointerCapabilities": FINE_POINTER_THAT_HOVERS,
        "ui.allPointerCapabilities": FINE_POINTER_THAT_HOVERS,
        "app.normandy.enabled": false,
        "browser.region.network.url": "",
        "dom.push.connection.enabled": false,
        "media.gmp-manager.updateEnabled": false,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        "services.settings.server": "data:,#remote-settings-dummy/v1",
    });
    if let Some(locale) = &options.locale {
        prefs["intl.accept_languages"] = locale.as_str().into();
    }
    let is_strict = session.filter.as_ref().is_some_and(|filter| filter.only.is_none());
    // Interception does not see what a service worker asks for, and only a local extension can ask us.
    if is_strict || !is_local {
        prefs["dom.serviceWorkers.enabled"] = false.into();
    }
    if is_local && options.proxy.is_none() && !options.capabilities.contains_key("proxy") && Gate::fits(&options.args) {
        // The extension answers a worker's request as its proxy, on loopback too.
        prefs["network.proxy.allow_hijacking_localhost"] = true.into();
    }
    if is_strict {
        // No filter sees these connections and look-ups.
        prefs["media.peerconnection.enabled"] = false.into();
        prefs["network.webtransport.enabled"] = false.into();
        prefs["network.dns.disablePrefetch"] = true.into();
        prefs["network.http.speculative-parallel-limit"] = 0.into();
    }
    json!({"args": args, "prefs": prefs})
}

/// The standard's `proxy` capability. The address may hold a password, so no error quotes it.
fn proxy(address: &str) -> Result<Value> {
    let wrong = || Error::Start("the proxy is not an address like http://host:3128 or socks5://host:1080.".into());
    let address = address.trim();
    let url = if address.contains("://") { Url::parse(address) } else { Url::parse(&format!("http://{address}")) };
    let url = url.map_err(|_| wrong())?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::Start("WebDriver cannot log in to a proxy. Use one that needs no password.".into()));
    }
    let host = format!("{}:{}", url.host_str().ok_or_else(wrong)?, url.port_or_known_default().unwrap_or(1080));
    match url.scheme() {
        "http" => Ok(json!({"proxyType": "manual", "httpProxy": host, "sslProxy": host})),
        "socks4" => Ok(json!({"proxyType": "manual", "socksProxy": host, "socksVersion": 4})),
        "socks5" => Ok(json!({"proxyType": "manual", "socksProxy": host, "socksVersion": 5})),
        _ => Err(wrong()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_engine_is_told_from_the_name_the_executable_or_the_driver() {
        let engine = |change: fn(&mut WebDriverOptions)| {
            let mut options = WebDriverOptions::default();
            change(&mut options);
            Browser::named(&options).map(|browser| browser.engine).ok()
        };
        assert_eq!(engine(|_| {}), Some(Engine::Chromium));
        assert_eq!(engine(|it| it.browser = Some("/opt/Firefox-ESR".into())), Some(Engine::Firefox));
        assert_eq!(engine(|it| it.browser = Some("/home/firefox/chrome".into())), Some(Engine::Chromium));
        assert_eq!(engine(|it| it.driver = Some("bin/geckodriver".into())), Some(Engine::Firefox));
        assert_eq!(engine(|it| it.browser_name = Some(" FireFox ".into())), Some(Engine::Firefox));
        assert_eq!(engine(|it| it.browser_name = Some("safari".into())), Some(Engine::WebKit));
        assert_eq!(engine(|it| it.browser = Some("/opt/camoufox/camoufox-bin".into())), Some(Engine::Firefox));
        assert_eq!(engine(|it| it.browser_name = Some("opera".into())), None);
    }

    #[test]
    fn the_name_overrules_an_executable_of_another_family() {
        for (name, is_kept) in [("webkit", false), ("firefox", false), ("chrome", true)] {
            let (browser, browser_name) = (Some("/usr/bin/chromium".into()), Some(name.into()));
            let options = WebDriverOptions { browser, browser_name, ..Default::default() };
            assert_eq!(Browser::named(&options).unwrap().program.is_some(), is_kept, "{name}");
        }
    }

    #[test]
    fn each_browser_has_its_own_driver() {
        for (program, driver) in
            [("microsoft-edge", "msedgedriver"), ("MiniBrowser", "WebKitWebDriver"), ("chrome", "chromedriver")]
        {
            let options = WebDriverOptions { browser: Some(program.into()), ..Default::default() };
            assert_eq!(Browser::named(&options).unwrap().driver().0, driver);
        }
    }

    #[test]
    fn a_users_capabilities_add_to_ours() {
        let own =
            json!({"sauce:options": {"build": "7"}, "goog:chromeOptions": {"args": ["--mine"]}, "webSocketUrl": false});
        let options = WebDriverOptions { capabilities: serde_json::from_value(own).unwrap(), ..Default::default() };
        let session = SessionOptions::new("".into(), "".into());
        let asked = Browser::named(&options).unwrap().capabilities(&options, &session, false, false).unwrap();
        let args = asked["goog:chromeOptions"]["args"].as_array().unwrap();
        assert!(args.contains(&json!("--headless")) && args.contains(&json!("--mine")));
        assert!(asked["sauce:options"]["build"] == "7" && !asked.contains_key("webSocketUrl"));
    }

    #[test]
    fn a_proxy_is_read_as_people_write_it_and_its_password_is_never_quoted() {
        assert_eq!(proxy(" proxy.test:3128 ").unwrap()["sslProxy"], "proxy.test:3128");
        assert_eq!(proxy("HTTP://proxy.test").unwrap()["httpProxy"], "proxy.test:80");
        assert_eq!(proxy("socks5://[::1]").unwrap()["socksProxy"], "[::1]:1080");
        for address in ["http://ada:plum@proxy.test", "ftp://plum.test", "http://plum:x"] {
            assert!(!proxy(address).unwrap_err().to_string().contains("plum"));
        }
    }
}
