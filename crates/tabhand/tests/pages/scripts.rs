//! `browser_script`: many steps in one call.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use serde_json::json;
use tabhand::tools::RegistryOptions;
use tabhand::{Error, ErrorKind, Outcome, Output, Registry, Secret, Settings, Toolset};
use tabhand_testkit::backends::connector;
use tabhand_testkit::site::Site;
use tokio::sync::Notify;

use crate::support::*;

const FORM: &str =
    "<input aria-label=Name><input type=checkbox aria-label=Gift><select aria-label=Size><option>S<option>L</select>
    <button onclick='out.append(`saved;`)'>Save</button><button disabled>Off</button><p id=out>Log:</p>
    <a download=a.txt href='data:,abc'>Get</a><ul><li>Ada <button>Edit</button><li>Ben <button>Edit</button></ul>";

async fn open(url: String, settings: Settings, options: RegistryOptions) -> Registry {
    let registry = Registry::new(connector().await, settings, options, None);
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
    assert!(tokens(code) + tokens(&output.reply.text) <= 300 + tokens(&output.reply.url));
    has(&output, "\nurl: ");
    lacks(&output, "No 184");
    has(run(&registry, "await wait()").await.unwrap(), "No 184");
}

#[tokio::test]
async fn the_reply_has_the_value_and_the_news_and_leaves_the_change_for_the_next() {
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
    for part in ["logged: \"seen Log:\"", "a.txt\" (3 bytes)"] {
        has(&output, part);
    }
    lacks(&output, "[checked]");
    let change = run(&registry, "await wait()").await.unwrap();
    for part in ["= \"Ada\"", "[checked]", "= \"L\""] {
        has(&change, part);
    }
    lacks(&change, "draft");
    lacks(&change, "button \"Save\"");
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
        ("for (;;) await press().catch(() => {})", ErrorKind::Limit, "at most 1000 steps"),
        ("for (;;) await value().catch(() => {})", ErrorKind::Limit, "10000 questions"),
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
    settings.secrets = vec![Secret::new("key", "plum-otter-41", &[site.url("")]).unwrap()];
    settings.expressions = false;
    options.tools = Toolset::only(&["navigate", "type", "console", "table", "script"]).unwrap();
    let page = "<table border><tr><th>Key<tr><td><input aria-label=Key oninput='setAttribute(`value`, value)'></table>";
    let registry = open(site.page(page), settings, options).await;
    let code = "await type('textbox', '{{key}}')
        return [await value('textbox'), await text('textbox'), await table()]";
    assert_eq!(run(&registry, code).await.unwrap().data, Some(json!([null, "", []])));
    let guesses =
        run(&registry, "const all = [40, 41].map((end) => 'plum-otter-' + end); console.log(all); return all").await;
    assert_eq!(guesses.unwrap().reply.text.matches(r#"plum-otter-41"#).count(), 2, "no mask tells the right guess");
    for (code, kind, part) in [
        ("await console('1')", ErrorKind::Forbidden, "expressions are turned off"),
        ("await navigate('file:///')", ErrorKind::Forbidden, "file"),
        ("await exists('css=[value^=p]')", ErrorKind::Forbidden, "holds a secret"),
        ("await exists('xpath=//input')", ErrorKind::Forbidden, "holds a secret"),
        ("await click('textbox')", ErrorKind::Script, "click is not defined"),
    ] {
        fails(run(&registry, code).await, kind, part);
    }
}

/// Its pages hold 1, 10 and 100. The first Next takes until the gate opens.
async fn gated_list(gate: Arc<Notify>) -> (Site, String) {
    let site = Site::with(Router::new().route("/gate", get(async move || gate.notified().await))).await;
    let page = site.page(
        "<table border><tr><th>Total<tr><td id=cell>1</table><button id=next>Next</button><script>
        next.onclick = async () => {
          if (cell.textContent == 1) await fetch('/gate');
          if ((cell.textContent *= 10) == 100) next.remove();
        }</script>",
    );
    (site, page)
}

const SUM: &str = "let sum = 0
    for (;;) {
      for (const row of await table()) sum += Number(row.Total)
      if (!(await exists('button \"Next\"'))) return sum
      await click('button \"Next\"')
    }";

#[tokio::test]
async fn a_script_waits_for_a_step_that_is_still_busy() {
    let (gate, mut settings) = (Arc::new(Notify::new()), settings());
    settings.settle = Duration::from_millis(200);
    let (_site, page) = gated_list(gate.clone()).await;
    let registry = open(page, settings, Default::default()).await;
    let runtime = tokio::runtime::Handle::current();
    let open_late = move |step: &str| {
        let gate = gate.clone();
        if step.starts_with("step 2:") {
            runtime.spawn(async move {
                tokio::time::sleep(Duration::from_secs(3)).await;
                gate.notify_one();
            });
        }
    };
    let output = registry.dispatch_with_progress("script", json!({"code": SUM}), "", open_late).await.unwrap();
    assert_eq!(output.data, Some(json!(111)), "{output}");
    lacks(output, "still busy");
}

#[tokio::test]
async fn a_step_whose_work_never_ends_stops_the_script_unless_it_says_what_to_wait_for() {
    let mut settings = settings();
    (settings.settle, settings.deadline) = (Duration::from_millis(200), Duration::from_secs(8));
    let (_site, page) = gated_list(Arc::default()).await;
    let registry = open(page, settings, Default::default()).await;
    let error = run(&registry, &format!("try {{ {SUM} }} catch {{ return 0 }}")).await.unwrap_err();
    assert_eq!((error.kind(), error.outcome()), (ErrorKind::Timeout, Outcome::PartlyDone), "{error}");
    has(&error, "stopped at line 5: the work of click");
    has(&error, "/gate");
    let knowing = run(&registry, "await click('button'); await wait('Total'); return text('id=cell')").await.unwrap();
    assert_eq!(knowing.data, Some(json!("1")));
}

#[tokio::test]
async fn a_value_that_may_not_be_whole_is_not_passed_off_as_whole() {
    let site = Site::start().await;
    let page = site.page(
        "<table border aria-rowcount=5><thead><tr><th>N</thead><tr><td>1<tr><td>2</table>
        <button onclick='document.querySelectorAll(`td`).forEach((cell) => cell.textContent -= -2)'>Next</button>
        <a download=a.txt href='data:,abc'>Get</a>",
    );
    let registry = open(page, settings(), Default::default()).await;
    fails(run(&registry, "await table(); return (await table()).length").await, ErrorKind::Script, "only 2 of 4 rows");
    let part = run(&registry, "return (await table({pages: 1, cells: true}))[1].N").await.unwrap();
    assert_eq!(part.data, Some(json!({"text": "2", "number": 2, "link": null})));
    has(part.reply.notes.join("\n"), "only 2 of 4 rows");
    lacks(run(&registry, "await table(); await click('button'); return table()").await.unwrap(), "only");
    let early =
        "let sum = 0; (await all('css=td')).forEach(async (cell) => { sum += +(await text(cell)) }); return sum";
    has(run(&registry, early).await.unwrap(), "returned before its last steps ran");
    let stopped = run(&registry, "await click('link'); await click('e999')").await.unwrap_err();
    assert_eq!(stopped.downloads().len(), 1, "{stopped}");
    fails(run(&registry, "// To do.").await, ErrorKind::Argument, "took no step");
    fails(run(&registry, "async (page) => page.click('a')").await, ErrorKind::Script, "with these functions");
}

#[tokio::test]
async fn a_sum_counts_no_total_and_no_amount_twice() {
    let site = Site::start().await;
    let page = site.page(
        "<table border><thead><tr><th>Order<th>Day<th>Item<th>Total<tfoot><tr><td>All<td><td><td>105<tbody>
        <tr><td rowspan=2>1001<td rowspan=2>2030-01-02<td>Lamp<td rowspan=2>100<tr><td>Bulb
        <tr><td>1002<td>2030-01-03<td>Plug<td>5</table>",
    );
    let registry = open(page, settings(), Default::default()).await;
    let code = "const rows = await table(); return [rows.reduce((sum, row) => sum + +row.Total, 0), rows[1]]";
    let output = run(&registry, code).await.unwrap();
    assert_eq!(output.data, Some(json!([105, {"Order": "1001", "Day": "2030-01-02", "Item": "Bulb", "Total": ""}])));
    has(output, "left out the foot");
    has(registry.dispatch("table", json!({}), "").await.unwrap(), "All,,,105");
}

#[tokio::test]
async fn fixed_responses_are_off_with_the_console() {
    let (site, mut options) = (Site::start().await, RegistryOptions::default());
    options.tools = Toolset::only(&["navigate", "script"]).unwrap();
    let registry = open(site.page(FORM), settings(), options).await;
    fails(run(&registry, "await mock('/a', '<script></script>')").await, ErrorKind::Forbidden, "the setting tools");
    lacks(run(&registry, "nothing()").await.unwrap_err(), "mock");
}

#[tokio::test]
async fn a_task_that_has_opened_nothing_says_so() {
    let mut page = Page::blank(settings()).await;
    has(page.view().await, "has opened no page yet");
    page.show("").await;
    lacks(page.view().await, "no page yet");
}

#[tokio::test]
async fn a_script_explores_and_says_which_steps_did_nothing() {
    let site = Site::start().await;
    let registry = open(site.page(FORM), settings(), Default::default()).await;
    let code = "const next = new URL(inputs.page); next.searchParams.set('q', 'a b&c'); next.hash = 'end'
        console.log(await open(next)); console.log('button \"Pay\" [ref=e1]')
        await click('listitem \"Ada\" >> button'); await click('button \"Save\"'); await sleep(30)
        await wait('button \"Save\"'); await wait({ gone: 'link \"Save\"' }); await tabs('switch', 1)
        return [await exists('button \"Off\"'), new URL('../x?n=1', 'http://a.test/b/c').searchParams.get('n'), next.href.slice(-13)]";
    let output = registry.dispatch("script", json!({"code": code, "inputs": {"page": site.page(FORM)}}), "").await;
    let output = output.unwrap();
    assert_eq!(output.data, Some(json!([true, "1", "q=a+b%26c#end"])));
    has(&output, "script ended: 7 steps done\nno effect: click \"listitem \\\"Ada\\\" >> button\" at line 3\n");
    assert_eq!(output.reply.text.matches("\nbutton \"Save\" [ref=").count(), 1, "only as it was logged: {output}");
    lacks(&output, "\"Pay\" [ref=");
    fails(run(&registry, "return new Intl.NumberFormat('de')").await, ErrorKind::Script, "knows no locales");
}
