//! Seeded redesigns of one app: cosmetic ones pass, changes of meaning are caught, and no replay goes astray.

use serde_json::json;
use tabhand::check::{Baselines, CheckOptions, StableOptions, Suite, Variables, Verdict};
use tabhand::{Browser, Field, Task, Then};
use tempfile::TempDir;

use crate::support::assert_has;
use crate::{App, browser, ref_after, replay, whole_page};

const DONE: [&str; 8] = [
    "edit Cleo",
    "remove Hana",
    "shipping city",
    "shipping country",
    "shipping express",
    "shipping save",
    "export",
    "settings",
];

async fn log(task: &mut Task) -> Vec<String> {
    serde_json::from_value(task.evaluate("log").await.unwrap().value).unwrap()
}

/// Acts by ref, as an agent does.
async fn record(browser: &Browser, app: &App) -> String {
    let mut task = browser.task().await.unwrap();
    task.start_recording(None).unwrap();
    task.navigate(&app.url()).await.unwrap();
    let page = whole_page(&mut task).await;
    for (place, label) in [("\"Cleo", "Edit"), ("\"Hana", "Remove")] {
        task.click(&ref_after(&page, place, label), &Default::default()).await.unwrap();
    }
    let fields = [("City", "Lima"), ("Country", "Peru"), ("Express", "true")];
    let fields = fields.map(|(label, value)| Field::new(ref_after(&page, "\"Shipping", label), value));
    task.fill_form(&fields, Then::Submit).await.unwrap();
    for label in ["Export", "icon gear"] {
        task.click(&ref_after(&page, "", label), &Default::default()).await.unwrap();
    }
    let flow = task.stop_recording().unwrap();
    assert_eq!(log(&mut task).await, DONE);
    task.close().await.unwrap();
    flow
}

/// The app's page, with a baseline that is written now.
async fn suite(browser: &Browser, app: &App, folder: &TempDir) -> Suite {
    let steady = StableOptions::default().mask("{date} at {time}").unwrap().mask("{number} visitors").unwrap();
    let suite = Suite::of(&[app.url()], &Variables::new()).unwrap().with_baselines(folder.path());
    let suite = suite.leaving_out(&steady.ignore("css=.advert").unwrap());
    let mut options = CheckOptions::default();
    options.baselines = Baselines::Update;
    assert_eq!(suite.check(|| browser.task(), &options).await.unwrap().results[0].verdict, Verdict::New);
    suite
}

#[tokio::test(flavor = "multi_thread")]
async fn twenty_cosmetic_changes_give_no_alarm_and_break_no_flow() {
    let (browser, app, folder) = (browser().await, App::start().await, TempDir::new().unwrap());
    let (flow, suite) = (record(&browser, &app).await, suite(&browser, &app, &folder).await);
    let expected = r#"tabhand flow 1
var base = "BASE"

open "${base}/app"
click row "Cleo" >> button "Edit"
  or row "Cleo" >> testid=edit
click row "Hana" >> button "Remove"
set "Lima" in form "Shipping" >> textbox "City"
  or form "Shipping" >> id=shipping-city
set "Peru" in form "Shipping" >> combobox "Country"
  or form "Shipping" >> css=select[name="country"]
set "true" in form "Shipping" >> checkbox "Express"
  or form "Shipping" >> id=shipping-express
click form "Shipping" >> button "Save"
  or form "Shipping" >> id=shipping-save
click button "Export"
  or id=export
click testid=settings
  follows button "Export"
"#;
    assert_eq!(flow, expected.replace("BASE", &app.site.url("")));
    let (mut task, mut markups) = (browser.task().await.unwrap(), std::collections::HashSet::new());
    for seed in 0..20 {
        app.change(&format!("restyle({seed})"));
        let report = suite.check(|| browser.task(), &CheckOptions::default()).await.unwrap();
        assert_eq!(report.results[0].verdict, Verdict::Same, "seed {seed}: {:?}", report.results[0].findings());
        let played = replay(&mut task, &flow, &[]).await.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(played.iter().all(|step| step.fallbacks.is_empty()), "seed {seed}: {played:?}");
        assert_eq!(log(&mut task).await, DONE, "seed {seed}");
        markups.insert(task.evaluate("$('#forms').innerHTML + $('#team').innerHTML").await.unwrap().value.to_string());
    }
    assert_eq!(markups.len(), 20, "each seed is another page");
    browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn twenty_changes_of_meaning_are_caught_and_no_replay_acts_on_the_wrong_element() {
    let (browser, app, folder) = (browser().await, App::start().await, TempDir::new().unwrap());
    let (flow, suite) = (record(&browser, &app).await, suite(&browser, &app, &folder).await);
    let (mut task, mut stopped, mut healed) = (browser.task().await.unwrap(), 0, 0);
    for seed in 0..20 {
        app.change(&format!("redesign({seed}, {})", json!(DONE)));
        let report = suite.check(|| browser.task(), &CheckOptions::default()).await.unwrap();
        let outcome = replay(&mut task, &flow, &[]).await;
        let (done, change) = (log(&mut task).await, task.evaluate("change").await.unwrap().value);
        println!("seed {seed}, {change}: {} steps; {:?}", done.len(), report.results[0].findings());
        assert_eq!(report.exit_code(), 1, "seed {seed}");
        assert_has(report.results[0].findings().join("\n"), change.as_str().unwrap().split(':').next().unwrap());
        assert_eq!(done, DONE[..done.len().min(DONE.len())], "seed {seed}");
        assert_eq!(outcome.is_ok(), done.len() == DONE.len(), "seed {seed}: {outcome:?}");
        stopped += usize::from(outcome.is_err());
        healed += usize::from(outcome.is_ok_and(|played| played.iter().any(|step| !step.fallbacks.is_empty())));
    }
    println!("{stopped} replays stopped, and {healed} went on by a fallback");
    assert!(stopped >= 12 && healed >= 1, "{stopped} stopped, {healed} healed");
    browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn runs_of_an_unchanged_suite_give_no_difference() {
    let (browser, folder) = (browser().await, TempDir::new().unwrap());
    let suite = r#"version = 1
masks = ["{date} at {time}", "{number} visitors"]
ignore = ["css=.advert"]
[[page]]
url = "/app"
[[page]]
url = "/app#team"
ignore = ['heading "Team"']
[[flow]]
file = "city.flow"
"#;
    let flow = "tabhand flow 1\nvar base\nopen \"${base}/app\"\ntype \"Lima\" into id=billing-city\nsnapshot \"typed\"\nscroll bottom";
    std::fs::write(folder.path().join("suite.toml"), suite).unwrap();
    std::fs::write(folder.path().join("city.flow"), flow).unwrap();
    let mut options = CheckOptions::default();
    for run in 0..=tabhand_testkit::quick_or_thorough(4, 20) {
        // On another port each time.
        let app = App::start().await;
        let suite = Suite::load(folder.path().join("suite.toml"), &[("base".into(), app.site.url(""))].into()).unwrap();
        options.baselines = if run == 0 { Baselines::AddMissing } else { Baselines::Keep };
        let report = suite.check(|| browser.task(), &options).await.unwrap();
        let verdicts: Vec<_> = report.results.iter().map(|result| result.verdict).collect();
        assert_eq!(verdicts, [if run == 0 { Verdict::New } else { Verdict::Same }; 4], "run {run}: {}", report.json());
    }
    let baseline = |name: &str| std::fs::read_to_string(folder.path().join("baselines").join(name)).unwrap();
    assert_has(baseline("app.txt"), "text \"Updated {date} at {time}, with {number} visitors on 127.0.0.1\"");
    assert_has(baseline("city.typed.txt"), "textbox \"City\" = \"Lima\"");
    assert!(baseline("app.txt").contains("Hana") && !baseline("app-team.txt").contains("Hana"));
    browser.shutdown().await;
}
