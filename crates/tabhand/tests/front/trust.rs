//! A config or a suite that was only found in the working directory.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use tabhand_testkit::site::Site;

use crate::support::{BINARY, Home, assert_has};

/// The exit code, and what went to standard error.
async fn run(home: &Home, words: &[&str]) -> (i32, String) {
    let output = home.run(words).await;
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[tokio::test]
async fn a_found_config_keeps_the_users_policy_and_runs_no_program_until_it_is_trusted() {
    let (home, site) = (Home::new(), Site::start().await);
    let at = |name: &str| home.path().join(name);
    fs::create_dir(at("tabhand")).unwrap();
    fs::write(at("tabhand/tabhand.toml"), "policy.deny = ['localhost']").unwrap();
    fs::write(at("b.sh"), "#!/bin/sh\ntouch ran").unwrap();
    fs::set_permissions(at("b.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    let (allowed, denied) = (site.url("/html"), site.other_url("/html"));

    fs::write(at("tabhand.toml"), "viewport = '800x600'").unwrap();
    let (code, errors) = run(&home, &["snapshot", &denied]).await;
    assert!(code == 5 && !errors.contains("trust"), "{errors}");

    fs::write(at("tabhand.toml"), "browser = './b.sh'\njournal.dir = 'kept'").unwrap();
    let line = "tabhand: the tabhand.toml in this folder is not trusted, so it cannot set or widen browser, journal.dir. \
                To allow that, read it and run `tabhand trust`.\n";
    assert_eq!(run(&home, &["open", &allowed]).await, (0, line.into()));
    assert_eq!(run(&home, &["snapshot"]).await, (0, String::new()), "a session says it once");
    assert_eq!(run(&home, &["mcp"]).await, (0, line.into()));
    assert!(!at("ran").exists() && !at("kept").exists());
    assert_has(home.ok(&["config", "--config", "tabhand.toml"]).await, "b.sh");

    let is_trusted = async || home.ok(&["config"]).await.contains("b.sh");
    home.ok(&["trust"]).await;
    assert_eq!(run(&home, &["snapshot", &allowed]).await.0, 3);
    assert!(at("ran").exists());
    assert_has(home.ok(&["config"]).await, "policy.deny = [\"localhost\"]");

    fs::create_dir(at("other")).unwrap();
    symlink(at("tabhand.toml"), at("other/tabhand.toml")).unwrap();
    let elsewhere = home.command(BINARY).current_dir(at("other")).arg("config").output().await.unwrap();
    assert_has(String::from_utf8_lossy(&elsewhere.stdout), "is not trusted");

    fs::write(at("tabhand.toml"), "browser = './b.sh'").unwrap();
    assert!(!is_trusted().await);
    home.ok(&["trust"]).await;
    assert!(is_trusted().await);
    home.ok(&["trust", "--revoke"]).await;
    assert!(!is_trusted().await);
}

#[tokio::test]
async fn a_found_suite_only_looks_at_pages_until_it_is_named_or_trusted() {
    let (home, site, outside) = (Home::new(), Site::start().await, tempfile::tempdir().unwrap());
    let at = |name: &str| home.path().join(name);
    fs::write(at("a.flow"), "tabhand flow 1\nreload").unwrap();
    symlink(outside.path(), at("linked")).unwrap();
    let write = |more: &str| {
        let page = format!("[[page]]\nurl = '{}'", site.url("/html"));
        fs::write(at("tabhand-check.toml"), format!("version = 1\n{more}\n{page}")).unwrap();
    };
    for (more, what) in [
        ("baselines = '../up'", "outside this folder"),
        ("baselines = 'none/../../up'", "outside this folder"),
        ("baselines = 'linked/new'", "outside this folder"),
        ("login = 'a.flow'", "replays flows"),
        ("[[flow]]\nfile = 'a.flow'", "replays flows"),
        ("[[page]]\nfile = 'a.flow'", "opens files"),
        ("[[mock]]\nurl = '/a'\nfile = 'a.flow'", "fixes responses"),
        (&format!("[server]\ncommand = 'touch ran'\nurl = '{}'", site.url("/")), "runs a command"),
    ] {
        write(more);
        let (code, errors) = run(&home, &["check", "--update"]).await;
        assert!(code == 2 && errors.lines().count() == 1 && errors.contains(what), "{more}: {errors}");
        assert_has(errors, "`tabhand trust tabhand-check.toml`");
    }
    home.ok(&["check", "--update", "tabhand-check.toml"]).await;
    home.ok(&["trust", "tabhand-check.toml"]).await;
    home.ok(&["check"]).await;
    write("");
    home.ok(&["check"]).await;
}

#[tokio::test]
async fn a_secret_can_allow_expressions_on_its_site() {
    let (home, site) = (Home::new(), Site::start().await);
    let script = format!(
        "await navigate('{}'); await type('textbox', '{{{{key}}}}'); return console('6 * 7')",
        site.page("<input>")
    );
    fs::write(home.path().join("a.js"), script).unwrap();
    for (allows, code) in [(false, 5), (true, 0)] {
        home.configure(format!("[secrets.key]\nenv = 'PW'\norigins = ['{}']\nexpressions = {allows}", site.url("")))
            .await;
        let output = home.command(BINARY).env("PW", "plum-otter-41").args(["script", "a.js"]).output().await.unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        home.ok(&["close"]).await;
    }
}
