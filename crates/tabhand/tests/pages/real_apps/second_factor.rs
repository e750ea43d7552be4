//! A login to Gitea with a password and a one-time code, of which the agent sees neither.

use tabhand::{Secret, Task, Then};
use tabhand_testkit::apps::{App, PASSWORD};
use tabhand_testkit::backends::connector;

use crate::support::*;

async fn log_in(forge: &App, key: Option<&str>) -> (Task, String) {
    let (mut settings, origins) = (settings(), [forge.url("")]);
    settings.secrets.push(Secret::new("password", PASSWORD, &origins).unwrap());
    settings.secrets.extend(key.map(|key| Secret::totp("code", key, &origins).unwrap()));
    let mut task = Task::new(connector().await, settings);
    task.navigate(&forge.url("/user/login")).await.unwrap();
    task.type_text("textbox ~\"Username\"", "demo", Then::Stay).await.unwrap();
    let reply = task.type_text("textbox ~\"Password\"", "{{password}}", Then::Submit).await.unwrap().text;
    (task, reply)
}

#[tokio::test]
#[ignore = "needs Gitea: run scripts/real-apps"]
async fn gitea_with_totp() {
    let forge = App::gitea().await;
    let (mut owner, _) = log_in(&forge, None).await;
    let page = owner.navigate(&forge.url("/user/settings/security/two_factor/enroll")).await.unwrap().text;
    let key = page.split(|c: char| !c.is_ascii_alphanumeric()).find(|word| word.len() == 64).expect(&page);
    // Gitea takes no code twice, and takes that of the period before.
    let totp = totp_rs::Builder::new().with_secret(totp_rs::Secret::try_from_base32(key).unwrap()).build_noncompliant();
    let earlier = totp.generate(std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() - 30).to_string();
    owner.type_text("textbox ~\"Passcode\"", &earlier, Then::Stay).await.unwrap();
    has(owner.click("button \"Verify\"", &Default::default()).await.unwrap(), "successfully enrolled");

    let (mut agent, mut told) = log_in(&forge, Some(key)).await;
    has(&told, "this asks for a one-time code");
    told += &agent.type_text("textbox ~\"Passcode\"", "{{code}}", Then::Submit).await.unwrap().text;
    has(&told, "Dashboard");
    for request in agent.requests().unwrap().iter().filter(|request| request.method == "POST") {
        told += &agent.request(&request.id).await.unwrap().request_body.unwrap_or_default();
    }
    has(&told, "passcode={{code}}");
    [PASSWORD, key].into_iter().for_each(|secret| lacks(&told, secret));
}
