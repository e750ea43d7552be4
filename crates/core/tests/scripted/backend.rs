//! A browser in memory. Every page has one button, and a test scripts what follows a command.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use tabhand_backend::{
    BrowserBackend, Capabilities, Connector, Cookie, Error, Evaluation, Event, Events, FrameId, HttpRequest, Input,
    Navigation, Progress, Rect, Result, SessionOptions, TabId, async_trait,
};
use tabhand_core::{Reply, Settings, Task};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

/// What the browser does at a command, before it answers. Times count from the command.
#[derive(Clone)]
pub enum Cue {
    Emit(u64, Event),
    /// The answer takes this long.
    Delay(u64),
    Fail(Error),
    /// The page script's whole answer.
    Answer(Value),
    /// Every page shows this text from then on.
    Show(u64, &'static str),
}

#[derive(Default)]
pub struct World {
    /// Each is used once, in order, by the next command of its name.
    cues: Vec<(&'static str, Vec<Cue>)>,
    events: Option<UnboundedSender<Event>>,
    receiver: Option<Events>,
    /// Each open tab's address, and how many documents it has had.
    pub tabs: HashMap<String, (String, u32)>,
    opened: u32,
    pub text: &'static str,
    pub status: u16,
    pub is_blocked: bool,
    pub can_interrupt: bool,
    /// The share of a processor that others take.
    pub load: f64,
    /// The page takes its storage for reported, and tells it only if it must.
    pub is_storage_reported: bool,
    pub cookies: Vec<Cookie>,
    /// Each origin's one item of local storage.
    pub storage: HashMap<String, String>,
    pub download_dir: PathBuf,
    pub commands: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Scripted(Arc<Mutex<World>>);

pub fn tab(number: u32) -> TabId {
    TabId(format!("t{number}"))
}

pub fn mention(id: u32, role: &str, name: &str) -> Value {
    json!({"id": id, "role": role, "name": name, "icon": "", "near": "", "row": ""})
}

/// A task that shows a page, whose button is `e1`.
pub async fn opened() -> (Scripted, Task) {
    let browser = Scripted::default();
    let mut task = Task::new(Arc::new(browser.clone()), Settings::default());
    task.navigate("http://shop.test/").await.unwrap();
    (browser, task)
}

pub async fn click(task: &mut Task) -> tabhand_core::Result<Reply> {
    task.click("e1", &Default::default()).await
}

impl Scripted {
    pub fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap()
    }

    pub fn on(&self, command: &'static str, cues: impl IntoIterator<Item = Cue>) {
        self.world().cues.push((command, cues.into_iter().collect()));
    }

    pub fn count(&self, command: &str) -> usize {
        self.world().commands.iter().filter(|sent| *sent == command).count()
    }

    pub fn emit(&self, event: Event) {
        let mut world = self.world();
        match &event {
            Event::TabOpened { tab, .. } => _ = world.tabs.insert(tab.0.clone(), ("about:blank".into(), 0)),
            Event::Committed { tab, url, .. } => {
                let (address, documents) = world.tabs.get_mut(&tab.0).unwrap();
                (*address, *documents) = (url.clone(), *documents + 1);
            }
            _ => {}
        }
        _ = world.events.as_ref().unwrap().send(event);
    }

    /// The two events of a download, whose file is made now.
    pub fn download(&self, name: &str) -> [Event; 2] {
        let file = self.world().download_dir.join(name);
        std::fs::write(&file, "abc").unwrap();
        [
            Event::DownloadStarted { id: name.into(), name: name.into() },
            Event::DownloadEnded { id: name.into(), file: Ok(file) },
        ]
    }

    fn after(&self, millis: u64, work: impl FnOnce(&Self) + Send + 'static) {
        if millis == 0 {
            return work(self);
        }
        let browser = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_millis(millis)).await;
            work(&browser);
        });
    }

    async fn command(&self, name: &str) -> Result<Option<Value>> {
        let cues = {
            let mut world = self.world();
            world.commands.push(name.into());
            world.cues.iter().position(|(command, _)| *command == name).map(|at| world.cues.remove(at).1)
        };
        for cue in cues.unwrap_or_default() {
            match cue {
                Cue::Emit(millis, event) => self.after(millis, |browser| browser.emit(event)),
                Cue::Show(millis, text) => self.after(millis, move |browser| browser.world().text = text),
                Cue::Delay(millis) => tokio::time::sleep(Duration::from_millis(millis)).await,
                Cue::Fail(error) => return Err(error),
                Cue::Answer(answer) => return Ok(Some(answer)),
            }
        }
        Ok(None)
    }

    fn page_script(&self, frame: &FrameId, method: &str, request: Value) -> Result<Value> {
        let mut world = self.world();
        let (url, documents) = world.tabs.get(&frame.0).ok_or(Error::TabClosed)?.clone();
        let origin = url.trim_end_matches('/').to_owned();
        Ok(match method {
            "observe" => {
                let mut nodes = vec![json!([0, "button", "Save", 1 << 15, 1])];
                nodes.extend((!world.text.is_empty()).then(|| json!([0, "text", world.text, 0])));
                json!({
                    "document": format!("{}-{documents}", frame.0), "url": url, "origin": origin, "title": "Shop",
                    "status": world.status, "screens": [0, 0], "nodes": nodes, "counted": request["extent"] == "screen",
                    "cut": false, "section": 0, "frames": [], "closedHosts": 0, "hooked": true, "loading": false, "pixels": 0,
                    "settled": {"changed": !world.text.is_empty(), "caused": {"requests": [], "writes": [], "exceptions": [], "rejections": []}},
                })
            }
            "aim" => {
                json!({"aimed": {"target": mention(1, "button", "Save"), "point": {"x": 5, "y": 5}}, "more": null})
            }
            "readStorage" if request["always"] == false && world.is_storage_reported => Value::Null,
            "readStorage" | "wholeStorage" => world.storage.get(&origin).map_or(
                Value::Null,
                |value| json!({"origin": origin, "localStorage": [{"name": "token", "value": value}]}),
            ),
            "writeStorage" => {
                world.storage.insert(origin, request["items"][0]["value"].as_str().unwrap().into());
                Value::Null
            }
            "end" => Value::Null,
            "ping" => false.into(),
            _ => panic!("the scripted page has no method {method}"),
        })
    }
}

#[async_trait]
impl Connector for Scripted {
    async fn connect(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>> {
        self.command("connect").await?;
        let (mut world, (events, receiver)) = (self.world(), unbounded_channel());
        (world.events, world.receiver, world.download_dir) = (Some(events), Some(receiver), options.download_dir);
        (world.tabs, world.cookies, world.storage) = Default::default();
        Ok(Arc::new(self.clone()))
    }

    async fn shutdown(&self) {}
}

#[async_trait]
impl BrowserBackend for Scripted {
    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.storage_access = true;
        capabilities.focus_across_origins = true;
        capabilities.interrupt = self.world().can_interrupt;
        capabilities
    }

    fn events(&self) -> Option<Events> {
        self.world().receiver.take()
    }

    async fn open_tab(&self) -> Result<TabId> {
        let tab = {
            let mut world = self.world();
            world.opened += 1;
            let tab = tab(world.opened);
            world.tabs.insert(tab.0.clone(), ("about:blank".into(), 0));
            world.is_blocked = false;
            tab
        };
        self.command("open_tab").await.map(|_| tab)
    }

    async fn activate_tab(&self, _: &TabId) -> Result<()> {
        self.command("activate_tab").await.map(drop)
    }

    async fn close_tab(&self, tab: &TabId) -> Result<()> {
        self.world().tabs.remove(&tab.0);
        self.command("close_tab").await.map(drop)
    }

    async fn navigate(&self, tab: &TabId, to: Navigation) -> Result<()> {
        self.command("navigate").await?;
        match to {
            Navigation::Url(url) => {
                self.emit(Event::NavigationStarted { tab: tab.clone(), frame: tab.frame(), url: url.clone() });
                self.emit(Event::Committed { tab: tab.clone(), frame: tab.frame(), url });
            }
            Navigation::EmptyAt(origin) => {
                tokio::time::sleep(Duration::from_millis(30)).await;
                self.world().tabs.get_mut(&tab.0).ok_or(Error::TabClosed)?.0 = origin;
            }
            _ => return Err(Error::NoHistory),
        }
        Ok(())
    }

    async fn call(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        while self.world().is_blocked {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(match self.command(method).await? {
            Some(answer) => answer.to_string(),
            None => json!({"ok": self.page_script(frame, method, serde_json::from_str(json).unwrap())?}).to_string(),
        })
    }

    async fn reveal(&self, _: &FrameId) -> Result<Vec<Option<FrameId>>> {
        Ok(Vec::new())
    }

    async fn evaluate(&self, _: &FrameId, _: &str, _: &str) -> Result<Evaluation> {
        Err(Error::Unsupported("expressions".into()))
    }

    async fn input(&self, _: &TabId, _: &FrameId, _: &[Input]) -> Result<()> {
        self.command("input").await.map(drop)
    }

    async fn set_files(&self, _: &FrameId, _: &[PathBuf]) -> Result<()> {
        Err(Error::Unsupported("uploads".into()))
    }

    async fn answer_dialog(&self, _: &TabId, _: bool, _: Option<&str>) -> Result<()> {
        self.command("answer_dialog").await.map(drop)
    }

    async fn screenshot(&self, _: &TabId, _: Option<Rect>) -> Result<Vec<u8>> {
        Err(Error::Unsupported("screenshots".into()))
    }

    async fn print(&self, _: &TabId) -> Result<Vec<u8>> {
        Err(Error::Unsupported("printing".into()))
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        Ok(self.world().cookies.clone())
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.world().cookies.extend_from_slice(cookies);
        Ok(())
    }

    async fn interrupt(&self, _: &TabId) -> Result<()> {
        self.command("interrupt").await?;
        self.world().is_blocked = false;
        Ok(())
    }

    async fn processor_share(&self, _: &TabId) -> f64 {
        1.0 - self.world().load
    }

    async fn stop_loading(&self, _: &TabId) -> Result<()> {
        self.command("stop_loading").await.map(drop)
    }

    async fn close(&self) -> Result<()> {
        Ok(())
    }
}

/// The start of a request in the first tab.
pub fn request(kind: &'static str) -> Event {
    let mut request = HttpRequest::default();
    (request.method, request.url, request.kind) = ("GET".into(), "http://shop.test/part".into(), kind);
    Event::Network { tab: tab(1), id: "r".into(), progress: Progress::Sent(request).into() }
}
