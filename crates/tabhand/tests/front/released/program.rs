//! A program written against 0.1.0.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tabhand::backend::{Connector, Cookie, Dialog, DialogKind, Rect, SameSite, Viewport};
use tabhand::check::{
    Baselines, CheckOptions, Checked, Colour, Flow, Played, ReplayOptions, Report, StableOptions, Suite, Variables,
    Verdict, stable_text,
};
use tabhand::tools::{
    Effect, Kind, Parameter, Picture, Provider, RegistryOptions, TOOLS, TaskGuard, Tool, VisionModel, draw_refs,
    nearest, read_storage_state, write_storage_state,
};
use tabhand::{
    Answer, Area, Browser, Button, ClickOptions, Config, ConfigEntry, ConsoleEntry, Dialect, Direction, Error,
    ErrorKind, Evaluated, Field, Format, Image, OriginStorage, Output, Registry, Reply, Result, Screenshot, Secret,
    Settings, Shown, SnapshotOptions, StorageItem, StorageState, TabAction, Task, Then, UrlPolicy, WaitOptions,
};

use super::backend::OldConnector;
use crate::support::assert_has;

#[tokio::test]
async fn an_old_program_drives_an_old_backend() -> Result<()> {
    let site = super::shop("", "").await;
    let browser = Browser::with_connector(OldConnector::new().await, Config::default().set("timeouts.call", "90s")?)?;
    let mut task: Task = browser.task().await?;
    let page: Reply = task.navigate(&site.url("/shop")).await?;
    let name: &Shown = page.refs.iter().find(|it| it.role == "textbox" && it.name == "Name").expect("a field");
    task.type_text(&name.reference, "Ada", Then::Stay).await?;
    task.fill_form(&[Field::new("checkbox \"Gift\"", "true")], Then::Stay).await?;
    let asked = task.click("button \"Send\"", &ClickOptions::default()).await?.dialog;
    assert!(matches!(asked, Some(Dialog { kind: DialogKind::Confirm, message, .. }) if message == "Send it?"));
    assert_has(task.dialog(Answer::Accept(None)).await?, "Sent for Ada");
    assert_eq!(task.evaluate("localStorage.basket").await?.value, "2 lamps");
    assert_eq!(task.storage_state().await?.cookies[0].value, "ada");
    assert!(task.screenshot(&Area::Screen).await?.png.starts_with(b"\x89PNG"));
    assert_eq!(task.click("e999", &Default::default()).await.unwrap_err().kind(), ErrorKind::NotFound);
    assert_has(stable_text(&mut task, &StableOptions::default()).await?, "checkbox \"Gift\" [checked]");
    task.close().await?;

    let output: Output =
        browser.registry().dispatch("browser_navigate", json!({"url": site.url("/shop")}), "a").await?;
    assert_eq!(output.reply.title, "Shop");
    browser.shutdown().await;
    Ok(())
}

// The rest is only compiled: it names every other public item with its type.

macro_rules! fields {
    ($($type:ty { $($field:ident: $kind:ty),* })*) => {
        $(const _: fn(&$type) = |it| { $(let _: &$kind = &it.$field;)* };)*
    };
}

fields! {
    Reply {
        text: String, url: String, title: String, refs: Vec<Shown>, dialog: Option<Dialog>, downloads: Vec<PathBuf>,
        notes: Vec<String>, mostly_pixels: bool
    }
    Shown { reference: String, role: String, name: String }
    ConsoleEntry { level: String, text: String }
    Evaluated { value: Value, reply: Reply }
    Image { src: String, alt: String, width: u32, height: u32 }
    Screenshot { png: Vec<u8>, origin: (f64, f64), controls: Vec<(Shown, Rect)>, cut: bool }
    SnapshotOptions {
        full: bool, target: Option<String>, max_tokens: Option<usize>, cursor: Option<String>, format: Format
    }
    ClickOptions { button: Button, count: Option<u8>, modifiers: Vec<String>, point: Option<(f64, f64)> }
    WaitOptions { text: Option<String>, gone: Option<String>, timeout: Option<Duration> }
    Field { target: String, values: Vec<String> }
    Settings {
        viewport: Viewport, budget: usize, deadline: Duration, settle: Duration, start: Duration,
        download_dir: Option<PathBuf>, max_download_bytes: u64, upload_dirs: Option<Vec<PathBuf>>, policy: UrlPolicy,
        secrets: Vec<Secret>, expressions: bool, page_hooks: bool, record_dir: Option<PathBuf>
    }
    StorageState { cookies: Vec<Cookie>, origins: Vec<OriginStorage> }
    OriginStorage { origin: String, local_storage: Vec<StorageItem> }
    StorageItem { name: String, value: String }
    Cookie {
        name: String, value: String, domain: String, path: String, expires: f64, http_only: bool, secure: bool,
        same_site: SameSite, partition_key: Option<String>, has_cross_site_ancestor: Option<bool>
    }
    ConfigEntry { key: String, value: Option<String>, source: Option<String> }
    Output { reply: Reply, picture: Option<Picture>, data: Option<Value> }
    Picture { png: Vec<u8>, path: PathBuf }
    RegistryOptions {
        max_tasks: usize, idle: Duration, storage_state: Option<StorageState>, vision_model: Option<VisionModel>,
        auto_screenshot: bool, screenshot_dir: Option<PathBuf>
    }
    VisionModel {
        provider: Provider, model: String, base_url: Option<String>, api_key: Option<String>, timeout: Duration
    }
    Tool { name: &str, description: &str, parameters: &[Parameter], effect: Effect, example: &str }
    Parameter { name: &str, kind: Kind, description: &str, required: bool, positional: bool }
    CheckOptions { baselines: Baselines, jobs: usize, screenshots: bool, progress: bool, replay: ReplayOptions }
    ReplayOptions { patience: Duration }
    Played { line: usize, step: String, fallbacks: Vec<String> }
    Report { results: Vec<Checked> }
    Checked { name: String, verdict: Verdict }
}

fn _traits_and_variants() {
    fn shared<T: Clone + Send + Sync + 'static>() {}
    fn plain<T: Clone + Default + std::fmt::Debug + Send + Sync>() {}
    fn error<T: std::error::Error + Clone + Eq + Send + Sync + 'static>() {}
    fn words<T: Clone + Eq + std::fmt::Debug>(_: &[T]) {}
    _ = (shared::<Browser>, shared::<Registry>, shared::<Suite>, shared::<Flow>, shared::<Report>, shared::<Secret>);
    _ = (plain::<Config>, plain::<Settings>, plain::<Reply>, plain::<Output>, plain::<RegistryOptions>);
    _ = (plain::<ClickOptions>, plain::<WaitOptions>, plain::<CheckOptions>, plain::<StableOptions>);
    _ = (error::<Error>, error::<tabhand::backend::Error>);
    use ErrorKind as Is;
    words(&[Is::Argument, Is::NotFound, Is::Ambiguous, Is::Stale, Is::Refused, Is::NotApplied, Is::Dialog, Is::File]);
    words(&[Is::Navigation, Is::Script, Is::Forbidden, Is::Limit, Is::Timeout, Is::Unsupported, Is::Browser]);
    words(&[Direction::Up, Direction::Down, Direction::Left, Direction::Right, Direction::Top, Direction::Bottom]);
    words(&[TabAction::List, TabAction::Open(None), TabAction::Switch(1), TabAction::Close(Some(1))]);
    words(&[Format::Tree, Format::Interactive, Format::Indexed, Format::Json]);
    words(&[Area::Screen, Area::Page, Area::Element(String::new())]);
    words(&[Button::Left, Button::Middle, Button::Right]);
    words(&[Effect::Reads, Effect::Moves, Effect::Acts]);
    words(&[
        Kind::Text,
        Kind::Flag,
        Kind::Count,
        Kind::Number,
        Kind::Choice(&[]),
        Kind::List,
        Kind::Paths,
        Kind::Fields,
    ]);
    words(&[Provider::Anthropic, Provider::Gemini, Provider::OpenAi]);
    words(&[Baselines::Keep, Baselines::AddMissing, Baselines::Update]);
    words(&[Verdict::Same, Verdict::New, Verdict::Updated, Verdict::Changed, Verdict::NotRun]);
}

/// The result shows that every call may be awaited on any thread.
fn _tasks(connector: Arc<dyn Connector>, path: &Path) -> impl Future<Output = Result<()>> + Send {
    let mut task = Task::new(connector, Settings::default());
    async move {
        let _: [Reply; 15] = [
            task.back().await?,
            task.forward().await?,
            task.reload().await?,
            task.snapshot(&SnapshotOptions::whole_page()).await?,
            task.find("", Some("link")).await?,
            task.read(Some(""), Some("")).await?,
            task.hover("").await?,
            task.drag("", "").await?,
            task.press("").await?,
            task.scroll(Direction::Down, Some("")).await?,
            task.select("", &[String::new()]).await?,
            task.upload("", &[PathBuf::new()]).await?,
            task.fill_form(&[Field::with_values("", Vec::new())], Then::Submit).await?,
            task.tabs(TabAction::List).await?,
            task.wait(&WaitOptions::default()).await?,
        ];
        let _: (Vec<Image>, String) = (task.images().await?, task.locator("").await?);
        let _: (Option<String>, String, &Settings) = (task.live_view_url().await?, task.mask(""), task.settings());
        let _: Vec<ConsoleEntry> = task.console();
        task.clear_console(|entry| entry.level == "log");
        task.dialog(Answer::Dismiss).await?;
        task.start_recording(Some(path))?;
        let _: Option<String> = task.stop_recording();
        let _: Vec<u8> = draw_refs(task.screenshot(&Area::Page).await?)?;
        write_storage_state(path, &StorageState::default())?;
        task.load_storage_state(&read_storage_state(path)?).await?;
        let _: &str = Secret::new("", "", &[""])?.name();
        UrlPolicy::new(&[""], &[""])?.allow_files().check("")?;
        Err(Error::new(ErrorKind::File, ""))
    }
}

fn _tools(connector: Arc<dyn Connector>) -> impl Future<Output = Result<()>> + Send {
    let registry = Registry::new(connector, Settings::default(), RegistryOptions::default());
    async move {
        let mut guard: TaskGuard = registry.task("").await?;
        let _: &mut Task = &mut guard;
        let _: (bool, Duration) = (registry.has_task(""), registry.idle_limit());
        registry.close_task("").await;
        registry.shutdown().await;
        let (tool, _): (&'static Tool, &'static [Tool]) = (Tool::named("")?, TOOLS);
        let _: (&'static str, serde_json::Map<String, Value>) = (tool.short_name(), tool.schema());
        let _: (Value, Option<&str>) = (Dialect::OpenAi.schemas(), nearest("", [""]));
        let _: String = VisionModel::new(Provider::OpenAi, "").ask("", &[]).await?;
        Ok(())
    }
}

async fn _servers_and_checks(address: std::net::SocketAddr, path: &Path) -> Result<()> {
    let config: Config = Config::load().or(Config::load_from(Some(path), Some("")))?;
    let browser = Browser::new(&config)?;
    let _: std::io::Result<()> = tabhand::mcp::serve_stdio(&browser, &config).await;
    let server = tabhand::mcp::HttpServer::bind(address, &browser, &config).await?;
    let _: (String, std::io::Result<()>) = (server.url(), server.serve().await);

    let (variables, options) = (Variables::from([(String::new(), String::new())]), CheckOptions::default());
    let flow = Flow::load(path, &variables).or(Flow::parse("", &variables))?;
    let _: Vec<&str> = flow.variables().collect();
    flow.replay(&mut browser.task().await?, &ReplayOptions::default(), |_: Played| {}).await?;
    let suite = Suite::load(path, &variables).or(Suite::of(&[""], &variables))?;
    let suite =
        suite.with_baselines(path).with_max_tokens(1).leaving_out(&StableOptions::default().mask("")?.ignore("")?);
    let _: (bool, Report) = (suite.opens_files(), suite.compare(|| browser.task(), || browser.task(), &options).await?);
    let report = suite.check(|| browser.task(), &options).await?;
    let _: [String; 4] = [report.text(Colour::Never), report.text(Colour::Always), report.html(), report.junit()];
    let _: (u8, Value, Vec<String>) = (report.exit_code(), report.json(), report.results[0].findings());
    Ok(())
}
