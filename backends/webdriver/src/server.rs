//! A WebDriver session: opening it, ending it, its classic commands, and moving files to and from the browser's machine.

use std::collections::BTreeSet;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fantoccini::error::{CmdError, NewSessionError};
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder};
use http::Method;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Map, Value, json};
use tabhand_backend::{ClosedDoor, Door, Error, Event, RequestFilter, Result, SessionOptions};
use tabhand_rpc::{Gate, root_cause};
use tokio::sync::OnceCell;
use tokio::sync::mpsc::WeakUnboundedSender;
use url::Url;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::browser::{Browser, Engine};
use crate::driver::Driver;
use crate::place::{Place, place_of};
use crate::{WebDriverOptions, lock, login};

/// A dead node never confirms the end of a session, and the hub drops it by itself.
const QUIT_TIMEOUT: Duration = Duration::from_secs(10);

/// The first Chromium that tells of every navigation's start.
const OLDEST_CHROMIUM_FOR_BIDI: u32 = 134;
/// The first with the web features that the page script needs.
const OLDEST_CHROMIUM: u32 = 121;
const OLDEST_FIREFOX: u32 = 140;

/// Why a classic command failed.
pub(crate) struct Refusal {
    /// The standard's name for the error, or [`LOST`](Self::LOST).
    pub code: String,
    pub message: String,
}

impl Refusal {
    pub const LOST: &str = "lost";

    pub fn lost(message: String) -> Self {
        Self { code: Self::LOST.into(), message }
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self.code.as_str(), "script timeout" | "timeout")
    }
}

/// One session. Dropping it ends the session in the background.
pub(crate) struct Server {
    pub engine: Engine,
    pub place: Place,
    /// What the sockets of this session must be opened with.
    pub headers: Vec<(String, String)>,
    /// Where files must pass through, if the browser is on this machine and cannot reach ours.
    pub shared_folder: Option<PathBuf>,
    /// Whether no proxy and no rule of the browser's own is known to decide where a name leads.
    pub plain_names: bool,
    vendor_prefix: &'static str,
    client: Client,
    driver: Mutex<Option<Driver>>,
    ended: OnceCell<()>,
    gate: Option<Gate>,
    _doors: Vec<ClosedDoor>,
}

impl Server {
    /// Opens a session. On a full Grid this waits in the hub's queue.
    pub async fn open(
        options: &WebDriverOptions,
        session: &SessionOptions,
        events: WeakUnboundedSender<Event>,
    ) -> Result<Self> {
        let (browser, driver, url, place) = if let Some(address) = &options.url {
            let (browser, url) = (Browser::named(options)?, server_url(address)?);
            let place = place_of(&url, &browser).await?;
            (browser, None, url, place)
        } else {
            let browser = Browser::installed(options)?;
            let (driver, url) = Driver::start(&browser, options, session.viewport).await?;
            (browser, Some(driver), url, Place::Here)
        };
        let mut options = options.clone();
        let plain_names =
            options.proxy.is_none() && !options.capabilities.contains_key("proxy") && Gate::fits(&options.args);
        let fits_gate = driver.is_some() && browser.engine == Engine::Chromium && plain_names;
        let gate = match session.filter.clone().filter(|filter| fits_gate && filter.only.is_none()) {
            Some(filter) => Some(open_gate(filter, events, &mut options.args).await?),
            None => None,
        };
        let ask = async |wants_bidi| {
            let mut capabilities = browser.capabilities(&options, session, driver.is_some(), wants_bidi)?;
            if place == (Place::Grid { downloads: true }) {
                capabilities.insert("se:downloadsEnabled".into(), true.into());
            }
            Ok(new_session(&url, capabilities).await)
        };
        let wants_bidi =
            browser.engine != Engine::WebKit && options.capabilities.get("webSocketUrl") != Some(&false.into());
        let mut opened = ask(wants_bidi).await?;
        // An older server may refuse what it does not know.
        if wants_bidi
            && opened.as_ref().is_err_and(|why| why.contains("webSocketUrl") || why.contains("unhandledPromptBehavior"))
        {
            opened = ask(false).await?;
        }
        let client = opened.map_err(|why| {
            let next = match place {
                Place::Grid { .. } => "Check that the Grid has a free, working node for this browser.",
                _ => "Check that the browser starts by hand, and that its driver is of a matching version.",
            };
            // chromedriver does not pass on the browser's own complaint.
            let may_lack_sandbox =
                browser.engine == Engine::Chromium && why.contains("exited") && !tabhand_platform::process::is_root();
            let sandbox = if may_lack_sandbox { format!(" {}", tabhand_rpc::SANDBOX_ADVICE) } else { String::new() };
            let program =
                options.browser.as_ref().map(|program| format!(" The browser setting is {}.", program.display()));
            let program = program.unwrap_or_default();
            Error::Start(format!(
                "no WebDriver session was opened: {}.{program} {next}{sandbox}",
                why.trim_end_matches('.')
            ))
        })?;
        let close =
            |filter: &RequestFilter| ports(&url, &client).map(|it| filter.doors.close(Door::Driver(it))).collect();
        let doors = session.filter.as_ref().map(close).unwrap_or_default();
        let server = Self {
            plain_names,
            engine: browser.engine,
            place,
            headers: login::headers(&url),
            shared_folder: driver.as_ref().and_then(Driver::shared_folder),
            vendor_prefix: browser.vendor_prefix(),
            client,
            driver: Mutex::new(driver),
            ended: OnceCell::new(),
            gate,
            _doors: doors,
        };
        let oldest = match server.engine {
            Engine::Chromium => OLDEST_CHROMIUM,
            Engine::Firefox => OLDEST_FIREFOX,
            Engine::WebKit => 0,
        };
        if let Some(version) = server.major_version().filter(|version| *version < oldest) {
            server.quit().await;
            return Err(Error::Start(format!(
                "{} is version {version}, and tabhand needs {oldest} or later. Update it.",
                browser.name
            )));
        }
        Ok(server)
    }

    /// The address of the session's BiDi socket, if it has one that is worth using.
    pub fn bidi_url(&self) -> Option<&str> {
        let is_too_old = self.engine == Engine::Chromium
            && self.major_version().is_some_and(|version| version < OLDEST_CHROMIUM_FOR_BIDI);
        self.granted("webSocketUrl").as_str().filter(|_| !is_too_old)
    }

    pub fn vendor_prefix(&self) -> &'static str {
        self.vendor_prefix
    }

    /// Whether we started the driver, so that the browser's loopback is ours.
    pub fn is_ours(&self) -> bool {
        lock(&self.driver).is_some()
    }

    pub fn process_id(&self) -> Option<u32> {
        lock(&self.driver).as_ref().map(Driver::process_id)
    }

    pub fn has_gate(&self) -> bool {
        self.gate.is_some()
    }

    /// The load of another machine cannot be known.
    pub async fn processor_share(&self) -> f64 {
        if self.place == Place::Here { tabhand_rpc::processor_share().await } else { 0.0 }
    }

    pub fn is_mac(&self) -> bool {
        self.granted("platformName").as_str().is_some_and(|name| name.to_lowercase().starts_with("mac"))
    }

    /// A capability that the server granted.
    pub fn granted(&self, name: &str) -> &Value {
        self.client.capabilities().and_then(|granted| granted.get(name)).unwrap_or(&Value::Null)
    }

    /// The first number of the browser's version.
    pub fn major_version(&self) -> Option<u32> {
        self.granted("browserVersion").as_str()?.split('.').next()?.parse().ok()
    }

    /// Whether what the tests show about this kind of browser can be relied on.
    pub fn is_as_new_as_tested(&self) -> bool {
        self.major_version() >= Some(if self.engine == Engine::Firefox { 153 } else { 156 })
    }

    /// geckodriver and WebKit have no command that receives a file; a Grid node and chromedriver have one.
    pub fn can_upload(&self) -> bool {
        self.place != Place::Elsewhere || self.engine == Engine::Chromium
    }

    pub fn can_download(&self) -> bool {
        matches!(self.place, Place::Here | Place::Grid { downloads: true })
    }

    /// The path under which the browser can read this local file.
    pub async fn upload(&self, file: &Path) -> Result<PathBuf> {
        let failed = |why: String| Error::Protocol(format!("{} cannot be uploaded: {why}", file.display()));
        if !self.can_upload() {
            return Err(Error::Unsupported("uploads to this driver on another machine".into()));
        }
        let path = std::path::absolute(file).map_err(|error| failed(error.to_string()))?;
        if let Some(folder) = &self.shared_folder {
            return tabhand_rpc::copy_into(folder, &path).await.map_err(|error| failed(error.to_string()));
        }
        if self.place == Place::Here {
            return Ok(path);
        }
        let packing = tokio::task::spawn_blocking(move || pack(&path).map_err(|error| error.to_string()));
        let archive = packing.await.map_err(|error| failed(error.to_string()))?.map_err(failed)?;
        let reply = self.post("se/file", json!({"file": archive})).await.map_err(failed)?;
        reply.as_str().map(PathBuf::from).ok_or_else(|| failed("the server named no path for it".into()))
    }

    /// Copies a download from the Grid node, up to `limit` bytes of it.
    pub async fn fetch_download(&self, name: &str, to: PathBuf, limit: u64) -> Result<(), String> {
        let reply = self.post("se/files", json!({"name": name})).await?;
        let unpacking = tokio::task::spawn_blocking(move || {
            unpack(reply["contents"].as_str().unwrap_or_default(), &to, limit)
                .map_err(|error| tabhand_rpc::unsaved_download(&error))
        });
        unpacking.await.map_err(|error| error.to_string())?
    }

    /// Ends the session. A browser of our own is killed, which is quick and works however it hangs.
    pub async fn quit(&self) {
        self.ended.get_or_init(|| self.quit_once()).await;
    }

    async fn quit_once(&self) {
        let driver = lock(&self.driver).take();
        // Safari is no child of its driver, and stays paired with a session that was not ended.
        if driver.is_none() || self.granted("browserName").as_str().is_some_and(|name| name.starts_with("Safari")) {
            _ = tokio::time::timeout(QUIT_TIMEOUT, delete_session(&self.client)).await;
        }
        if driver.is_some() {
            _ = tokio::task::spawn_blocking(|| drop(driver)).await;
        }
    }

    async fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        self.command(Method::POST, path, Some(body)).await.map_err(|refusal| refusal.message)
    }

    /// Sends a command, by its path below the session's.
    pub async fn command(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, Refusal> {
        self.client.issue_cmd(Command { method, path: path.into(), body }).await.map_err(|error| match error {
            CmdError::Standard(error) => Refusal { code: error.error(), message: first_lines(&error.message) },
            error @ (CmdError::Failed(_) | CmdError::FailedC(_) | CmdError::Lost(_)) => {
                Refusal::lost(root_cause(&error))
            }
            other => Refusal { code: "unknown error".into(), message: first_lines(&other.to_string()) },
        })
    }
}

/// fantoccini's own way to end a session sends no login, and a server that checks it keeps the paid slot.
async fn delete_session(client: &Client) {
    _ = client.issue_cmd(Command { method: Method::DELETE, path: String::new(), body: None }).await;
    _ = client.persist().await;
}

impl Drop for Server {
    fn drop(&mut self) {
        let is_open = !self.ended.initialized() && !self.is_ours();
        if let (true, Ok(runtime)) = (is_open, tokio::runtime::Handle::try_current()) {
            let client = self.client.clone();
            runtime.spawn(async move { tokio::time::timeout(QUIT_TIMEOUT, delete_session(&client)).await });
        }
    }
}

/// fantoccini's own commands cover neither shadow roots nor Selenium's files, and hide an error's name.
#[derive(Debug)]
struct Command {
    method: Method,
    path: String,
    body: Option<Value>,
}

impl WebDriverCompatibleCommand for Command {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(format!("session/{}/{}", session.unwrap_or_default(), self.path).trim_end_matches('/'))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        (self.method.clone(), self.body.as_ref().map(Value::to_string))
    }
}

/// Chromium cannot intercept a WebSocket, so it is told to send them through a gate.
async fn open_gate(filter: RequestFilter, events: WeakUnboundedSender<Event>, args: &mut Vec<String>) -> Result<Gate> {
    let gate = Gate::open(filter, events).await?;
    args.push(format!("--proxy-server={}", gate.proxy_rules));
    args.push(format!("--proxy-bypass-list={}", Gate::BYPASS_NOTHING));
    Ok(gate)
}

/// The loopback ports at which a session's browser can be driven.
fn ports(server: &Url, client: &Client) -> impl Iterator<Item = u16> + use<> {
    let granted = json!(client.capabilities());
    let debuggers =
        ["goog:chromeOptions", "ms:edgeOptions"].map(|options| granted[options]["debuggerAddress"].as_str());
    let debuggers = debuggers.into_iter().flatten().map(|address| format!("http://{address}"));
    let addresses = debuggers.chain(granted["webSocketUrl"].as_str().map(String::from)).chain([server.to_string()]);
    let ports: BTreeSet<_> = addresses.filter_map(|it| tabhand_rpc::loopback_port(&it.parse().ok()?)).collect();
    ports.into_iter()
}

fn server_url(address: &str) -> Result<Url> {
    let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        Error::Start("the WebDriver URL is not an http or https URL. Write one like http://localhost:4444.".into())
    })?;
    // Commands are joined to it, which would drop the `hub` of `/wd/hub`.
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

async fn new_session(url: &Url, capabilities: Map<String, Value>) -> Result<Client, String> {
    let tls = HttpsConnectorBuilder::new().with_tls_config(tabhand_rpc::tls_config(url));
    let mut http = HttpConnector::new();
    http.enforce_http(false);
    http.set_nodelay(true);
    let opened = ClientBuilder::new(login::Decoding::new(tls.https_or_http().enable_http1().wrap_connector(http), url))
        .capabilities(capabilities)
        .connect(url.as_str())
        .await;
    opened.map_err(|error| match error {
        NewSessionError::SessionNotCreated(error) | NewSessionError::UnexpectedError(CmdError::Standard(error)) => {
            first_lines(&error.message)
        }
        NewSessionError::NotW3C(reply) => {
            first_lines(reply["message"].as_str().unwrap_or("the server's answer is not WebDriver"))
        }
        other => root_cause(&other),
    })
}

/// A server's message without the build report and the stack that follow it.
fn first_lines(message: &str) -> String {
    let lines = message.lines().map(str::trim).take_while(|line| !line.contains(" info:")).take(2);
    lines.collect::<Vec<_>>().join(" ").chars().take(400).collect()
}

/// Selenium moves a file as the base64 of a ZIP that holds it alone.
fn pack(file: &Path) -> std::io::Result<String> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(file.file_name().unwrap_or_default().to_string_lossy(), SimpleFileOptions::default())?;
    archive.write_all(&std::fs::read(file)?)?;
    Ok(BASE64_STANDARD.encode(archive.finish()?.into_inner()))
}

fn unpack(archive: &str, to: &Path, limit: u64) -> std::io::Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(BASE64_STANDARD.decode(archive).map_err(std::io::Error::other)?))?;
    std::io::copy(&mut archive.by_index(0)?.take(limit), &mut std::fs::File::create(to)?).map(drop)
}
