use tabhand::{ErrorKind, SnapshotOptions, Then};
use tabhand_testkit::site::Site;

use crate::support::assert_has;
use crate::{App, browser, ref_after, whole_page};

const PAGE: &str = r#"<title>Kinds</title>
<h2>Unlabelled</h2><p>Age <input></p>
<details open><summary>By staff</summary><ul><li><a href="?s">All</a><li><a href="?s=1">Yes</a></ul></details>
<details open><summary>By active</summary><ul><li><a href="?a">All</a><li><a href="?a=1">Yes</a></ul></details>
<table><tr><th>No.<th>Name<th>City<th><tr><td>1<td>Ada<td>Lima<td><button>Open</button>
<tr><td>2<td>Ada<td>Oslo<td><button>Open</button></table>
<ul><li>Buy milk <button>Done</button></ul>
<p><button id="mui-7f3a" class="css-1x2y zoom" style="padding:9px"></button><button id="close" style="padding:9px"></button></p>
<p><button>Twin</button><button>Twin</button></p>
<p>Read the <span>small print</span> first</p>
<iframe title="Card" src="{{OTHER_SITE}}/html?body=<button id=pay>Pay</button>" height=50></iframe><button>Pay</button>
<div><template shadowrootmode="open"><button data-testid="deep" style="padding:9px"></button></template></div>"#;

#[tokio::test(flavor = "multi_thread")]
async fn every_ref_gets_its_most_durable_locator_which_finds_it_again() {
    let (browser, site) = (browser().await, Site::start().await);
    let mut task = browser.task().await.unwrap();
    task.navigate(&site.page(PAGE)).await.unwrap();
    let page = whole_page(&mut task).await + &task.find("small print", None).await.unwrap().text;
    let mut locators = Vec::new();
    for reference in page.split("[ref=").skip(1).map(|rest| rest.split(']').next().unwrap()) {
        locators.push(task.locator(reference).await.unwrap());
    }
    task.reload().await.unwrap();
    for locator in &locators {
        assert_eq!(task.locator(locator).await.unwrap(), *locator);
    }
    for expected in [
        r#"textbox (near "Age")"#,
        r#"group "By active" >> link "Yes""#,
        r#"row "Ada | Oslo" >> button "Open""#,
        r#"row "Buy milk" >> button "Done""#,
        r#"id=close"#,
        r#"page >> button "Pay""#,
        r#"iframe "Card" >> button "Pay""#,
        r#"text ~"small print""#,
        r#"testid=deep"#,
    ] {
        assert!(locators.iter().any(|locator| locator == expected), "no {expected} in {locators:#?}");
    }
    assert!(locators.iter().any(|it| it.ends_with(r#"button:nth-of-type(2) >> button "Twin""#)), "{locators:#?}");
    assert!(!locators.iter().any(|it| it.contains("mui-") || it.contains("css-")), "{locators:#?}");
    for (written, meant) in [
        ("css=iframe >> css=#pay", r#"iframe "Card" >> button "Pay""#),
        ("xpath=//tr[td='Lima']//button", r#"row "Ada | Lima" >> button "Open""#),
        ("label 'Age'", r#"textbox (near "Age")"#),
        ("listitem ~'MILK' >> button", r#"row "Buy milk" >> button "Done""#),
    ] {
        assert_eq!(task.locator(written).await.unwrap(), meant);
    }
    browser.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn no_match_or_several_is_an_error_that_lists_candidates() {
    let (browser, app) = (browser().await, App::start().await);
    let mut task = browser.task().await.unwrap();
    task.navigate(&app.url()).await.unwrap();
    let page = whole_page(&mut task).await;
    let edit_ben = format!("button \"Edit\" [ref={}] in row \"Ben | 13.50\"", ref_after(&page, "\"Ben", "Edit"));
    for (locator, kind, told) in [
        ("button \"Edit\"", ErrorKind::Ambiguous, edit_ben.as_str()),
        ("row \"Benn\" >> button \"Edit\"", ErrorKind::NotFound, &format!("The nearest:\n  {edit_ben}")),
        ("button \"Exprot\"", ErrorKind::NotFound, "The nearest:\n  button \"Export\""),
        ("button \"Remove\"", ErrorKind::Ambiguous, "in row \"Hana"),
        ("row \"Ben\"", ErrorKind::Refused, &edit_ben),
        ("css=button[", ErrorKind::Argument, "cannot read css=button["),
        ("css=\"'); log.push('ran'); ('\"", ErrorKind::Argument, "cannot read"),
        ("#export", ErrorKind::Argument, "css="),
    ] {
        let error = task.click(locator, &Default::default()).await.unwrap_err();
        assert_eq!(error.kind(), kind, "{locator}: {error}");
        assert_has(error, told);
    }
    assert_eq!(task.evaluate("log").await.unwrap().value, serde_json::json!([]));

    task.type_text("form 'Billing' >> label 'City'", "Oslo", Then::Stay).await.unwrap();
    let mut scoped = SnapshotOptions::default();
    scoped.target = Some("form \"Billing\"".into());
    let form = task.snapshot(&scoped).await.unwrap().text;
    assert!(form.contains("Oslo") && !form.contains("Shipping"), "{form}");
    browser.shutdown().await;
}
