//! The same eight tasks as scripts, whose own tokens are counted too.

use serde_json::{Value, json};
use tabhand_testkit::apps::{App, Django, PASSWORD};

use super::Agent;
use crate::support::*;

impl Agent {
    /// `given` are the script's constants.
    async fn run(&mut self, given: &[(&str, &str)], body: &str) -> String {
        let constants = given.iter().map(|(name, value)| format!("const {name} = {}", json!(value)));
        let code = constants.chain(body.lines().map(|line| line.trim().into())).collect::<Vec<_>>().join("\n");
        self.tokens += tokens(&code);
        self.call("script", json!({"code": code})).await
    }
}

async fn django(agent: &mut Agent) {
    let site = Django::start().await;
    let log_in = r#"await navigate(url)
        await type('label "Username:"', 'admin')
        const refusal = await type('label "Password:"', 'wrong', {submit: true})
        await type('label "Password:"', password, {submit: true})
        return refusal.match(/Please enter[^.]*/)[0]"#;
    let reply = agent.run(&[("url", &site.url("/admin/")), ("password", PASSWORD)], log_in).await;
    has(&reply, "Please enter the correct username and password");
    has(&reply, "Site administration");

    let edit = r#"await click('link "Users"')
        await type('textbox "Search"', 'user237', {submit: true})
        await click('link "user237"')
        await select('listbox ~"Available groups"', ['editors'])
        await click('button ~"Choose selected groups"')
        const refusal = await type('label "Email address:"', 'hana@example', {submit: true})
        await type('label "Email address:"', 'hana@example.test', {submit: true})
        return refusal.match(/error "[^"]*"/)[0]"#;
    let reply = agent.run(&[], edit).await;
    has(&reply, "Enter a valid email address");
    has(&reply, "was changed successfully");
    let saved = site.shell("user = User.objects.get(username='user237'); print(user.email, *user.groups.all())").await;
    assert_eq!(saved, "hana@example.test editors");

    let delete = r#"await click('link "351 total"')
        await click('row "By active" >> link "No"')
        await click('checkbox ~"Select all objects"')
        await select('label "Action:"', ['Delete selected users'])
        await click('button "Go"')
        await click('button ~"Yes, I"')"#;
    has(agent.run(&[], delete).await, "Successfully deleted 8 users");
    assert_eq!(site.shell("print(User.objects.count())").await, "343");
}

async fn jupyter(agent: &mut Agent) {
    let lab = App::jupyter().await;
    let compute = r#"await navigate(url)
        await wait('Python 3', {timeout: 60})
        await click((await all('button ~"Python 3"'))[0])
        await wait('| Idle', {timeout: 60})
        await type('region "main area content" >> textbox', "total = 0\nfor i in range(100):\n    total += i * i\nprint('total', total)")
        await press('Shift+Enter')
        await wait('total 3', {timeout: 60})"#;
    has(agent.run(&[("url", &lab.url("/lab?token=demo"))], compute).await, "total 328350");

    let rename = r#"await click('button "Untitled.ipynb"', {button: 'right'})
        await click('menuitem ~"Rename"')
        await type('textbox = "Untitled.ipynb"', 'sums.ipynb', {submit: true})"#;
    agent.run(&[], rename).await;
    assert!(lab.folder().join("notebooks/sums.ipynb").exists());

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("data.csv");
    std::fs::write(&file, "a,b\n1,2\n").unwrap();
    let copy = r#"await upload('button "Upload Files"', [file])
        await click('button "data.csv"', {button: 'right'})
        await click('menuitem "Download"')"#;
    has(agent.run(&[("file", file.to_str().unwrap())], copy).await, "data.csv\" (8 bytes)");
    for copy in [lab.folder().join("notebooks/data.csv"), agent.downloads.path().join("data.csv")] {
        assert_eq!(std::fs::read_to_string(copy).unwrap(), "a,b\n1,2\n");
    }
    agent.call("tabs", json!({"action": "open"})).await;
}

async fn gitea(agent: &mut Agent) {
    let forge = App::gitea().await;
    let file_an_issue = r#"await navigate(url)
        await type('textbox ~"Username"', 'demo')
        await type('textbox ~"Password"', password, {submit: true})
        await click('link "New Repository"')
        await type('textbox ~"Repository Name"', 'sums')
        await select('label "Issue Labels"', ['Default'])
        await select('label "License"', ['MIT'])
        await click('button "Create Repository"')
        await click((await all('link "Issues"'))[1])
        await click('link "New Issue"')
        await type('textbox "Title"', 'The total is wrong')
        await select('combobox = "Labels"', ['bug'])
        await click('button "Create Issue"')"#;
    agent.run(&[("url", &forge.url("/user/login")), ("password", PASSWORD)], file_an_issue).await;
    let answer = tabhand_testkit::site::http_client().get(forge.url("/api/v1/repos/demo/sums/issues/1")).send().await;
    let issue: Value = answer.unwrap().json().await.unwrap();
    assert_eq!((&issue["title"], &issue["labels"][0]["name"]), (&json!("The total is wrong"), &json!("bug")));
}

async fn manual(agent: &mut Agent) {
    let pages = App::manual().await;
    let url = pages.url("/ref/models/querysets.html");
    has(agent.run(&[("url", &url)], "await navigate(url)\nreturn find('SQLite where')").await, "at most 999 variables");
}

#[tokio::test]
#[ignore = "needs JupyterLab, Gitea and a manual: run scripts/real-apps"]
async fn all_eight_tasks() {
    let mut agent = Agent::new().await;
    django(&mut agent).await;
    jupyter(&mut agent).await;
    gitea(&mut agent).await;
    manual(&mut agent).await;
    println!("\neight tasks as scripts: {} calls, {} tokens", agent.calls, agent.tokens);
    assert!(agent.calls <= 16 && agent.tokens <= 9_000);
}
