//! Breaks that leave every name on a page as it was, and changes of style that are none.

use std::fs;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use tabhand::check::{Baselines, CheckOptions, Suite, Variables};
use tabhand_testkit::site::Site;

use crate::browser;
use crate::cli::check;
use crate::support::{Home, assert_has};

const PAGE: &str = "<!doctype html><meta charset=utf-8><style>/*style*/</style><h1>Stock</h1><p>Counted today</p>
    <form action=s><textarea name=q aria-label=Query></textarea><input type=submit value=Go></form>
    <form action=t><label>City <input name=city></label><input type=hidden name=token value=1><!--more-->
      <input type=radio name=':r1:' value=7 aria-label=Fast>
      <select name=size aria-label=Size><option value=s>Small<option>Large<optgroup label=More><option>Huge</optgroup></select>
      <select name=land hidden></select><button>Save</button></form>
    <table><tr><td><a href=/a>Lamp</a><td>12 left<tr><td><a href=/b>Desk</a><td>3 left</table>
    <div style='position: relative; color: white'><i style='position: absolute; inset: 0; z-index: -1; background: navy'></i>On sale</div>
    <p style='color: white; box-shadow: inset 0 -40px 0 navy'>Shaded</p><p style='height: 2px; background: black'>Hanging</p>
    <fieldset><legend>Ship</legend><a href=/c>A name that is so long that a snapshot cuts it in two, and gives the rest a line of its own</a><input></fieldset>";

#[tokio::test(flavor = "multi_thread")]
async fn a_form_a_request_or_a_colour_that_breaks_is_named_and_a_restyling_is_not() {
    let (browser, folder, page) = (browser().await, tempfile::tempdir().unwrap(), Arc::new(Mutex::new(String::new())));
    let served = page.clone();
    let site = Site::with(Router::new().route("/stock", get(async move || Html(served.lock().unwrap().clone())))).await;
    let suite = Suite::of(&[site.url("/stock")], &Variables::new()).unwrap().with_baselines(folder.path());
    let mut options = CheckOptions::default();
    options.baselines = Baselines::AddMissing;
    let findings = async |changes: &[(&str, &str)]| {
        *page.lock().unwrap() = changes.iter().fold(PAGE.to_owned(), |page, (from, to)| page.replace(from, to));
        let found = suite.check(|| browser.task(), &options).await.unwrap().results[0].findings();
        let mut found: Vec<_> = found.iter().map(|it| it.replace('"', "'")).collect();
        found.sort();
        found
    };
    findings(&[]).await;
    let baseline = folder.path().join("stock.txt");
    assert!(!fs::read_to_string(&baseline).unwrap().contains("[unseen]"));

    let breaks = [
        ("type=submit", "type=button"),
        ("name=city", "name=town"),
        ("name=token", "id=token"),
        ("name=land", ""),
        ("value=s>", "value=xs>"),
        ("label=More", "label=More disabled"),
        ("<option>Large", ""),
        ("<!--more-->", "<input required hidden><script src=/gone.js?v=1></script>"),
        ("/*style*/", "table, td a { color: oklch(0.99 0 0) }"),
    ];
    let told = [
        "control leads elsewhere: button 'Go' from 'GET /s' to nowhere",
        "field no longer sent: button 'Save' no longer sends 'land', 'token'",
        "field renamed: option 'Small' sends 'xs' in place of 's'",
        "field renamed: textbox 'City' sends 'town' in place of 'city'",
        "form cannot be sent: button 'Save'",
        "option disabled: option 'Huge'",
        "option removed: option 'Large' in combobox 'Size'",
        "request failed: 'script GET /gone.js 404'",
        "text cannot be seen: row 'Lamp | 12 left'",
    ];
    let found = findings(&breaks).await;
    assert!(found.len() == told.len() && found.iter().zip(told).all(|(it, start)| it.starts_with(start)), "{found:#?}");
    assert_eq!(
        findings(&[("/*style*/", "h1 + p { color: transparent }")]).await,
        ["text cannot be seen: text 'Counted today'"]
    );
    let words = findings(&[("/*style*/", "button::after { content: ' all' }")]).await;
    assert!(
        words.len() == 1 && words[0].starts_with("control renamed: button 'Save' → button 'Save all'"),
        "{words:?}"
    );

    let marks = "a::after, button::after { content: ' →' } label::before { content: '* ' } h1::before, legend::before { content: '#' }";
    let dark = format!("{marks} html {{ color-scheme: dark }} h1 + p {{ color: #777 }}");
    assert_eq!(findings(&[("/*style*/", &dark), (":r1:", ":ra:"), ("value=7", "value=81")]).await, [""; 0]);

    // As the last release wrote it, of a page with marks, a failed request and a button that submits nothing.
    let old = "tabhand baseline 2\nrules: 3\nurl: \"/stock\"\ntitle: \"\"\nlink \"Help →\" -> \"/h\"\nbutton \"Go\" -> \"GET /s\"\n";
    fs::write(&baseline, old).unwrap();
    let whole = "<meta charset=utf-8><style>a::after { content: ' →'; } a { color: white }</style><a href=/h>Help</a>
        <form action=s><input type=hidden name=a><input type=button value=Go></form><script src=/gone.js></script>";
    assert_eq!(findings(&[(PAGE, whole)]).await, [""; 0]);
    browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn init_logs_in_and_spreads_its_pages_over_kinds_of_address() {
    let page = async |headers: HeaderMap, uri: axum::http::Uri| {
        let links = |paths: &[&str]| paths.iter().map(|path| format!("<a href={path}>To</a> ")).collect::<String>();
        match uri.path() {
            _ if !headers.contains_key(header::COOKIE) => StatusCode::FORBIDDEN.into_response(),
            "/in/" => {
                Html(links(&["tags/red", "tags/green", "tags/blue", "tags/pink", "users/ada", "help"])).into_response()
            }
            path => Html(format!("<h1>{path}</h1>")).into_response(),
        }
    };
    let enter = ([(header::SET_COOKIE, "user=ada")], Html("<h1>Welcome</h1>"));
    let routes = Router::new().route("/enter", get(enter)).route("/in/", get(page)).route("/in/{*rest}", get(page));
    let (home, site) = (Home::new(), Site::with(routes).await);
    fs::write(home.path().join("in.flow"), "tabhand flow 1\nvar base\nvar key\nopen \"${base}/enter?${key}\"").unwrap();
    let words =
        ["--init", &site.url("/in/"), "e2e/s.toml", "--login", "in.flow", "--limit", "4", "--var", "key=plum-41"];
    let (code, text) = check(&home, &words, &[]).await;
    assert!(code == 0 && text.contains("set TABHAND_VAR_KEY"), "{text}");
    let suite = fs::read_to_string(home.path().join("e2e/s.toml")).unwrap();
    let urls: Vec<_> = suite.lines().filter_map(|line| line.strip_prefix("url = ")).collect();
    assert_eq!(urls, ["\"/in/\"", "\"/in/tags/red\"", "\"/in/users/ada\"", "\"/in/help\""]);
    assert!(suite.contains("login = \"../in.flow\"") && !suite.contains("plum"), "{suite}");
    assert_has(check(&home, &["e2e/s.toml", "--only", "in-help"], &[("TABHAND_VAR_KEY", "a")]).await.1, "1 new");
}
