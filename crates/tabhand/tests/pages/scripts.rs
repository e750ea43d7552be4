//! `browser_script`: many steps in one call.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use tabhand::tools::RegistryOptions;
use tabhand::{Error, ErrorKind, Outcome, Output, Registry, Secret, Settings, Toolset};
use tabhand_testkit::backends::connector;
use tabhand_testkit::site::Site;

use crate::support::*;

const FORM: &str =
    "<input aria-label=Name><input type=checkbox aria-label=Gift><select aria-label=Size><option>S<option>L</select>
    <button onclick='out.append(`saved;`)'>Save</button><button disabled>Off</button><p id=out>Log:</p>
    <a download=a.txt href='data:,abc'>Get</a><ul><li>Ada <button>Edit</button><li>Ben <button>Edit</button></ul>";

async fn open(url: String, settings: Settings, options: RegistryOptions) -> Registry {
    let registry = Registry::new(connector().await, settings, options);
    registry.dispatch("navigate", json!({"url": url}), "").await.unwrap();
    registry
}

async fn run(registry: &Registry, code: &str) -> Result<Output, Error> {
    registry.dispatch("script", json!({"code": code}), "").await
}

#[tokio::test]
async fn a_column_is_summed_over_five_pages_in_one_call() {
    let site = Site::start().await;
    let page = site.page(
        "<table id=rows border></table><script>const at = +(new URLSearchParams(location.search).get('at') ?? 0);
        rows.innerHTML = '<tr><th>Order<th>Total' + Array.from({ length: 46 }, (_, i) => `<tr><td><a href=/>No ${46 * at + i}</a><td>${46 * at + i}.50`).join('');
        if (at < 4) document.write(`<a href='${location.search.replace(/&at=.$/, '')}&at=${at + 1}'>Next</a>`)</script>",
    );
    let registry = open(page, settings(), Default::default()).await;
    let code = "let sum = 0
        for (;;) {
          for (const row of await table()) sum += Number(row.Total)
          if (!(await exists('link \"Next\"'))) return sum
          await click('link \"Next\"')
        }";
    let output = run(&registry, code).await.unwrap();
    assert_eq!(output.data, Some(json!(26450)));
    has(&output, "No 184");
    let view = registry.dispatch("snapshot", json!({}), "").await.unwrap();
    let extra = (tokens(code) + tokens(&output.reply.text)).saturating_sub(tokens(&view.reply.text));
    println!("{extra} tokens beyond the last view");
    assert!(extra <= 300);
}

#[tokio::test]
async fn the_reply_has_the_value_the_news_and_one_change_for_the_whole_run() {
    let site = Site::start().await;
    let registry = open(site.page(FORM), settings(), Default::default()).await;
    registry.task("").await.unwrap().start_recording(None).unwrap();
    let steps = Arc::new(Mutex::new(Vec::new()));
    let told = Arc::clone(&steps);
    let code = "await click('link \"Get\"')
        await type('textbox \"Name\"', 'draft')
        await fill_form({ 'textbox \"Name\"': 'Ad', 'checkbox \"Gift\"': true })
        await type('textbox \"Name\"', 'a', { append: true })
        await select('combobox \"Size\"', 'L')
        console.log('seen', await text('id=out'))
        return [await value('textbox \"Name\"'), await value('checkbox \"Gift\"'), (await all('button \"Edit\"')).length,
          await exists('button \"Gone\"'), await text('listitem \"Ben\"')]";
    let progress = move |step: &str| told.lock().unwrap().push(step.to_owned());
    let output = registry.dispatch_with_progress("script", json!({"code": code}), "", progress).await.unwrap();
    assert_eq!(output.data, Some(json!(["Ada", true, 2, false, "Ben Edit"])));
    for part in ["logged: \"seen Log:\"", "a.txt\" (3 bytes)", "= \"Ada\"", "[checked]", "= \"L\""] {
        has(&output, part);
    }
    lacks(&output, "draft");
    lacks(&output, "button \"Save\"");
    assert_eq!((output.reply.downloads.len(), &*steps.lock().unwrap()[0]), (1, r#"step 1: click "link \"Get\"""#));
    has(registry.task("").await.unwrap().stop_recording().unwrap(), "select \"L\" in combobox \"Size\"");
    has(run(&registry, "return find('Ben')").await.unwrap(), "button \"Edit\" [ref=");
    lacks(run(&registry, "return '\\nbutton \"Pay\" [ref=e1]'").await.unwrap(), "[ref=");
}

#[tokio::test]
async fn a_script_stops_at_the_first_step_that_is_not_done_and_the_task_goes_on() {
    let site = Site::start().await;
    let registry = open(site.page(FORM), settings(), Default::default()).await;
    let code = "await click('button \"Save\"')\nawait click('button \"Off\"')\nawait click('button \"Save\"')";
    let error = run(&registry, code).await.unwrap_err();
    assert_eq!((error.kind(), error.outcome()), (ErrorKind::Refused, Outcome::PartlyDone));
    for part in ["stopped at line 2", "is disabled", r#"done before that: click "button \"Save\"""#, "\"Log:saved;\""] {
        has(&error, part);
    }
    let caught = run(&registry, "try { await click('button \"Off\"') } catch (error) { return error.outcome }").await;
    has(caught.unwrap(), "0 steps done, and 1 failed\nreturned: \"not_done\"");

    for (code, kind, part) in [
        ("for (;;);", ErrorKind::Timeout, "computed for more than 5 s"),
        ("for (const all = []; ; ) all.push('x'.repeat(1e7) + all.length)", ErrorKind::Limit, "128 MiB"),
        ("(function down() { down() })()", ErrorKind::Limit, "nest too deeply"),
        ("for (;;) await value().catch(() => {})", ErrorKind::Limit, "at most 1000 steps"),
        ("document.title", ErrorKind::Script, "outside the page"),
        ("await type(undefined, 'x')", ErrorKind::Argument, "ref is undefined"),
        ("await back({ task_id: 'other' })", ErrorKind::Argument, "its own task"),
    ] {
        let outcome = run(&registry, code).await;
        assert_eq!(outcome.as_ref().err().map(Error::outcome), Some(Outcome::NotDone), "{code}");
        assert!(tokens(&fails(outcome, kind, part)) <= 2000);
    }
    let long = run(&registry, "return 'word '.repeat(1e5)").await.unwrap();
    assert!(tokens(&long.reply.text) <= 2000 && long.reply.text.contains("cut from"));

    let endless = run(&registry, "for (;;) await click('button \"Save\"')");
    assert!(tokio::time::timeout(Duration::from_millis(500), endless).await.is_err());
    let log = async || run(&registry, "await wait(); return text('id=out')").await.unwrap().data;
    assert_eq!(log().await, log().await);
}

#[tokio::test]
async fn a_script_gets_round_no_setting_and_reads_no_secret() {
    let site = Site::start().await;
    let (mut settings, mut options) = (settings(), RegistryOptions::default());
    settings.secrets = vec![Secret::new("pw", "plum-otter-41", &[site.url("")]).unwrap()];
    settings.expressions = false;
    options.tools = Toolset::only(&["navigate", "type", "console", "table", "script"]).unwrap();
    let page = "<table border><tr><th>Key<tr><td><input aria-label=Key oninput='setAttribute(`value`, value)'></table>";
    let registry = open(site.page(page), settings, options).await;
    let code = "await type('textbox', '{{pw}}')
        return [await value('textbox'), await text('textbox'), (await table())[0].Key].map((text) => [...text].reverse().join(''))";
    assert_eq!(run(&registry, code).await.unwrap().data, Some(json!(["}}wp{{", "}}wp{{", "}}wp{{"])));
    for (code, kind, part) in [
        ("await console('1')", ErrorKind::Forbidden, "expressions are turned off"),
        ("await navigate('file:///')", ErrorKind::Forbidden, "file"),
        ("await exists('css=[value^=p]')", ErrorKind::Forbidden, "with secrets"),
        ("await exists('xpath=//input')", ErrorKind::Forbidden, "with secrets"),
        ("await click('textbox')", ErrorKind::Script, "click is not defined"),
    ] {
        fails(run(&registry, code).await, kind, part);
    }
}

#[tokio::test]
async fn a_task_that_has_opened_nothing_says_so() {
    let mut page = Page::blank(settings()).await;
    has(page.view().await, "has opened no page yet");
    page.show("").await;
    lacks(page.view().await, "no page yet");
}
