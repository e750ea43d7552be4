//! Three tasks on Django's admin site, recorded once and replayed on other backends.

use tabhand::{Field, Task, Then};
use tabhand_testkit::apps::{Django, PASSWORD};
use tabhand_testkit::backends::Backend;

use crate::support::assert_has;
use crate::{browser_on, ref_after, replay, whole_page};

/// By ref, as an agent would.
async fn click(task: &mut Task, place: &str, label: &str) -> String {
    let reference = ref_after(&whole_page(task).await, place, label);
    task.click(&reference, &Default::default()).await.unwrap().text
}

async fn fill(task: &mut Task, fields: &[(&str, &str)], then: Then) -> String {
    let page = whole_page(task).await;
    let fields: Vec<_> = fields.iter().map(|(label, value)| Field::new(ref_after(&page, "", label), *value)).collect();
    task.fill_form(&fields, then).await.unwrap().text
}

pub async fn do_the_tasks(task: &mut Task, django: &Django) {
    task.navigate(&django.url("/admin/")).await.unwrap();
    assert_has(
        fill(task, &[("\"Username", "admin"), ("\"Password", "not the one")], Then::Submit).await,
        "enter the correct",
    );
    fill(task, &[("\"Password", PASSWORD)], Then::Submit).await;

    click(task, "", "link \"Users\"").await;
    fill(task, &[("textbox \"Search\"", "user237")], Then::Submit).await;
    click(task, "", "link \"user237\"").await;
    fill(task, &[("listbox \"Available groups", "editors")], Then::Stay).await;
    click(task, "", "\"Choose selected groups").await;
    fill(task, &[("\"Email address", "hana@@example")], Then::Stay).await;
    assert_has(click(task, "", "button \"Save\"").await, "Enter a valid email");
    fill(task, &[("\"Email address", "hana@example.test")], Then::Stay).await;
    assert_has(click(task, "", "button \"Save\"").await, "changed successfully");

    task.navigate(&django.url("/admin/auth/user/")).await.unwrap();
    click(task, "By active", "link \"No\"").await;
    click(task, "", "checkbox \"Select all").await;
    fill(task, &[("combobox \"Action", "Delete selected users")], Then::Stay).await;
    click(task, "", "button \"Go\"").await;
    assert_has(click(task, "", "button \"Yes").await, "deleted 8 users");
}

pub async fn assert_done(django: &Django) {
    let query =
        "user = User.objects.get(username='user237'); print(user.email, user.groups.get(), User.objects.count())";
    assert_eq!(django.shell(query).await, "hana@example.test editors 343");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flow_recorded_on_django_admin_replays_on_cdp_firefox_and_the_cloud() {
    let (browser, django) = (browser_on(Backend::Cdp).await, Django::start().await);
    let mut task = browser.task().await.unwrap();
    task.start_recording(None).unwrap();
    do_the_tasks(&mut task, &django).await;
    let flow = task.stop_recording().unwrap();
    browser.shutdown().await;
    println!("{flow}");
    assert_done(&django).await;
    assert!(!flow.contains(PASSWORD) && !flow.contains("not the one") && !flow.contains("nth-of-type"));

    for backend in [Backend::Cdp, Backend::WebDriverFirefox, Backend::Cloud] {
        let (browser, django) = (browser_on(backend).await, Django::start().await);
        let variables = [("base", &*django.url("")), ("password", "another wrong one"), ("password_2", PASSWORD)];
        let played = replay(&mut browser.task().await.unwrap(), &flow, &variables).await;
        browser.shutdown().await;
        let played = played.unwrap_or_else(|error| panic!("{backend:?}: {error}"));
        assert!(played.iter().all(|step| step.fallbacks.is_empty()), "{backend:?}: {played:?}");
        assert_done(&django).await;
    }
}
