//! `tabhand export`. `scripts/export-test` installs Playwright's runners, and runs the ignored tests too.

use std::fs;
use std::process::Output;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use tabhand_testkit::apps::{Django, PASSWORD};
use tabhand_testkit::backends::Backend;
use tabhand_testkit::site::Site;

use crate::support::{BINARY, Home, assert_has, installed, node, succeeded};
use crate::{browser_on, django};

const USER: &str = "a\"'`${x}\\ é 名";
const SECRET: &str = "plum-otter-41";

/// Each flow, with all that its pages must tell the server.
const FLOWS: [(&str, &str, &[&str]); 5] = [
    (
        "records",
        r#"open "${base}/app"
        click row "Ben | 13.50" >> button "Edit"
        click row "Hana" >> button "Remove"
        click heading "Team" >> row ~"iv" >> button
        set "Lima" in form "Billing" >> textbox "City"
        select "Peru" in form "Shipping" >> combobox "Country"
        set "true" in form "Shipping" >> label "Express"
        expect form "Shipping" >> checkbox "Express" [checked]
        expect form "Shipping" >> combobox = "Peru"
        expect no form "Billing" >> checkbox [checked]
        click button (icon gear)
          or testid=settings
        click button "Export"
          or id=export"#,
        &[
            "edit Ben",
            "remove Hana",
            "remove Ivo",
            "billing city",
            "shipping country",
            "shipping express",
            "settings",
            "export",
        ],
    ),
    (
        "login",
        r#"include "parts/enter.flow"
        expect url ~"/desk#home"
        expect title "Desk"
        expect text "It's \"all\" >> (here)."
        expect text ~"'s \"ALL\" >> ("
        expect no text "Wrong password""#,
        &["in a\"'`${x}\\ é 名 plum-otter-41"],
    ),
    (
        "windows",
        r#"open "${base}/desk"
        click button "Ask"
        dialog dismiss
        dialog accept "because"
        click link "Terms"
        click button "Keep"
        tab switch 1
        type "4242" into iframe "Card" >> textbox "Number"
        click button "Pay"
        expect no page >> button "Pay"
        tab close 2
        tab open "${base}/desk?third"
        click button "Keep"
        tab close
        click button "Keep""#,
        &["asked false because", "?secondnote one two", "card 4242", "?thirdnote one two", "note one two"],
    ),
    (
        "data",
        r#"mock "/api/*" 200 file "parts/items.json"
        emulate viewport "700x600"
        open "${base}/desk"
        click button "Load"
        wait for "got Lamp"
        mock "/api/items?page=*" 200 "[\"Desk\"]"
        reload
        click button "Load"
        wait 20s for "got desk" gone "got Lamp"
        upload "parts/items.json" to css=input[type=file]
        expect text ~"file items.json""#,
        &["got Lamp at 700", "got Desk at 700", "file items.json [\"Lamp\"]"],
    ),
    (
        "hands",
        r#"open "${base}/desk"
        replace "two" with "2" in textbox "Note"
        append " three!!" to textbox "Note"
        press "backspace"
          times 2
        insert "?"
        click button "Keep"
        double-click button "Open"
          with shift
        right-click button "Open"
        select "Large" in combobox "Size"
        drag button "Lamp"
          onto button "Basket"
        click button "More"
        set "true" in checkbox "Agree"
        select "peru" in combobox "Land"
        click css=details > button >> button "Leave"
        click button "Keep"
        scroll bottom in region "Log"
        expect text "bottom""#,
        &["note one 2 three?", "twice true", "menu", "Large", "dropped", "agreed", "Perú", "left", "bottom"],
    ),
];

fn write(home: &Home, name: &str, text: &str) {
    let path = home.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn home_with_flows() -> Home {
    let home = Home::new();
    for (name, steps, _) in FLOWS {
        write(&home, &format!("flows/{name}.flow"), &format!("tabhand flow 1\nvar base\n{steps}"));
    }
    let steps = "open \"${base}/desk\"\ntype \"${user}\" into label \"User\"\ntype \"{{word}}\" into label \"Password\"\npress \"return\"";
    write(
        &home,
        "flows/parts/enter.flow",
        &format!("tabhand flow 1\nvar base = \"http://not.this\"\nvar user\n{steps}"),
    );
    write(&home, "flows/parts/items.json", "[\"Lamp\"]");
    home
}

#[tokio::test]
async fn a_flow_is_written_with_its_includes_and_paths_or_not_at_all() {
    let home = home_with_flows();
    let printed = home.ok(&["export", "flows/login.flow"]).await;
    for part in ["var_base = env(\"TABHAND_VAR_BASE\");", "// flows/parts/enter.flow:4: open", "press(\"Enter\")"] {
        assert_has(&printed, part);
    }
    home.ok(&["export", "flows/data.flow", "-o", "e2e/test_data.py"]).await;
    assert_has(fs::read_to_string(home.path().join("e2e/test_data.py")).unwrap(), "[\"../flows/parts/items.json\"])");
    let mut compile = home.command("python3");
    succeeded(compile.args(["-m", "py_compile", "e2e/test_data.py"]).output().await.unwrap());

    write(
        &home,
        "bad.flow",
        "tabhand flow 1\nclik link\nclick clickable (icon x)\ninclude \"bad.flow\"\npress \"Entr\"",
    );
    for (words, told) in [
        (&["flows/data.flow", "-o", "e2e/test_data.py"][..], &["exists. Give --force"][..]),
        (&["flows/data.flow", "-o", "a.py", "--language", "ts"], &["not that of the file's ending"]),
        (&["none.flow"], &["none.flow cannot be read"]),
        (
            &["bad.flow", "-o", "a.py"],
            &["bad.flow:2: there is no step", "bad.flow:3: Playwright cannot", "include itself", "is not a key"],
        ),
    ] {
        let output = home.run(&[&["export"], words].concat()).await;
        assert!(output.status.code() == Some(2) && !home.path().join("a.py").exists());
        told.iter().for_each(|part| assert_has(String::from_utf8_lossy(&output.stderr), part));
    }
}

#[derive(Debug, Clone, Copy)]
enum Runner {
    Tabhand,
    Node,
    Pytest,
}

impl Runner {
    async fn run(self, home: &Home, name: &str, values: &[(&str, &str)]) -> Output {
        let (flow, spec, test) =
            (format!("flows/{name}.flow"), format!("e2e/{name}.spec.ts"), format!("e2e/test_{name}.py"));
        let chromium = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .map(|it| it.join("chromium"))
            .find(|it| it.exists());
        let chromium = serde_json::json!(chromium.expect("Chromium; see scripts/export-test"));
        let mut command = match self {
            Self::Tabhand => {
                let mut command = home.command(BINARY);
                command.args(["run", &flow]);
                command
            }
            Self::Node => {
                home.ok(&["export", &flow, "-o", &spec, "--force"]).await;
                let options = format!("actionTimeout: 10000, launchOptions: {{ executablePath: {chromium} }}");
                write(home, "playwright.config.mjs", &format!("export default {{ use: {{ {options} }} }};"));
                _ = std::os::unix::fs::symlink(
                    installed("playwright-node/node_modules"),
                    home.path().join("node_modules"),
                );
                let mut command = home.command(node());
                command.args(["node_modules/@playwright/test/cli.js", "test", &spec]);
                command
            }
            Self::Pytest => {
                home.ok(&["export", &flow, "-o", &test, "--force"]).await;
                let fixture = format!("def browser_type_launch_args():\n    return {{'executable_path': {chromium}}}");
                write(home, "e2e/conftest.py", &format!("import pytest\n@pytest.fixture(scope='session')\n{fixture}"));
                let mut command = home.command(installed("playwright-python/bin/python"));
                command.args(["-m", "pytest", "--tb=short", &test]);
                command
            }
        };
        command.envs(values.iter().copied()).output().await.unwrap()
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Playwright's runners: scripts/export-test"]
async fn five_flows_do_the_same_under_both_runners_as_in_a_replay() {
    const TELL: &str = "<script>log.push = (does) => (fetch('/log', { method: 'POST', body: does }), Array.prototype.push.call(log, does))</script>";
    let (home, log) = (home_with_flows(), Arc::new(Mutex::new(Vec::new())));
    let told = log.clone();
    let routes = Router::new()
        .route("/app", get(Html(format!("{}{TELL}", include_str!("app.html")))))
        .route("/desk", get(Html(include_str!("desk.html"))))
        .route("/log", post(async move |body: String| told.lock().unwrap().push(body)));
    let site = Site::with(routes).await;
    let base = site.url("");
    home.configure(format!("[secrets.word]\nenv = 'TABHAND_SECRET_WORD'\norigins = ['{base}']\nexpressions = true"))
        .await;
    let values = [("TABHAND_VAR_BASE", &*base), ("TABHAND_VAR_USER", USER), ("TABHAND_SECRET_WORD", SECRET)];
    let mut failures = Vec::new();
    for (name, _, expected) in FLOWS {
        for runner in [Runner::Tabhand, Runner::Node, Runner::Pytest] {
            let (output, done) = (runner.run(&home, name, &values).await, std::mem::take(&mut *log.lock().unwrap()));
            if !output.status.success() || done != expected {
                let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
                failures.push(format!("{name} under {runner:?} did {done:?}:\n{text}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));

    write(
        &home,
        "flows/false.flow",
        "tabhand flow 1\nvar base\nopen \"${base}/app\"\nexpect no row \"Ada\" >> button \"Edit\"",
    );
    for runner in [Runner::Node, Runner::Pytest] {
        for (name, told) in
            [("false", "Nothing should match"), ("login", "Set the environment variable TABHAND_SECRET_WORD")]
        {
            let mut values = values.to_vec();
            values.retain(|(variable, _)| !variable.contains("SECRET"));
            let output = runner.run(&home, name, &values).await;
            assert!(!output.status.success() && log.lock().unwrap().is_empty());
            assert_has(String::from_utf8_lossy(&output.stdout), told);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Playwright's runners: scripts/export-test"]
async fn a_flow_recorded_on_django_admin_passes_under_both_runners() {
    let (home, browser, app) = (Home::new(), browser_on(Backend::Cdp).await, Django::start().await);
    let mut task = browser.task().await.unwrap();
    task.start_recording(None).unwrap();
    django::do_the_tasks(&mut task, &app).await;
    write(&home, "flows/admin.flow", &task.stop_recording().unwrap());
    browser.shutdown().await;
    for runner in [Runner::Node, Runner::Pytest] {
        let app = Django::start().await;
        let values = [
            ("TABHAND_VAR_BASE", &*app.url("")),
            ("TABHAND_VAR_PASSWORD", "a wrong one"),
            ("TABHAND_VAR_PASSWORD_2", PASSWORD),
        ];
        succeeded(runner.run(&home, "admin", &values).await);
        django::assert_done(&app).await;
    }
}
