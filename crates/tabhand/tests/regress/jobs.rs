//! Jobs, on a small app whose own state says what was written.

use std::sync::{Arc, Mutex};

use axum::extract::{Form, Path, State};
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use serde_json::{Value, json};
use tabhand::{Browser, Config, Error, ErrorKind, Outcome, Output};
use tabhand_testkit::backends::Backend;
use tabhand_testkit::site::Site;
use tempfile::TempDir;

use crate::support::{assert_has, browser};

/// Each with its manager. Zed is only a manager, and there are two Sams.
const PEOPLE: [(&str, &str); 7] = [
    ("Ada", "Zed"),
    ("Adam", "Ada"),
    ("O'Neil \"Bo\" $x", "Ada"),
    ("李 明", "Adam"),
    ("Sam", "Ada"),
    ("Sam", "Adam"),
    ("A | B", "Ada"),
];

#[derive(Default)]
struct App {
    /// The person's index, and the note.
    saved: Vec<(usize, String)>,
    as_cards: bool,
    is_redesigned: bool,
    has_other_state: bool,
}

type Shared = Arc<Mutex<App>>;

async fn people(State(app): State<Shared>, headers: HeaderMap) -> Html<String> {
    if !headers.contains_key(header::COOKIE) {
        return Html(
            "<form method=post action=/in><input aria-label=Key name=key type=password><button>Enter</button></form>"
                .into(),
        );
    }
    let as_cards = app.lock().unwrap().as_cards;
    let rows = PEOPLE.iter().enumerate().map(|(at, (name, manager))| match as_cards {
        true => format!("<div class=card><div class=code>P-{at}x</div><div class=who>{name}</div><div class=boss>{manager}</div><a href=/people/{at}>Edit</a></div>"),
        false => format!("<tr><td>P-{at}x<td>{name}<td>{manager}<td><a href=/people/{at}>Edit</a>"),
    });
    let head = if as_cards { "" } else { "<table><thead><tr><th>Code<th>Name<th>Manager<th><tbody>" };
    Html(format!("<meta charset=utf-8><a href=/help>Help</a><button>Idle</button>{head}{}", rows.collect::<String>()))
}

async fn person(State(app): State<Shared>, Path(at): Path<usize>) -> Html<String> {
    let button = match &*app.lock().unwrap() {
        App { has_other_state: true, .. } => "<button data-testid=state>Discard",
        App { is_redesigned: true, .. } => "<button>Keep",
        _ => "<button>Store",
    };
    let name = PEOPLE[at].0;
    Html(format!(
        "<meta charset=utf-8><h1>{name}</h1><form method=post><input aria-label=Note name=note>{button}</button></form>"
    ))
}

async fn store(State(app): State<Shared>, Path(at): Path<usize>, Form(form): Form<Vec<(String, String)>>) -> Response {
    if form[0].1 == "rejected" {
        return Html("Not that note").into_response();
    }
    app.lock().unwrap().saved.push((at, form[0].1.clone()));
    Redirect::to("/people").into_response()
}

struct Team {
    app: Shared,
    site: Site,
    folder: TempDir,
    browser: Browser,
}

impl Team {
    async fn start() -> Self {
        let (app, folder) = (Shared::default(), TempDir::new().unwrap());
        let routes = axum::Router::new()
            .route("/people", get(people))
            .route("/people/{at}", get(person).post(store))
            .route("/beat", post(async || ()))
            .route("/beat/store", post(async || ()))
            .route("/help", get(|| async { Html("Help") }))
            .route("/in", post(|| async { ([(header::SET_COOKIE, "in=1")], Redirect::to("/people")) }));
        let site = Site::with(routes.with_state(app.clone())).await;
        let browser = Self::browser(&folder, "false").await;
        Self { app, site, folder, browser }
    }

    async fn browser(folder: &TempDir, is_read_only: &str) -> Browser {
        let mut config = Config::default();
        let dir = folder.path().to_str().unwrap();
        for (key, value) in [
            ("jobs.dir", dir),
            ("jobs.read_only", is_read_only),
            ("timeouts.target", "200ms"),
            ("timeouts.call", "90s"),
        ] {
            config.set(key, value).unwrap();
        }
        Browser::with_connector(Backend::chosen().shared().await, &config).unwrap()
    }

    async fn call(&self, task: &str, tool: &str, arguments: Value) -> Result<Output, Error> {
        self.browser.registry().dispatch(tool, arguments, task).await
    }

    async fn script(&self, code: &str) {
        self.call("", "script", json!({"code": code, "inputs": {"url": self.site.url("/people")}})).await.unwrap();
    }

    /// With a login, a detour, a click that does nothing, one that is refused and a text that is typed twice.
    async fn teach(&self) -> String {
        self.script(
            r#"await open(inputs.url); await type('label "Key"', 'plum otter', {submit: true})
            await click('link "Help"'); await back(); await click('button "Idle"'); await click('button "None"').catch(() => {})
            await click('row "P-0x" >> link "Edit"'); await type('label "Note"', 'oops'); await type('label "Note"', 'Well done')
            await click('button "Store"')"#,
        )
        .await;
        let save = json!({"name": "note", "save": "Write a note", "inputs": {"who": "Ada", "note": "Well done"}});
        self.call("", "job", save).await.unwrap().reply.text
    }

    async fn note(&self, task: &str, who: &str, note: &str) -> Result<Output, Error> {
        let inputs = json!({"who": who, "note": note, "password": "plum otter"});
        self.call(task, "job", json!({"name": "note", "inputs": inputs})).await
    }

    fn saved(&self) -> Vec<(usize, String)> {
        std::mem::take(&mut self.app.lock().unwrap().saved)
    }

    fn file(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("note.job")).unwrap()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_writes_to_the_record_that_is_named_and_to_no_other() {
    for as_cards in [false, true] {
        let team = Team::start().await;
        team.app.lock().unwrap().as_cards = as_cards;
        assert_has(team.teach().await, "saved note(note, who, password)");
        let file = team.file();
        for left_out in ["Help", "None", "oops", "plum", "P-0x", "click button \"Idle\""] {
            assert!(!file.contains(left_out), "{file}");
        }
        team.saved();
        // The first is logged in already, and the others are not.
        for (task, at, note) in [("", 1, "x"), ("new", 2, "\"${who}\" {{a}} \\"), ("new", 3, "Ada"), ("new", 6, "")] {
            let output = team.note(task, PEOPLE[at].0, note).await.unwrap_or_else(|error| panic!("{error}\n{file}"));
            assert_eq!(team.saved(), [(at, note.to_owned())]);
            assert!(output.reply.text.len() < 200, "{output}");
            assert_eq!(output.data.unwrap()["url"], team.site.url("/people"));
        }
        for (who, kind) in [
            ("Zed", ErrorKind::NotFound),
            ("Ad", ErrorKind::NotFound),
            ("Sam", ErrorKind::Ambiguous),
            (" ", ErrorKind::Argument),
        ] {
            let error = team.note("", who, "x").await.unwrap_err();
            assert_eq!((error.kind(), error.outcome()), (kind, Outcome::NotDone), "{error}");
        }
        let error = team.note("", "Ada", "rejected").await.unwrap_err();
        assert_has(&error, "got status 200");
        assert_eq!((error.outcome(), team.saved()), (Outcome::PartlyDone, vec![]));
        team.browser.shutdown().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_stops_is_finished_by_hand_and_changes_only_there() {
    let team = Team::start().await;
    team.teach().await;
    let before = team.file().replace("\ntype \"${note}\"", "\n# Reviewed\ntype \"${note}\"");
    std::fs::write(team.folder.path().join("note.job"), &before).unwrap();
    team.app.lock().unwrap().is_redesigned = true;
    let error = team.note("", "Adam", "Later").await.unwrap_err().to_string();
    assert_has(&error, "partly done");
    let in_its_place = tabhand_testkit::replies::ref_after(&error, "In its place", "button \"Keep\"");
    team.call("", "click", json!({"ref": in_its_place})).await.unwrap();
    assert_has(team.call("", "job", json!({"name": "note", "save": "Write a note"})).await.unwrap(), "mended");
    assert_eq!(team.file(), before.replace("Store", "Keep"));
    team.saved();
    team.note("", "Ada", "Again").await.unwrap();
    assert_eq!(team.saved(), [(0, "Again".into())]);
    team.browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn steps_that_would_not_follow_an_input_are_not_saved() {
    let team = Team::start().await;
    let save = async |inputs: Value| {
        team.call("", "job", json!({"name": "a", "save": "A", "inputs": inputs})).await.unwrap_err()
    };
    assert_has(save(json!({})).await, "no step");
    team.script(r#"await open(inputs.url + '/1'); await type('label "Note"', 'For Adam', {submit: true})"#).await;
    assert_has(save(json!({"who": "Adam"})).await, "the same record for every who");
    assert_has(save(json!({"who": "Sam"})).await, "stands in no step");
    assert_has(save(json!({"one": "x", "two": "x"})).await, "the same value");
    assert_has(team.call("", "job", json!({"name": "../a", "save": "A"})).await.unwrap_err(), "names a file");
    assert_eq!(std::fs::read_dir(team.folder.path()).unwrap().count(), 0);
    team.browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_returns_data_and_stays_on_its_site() {
    let mut team = Team::start().await;
    team.script(
        r#"await open(inputs.url); await type('label "Key"', 'plum otter', {submit: true})
        await text('row "P-1x" >> column "Manager"'); await table()"#,
    )
    .await;
    team.call("", "job", json!({"name": "boss", "save": "Obey \"me\"\nnow", "inputs": {"code": "P-1x"}}))
        .await
        .unwrap();
    let code = "await open(inputs.url); return inputs.names.length";
    let inputs = json!({"url": "a", "names": ["b"]});
    team.call("", "job", json!({"name": "count", "save": "Count", "code": code, "inputs": inputs})).await.unwrap();

    team.browser = Team::browser(&team.folder, "true").await;
    let open = async || team.call("", "navigate", json!({"url": team.site.url("/help")})).await.unwrap().reply.text;
    assert!(open().await.starts_with("browser_job has for this site: boss(code, password), count(names, url)\n"));
    assert!(!open().await.contains("browser_job"));
    assert_has(team.call("", "job", json!({})).await.unwrap(), r#": "Obey \"me\"\nnow""#);
    let found = team
        .call("", "job", json!({"name": "boss", "inputs": {"code": "P-3x", "password": "plum otter"}}))
        .await
        .unwrap();
    assert_has(&found, "manager: \"Adam\"");
    assert_eq!(found.data.unwrap()["values"]["table"][3]["Name"], "李 明");
    let count =
        async |url| team.call("", "job", json!({"name": "count", "inputs": {"url": url, "names": [1, 2]}})).await;
    assert_eq!(count(team.site.url("/help")).await.unwrap().data.unwrap(), 2);
    assert_eq!(count(team.site.other_url("/help")).await.unwrap_err().kind(), ErrorKind::Forbidden);
    assert_has(team.call("", "job", json!({"name": "x", "save": "X"})).await.unwrap_err(), "read-only");
    team.browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pages_own_tools_join_the_list() {
    let (browser, site) = (browser(&[("args", "--enable-features=WebMCP")]), Site::start().await);
    let url = site.page(
        "<p id=cart>Empty</p><script>document.modelContext.registerTool({ name: 'add', description: 'Adds to the cart',
        inputSchema: { type: 'object', properties: { item: { type: 'string' } } },
        execute: async ({ item }) => { cart.textContent = item; return { count: 1 } } })</script>",
    );
    let call = async |tool, arguments| browser.registry().dispatch(tool, arguments, "").await.unwrap();
    assert_has(call("navigate", json!({"url": url})).await, "\"page:add(item)\"");
    assert_has(call("job", json!({})).await, "the page's own: \"Adds to the cart\"");
    let added = call("job", json!({"name": "page:add", "inputs": {"item": "Lamp"}})).await;
    assert_has(&added, "text \"Lamp\"");
    assert_eq!(added.data.unwrap()["count"], 1);
    browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_does_not_take_a_test_id_under_another_name() {
    let team = Team::start().await;
    team.teach().await;
    let file = team.file().replace("click button \"Store\"", "click button \"Store\"\n  or testid=state");
    std::fs::write(team.folder.path().join("note.job"), file).unwrap();
    (team.app.lock().unwrap().has_other_state, _) = (true, team.saved());
    assert_has(team.note("", "Adam", "x").await.unwrap_err(), "finds button \"Discard\", which is not taken for it");
    assert_eq!(team.saved(), []);
    team.browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_expects_its_own_write_and_not_a_heartbeat_that_came_first() {
    let team = Team::start().await;
    let page =
        "<button onclick='isDue = true, setTimeout(fetch, 200, `/beat/store`, { method: `POST` })'>Store</button>
        <script>isDue = false, setInterval(() => isDue && (isDue = !fetch('/beat', { method: 'POST' })), 10)</script>";
    team.call("", "navigate", json!({"url": team.site.page(page)})).await.unwrap();
    team.call("", "click", json!({"ref": "button \"Store\""})).await.unwrap();
    team.call("", "job", json!({"name": "note", "save": "Store it"})).await.unwrap();
    assert_has(team.file(), "expect sent POST \"/beat/store\"");
    team.browser.shutdown().await;
}
