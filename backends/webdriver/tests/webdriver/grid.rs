//! A real Selenium hub with two nodes of one slot each. `scripts/grid-test` runs this.

use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};
use tabhand_backend::{Connector, Error, Event, Navigation, RequestFilter};
use tabhand_testkit::site::Site;
use tabhand_webdriver::WebDriverConnector;

use crate::support::{Task, browser, eventually, in_time};

/// Seconds after which a node ends an idle session. The test outlasts it, and a browser must start within it.
const SESSION_TIMEOUT: u64 = 50;

/// A hub or a node, killed with all its drivers and browsers when dropped, as if its machine had died.
struct Machine(Child);

impl Drop for Machine {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

struct Grid {
    url: String,
    nodes: Vec<Machine>,
    _hub: Machine,
    _folder: tempfile::TempDir,
}

impl Grid {
    async fn start(browser: &str, driver: &str) -> Self {
        let jar = std::env::var("SELENIUM_SERVER_JAR").expect("SELENIUM_SERVER_JAR is set, as scripts/grid-test does");
        let folder = tempfile::tempdir().unwrap();
        let listeners = [(); 5].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [hub, publish, subscribe, nodes @ ..] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let url = format!("http://127.0.0.1:{hub}");
        let config = format!(
            "[node]\ndetect-drivers = false\nselenium-manager = false\nenable-managed-downloads = true\n\
             session-timeout = {SESSION_TIMEOUT}\ngrid-url = '{url}'\n\
             [[node.driver-configuration]]\ndisplay-name = '{browser}'\nwebdriver-executable = '{}'\n\
             max-sessions = 1\nstereotype = '{}'\n",
            which::which(driver).unwrap().display(),
            json!({"browserName": browser}),
        );
        std::fs::write(folder.path().join("node.toml"), config).unwrap();
        let start = |role: &str, port: u16| {
            let arguments = format!(
                "{role} --port {port} --host 127.0.0.1 --bind-host true --tracing false --log {port}.log \
                 --publish-events tcp://127.0.0.1:{publish} --subscribe-events tcp://127.0.0.1:{subscribe}"
            );
            machine(&jar, &arguments, folder.path())
        };
        let nodes = nodes.into_iter().map(|port| start("node --config node.toml", port)).collect();
        let grid = Self { url, nodes, _hub: start("hub", hub), _folder: folder };
        eventually(async || grid.count("nodeCount").await == Some(2)).await;
        grid
    }

    async fn count(&self, what: &str) -> Option<u64> {
        let client = tabhand_testkit::site::http_client();
        let query = json!({"query": format!("{{ grid {{ {what} }} }}")}).to_string();
        let request = client.post(format!("{}/graphql", self.url)).body(query);
        let reply = request.header("content-type", "application/json; charset=utf-8").send().await.ok()?;
        reply.json::<Value>().await.ok()?["data"]["grid"][what].as_u64()
    }

    fn connector(&self, name: &str) -> WebDriverConnector {
        let mut options = browser(name);
        options.url = Some(self.url.clone());
        match name {
            "chrome" if nix::unistd::geteuid().is_root() => options.args.push("--no-sandbox".into()),
            "firefox" => options.browser = which::which("firefox-esr").ok(),
            _ => {}
        }
        WebDriverConnector::new(options)
    }
}

fn machine(jar: &str, arguments: &str, folder: &Path) -> Machine {
    let java = Command::new("sh")
        .args(["-c", r#""$@" & read -r _; kill -s KILL 0"#, "sh", "java", "-XX:TieredStopAtLevel=1"])
        .arg(format!("-Djava.io.tmpdir={}", folder.display()))
        .args(["-jar", jar])
        .args(arguments.split(' '))
        .envs([("SE_OFFLINE", "true"), ("SE_AVOID_STATS", "true"), ("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")])
        .env("TMPDIR", folder)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .process_group(0)
        .spawn();
    Machine(java.unwrap())
}

#[tokio::test]
#[ignore = "needs Java and Selenium: run scripts/grid-test"]
async fn chromium() {
    serves_tasks("chrome", "chromedriver").await;
}

#[tokio::test]
#[ignore = "needs Java and Selenium: run scripts/grid-test"]
async fn firefox() {
    serves_tasks("firefox", "geckodriver").await;
}

async fn serves_tasks(browser: &str, driver: &str) {
    let mut grid = Grid::start(browser, driver).await;
    let export = get(([("content-disposition", "attachment; filename=totals.csv")], "a,b\n"));
    let site = Site::with(Router::new().route("/export", export)).await;
    let connector = grid.connector(browser);
    let start = async || {
        let filter = RequestFilter::new(|url| !url.ends_with("/denied"));
        in_time(Task::on(&connector, |session| session.filter = Some(filter))).await.unwrap()
    };

    println!("a browser that no node offers is refused at once");
    let refusal = Task::on(&grid.connector("edge"), |_| {}).await.err().unwrap().to_string();
    assert!(refusal.contains("no node of the Grid offers MicrosoftEdge"), "{refusal}");

    println!("two tasks fill the Grid, and share nothing");
    let (first, mut second) = (start().await, start().await);
    first.go(&site.page("<script>document.cookie = 'user=ada'</script>")).await;
    second.go(&site.page("<input type=file>")).await;
    assert_eq!([first.value("document.cookie").await, second.value("document.cookie").await], ["user=ada", ""]);

    println!("files travel both ways, and the filter holds");
    in_time(moves_files(&mut second, &site)).await;
    let denied = second.backend.navigate(&second.tab, Navigation::Url(site.url("/denied"))).await;
    assert!(matches!(denied, Err(Error::Navigation(_))), "{denied:?}");
    second.go(&site.page("Back")).await;

    println!("a third task queues, while idle tasks outlast the node's session timeout");
    let (third, ()) = tokio::join!(start(), async {
        eventually(async || grid.count("sessionQueueSize").await == Some(1)).await;
        // A node looks for idle sessions every 30 seconds.
        tokio::time::sleep(Duration::from_secs(SESSION_TIMEOUT + 35)).await;
        assert_eq!(first.value("document.cookie").await, "user=ada");
        first.backend.close().await.unwrap();
    });

    println!("a node dies, and only its task fails");
    let mut tasks = [second, third];
    grid.nodes.pop();
    let mut outcomes = Vec::new();
    for task in &tasks {
        outcomes.push(in_time(task.backend.navigate(&task.tab, Navigation::Url(site.page("Alive")))).await);
    }
    let dead = outcomes.iter().position(Result::is_err).expect("one task fails");
    assert!(
        matches!(&outcomes[dead], Err(Error::Disconnected(why)) if why.contains("Grid lost the node")),
        "{outcomes:?}"
    );
    in_time(tasks[dead].wait(|event| matches!(event, Event::Disconnected { .. }).then_some(()))).await;
    tasks[1 - dead].go(&site.page("Still here")).await;
    assert_eq!(tasks[1 - dead].value("document.body.innerText").await, "Still here");

    println!("a dropped task frees its slot for the next");
    drop(tasks);
    start().await.go(&site.page("Next")).await;
    connector.shutdown().await;
}

async fn moves_files(task: &mut Task, site: &Site) {
    let (frame, file) = (task.tab.frame(), task.folder.path().join("résumé 1.txt"));
    std::fs::write(&file, "from afar").unwrap();
    task.backend.call(&frame, "offer", "input").await.unwrap();
    task.backend.set_files(&frame, std::slice::from_ref(&file)).await.unwrap();
    // The node must have a copy of its own.
    std::fs::remove_file(file).unwrap();
    let read =
        "const [file] = document.querySelector('input').files; file.text().then((text) => `${file.name}: ${text}`)";
    assert_eq!(task.value(read).await, "résumé 1.txt: from afar");

    task.backend.navigate(&task.tab, Navigation::Url(site.url("/export"))).await.unwrap();
    let file = task.wait(|event| if let Event::DownloadEnded { file, .. } = event { Some(file) } else { None }).await;
    let file = file.unwrap();
    assert!(file.starts_with(task.folder.path()));
    assert_eq!(std::fs::read_to_string(file).unwrap(), "a,b\n");
}
