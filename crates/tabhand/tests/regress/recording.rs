use std::time::Duration;

use tabhand::check::{Flow, Variables};
use tabhand::{
    Answer, ClickOptions, Direction, ErrorKind, Field, Secret, Settings, TabAction, Task, Then, WaitOptions,
};
use tabhand_testkit::backends::connector;
use tabhand_testkit::site::Site;

use crate::support::assert_has;
use crate::{App, browser, replay};

const EVERY_KIND: &str = r#"<title>Kinds</title><script>const log = []; const say = (text) => log.push(text)</script>
<input aria-label=Note onchange=say(value)><select aria-label=Size onchange=say(value)><option>S<option>L</select>
<button ondblclick="say('twice ' + event.shiftKey)" onmouseenter="say('over')">Twice</button>
<button onclick="say(prompt('Name?')); document.body.append('Thanks')">Ask</button>
<input type=file aria-label=File onchange=say(files[0].name)>
<button onpointerdown="say('from')">From</button><button onpointerup="say('onto')">Onto</button>"#;

#[tokio::test(flavor = "multi_thread")]
async fn every_kind_of_step_replays_as_it_was_done() {
    let (browser, site, file) = (browser().await, Site::start().await, tempfile::NamedTempFile::new().unwrap());
    let mut task = browser.task().await.unwrap();
    task.navigate(&site.page(EVERY_KIND)).await.unwrap();
    task.start_recording(None).unwrap();
    task.reload().await.unwrap();
    task.type_text("label 'Note'", "$5 \"${a}\" {{b}}\u{a0}$$ \\", Then::Submit).await.unwrap();
    task.click("button 'Nothing'", &Default::default()).await.unwrap_err();
    task.select("label 'Size'", &["L".into()]).await.unwrap();
    task.hover(Some("button 'Twice'"), None).await.unwrap();
    let mut twice = ClickOptions::default();
    (twice.count, twice.modifiers, twice.point) = (Some(2), vec!["Shift".into()], Some((5.0, 5.5)));
    task.click("button 'Twice'", &twice).await.unwrap();
    task.click("button 'Ask'", &Default::default()).await.unwrap();
    task.dialog(Answer::Accept(Some("Ada".into()))).await.unwrap();
    let mut thanks = WaitOptions::default();
    thanks.text = Some("Thanks".into());
    task.wait(&thanks).await.unwrap();
    task.upload("label 'File'", &[file.path().into()]).await.unwrap();
    task.drag("button 'From'", &tabhand::DragOptions::onto("button 'Onto'")).await.unwrap();
    task.scroll(Direction::Down, None).await.unwrap();
    for action in [TabAction::Open(None), TabAction::List, TabAction::Switch(1), TabAction::Close(Some(2))] {
        task.tabs(action).await.unwrap();
    }
    let flow = task.stop_recording().unwrap();
    let done = task.evaluate("log").await.unwrap().value;
    assert_eq!(done.as_array().unwrap().len(), 8, "{done}");
    assert!(!flow.contains("Nothing"), "{flow}");

    let mut again = browser.task().await.unwrap();
    replay(&mut again, &flow, &[]).await.unwrap_or_else(|error| panic!("{error}\n{flow}"));
    assert_eq!(again.evaluate("log").await.unwrap().value, done, "{flow}");
    browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recording_holds_no_secret_and_no_password() {
    let (connector, site) = (connector().await, Site::start().await);
    let mut settings = Settings::default();
    settings.secrets.push(Secret::new("key", "key-9134", &[site.url("")]).unwrap().with_expressions());
    let mut task = Task::new(connector.clone(), settings);
    task.start_recording(None).unwrap();
    let form = "<input aria-label=A><input aria-label=B><input aria-label=C type=password><input aria-label=D type=password><input aria-label=E>";
    task.navigate(&site.page(form)).await.unwrap();
    task.type_text("label 'A'", "it is plum otter", Then::Stay).await.unwrap();
    let fields = [("B", "key-9134"), ("C", "{{key}}"), ("D", "plum otter"), ("E", "{{key}}")];
    task.fill_form(&fields.map(|(label, value)| Field::new(format!("label '{label}'"), value)), Then::Stay)
        .await
        .unwrap();
    let flow = task.stop_recording().unwrap();
    assert!(!flow.contains("9134") && !flow.contains("plum"), "{flow}");
    assert_has(&flow, "var password\n");

    assert_has(Flow::parse(&flow, &Variables::new()).unwrap_err(), "flow:3: password has no value");
    replay(&mut task, &flow, &[("password", "pear stoat")]).await.unwrap();
    let check = "[...document.querySelectorAll('input')].map((it) => it.value).join() === 'it is pear stoat,key-9134,key-9134,pear stoat,key-9134'";
    assert_eq!(task.evaluate(check).await.unwrap().value, true);

    let mut without = Task::new(connector.clone(), Settings::default());
    assert_has(
        replay(&mut without, &flow, &[("password", "x")]).await.unwrap_err(),
        "the config has no secret \"key\"",
    );
    connector.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fallback_is_used_only_when_it_is_sure_and_says_so() {
    let (browser, app) = (browser().await, App::start().await);
    let mut task = browser.task().await.unwrap();
    let flow = |steps: &str| format!("tabhand flow 1\nopen \"{}\"\n{steps}", app.url());
    let played = replay(&mut task, &flow("click button \"Export all\"\nor id=none\nor id=export"), &[]).await.unwrap();
    assert_eq!(
        played[1].fallbacks,
        ["flow:3: nothing matches button \"Export all\"; the fallback id=export found button \"Export\""]
    );
    for (steps, told) in [
        ("click button \"Print\"\nor id=export", "finds button \"Export\", which is not taken for it"),
        ("click button \"Change\"\nor testid=edit", "nothing matches button \"Change\""),
        ("click button \"Export\"\nor id=billing-save", "the locators disagree"),
        ("expect no button \"Export\"", "still shows"),
        ("expect form \"Billing\" >> checkbox [checked]", "nothing matches"),
        ("expect id=forms >> combobox = \"Peru\"", "] = \"Chad\" in "),
        ("expect url ~\"orders\"", "the page's address is"),
    ] {
        let error = replay(&mut task, &flow(&format!("{steps}\nclick id=export")), &[]).await.unwrap_err();
        assert_has(&error, "flow:3: stopped at");
        assert_has(&error, told);
        assert_eq!(task.evaluate("log.length").await.unwrap().value, 0);
    }
    let error = replay(&mut task, &flow("click id=export\nclick css=a["), &[]).await.unwrap_err();
    assert_eq!((error.kind(), task.evaluate("log.length").await.unwrap().value), (ErrorKind::Argument, 0.into()));
    assert_has(error, "flow:4: the browser cannot read css=a[");
    browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_step_is_not_taken_on_half_a_page() {
    let (connector, site) = (connector().await, Site::start().await);
    let mut settings = Settings::default();
    (settings.settle, settings.deadline) = (Duration::from_millis(100), Duration::from_secs(90));
    let mut task = Task::new(connector.clone(), settings);
    let page = site.page("<button>Go</button><script src='/slow?ms=2500'></script><button>Go</button>");
    let flow = format!("tabhand flow 1\nopen \"{page}\"\nclick button \"Go\"");
    assert_has(replay(&mut task, &flow, &[]).await.unwrap_err(), "2 elements match");
    connector.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn every_button_replays_as_often_as_it_was_clicked() {
    use tabhand::Button::{Left, Middle, Right};
    let (browser, site) = (browser().await, Site::start().await);
    let page = "<button onmousedown='log.push([event.button, event.detail])' oncontextmenu='return false'>Row</button>";
    let mut task = browser.task().await.unwrap();
    task.start_recording(None).unwrap();
    task.navigate(&site.page(&format!("<script>log = []</script>{page}"))).await.unwrap();
    for (button, count) in [(Right, 2), (Middle, 3), (Left, 2), (Right, 1)] {
        let mut options = ClickOptions::default();
        (options.button, options.count) = (button, Some(count));
        task.click("button", &options).await.unwrap();
    }
    let (flow, done) = (task.stop_recording().unwrap(), task.evaluate("log").await.unwrap().value);
    assert_has(&flow, "\nright-double-click button");
    replay(&mut task, &flow, &[]).await.unwrap();
    assert_eq!((done.as_array().unwrap().len(), task.evaluate("log").await.unwrap().value), (8, done), "{flow}");
    browser.shutdown().await;
}
