//! Eight tasks, one step a call. Each step uses only what an earlier reply showed.

use serde_json::{Value, json};
use tabhand_testkit::apps::{App, Django, PASSWORD};

use super::Agent;
use crate::support::*;

async fn django(agent: &mut Agent) {
    let site = Django::start().await;
    agent.open(site.url("/admin/")).await;
    has(
        agent.submit(&[("Username", "admin"), ("Password", "wrong")]).await,
        "Please enter the correct username and password",
    );
    has(agent.enter("Password", PASSWORD).await, "Site administration");

    agent.click("link \"Users\"").await;
    agent.enter("textbox \"Search\"", "user237").await;
    agent.click("link \"user237\"").await;
    agent.call("select", json!({"ref": agent.the("listbox \"Available groups"), "values": ["editors"]})).await;
    agent.click("button \"Choose selected groups").await;
    let rejected = agent.enter("Email address", "hana@example").await;
    has(&rejected, "Please correct the error below");
    has(&rejected, "[invalid] = \"hana@example\" (error \"Enter a valid email address.\")");
    has(agent.enter("Email address", "hana@example.test").await, "was changed successfully");
    let saved = site.shell("user = User.objects.get(username='user237'); print(user.email, *user.groups.all())").await;
    assert_eq!(saved, "hana@example.test editors");

    // The list still shows the search, so that is cleared first.
    agent.click("351 total").await;
    agent.call("click", json!({"ref": ref_after(&agent.seen, "By active", "link \"No\"")})).await;
    has(agent.submit(&[("Select all objects", "true"), ("Action:", "Delete selected users")]).await, "Are you sure");
    has(agent.click("Yes, I").await, "Successfully deleted 8 users");
    assert_eq!(site.shell("print(User.objects.count())").await, "343");
}

async fn jupyter(agent: &mut Agent) {
    let lab = App::jupyter().await;
    agent.open(lab.url("/lab?token=demo")).await;
    agent.wait_for("Python 3").await;
    agent.call("click", json!({"ref": ref_after(&agent.seen, "heading \"Notebook\"", "Python 3")})).await;
    agent.wait_for("| Idle").await;
    let code = "total = 0\nfor i in range(100):\n    total += i * i\nprint('total', total)";
    lacks(agent.call("type", json!({"ref": agent.the("textbox"), "text": code})).await, "the page made it");
    agent.call("press", json!({"key": "Shift+Enter"})).await;
    agent.wait_for("total 328350").await;

    agent.menu("Untitled.ipynb", "Rename").await;
    agent.enter("= \"Untitled.ipynb\"", "sums.ipynb").await;
    assert!(lab.folder().join("notebooks/sums.ipynb").exists());

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("data.csv"), "a,b\n1,2\n").unwrap();
    agent.call("upload", json!({"ref": agent.the("Upload Files"), "paths": [folder.path().join("data.csv")]})).await;
    has(agent.menu("data.csv", "Download\"").await, "data.csv\" (8 bytes)");
    for copy in [lab.folder().join("notebooks/data.csv"), agent.downloads.path().join("data.csv")] {
        assert_eq!(std::fs::read_to_string(copy).unwrap(), "a,b\n1,2\n");
    }
    // The notebook was never saved, and leaving must not lose it silently.
    agent.call("tabs", json!({"action": "open"})).await;
}

async fn gitea(agent: &mut Agent) {
    let forge = App::gitea().await;
    agent.open(forge.url("/user/login")).await;
    agent.submit(&[("Username", "demo"), ("textbox \"Password", PASSWORD)]).await;
    agent.click("link \"New Repository\"").await;
    has(
        agent
            .submit(&[
                ("Repository Name", "sums"),
                ("near \"Issue Labels", "Default"),
                ("near \"License", "MIT"),
                ("Initialize", "true"),
            ])
            .await,
        "LICENSE",
    );
    agent.call("click", json!({"ref": ref_after(&agent.seen, "link \"Code\"", "link \"Issues\"")})).await;
    agent.click("New Issue").await;
    agent.submit(&[("textbox \"Title", "The total is wrong"), ("= \"Labels\"", "bug")]).await;
    let issue: Value = tabhand_testkit::site::http_client()
        .get(forge.url("/api/v1/repos/demo/sums/issues/1"))
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    assert_eq!((&issue["title"], &issue["labels"][0]["name"]), (&json!("The total is wrong"), &json!("bug")));
}

async fn manual(agent: &mut Agent) {
    let pages = App::manual().await;
    agent.open(pages.url("/ref/models/querysets.html")).await;
    has(
        agent.call("find", json!({"text": "batch_size"})).await,
        "except for SQLite where the default is such that at most 999 variables per query",
    );
}

#[tokio::test]
async fn the_three_django_tasks() {
    let mut agent = Agent::new().await;
    django(&mut agent).await;
    assert!(agent.calls <= 14 && agent.tokens <= 11_000, "{} calls, {} tokens", agent.calls, agent.tokens);
}

#[tokio::test]
#[ignore = "needs JupyterLab, Gitea and a manual: run scripts/real-apps"]
async fn all_eight_tasks() {
    let mut agent = Agent::new().await;
    django(&mut agent).await;
    jupyter(&mut agent).await;
    gitea(&mut agent).await;
    manual(&mut agent).await;
    println!("\neight tasks: {} calls, {} tokens", agent.calls, agent.tokens);
    assert!(agent.calls <= 60 && agent.tokens <= 20_500);
}
