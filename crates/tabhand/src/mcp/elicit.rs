//! Puts the guard's questions to the person at an MCP client: <https://modelcontextprotocol.io/specification/2025-06-18/client/elicitation>

use rmcp::RoleServer;
use rmcp::model::{ClientResult, ElicitRequest, ElicitationAction, ServerRequest};
use rmcp::service::{Peer, RequestContext};
use serde_json::json;
use tabhand_core::{Approval, Approver, Question};

/// In the `_meta` of an elicitation, the question for a program.
const QUESTION_KEY: &str = "tabhand/question";

/// `None` unless the client shows forms. A server sends no request to a client of the sessionless protocol.
pub(super) fn approver(context: &RequestContext<RoleServer>, task: Option<&str>) -> Option<Approver> {
    let offered = json!(context.peer.peer_info()?.capabilities.elicitation.as_ref()?);
    let (peer, task) = (context.peer.clone(), task?.to_owned());
    let has_forms = offered.get("form").is_some() || offered.get("url").is_none();
    has_forms.then(|| {
        Approver::new(move |question| {
            let (peer, task) = (peer.clone(), task.clone());
            async move { ask(peer, question, task).await.unwrap_or(Approval::No) }
        })
    })
}

async fn ask(peer: Peer<RoleServer>, question: Question, task: String) -> Option<Approval> {
    let answer = json!({
        "type": "string",
        "title": "Send it?",
        "enum": ["no", "once", "always"],
        "enumNames": ["No", "Yes, this once", "Yes, and such requests for the rest of this task"],
    });
    let mut facts = json!(question);
    facts["task"] = task.into();
    let params = json!({
        "mode": "form",
        "message": question.to_string(),
        "requestedSchema": {"type": "object", "properties": {"answer": answer}, "required": ["answer"]},
        "_meta": {QUESTION_KEY: facts},
    });
    let request = ServerRequest::ElicitRequest(ElicitRequest::new(serde_json::from_value(params).ok()?));
    let ClientResult::ElicitResult(result) = peer.send_request(request).await.ok()? else { return None };
    let content = result.content.filter(|_| result.action == ElicitationAction::Accept)?;
    serde_json::from_value(content["answer"].clone()).ok()
}
