//! What a command prints, and its exit code.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabhand::{ErrorKind, Output};

pub type Outcome = Result<ExitCode, Failure>;

/// An error that can cross a socket.
#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    /// An [`ErrorKind`] in snake case.
    pub kind: String,
    pub message: String,
    /// What else a call's error knows, such as its `outcome` and `cover`.
    #[serde(flatten)]
    pub facts: Map<String, Value>,
}

impl Failure {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind: json!(kind).as_str().unwrap_or_default().into(), message: message.to_string(), facts: Map::new() }
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    pub fn broken(message: impl Display) -> Self {
        Self::new(ErrorKind::Browser, message)
    }

    pub fn with_outcome(mut self, outcome: tabhand::Outcome) -> Self {
        self.facts.insert("outcome".into(), json!(outcome));
        self
    }

    fn exit_code(&self) -> u8 {
        match self.kind.as_str() {
            "argument" => 2,
            "browser" | "unsupported" => 3,
            "timeout" => 4,
            "forbidden" | "limit" => 5,
            _ => 1,
        }
    }
}

impl From<tabhand::Error> for Failure {
    fn from(error: tabhand::Error) -> Self {
        let mut facts = json!(error).as_object().cloned().unwrap_or_default();
        facts.retain(|name, fact| !fact.is_null() && name != "kind" && name != "message");
        Self { facts, ..Self::new(error.kind(), error) }
    }
}

/// A closed pipe, as after `| head`, is no error.
pub fn print(text: impl Display) {
    let _ = writeln!(std::io::stdout().lock(), "{text}");
}

/// Prints a result's `text`, or with `--json` all its fields.
pub fn report(result: Value, as_json: bool) -> Outcome {
    match result {
        Value::Object(mut fields) if as_json => {
            fields.shift_insert(0, "ok".into(), true.into());
            print(Value::Object(fields));
        }
        result => print(result["text"].as_str().unwrap_or_default()),
    }
    Ok(ExitCode::SUCCESS)
}

pub fn finish(outcome: Outcome, as_json: bool) -> ExitCode {
    outcome.unwrap_or_else(|failure| {
        if as_json {
            print(json!({"ok": false, "error": failure}));
        } else {
            let _ = writeln!(std::io::stderr(), "tabhand: {}", failure.message);
        }
        failure.exit_code().into()
    })
}

/// A tool's output for [`report`]. What does not apply is left out.
pub fn describe(output: Output, as_json: bool) -> Value {
    let Output { reply, picture, data, .. } = output;
    let mut fields = Map::from_iter([("text".to_owned(), Value::from(reply.text))]);
    if as_json {
        let refs = reply.refs.iter().map(|it| json!({"ref": it.reference, "role": it.role, "name": it.name}));
        let dialog =
            reply.dialog.map(|it| json!({"kind": format!("{:?}", it.kind).to_lowercase(), "message": it.message}));
        let facts = [
            ("url", reply.url.into()),
            ("title", reply.title.into()),
            ("refs", refs.collect()),
            ("dialog", dialog.into()),
            ("downloads", reply.downloads.iter().map(|path| path.to_string_lossy()).collect()),
            ("notes", reply.notes.into()),
            ("screenshot", picture.map(|picture| picture.path.to_string_lossy().into_owned()).into()),
        ];
        let applies = |fact: &Value| !fact.is_null() && *fact != "" && *fact != json!([]);
        let facts = facts.into_iter().filter(|(_, fact)| applies(fact)).chain(data.map(|data| ("data", data)));
        fields.extend(facts.map(|(name, fact)| (name.to_owned(), fact)));
    }
    fields.into()
}
