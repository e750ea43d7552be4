//! Real web apps on loopback, each freshly set up and ended when dropped. The scripts install them.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid};
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use tokio::process::{Child, Command};

/// The password of every app's administrator.
pub const PASSWORD: &str = "tabhand-demo-1";

/// 350 users, of whom every 40th is inactive, an administrator and one group.
const DJANGO_SEED: &str = r#"
import os
from django.contrib.auth.models import Group, User
given = ["Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "June"]
family = ["Ames", "Boyd", "Cruz", "Diaz", "Eng", "Ford", "Gray", "Holt", "Ito", "Jain", "Kerr", "Lund", "Moss"]
users = []
for number in range(1, 351):
    user = User(username="user%03d" % number, email="person%d@example.test" % (1000 - number))
    user.first_name, user.last_name = given[number % len(given)], family[number % len(family)]
    user.is_active, user.is_staff = number % 40 > 0, number % 9 == 0
    users.append(user)
User.objects.create_superuser("admin", "admin@example.test", os.environ["PASSWORD"])
User.objects.bulk_create(users)
Group.objects.create(name="editors")
"#;

fn installed(path: &str, script: &str) -> PathBuf {
    let path = std::env::home_dir().expect("a home folder").join(".cache/tabhand").join(path);
    assert!(path.exists(), "{} is missing: run {script}, which installs it", path.display());
    path
}

async fn output_of(command: &mut Command) -> String {
    let output = command.output().await.expect("the command starts");
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

async fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").await.and_then(|listener| listener.local_addr()).expect("a free port").port()
}

/// A server and its folder.
pub struct App {
    port: u16,
    process: Child,
    folder: TempDir,
}

impl App {
    async fn serve(command: &mut Command, port: u16, folder: TempDir) -> Self {
        let command = command.current_dir(&folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut app = Self { port, process: command.spawn().expect("the server starts"), folder };
        while TcpStream::connect(("127.0.0.1", port)).await.is_err() {
            assert!(app.process.try_wait().is_ok_and(|status| status.is_none()), "{command:?} ended");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        app
    }

    /// The URL of a path such as `/admin/`.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// Where it keeps its files.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// JupyterLab with an empty `notebooks` folder. Open `/lab?token=demo`.
    pub async fn jupyter() -> Self {
        let (folder, port) = (TempDir::new().expect("a folder"), free_port().await);
        std::fs::create_dir(folder.path().join("notebooks")).expect("a folder");
        let mut lab = Command::new(installed("jupyter/bin/jupyter-lab", "scripts/real-apps"));
        lab.env("JUPYTER_CONFIG_DIR", folder.path().join("config")).env("JUPYTER_DATA_DIR", folder.path().join("data"));
        lab.args(["--no-browser", "--allow-root", "--ip=127.0.0.1", &format!("--port={port}")]);
        lab.args(["--ServerApp.root_dir=notebooks", "--IdentityProvider.token=demo"]);
        // These three would otherwise reach the internet.
        lab.args(["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]);
        lab.arg("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate");
        Self::serve(&mut lab, port, folder).await
    }

    /// Gitea with the administrator `demo`.
    pub async fn gitea() -> Self {
        const NOBODY: u32 = 65534;
        let (folder, port) = (TempDir::new().expect("a folder"), free_port().await);
        let (home, is_root) = (folder.path().to_owned(), Uid::effective().is_root());
        let settings = format!(
            "[database]\nDB_TYPE=sqlite3\n[security]\nINSTALL_LOCK=true\n[cron.update_checker]\nENABLED=false\n\
            [server]\nOFFLINE_MODE=true\nDISABLE_SSH=true\nHTTP_ADDR=127.0.0.1\nHTTP_PORT={port}\nROOT_URL=http://127.0.0.1:{port}/\n"
        );
        std::fs::write(home.join("app.ini"), settings).expect("a file");
        // It will not run as root, and another user cannot reach root's cache.
        std::fs::copy(installed("bin/gitea", "scripts/real-apps"), home.join("gitea")).expect("a copy");
        for path in [home.clone(), home.join("app.ini")].iter().filter(|_| is_root) {
            std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).expect("a new owner");
        }
        let gitea = |arguments: &[&str]| {
            let mut command = Command::new(home.join("gitea"));
            command
                .current_dir(&home)
                .env("HOME", &home)
                .env("GITEA_WORK_DIR", &home)
                .arg("--config")
                .arg(home.join("app.ini"));
            if is_root {
                command.uid(NOBODY).gid(NOBODY).env("USER", "nobody");
            }
            command.args(arguments);
            command
        };
        output_of(&mut gitea(&["migrate"])).await;
        let mut create = gitea(&["admin", "user", "create", "--admin", "--must-change-password=false"]);
        output_of(create.args(["--username=demo", "--email=demo@example.test", "--password", PASSWORD])).await;
        Self::serve(&mut gitea(&["web"]), port, folder).await
    }

    /// Streamlit with the dashboard of `fixtures/apps/sales.py`.
    pub async fn streamlit() -> Self {
        let (mut server, port) =
            (Command::new(installed("streamlit/bin/streamlit", "scripts/real-apps")), free_port().await);
        server.arg("run").arg(crate::site::fixtures().join("apps/sales.py")).arg(format!("--server.port={port}"));
        server.args(["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]);
        Self::serve(&mut server, port, TempDir::new().expect("a folder")).await
    }

    /// Node-RED with no flow, and with all that would reach the internet turned off.
    pub async fn node_red() -> Self {
        let (folder, port) = (TempDir::new().expect("a folder"), free_port().await);
        let settings = "module.exports = { uiHost: '127.0.0.1', telemetry: { enabled: false, updateNotification: false },
            externalModules: { palette: { allowInstall: false } }, editorTheme: { tours: false, palette: { catalogues: [] } } }";
        std::fs::write(folder.path().join("settings.js"), settings).expect("a file");
        let mut server = Command::new(installed("node-red/node_modules/.bin/node-red", "scripts/real-apps"));
        Self::serve(
            server.args(["--userDir", ".", "--settings", "./settings.js", "--port", &port.to_string()]),
            port,
            folder,
        )
        .await
    }

    /// The Flutter app of `fixtures/apps/stock.py`. It keeps its items in `items.json`.
    pub async fn flet() -> Self {
        let (mut server, port) = (Command::new(installed("flet/bin/python", "scripts/real-apps")), free_port().await);
        server.arg(crate::site::fixtures().join("apps/stock.py")).args(["items.json", &port.to_string()]);
        Self::serve(&mut server, port, TempDir::new().expect("a folder")).await
    }

    /// Luckysheet with the sheet of `fixtures/apps/prices.html`.
    pub async fn luckysheet() -> Self {
        let (folder, port) = (TempDir::new().expect("a folder"), free_port().await);
        let files = installed("luckysheet/node_modules/luckysheet/dist", "scripts/real-apps");
        std::os::unix::fs::symlink(files, folder.path().join("dist")).expect("a link");
        std::fs::copy(crate::site::fixtures().join("apps/prices.html"), folder.path().join("index.html"))
            .expect("a file");
        let mut server = Command::new("python3");
        Self::serve(server.args(["-m", "http.server", &port.to_string(), "--bind", "127.0.0.1"]), port, folder).await
    }

    /// Django's manual as Debian packages it.
    pub async fn manual() -> Self {
        let (pages, port) =
            (installed("manual/usr/share/doc/python-django-doc/html", "scripts/real-apps"), free_port().await);
        let mut server = Command::new("python3");
        server.args(["-m", "http.server", &port.to_string(), "--bind", "127.0.0.1", "--directory"]).arg(pages);
        Self::serve(&mut server, port, TempDir::new().expect("a folder")).await
    }
}

impl Drop for App {
    /// Asked, not killed, so that it ends its own children.
    fn drop(&mut self) {
        if let Some(id) = self.process.id() {
            _ = kill(Pid::from_raw(id as i32), Signal::SIGTERM);
        }
    }
}

const WORDPRESS_CONFIG: &str = r#"<?php
foreach (['NAME' => 'mysql', 'USER' => 'root', 'PASSWORD' => '', 'HOST' => getenv('DATABASE')] as $name => $value) {
    define("DB_$name", $value);
}
foreach (['WP_HTTP_BLOCK_EXTERNAL', 'AUTOMATIC_UPDATER_DISABLED', 'DISABLE_WP_CRON'] as $name) define($name, true);
define('WP_SITEURL', getenv('SITE'));
$table_prefix = 'wp_';
require ABSPATH . 'wp-settings.php';
"#;
const WORDPRESS_SEED: &str = r#"
define('WP_INSTALLING', true);
function wp_mail() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('Garden', 'admin', 'admin@example.test', false, '', getenv('PASSWORD'));
update_option('show_avatars', 0);
update_option('permalink_structure', '');
foreach (['Pruning', 'Compost', 'Seeds', 'Tools'] as $title) {
    wp_insert_post(['post_title' => $title, 'post_status' => 'publish', 'post_author' => 1]);
}
"#;

/// WordPress on MariaDB, with the administrator `admin` and five posts.
pub struct WordPress {
    site: App,
    _database: App,
}

impl WordPress {
    /// Makes a database and a copy of Debian's files, and serves them.
    pub async fn start() -> Self {
        let (data, database_port) = (TempDir::new().expect("a folder"), free_port().await);
        let mariadb = |program: &str| {
            let mut command = Command::new(program);
            command.arg("--no-defaults").arg(format!("--datadir={}", data.path().display()));
            command.args(Uid::effective().is_root().then_some("--user=root"));
            command
        };
        output_of(mariadb("mariadb-install-db").arg("--auth-root-authentication-method=normal")).await;
        let mut server = mariadb("/usr/sbin/mariadbd");
        server.args(["--socket=socket", "--bind-address=127.0.0.1", &format!("--port={database_port}")]);
        let database = App::serve(&mut server, database_port, data).await;

        let (folder, port) = (TempDir::new().expect("a folder"), free_port().await);
        let files = installed("wordpress/usr/share/wordpress", "scripts/real-apps");
        output_of(Command::new("cp").arg("-rLT").arg(files).arg(folder.path())).await;
        std::fs::write(folder.path().join("wp-config.php"), WORDPRESS_CONFIG).expect("a file");
        let php = || {
            let mut php = Command::new("php");
            php.env("DATABASE", format!("127.0.0.1:{database_port}")).env("SITE", format!("http://127.0.0.1:{port}"));
            php
        };
        output_of(php().current_dir(&folder).env("PASSWORD", PASSWORD).args(["-r", WORDPRESS_SEED])).await;
        let site = App::serve(php().args(["-S", &format!("127.0.0.1:{port}")]), port, folder).await;
        Self { site, _database: database }
    }

    /// The URL of a path such as `/wp-admin/`.
    pub fn url(&self, path: &str) -> String {
        self.site.url(path)
    }
}

/// Django's admin site, with the administrator `admin` and 350 users.
pub struct Django(App);

impl Django {
    /// Makes a project, fills its database and serves it.
    pub async fn start() -> Self {
        let (folder, port) = (TempDir::new().expect("a folder"), free_port().await);
        output_of(python(folder.path()).args(["-m", "django", "startproject", "site_under_test", "."])).await;
        output_of(python(folder.path()).args(["manage.py", "migrate"])).await;
        output_of(python(folder.path()).env("PASSWORD", PASSWORD).args(["manage.py", "shell", "-c", DJANGO_SEED]))
            .await;
        let mut server = python(folder.path());
        server.args(["manage.py", "runserver", "--noreload", &format!("127.0.0.1:{port}")]);
        Self(App::serve(&mut server, port, folder).await)
    }

    /// The URL of a path such as `/admin/`.
    pub fn url(&self, path: &str) -> String {
        self.0.url(path)
    }

    /// What Python code prints in the project's shell, where `User` and `Group` are defined.
    pub async fn shell(&self, code: &str) -> String {
        output_of(python(self.0.folder()).args(["manage.py", "shell", "-v0", "-c", code])).await
    }
}

fn python(folder: &Path) -> Command {
    let mut python = Command::new(installed("django/bin/python", "scripts/test"));
    python.current_dir(folder);
    python
}
