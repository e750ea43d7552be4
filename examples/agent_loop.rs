//! A whole browsing agent, for OpenAI or any server that speaks its Chat Completions.
//!
//! Set `MODEL`, `OPENAI_API_KEY` and `SITE_PASSWORD`, then: `cargo run --example agent_loop -- SITE "Your goal"`

use std::env;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabhand::{Approval, Approver, Browser, Config, Dialect, Question, Registry, Secret};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MAX_STEPS: usize = 30;
/// Older replies are cut short, since their pages have changed and they cost tokens in every turn.
const WHOLE_REPLIES: usize = 4;
const OLD_REPLY_CHARS: usize = 300;

#[derive(Serialize, Deserialize)]
struct Finish {
    reached: bool,
    answer: String,
}

#[tokio::main]
async fn main() -> Result<()> {
    let [_, site, goal] = &env::args().collect::<Vec<_>>()[..] else { return Err("give a site and a goal".into()) };
    let mut config = Config::load()?;
    config.set("policy.writes", "ask")?;
    config.set("policy.allow", site)?;
    let mut builder = Browser::builder(&config)?;
    builder.settings.secrets.push(Secret::new("password", &variable("SITE_PASSWORD")?, &[site])?);
    builder.settings.approver = Some(Approver::new(ask));
    let browser = builder.build()?;
    // A model can use only the secrets whose names it is told.
    let result = pursue(&format!("{goal}\nSite: {site}\nSecrets: password"), browser.registry()).await;
    browser.shutdown().await;
    println!("{}", json!(result?));
    Ok(())
}

fn variable(name: &str) -> Result<String> {
    Ok(env::var(name).map_err(|_| format!("set {name}"))?)
}

async fn ask(question: Question) -> Approval {
    eprintln!("{question}\nSend it? [y/N]");
    match tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await {
        Ok(Some(Ok(line))) if line.trim().eq_ignore_ascii_case("y") => Approval::Once,
        _ => Approval::No,
    }
}

async fn pursue(goal: &str, browser: &Registry) -> Result<Finish> {
    #[allow(deprecated, reason = "ring is the TLS provider that builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let base_url = variable("OPENAI_BASE_URL").unwrap_or("https://api.openai.com/v1".into());
    let (client, model, key) = (reqwest::Client::new(), variable("MODEL")?, variable("OPENAI_API_KEY")?);
    let fields = json!({"reached": {"type": "boolean"}, "answer": {"type": "string"}});
    let parameters = json!({"type": "object", "properties": fields, "required": ["reached", "answer"]});
    let finish = json!({"name": "finish", "description": "Ends the work.", "parameters": parameters});
    let mut tools: Vec<Value> = serde_json::from_value(browser.tools().schemas(Dialect::OpenAi))?;
    tools.push(json!({"type": "function", "function": finish}));
    let prompt = json!({"role": "system", "content": include_str!("prompt.txt")});
    let mut messages = vec![prompt, json!({"role": "user", "content": goal})];
    for _ in 0..MAX_STEPS {
        for old in messages.iter_mut().filter(|it| it["role"] == "tool").rev().skip(WHOLE_REPLIES) {
            let text = old["content"].as_str().unwrap_or_default();
            old["content"] = String::from_iter(text.chars().take(OLD_REPLY_CHARS)).into();
        }
        let body = json!({"model": model, "messages": messages, "tools": tools, "tool_choice": "required"});
        let request = client.post(format!("{base_url}/chat/completions")).bearer_auth(&key);
        let turn: Value = request.json(&body).send().await?.error_for_status()?.json().await?;
        let message = &turn["choices"][0]["message"];
        messages.push(message.clone());
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            let [name, arguments] = ["name", "arguments"].map(|it| call["function"][it].as_str().unwrap_or_default());
            // An error is an answer too: it tells the model what to do next.
            let content = match (name, serde_json::from_str(arguments)) {
                ("finish", Ok(result)) => return Ok(result),
                ("finish", Err(error)) => error.to_string(),
                _ => match browser.dispatch(name, arguments.into(), "agent").await {
                    Ok(output) => output.to_string(),
                    Err(error) => error.to_string(),
                },
            };
            messages.push(json!({"role": "tool", "tool_call_id": call["id"], "content": content}));
        }
    }
    Ok(Finish { reached: false, answer: format!("no answer after {MAX_STEPS} steps") })
}
