//! A small site with a login, and one page for each thing that a tool can do.

use std::collections::HashMap;

use axum::Router;
use axum::extract::{Form, Query};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use tabhand_testkit::site::Site;

const LOGIN: &str = r#"<!doctype html><title>Sign in</title><form method=post>
<label>User <input name=user></label> <label>Password <input name=password type=password></label>
<button>Sign in</button></form>"#;

const WIDGETS: &str = r#"<!doctype html><title>Widgets</title><h1>Widgets</h1>
<label>Note <input></label> <label>Size <select><option>Small<option>Large</select></label>
<label><input type=checkbox> Gift</label> <label>Receipt <input type=file></label>
<button onmouseenter="say('hovered')">Help</button>
<button onclick="say(confirm('Delete it?') ? 'deleted' : 'kept')">Delete</button>
<button onclick="say('named ' + prompt('Name?'))">Rename</button>
<button onclick="console.log('line one\nline two'); throw new Error('boom')">Break</button>
<button draggable=true>Card</button>
<button ondragover="event.preventDefault()" ondrop="say('dropped')">Tray</button>
<img alt=Logo src=/logo.svg> <p id=said></p>
<div style="height: 700px"></div>
<script>
const say = (text) => { said.textContent = text };
addEventListener('keydown', (event) => event.key === 'F2' && say('pressed F2'));
</script><p>The very end"#;

type Fields = HashMap<String, String>;

pub async fn start() -> Site {
    let logo = r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>"#;
    let routes = Router::new()
        .route("/shop/login", get(Html(LOGIN)).post(log_in))
        .route("/shop/account", get(account))
        .route("/shop/widgets", get(Html(WIDGETS)))
        .route("/shop/gone", get((StatusCode::GONE, Html("<title>Gone</title>Sold out"))))
        .route("/logo.svg", get(([(header::CONTENT_TYPE, "image/svg+xml")], logo)));
    Site::with(routes).await
}

async fn log_in(Form(form): Form<Fields>) -> Response {
    if form["password"] != "open sesame" {
        return Html("<p role=alert>Wrong password").into_response();
    }
    let cookie = format!("user={}; HttpOnly; Path=/", form["user"]);
    let page = "<title>Welcome</title><script>localStorage.theme = 'dark'</script><h1>Welcome</h1>";
    ([(header::SET_COOKIE, cookie)], Html(page)).into_response()
}

async fn account(headers: HeaderMap, Query(query): Query<Fields>) -> Response {
    let cookies = headers.get(header::COOKIE).and_then(|cookies| cookies.to_str().ok()).unwrap_or_default();
    let Some(user) = cookies.strip_prefix("user=") else { return Redirect::to("/shop/login").into_response() };
    let found = ["Desk lamp", "Floor lamp", "Oak table"].into_iter();
    let found = found.filter(|item| query.get("q").is_some_and(|wanted| item.contains(wanted)));
    let results: String = found.map(|item| format!("<li>{item}")).collect();
    Html(format!(
        "<!doctype html><title>Account</title><h1>Hello {user}</h1><p id=theme></p>\
         <script>theme.textContent = 'Theme ' + localStorage.theme</script>\
         <form><input type=search name=q aria-label=Search></form><ul>{results}</ul>"
    ))
    .into_response()
}
