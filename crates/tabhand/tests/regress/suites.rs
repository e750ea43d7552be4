//! What a check catches beyond the snapshot's lines, and the life of a suite.

use std::fs;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::Html;
use axum::routing::get;
use serde_json::Value;
use tabhand::check::{Baselines, CheckOptions, StableOptions, Suite, Variables};
use tabhand_testkit::site::Site;

use crate::cli::check;
use crate::support::{Home, assert_has};
use crate::{App, browser};

fn write(home: &Home, name: &str, text: &str) {
    let path = home.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path().join(name)).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn what_stops_an_agent_is_caught_though_every_line_reads_the_same() {
    const FAR: &str = "add('main', '<p style=\"margin-top: 3000px\"><button id=far>Far</button></p>');";
    const SHEET: &str = "position: fixed; inset: 0; z-index: 9; background: rgb(0 0 0 / 1%)";
    let (browser, app, folder) = (browser().await, App::start().await, tempfile::tempdir().unwrap());
    let steady = StableOptions::default().mask("Updated {any}").unwrap().ignore("css=.advert").unwrap();
    let suite = Suite::of(&[app.url()], &Variables::new()).unwrap().with_baselines(folder.path()).leaving_out(&steady);
    let mut options = CheckOptions::default();
    options.baselines = Baselines::AddMissing;
    let findings = async |script: &str| {
        app.change(&format!("{FAR} {script}"));
        suite.check(|| browser.task(), &options).await.unwrap().results[0].findings()
    };
    findings("").await;
    let lid = "$('#far').parentNode.style.position = 'relative'; add('p:has(#far)', '<i id=lid style=\"position: absolute; inset: 0\"></i>')";
    for (script, told) in [
        (&*format!("add('body', '<div style=\"{SHEET}\"></div>')"), "control covered: link \"Orders\""),
        (lid, "control covered: button \"Far\", under i#lid"),
        ("$('#export').style.pointerEvents = 'none'", "control takes no pointer: button \"Export\""),
        ("$('nav a').href = '/invoices'", "control leads elsewhere: link \"Orders\" from \"/orders\" to \"/invoices\""),
        ("$('form').action = '/purge'", "control leads elsewhere: button \"Save\" from \"GET\" to \"GET /purge\""),
        ("$('form').method = 'post'", "control leads elsewhere: button \"Save\" from \"GET\" to \"POST\""),
        ("throw new RangeError('too far')", "uncaught exception: \"RangeError: too far\""),
    ] {
        let found = findings(script).await;
        assert!(found.len() == 1 && found[0].starts_with(told), "{script}: {found:#?}");
    }
    for script in [
        "$('.icon-gear').className = 'sc-gsTCUz kXqPzD icon-cog'",
        "$('nav').style = 'position: sticky; top: 0; height: 200px; background: white'",
        &format!("$('.advert').style = '{SHEET}'"),
        "$('nav a').href = location.origin + '/orders'",
    ] {
        assert_eq!(findings(script).await, [""; 0], "{script}");
    }
    browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn looking_for_covers_leaves_a_flows_page_where_it_was() {
    let (site, home) = (Site::start().await, Home::new());
    let page = site.page(
        "<button onclick='this.textContent = `at ${scrollY} ${box.scrollTop}`'>Where</button>
        <div id=box style='height: 90px; overflow: auto'><p style='height: 900px'></p><a href=/a>In</a></div>
        <p style='height: 3000px'></p><a href=/b>Below</a>",
    );
    let steps = "press \"Tab\"\nsnapshot \"first\"\npress \"Enter\"\nexpect button \"at 0 0\"";
    write(&home, "a.flow", &format!("tabhand flow 1\nopen \"{}\"\n{steps}", page.replace('$', "$$")));
    assert_eq!(check(&home, &["a.flow"], &[]).await, (0, "new     a.first\nnew     a\n2 new\n".into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_page_is_a_baseline_only_where_the_suite_expects_it() {
    let home = Home::new();
    let site = Site::with(Router::new().route("/gone", get((StatusCode::GONE, Html("<h1>Sold out</h1>"))))).await;
    let suite = |more: &str| {
        write(&home, "tabhand-check.toml", &format!("version = 1\n[[page]]\nurl = '{}'\n{more}", site.url("/gone")));
    };
    suite("");
    let good = "tabhand baseline 1\nurl: \"/gone\"\ntitle: \"\"\nheading \"Lamp\" [level=1]\n";
    write(&home, "baselines/gone.txt", good);
    let (code, text) = check(&home, &["--update"], &[]).await;
    assert!(code == 1 && text.contains("error status: the server answered 410"), "{text}");
    assert_eq!(read(&home, "baselines/gone.txt"), good);

    suite("status = 410");
    assert_eq!(check(&home, &["--update"], &[]).await.0, 0);
    assert_has(read(&home, "baselines/gone.txt"), "status: \"410\"");
}

#[tokio::test(flavor = "multi_thread")]
async fn findings_are_grouped_ranked_and_accepted_one_entry_at_a_time() {
    let home = Home::new();
    let pages = |shared: &str, last: &str| {
        for name in ["a", "b", "c", "d"] {
            let own = if name == "d" { last } else { "" };
            write(&home, &format!("{name}.html"), &format!("<p>{shared}</p><h1>Page</h1>{own}"));
        }
    };
    let entries: String = ["a", "b", "c", "d"].map(|name| format!("[[page]]\nfile = '{name}.html'\n")).concat();
    let rules = "masks = ['Version {date}']\nignore = ['css=.advret']\nfail_on = 'Warning'";
    write(&home, "tabhand-check.toml", &format!("version = 1\n{rules}\n{entries}"));
    home.ok(&["trust", "tabhand-check.toml"]).await;
    write(&home, "baselines/old.txt", "tabhand baseline 1\n");
    write(&home, "baselines/README.txt", "Not a baseline");
    pages("Version one", "<button>Pay</button>");
    let (code, text) = check(&home, &[], &[]).await;
    assert_eq!(code, 0, "{text}");
    for note in ["the mask \"Version {date}\" matches nothing", "css=.advret matches nothing", "no entry has: old.txt."]
    {
        assert_has(&text, note);
    }

    pages("Version two", "");
    let (code, text) = check(&home, &["--json", "--markdown", "summary.md", "--prune"], &[]).await;
    let report: Value = serde_json::from_str(&text).unwrap();
    let findings = report["findings"].as_array().unwrap();
    let told: Vec<_> = findings.iter().map(|it| format!("{} {} {}", it["severity"], it["kind"], it["pages"])).collect();
    assert_eq!(told, [r#""error" "control removed" ["d"]"#, r#""notice" "text changed" ["a","b","c","d"]"#]);
    assert!(code == 1 && report["text"].as_str().unwrap().ends_with("1 changed, 3 minor"), "{text}");
    assert_has(read(&home, "summary.md"), "- **error**, control removed: `button \"Pay\" after \"Page\"` on `d`");
    assert!(!home.path().join("baselines/old.txt").exists() && home.path().join("baselines/README.txt").exists());

    assert_has(check(&home, &["--update", "d"], &[]).await.1, "Give it as --only d");
    assert_has(check(&home, &["--only", "e"], &[]).await.1, "the suite has no entry \"e\"");
    assert!(check(&home, &["--update", "--only", "d"], &[]).await.1.ends_with("\n1 updated\n"));
    assert!(read(&home, "baselines/d.txt").contains("two") && read(&home, "baselines/c.txt").contains("one"));
    assert_eq!(check(&home, &["--only", "a"], &[]).await.0, 0);
    assert_eq!(check(&home, &["--only", "a", "--fail-on", "any"], &[]).await.0, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_login_runs_once_for_every_page_and_viewport() {
    let (home, logins) = (Home::new(), std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0)));
    let counted = logins.clone();
    let enter = async move || {
        counted.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        ([(header::SET_COOKIE, "user=ada")], Html("<h1>Welcome</h1>"))
    };
    let account = async |headers: HeaderMap| {
        let who = if headers.contains_key(header::COOKIE) { "Ada" } else { "nobody" };
        Html(format!("<p>{who} at <script>document.write(innerWidth)</script>"))
    };
    let site = Site::with(Router::new().route("/enter", get(enter)).route("/account", get(account))).await;
    write(&home, "parts/enter.flow", "tabhand flow 1\nvar base\nopen \"${base}/enter\"");
    write(&home, "login.flow", "tabhand flow 1\ninclude \"parts/enter.flow\"\nexpect heading \"Welcome\"");
    let suite = format!(
        "version = 1\nbase = '{}'\nlogin = 'login.flow'\nviewports = ['900x600', '500 X 800']\n[[page]]\nurl = '/account'\n\
         [[page]]\nurl = '/account'\nname = 'guest'\nlogin = false\nviewports = ['700x600']",
        site.url("")
    );
    write(&home, "tabhand-check.toml", &suite);
    home.ok(&["trust", "tabhand-check.toml"]).await;
    assert!(check(&home, &[], &[]).await.1.ends_with("3 new\n"));
    for (name, text) in
        [("account@900x600", "Ada at 900"), ("account@500x800", "Ada at 500"), ("guest@700x600", "nobody at 700")]
    {
        assert_has(read(&home, &format!("baselines/{name}.txt")), text);
    }
    assert_eq!(logins.load(std::sync::atomic::Ordering::Relaxed), 1);

    write(&home, "login.flow", "tabhand flow 1\ninclude \"parts/enter.flow\"\nexpect heading \"Hello\"");
    let (code, text) = check(&home, &["--patience", "0"], &[]).await;
    assert!(code == 2 && text.contains("the suite's login failed.\nlogin.flow:3: stopped at"), "{text}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_suites_server_is_started_awaited_and_ended() {
    let home = Home::new();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let run = async |command: &str| {
        let server = format!("[server]\ncommand = '{command}'\n[[page]]\nurl = '/'");
        write(&home, "site/suite.toml", &format!("version = 1\nbase = 'http://127.0.0.1:{port}'\n{server}"));
        check(&home, &["site/suite.toml"], &[]).await
    };
    write(&home, "site/index.html", "<h1>Served</h1>");
    assert_eq!(run(&format!("sleep 1; python3 -m http.server {port} --bind 127.0.0.1; true")).await.0, 0);
    assert_has(read(&home, "site/baselines/index.txt"), "Served");
    home.assert_nothing_runs().await;

    let (code, text) = run("echo no database >&2; exit 3").await;
    assert!(code == 2 && text.contains("server ended (exit status: 3).\nno database"), "{text}");
}

#[tokio::test(flavor = "multi_thread")]
async fn init_writes_a_suite_that_passes_twice_and_follows_no_risky_link() {
    let (home, was_risky) = (Home::new(), std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)));
    let noted = was_risky.clone();
    let start = "<a href=/orders/1>One</a> <a href=/orders/2>Two</a> <a href=/leave>Log out</a> <a href=/dead>Dead</a>
        <a href=/terms.pdf>Terms</a> <a href='#top'>Top</a>";
    let order = async || {
        Html(format!("<p>Built in {} ms by us<p><a href='/?token=x{}'>Home</a>", fastrand::u32(..), fastrand::u32(..)))
    };
    let routes = Router::new()
        .route("/", get(Html(start)))
        .route("/orders/{id}", get(order))
        .route("/unlinked", get(Html("<h1>Unlinked</h1>")))
        .route("/leave", get(async move || noted.store(true, std::sync::atomic::Ordering::Relaxed)))
        .route("/sitemap.xml", get("<urlset><url><loc>https://shop.test/unlinked</loc></url></urlset>"));
    let site = Site::with(routes).await;
    let (code, text) = check(&home, &["--init", &site.url("/")], &[]).await;
    assert_eq!(code, 0, "{text}");
    let pages = "[[page]]\nurl = \"/\"\n\n[[page]]\nurl = \"/unlinked\"\n\n[[page]]\nurl = \"/orders/1\"";
    let masks = r#"masks = ["?token=x{number}", "in {number} ms"]"#;
    assert_eq!(
        read(&home, "tabhand-check.toml"),
        format!("version = 1\nbase = \"{}\"\n\n{pages}\n{masks}\n", site.url(""))
    );
    assert!(!was_risky.load(std::sync::atomic::Ordering::Relaxed));
    for summary in ["3 new\n", "3 same\n"] {
        assert!(check(&home, &[], &[]).await.1.ends_with(summary));
    }
    assert_has(check(&home, &["--init", &site.url("/")], &[]).await.1, "tabhand-check.toml exists");
    assert_has(check(&home, &["--init", &site.url("/"), "two.toml", "--limit", "2"], &[]).await.1, "with 2 of");
    assert_has(read(&home, "two.toml"), "more pages were found");
}

#[tokio::test(flavor = "multi_thread")]
async fn firefox_and_chromium_agree_on_targets_covers_and_exceptions() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = site.page(
        "<a href=/a>A</a> <button style=pointer-events:none>B</button>
        <p><script>document.write(/Firefox/.test(navigator.userAgent)); null.x</script>",
    );
    let (_, text) = check(&home, &[&page, "--against", "firefox", "--json"], &[]).await;
    let findings = serde_json::from_str::<Value>(&text).unwrap()["findings"].clone();
    assert!(findings[0]["detail"] == "text \"false\" → text \"true\"" && findings[1].is_null(), "{text}");
}
