//! Seven tasks on apps that are made of widgets: by refs alone, with no script, selector or point of the screen.

use serde_json::json;
use tabhand_testkit::apps::{App, PASSWORD, WordPress};
use tabhand_testkit::site::http_client;

use super::Agent;
use crate::support::*;

impl Agent {
    async fn fill(&mut self, fields: &[(&str, &str)]) -> String {
        let fields: Vec<_> =
            fields.iter().map(|(field, value)| json!({"ref": self.the(field), "value": value})).collect();
        self.call("fill_form", json!({"fields": fields})).await
    }

    async fn press(&mut self, key: &str) -> String {
        self.call("press", json!({"key": key})).await
    }

    async fn upload(&mut self, control: &str, name: &str, content: &[u8]) -> String {
        let file = self.downloads.path().join(name);
        std::fs::write(&file, content).unwrap();
        self.call("upload", json!({"ref": self.the(control), "paths": [file]})).await
    }

    async fn click_after(&mut self, before: &str, text: &str) -> String {
        self.call("click", json!({"ref": ref_after(&self.seen, before, text)})).await
    }

    fn downloaded(&self, name: &str) -> String {
        std::fs::read_to_string(self.downloads.path().join(name)).unwrap()
    }
}

#[tokio::test]
#[ignore = "needs Streamlit: run scripts/real-apps"]
async fn streamlit() {
    let (app, mut agent) = (App::streamlit().await, Agent::new().await);
    agent.open(app.url("/")).await;
    agent.wait_for("Download orders").await;
    let filters =
        [("combobox \"Regions", "South"), ("combobox \"Product", "Desk"), ("slider \"Minimum amount\"", "350")];
    let reply = agent.fill(&[&filters[..], &[("year, Since", "2031-02-01"), ("Largest first", "true")]].concat()).await;
    has(reply, "2031-02-10 | North | Desk | 680");
    agent.click("Download orders").await;
    assert_eq!(agent.downloaded("orders.csv").lines().count(), 11);

    agent.click("tab \"Chart\"").await;
    agent.wait_for("product: Desk; amount: 18060").await;

    agent.click("tab \"Stock\"").await;
    agent.click_after("Chair | 9", "clickable").await;
    agent.press("Control+Home").await;
    agent.press("ArrowRight").await;
    for count in ["12", "30"] {
        agent.press("Enter").await;
        agent.enter("textbox [", count).await;
    }
    has(agent.click("Save stock").await, "Saved");
    has(std::fs::read_to_string(app.folder().join("stock.json")).unwrap(), "[12, 30, 9]");
}

#[tokio::test]
#[ignore = "needs Node-RED: run scripts/real-apps"]
async fn node_red() {
    let (app, mut agent) = (App::node_red().await, Agent::new().await);
    agent.open(app.url("/")).await;
    agent.wait_for("http response").await;
    // The first of that name is its category.
    let function =
        ref_of(agent.seen.lines().rfind(|line| line.contains("clickable \"function\"")).unwrap(), "function");
    let mut nodes = Vec::new();
    for (kind, place) in
        [(agent.the("\"http in\""), "130,100"), (function, "350,100"), (agent.the("\"http response\""), "570,100")]
    {
        let reply = agent.call("drag", json!({"ref": kind, "to": agent.the("(drawing"), "path": place})).await;
        let ports = reply.lines().filter(|line| line.contains("flow port")).map(|line| ref_of(line, "port"));
        nodes.push((ref_of(&reply, "+ clickable \""), ports.collect::<Vec<_>>()));
    }
    for pair in nodes.windows(2) {
        agent.call("drag", json!({"ref": pair[0].1.last(), "to": pair[1].1[0]})).await;
    }
    let code = "if (msg.req.query.name) {\n  msg.payload = 'hi ' + msg.req.query.name;\n}\nreturn msg;";
    for (node, field, text) in [(&nodes[0].0, "textbox \"URL", "/hello"), (&nodes[1].0, "Editor content", code)] {
        agent.call("click", json!({"ref": node, "count": 2})).await;
        agent.fill(&[(field, text)]).await;
        agent.click("button \"Done\"").await;
    }
    has(agent.click("link \"Deploy\"").await, "Successfully deployed");
    let answer = http_client().get(app.url("/hello?name=Ada")).send().await.unwrap();
    assert_eq!(answer.text().await.unwrap(), "hi Ada");

    let flow = json!([
        {"id": "t", "type": "tab", "label": "Imported"},
        {"id": "i", "type": "inject", "z": "t", "name": "Ping", "props": [{"p": "payload"}], "payload": "pong 42",
         "payloadType": "str", "repeat": "", "crontab": "", "once": false, "x": 150, "y": 80, "wires": [["d"]]},
        {"id": "d", "type": "debug", "z": "t", "name": "Out", "active": true, "tosidebar": true, "x": 350, "y": 80},
    ]);
    agent.click("icon bars").await;
    agent.click("link \"Import").await;
    agent.upload("select a file", "flow.json", flow.to_string().as_bytes()).await;
    agent.click("button \"Import\"").await;
    agent.click("link \"Deploy\"").await;
    // A toast lies over the tabs for a while.
    agent.call("wait", json!({"gone": "Imported:", "timeout": 30})).await;
    agent.click("link \"Imported\"").await;
    agent.click_after("clickable \"Ping\"", "clickable (icon").await;
    has(agent.click("icon bug").await, "pong 42");
    agent.press("Control+e").await;
    agent.click("all flows").await;
    agent.click("button \"Download\"").await;
    has(agent.downloaded("flows.json"), &json!(code).to_string());
}

#[tokio::test]
#[ignore = "needs WordPress: run scripts/real-apps"]
async fn wordpress() {
    let (site, mut agent) = (WordPress::start().await, Agent::new().await);
    agent.open(site.url("/wp-admin/edit.php")).await;
    agent.submit(&[("Username", "admin"), ("textbox \"Password", PASSWORD)]).await;
    agent.call("hover", json!({"ref": agent.the("“Compost” (Edit)\" [")})).await;
    agent.click("Quick edit “Compost”").await;
    agent.enter("textbox \"Title\"", "Better compost").await;
    agent.fill(&[("Select Pruning", "true"), ("Select Seeds", "true"), ("Select bulk action", "Move to Trash")]).await;
    has(agent.click("button \"Apply\"").await, "2 posts moved to the Trash");

    agent.open(site.url("/wp-admin/post-new.php")).await;
    agent.wait_for("Close dialog").await;
    agent.click("Close dialog").await;
    agent.enter("Add title", "Winter roses").await;
    agent.call("type", json!({"text": "Cut them back.", "submit": true})).await;
    agent.call("type", json!({"text": "Cover the roots."})).await;
    agent.click("button \"Post\"").await;
    agent.click("button \"Tags\"").await;
    agent.call("type", json!({"ref": agent.the("Add New Tag"), "text": "roses,winter,"})).await;
    agent.click("button \"Featured image\"").await;
    agent.click("button \"Set featured image\"").await;
    let mut picture = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(300, 200).write_to(&mut picture, image::ImageFormat::Png).unwrap();
    agent.upload("Select Files", "rose.png", picture.get_ref()).await;
    agent.click("button \"Set featured image\"").await;
    agent.click("button \"Publish\"").await;
    agent.click_after("covers", "button \"Publish\"").await;

    let posts = http_client().get(site.url("/?rest_route=/wp/v2/posts")).send().await.unwrap();
    let posts: Vec<serde_json::Value> = posts.json().await.unwrap();
    let mut titles: Vec<_> = posts.iter().map(|post| post["title"]["rendered"].as_str().unwrap()).collect();
    titles.sort_unstable();
    assert_eq!(titles, ["Better compost", "Hello world!", "Tools", "Winter roses"]);
    let content = posts[0]["content"]["rendered"].as_str().unwrap().replace('\n', "");
    assert_eq!(content, "<p>Cut them back.</p><p>Cover the roots.</p>");
    assert!(posts[0]["tags"].as_array().unwrap().len() == 2 && posts[0]["featured_media"] != 0);
}
