//! What a model may upload when nothing is set.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};
use tabhand::mcp::HttpServer;
use tabhand::{Browser, Config, ErrorKind};

use crate::support::{BINARY, Home, assert_has};

const PAGE: &str = "data:text/html,<input type=file aria-label=One><input type=file webkitdirectory aria-label=All>\
                    <a download=a.txt href='data:,abc'>Get</a>";

fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[tokio::test]
async fn no_hidden_path_no_key_and_none_of_our_own_files_is_uploaded() {
    let home = Home::new();
    let at = |name: &str| home.path().join(name);
    let config = "journal.dir = 'jr'\nrecord.dir = 'rec'\nvision.dir = 'pics'\ndownloads.dir = 'got'\n\
                  secrets.pw = { env = 'PW', origins = ['https://shop.test'] }";
    write(&at("mine.toml"), config);
    let run = async |words: &[&str]| {
        let mut command = home.command(BINARY);
        command.env("TABHAND_CONFIG", "mine.toml").env("PW", "plum-otter-41").arg("--json").args(words);
        serde_json::from_slice::<Value>(&command.output().await.unwrap().stdout).unwrap()
    };
    let download = async |task: &str| {
        run(&["open", PAGE, "--task", task]).await;
        run(&["click", "link", "--task", task]).await["downloads"][0].as_str().unwrap().to_owned()
    };
    let (others, own) = (download("other").await, download("default").await);
    run(&["state", "save", "login.json"]).await;
    run(&["network", "--har", "requests.txt"]).await;
    run(&["record", "start", "steps.txt"]).await;
    let picture = run(&["vision"]).await["screenshot"].as_str().unwrap().to_owned();
    let journal = fs::read_dir(at("jr")).unwrap().next().unwrap().unwrap().path();
    fs::copy(&journal, at("copy.log")).unwrap();

    let key = rcgen::generate_simple_self_signed(["a.test".to_owned()]).unwrap();
    write(&at("notes.txt"), format!("{}{}", "A line.\n".repeat(9000), key.signing_key.serialize_pem()));
    write(&at("blob.bin"), key.signing_key.serialize_der());
    write(&at("cert.pem"), key.cert.pem());
    write(&at("cert.der"), key.cert.der());
    write(&at("locked.bin"), b"\x30\x82\x05\x2d\x30\x57\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05\x0d");
    write(&at("web.json"), r#"{"kty": "EC", "x": "a", "y": "b", "d": "c"}"#);
    write(&at("guide.md"), "Set AWS_SECRET_ACCESS_KEY first.");
    write(&at("id_rsa copy"), "text");
    write(&at("todo.txt"), "log in with plum-otter-41");
    write(&at("talk.key"), "PK\x03\x04");
    let plain = ".env .git/config site/.npmrc site/a.html id_rsa ID_ED25519.bak id_rsa.pub prod.env tls.key a.p12 \
                 credentials.json secrets.pdf browser/cookies.sqlite browser/key4.db sub/tabhand.toml report.csv";
    plain.split(' ').for_each(|name| write(&at(name), "text"));
    for (link, target) in [("a.csv", ".env"), ("b.csv", "id_rsa"), ("open", ".git"), ("c.csv", "report.csv")] {
        symlink(at(target), at(link)).unwrap();
    }

    let ours =
        ["mine.toml", "login.json", "requests.txt", "steps.txt", "copy.log", "rec/task-1.flow", &picture, &others];
    for (paths, why) in [
        (&[".env", ".git/config", "site/../.env", "a.csv", "open/config"][..], "is hidden"),
        (&["id_rsa", "ID_ED25519.bak", "b.csv", "prod.env", "tls.key", "a.p12", "credentials.json"], "a key file"),
        (&["notes.txt", "blob.bin", "locked.bin", "web.json", "id_rsa copy"], "a key file"),
        (&["todo.txt"], "holds a secret"),
        (&ours, "tabhand's own files"),
        (&[journal.to_str().unwrap(), "browser/key4.db", "sub/tabhand.toml"], "tabhand's own files"),
    ] {
        for path in paths {
            let error = &run(&["upload", "e1", path]).await["error"];
            assert!(
                error["kind"] == "forbidden" && error["message"].as_str().unwrap().contains(why),
                "{path}: {error}"
            );
        }
    }
    assert_has(&run(&["upload", "e2", "site"]).await["error"], ".npmrc");
    assert_eq!(
        run(&["eval", "[...document.querySelectorAll('input')].map((it) => it.files.length)"]).await["data"],
        json!([0, 0])
    );
    for path in
        ["report.csv", "c.csv", "cert.pem", "cert.der", "id_rsa.pub", "talk.key", "secrets.pdf", "guide.md", &own]
    {
        assert_eq!(run(&["upload", "e1", path]).await["ok"], true, "{path}");
    }
}

#[tokio::test]
async fn a_file_that_the_user_names_is_uploaded_and_its_neighbours_are_not() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    ["tls.key", "other.key", "a.txt"].iter().for_each(|name| write(&at(name), "text"));
    let named = json!([folder.path(), at("tls.key")]).to_string();
    let browser = crate::support::browser(&[("policy.upload_dirs", &named)]);
    browser.registry().dispatch("navigate", json!({"url": PAGE}), "").await.unwrap();
    for (name, goes) in [("tls.key", true), ("a.txt", true), ("other.key", false)] {
        let outcome = browser.registry().dispatch("upload", json!({"ref": "e1", "paths": [at(name)]}), "").await;
        assert_eq!(outcome.is_ok(), goes, "{name}: {outcome:?}");
    }
    browser.shutdown().await;
}

#[tokio::test]
async fn over_http_only_the_tasks_own_downloads_are_uploaded() {
    let config = Config::default();
    let browser = Browser::new(&config).unwrap();
    let call = async |task: &str, tool: &str, arguments| browser.registry().dispatch(tool, arguments, task).await;
    let mut downloads = Vec::new();
    for task in ["a", "b"] {
        call(task, "navigate", json!({"url": PAGE})).await.unwrap();
        downloads.extend(call(task, "click", json!({"ref": "link"})).await.unwrap().reply.downloads);
    }
    let upload = async |path: &Path| call("a", "upload", json!({"ref": "e1", "paths": [path]})).await;
    upload(Path::new("Cargo.toml")).await.unwrap();

    let _server = HttpServer::bind(([127, 0, 0, 1], 0).into(), &browser, &config).await.unwrap();
    upload(&downloads[0]).await.unwrap();
    for path in [Path::new("Cargo.toml"), Path::new("no-such-file"), &downloads[1]] {
        let error = upload(path).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Forbidden);
        assert_has(error, "(this task's downloads)");
    }
    browser.shutdown().await;
}
