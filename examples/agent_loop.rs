//! A complete browsing agent, for OpenAI or any server that speaks its Chat Completions.
//!
//! Set `MODEL`, and `OPENAI_API_KEY` or `OPENAI_BASE_URL`, then: `cargo run --example agent_loop -- "Your goal"`

use std::env;

use serde_json::{Value, json};
use tabhand::{Browser, Config, Dialect, Registry};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MAX_STEPS: usize = 30;

/// Where the model is.
pub struct Model {
    /// Such as `https://api.openai.com/v1`.
    pub base_url: String,
    /// Empty for a local server.
    pub key: String,
    /// The model's name.
    pub name: String,
}

#[tokio::main]
async fn main() -> Result<()> {
    let goal = env::args().nth(1).ok_or("give the goal as an argument")?;
    let model = Model {
        base_url: env::var("OPENAI_BASE_URL").unwrap_or("https://api.openai.com/v1".into()),
        key: env::var("OPENAI_API_KEY").unwrap_or_default(),
        name: env::var("MODEL").map_err(|_| "set MODEL to the model's name")?,
    };
    let browser = Browser::new(&Config::load()?)?;
    let answer = pursue(&goal, &model, browser.registry()).await;
    browser.shutdown().await;
    println!("{}", answer?);
    Ok(())
}

/// Lets the model call tools until it answers in words. Nothing here knows about browsers.
pub async fn pursue(goal: &str, model: &Model, tools: &Registry) -> Result<String> {
    #[allow(deprecated, reason = "ring is the TLS provider that builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::new();
    let mut messages = vec![json!({"role": "user", "content": goal})];
    for _ in 0..MAX_STEPS {
        let body = json!({"model": model.name, "messages": messages, "tools": tools.tools().schemas(Dialect::OpenAi)});
        let request = client.post(format!("{}/chat/completions", model.base_url)).bearer_auth(&model.key);
        let response: Value = request.json(&body).send().await?.error_for_status()?.json().await?;
        let message = &response["choices"][0]["message"];
        messages.push(message.clone());

        let Some(calls) = message["tool_calls"].as_array().filter(|calls| !calls.is_empty()) else {
            return Ok(message["content"].as_str().ok_or("the model said nothing")?.into());
        };
        for call in calls {
            let (name, arguments) =
                (call["function"]["name"].as_str().unwrap_or_default(), &call["function"]["arguments"]);
            eprintln!("{name} {arguments}");
            // An error is an answer too: it tells the model what to do next.
            let content = match tools.dispatch(name, arguments.clone(), "agent").await {
                Ok(output) => output.to_string(),
                Err(error) => error.to_string(),
            };
            messages.push(json!({"role": "tool", "tool_call_id": call["id"], "content": content}));
        }
    }
    Err(format!("no answer after {MAX_STEPS} steps").into())
}
