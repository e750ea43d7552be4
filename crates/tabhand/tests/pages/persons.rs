//! What a person types during a hand-over stays theirs, however they type it and however the page rewrites it.

use tabhand::backend::{Button, Input, Key};
use tabhand::{ErrorKind, Mock};
use tabhand_core::handover;

use crate::support::*;

/// Each step is a point to click, a key's name, or characters to type one by one. Returns the page afterwards.
async fn person(page: &mut Page, steps: &[&'static str]) -> String {
    handover::give(page).await.unwrap();
    let remote = handover::remote(page);
    for step in steps {
        let batches = match (step.split_once(','), Key::NAMES.contains(step)) {
            (Some((x, y)), _) => {
                let place = remote.move_to(x.parse().unwrap(), y.parse().unwrap()).unwrap();
                vec![vec![place, Input::Press(Button::Left, 1), Input::Release(Button::Left, 1)]]
            }
            (_, true) => vec![vec![Input::KeyDown(Key::Named(step)), Input::KeyUp(Key::Named(step))]],
            _ => step.chars().map(|c| vec![Input::Text(c.into())]).collect(),
        };
        for events in batches {
            remote.input(&events).await;
        }
    }
    handover::take_back(page);
    handover::show(page, "done".into()).await.unwrap().text
}

const STYLE: &str =
    "<style>body { margin: 0 } input { width: 40px; height: 30px; margin: 0; box-sizing: border-box }</style>";

#[tokio::test]
async fn a_code_that_the_site_echoes_is_masked() {
    let send = |code: &str| format!("if ({code}.length == 6) location = `/html?body=Code ` + {code}");
    let boxes = format!(
        "<form oninput='{}'>{}</form>",
        send("[...this].map((it) => it.value).join(``)"),
        "<input maxlength=1>".repeat(6)
    );
    let field = format!("<input oninput='if (value.includes(` `)) value = value.replace(` `, ``); {}'>", send("value"));
    for (html, steps) in [
        (&boxes, &["20,15", "6", "60,15", "6", "100,15", "4", "140,15", "2", "180,15", "0", "220,15", "8"][..]),
        (&field, &["20,15", "664 208"]),
        (&field, &["20,15", "66428", "ArrowLeft", "0"]),
    ] {
        let mut page = Page::of(&format!("{STYLE}{html}")).await;
        person(&mut page, steps).await;
        let mut until = tabhand::WaitOptions::default();
        until.text = Some("Code (typed by the person)".into());
        lacks(format!("{:?}", page.wait(&until).await.unwrap()), "664208");
    }
}

#[tokio::test]
async fn a_card_stays_out_of_replies_the_log_and_the_agents_reach() {
    let mut page = Page::of(&format!(
        "{STYLE}<input aria-label=Card id=card style=width:200px oninput='value = value.replace(/ /g, ``).replace(/(....)(?=.)/g, `$1 `)'>
        <br><input aria-label=Check id=cvc><button onclick='out.textContent = `Paying with ${{card.value}}`;
          fetch(`/pay`, {{ method: `POST`, body: JSON.stringify({{ number: card.value.replace(/ /g, ``), cvc: cvc.value }}) }})'>Pay</button><p id=out>"
    ))
    .await;
    let mut told = person(&mut page, &["20,15", "5500111122223333", "Tab", "739"]).await;
    told += &page.click_on("Pay").await;
    has(&told, "Paying with (typed by the person)");
    let payment = page.requests().unwrap().into_iter().rfind(|it| it.method == "POST").unwrap();
    told += &page.request(&payment.id).await.unwrap().request_body.unwrap_or_default();
    for part in ["5500", "3333", "\"739"] {
        lacks(&told, part);
    }
    page.click_on("\"Check").await;
    fails(page.press("Backspace", 1).await, ErrorKind::Refused, "cannot be edited or copied");
    fails(page.evaluate("cvc.value").await, ErrorKind::Forbidden, "what the person typed");
    fails(
        page.mock(Mock::new("https://a.test/", 200, "").unwrap()).await,
        ErrorKind::Forbidden,
        "what the person typed",
    );
}

#[tokio::test]
async fn no_person_is_asked_into_a_page_that_the_agent_has_scripted() {
    let mut page = Page::of("<input aria-label=Card>").await;
    page.js("addEventListener('input', (it) => log(it.data))").await;
    fails(handover::give(&mut page).await, ErrorKind::Forbidden, "Reload or close it first");
    page.reload().await.unwrap();
    handover::give(&mut page).await.unwrap();
}

#[tokio::test]
async fn a_task_that_takes_over_the_logins_keeps_the_persons_text_too() {
    let mut page = Page::of(&format!("{STYLE}<input>")).await;
    person(&mut page, &["20,15", "664208"]).await;
    let mut next = tabhand::Task::new(tabhand_testkit::backends::connector().await, settings());
    next.adopt(&page.overrides()).await.unwrap();
    has(next.navigate(&page.site.url("/slow?body=664208")).await.unwrap(), "text \"(typed by the person)\"");
    fails(next.evaluate("1").await, ErrorKind::Forbidden, "what the person typed");
}
