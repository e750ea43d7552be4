//! Runs scripts in a frame: the page script in our world, and expressions in the page's.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use chromiumoxide_cdp::cdp::browser_protocol::{dom, dom_debugger, page};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, CallArgument, CallFunctionOnParams, EvaluateParams};
use futures_util::future::join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tabhand_backend::{Error, Evaluation, FrameId, Result, TabId, WORLD};
use tabhand_rpc::Call;

use super::Session;
use crate::link::Link;
use crate::state::{Context, Frame, State, Thrown, World};

/// An element with the id `tabhand` is a global too, but not an own one.
const CALL: &str = "(method, json) => Object.hasOwn(globalThis, 'tabhand') ? tabhand.call(method, json) : false";
/// Besides custom elements, only these can have a page's shadow root. Any other root is the browser's own.
#[rustfmt::skip]
const SHADOW_HOSTS: &[&str] = &[
    "article", "aside", "blockquote", "body", "div", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "main",
    "nav", "p", "section", "span",
];
const POINTER_EVENTS: &[&str] = &["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];

/// One world of one document, for the length of one call. Dropping it releases the handles that it took.
pub(super) struct Realm<'a> {
    session: &'a Session,
    frame: &'a FrameId,
    world: World,
    tab: TabId,
    pub link: Link,
    context: Context,
    group: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    result: Remote,
    exception_details: Option<Thrown>,
}

/// A value in the page.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Remote {
    subtype: Option<String>,
    value: Option<Value>,
    unserializable_value: Option<String>,
    pub object_id: Option<String>,
    deep_serialized_value: Option<Value>,
}

impl Remote {
    fn into_argument(self) -> CallArgument {
        CallArgument {
            value: self.value.or((self.subtype.as_deref() == Some("null")).then_some(Value::Null)),
            unserializable_value: self.unserializable_value.map(Into::into),
            object_id: self.object_id.map(Into::into),
        }
    }
}

pub(super) fn by_value(value: impl Into<Value>) -> CallArgument {
    CallArgument { value: Some(value.into()), ..Default::default() }
}

impl Realm<'_> {
    /// Lets this realm take handles.
    pub fn with_handles(mut self) -> Self {
        static GROUPS: AtomicU64 = AtomicU64::new(0);
        self.group = Some(format!("{WORLD}-{}", GROUPS.fetch_add(1, Ordering::Relaxed)));
        self
    }

    pub fn function(&self, source: &str, arguments: Vec<CallArgument>) -> CallFunctionOnParams {
        CallFunctionOnParams {
            unique_context_id: Some(self.context.unique_id.clone()),
            arguments: Some(arguments),
            await_promise: Some(true),
            object_group: self.group.clone(),
            ..CallFunctionOnParams::new(source)
        }
    }

    fn expression(&self, source: &str) -> EvaluateParams {
        EvaluateParams {
            unique_context_id: Some(self.context.unique_id.clone()),
            object_group: self.group.clone(),
            ..EvaluateParams::new(source)
        }
    }

    /// Awaits a reply for as long as the document lasts: one that is frozen in the back/forward cache never answers.
    pub async fn answer<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        let gone = self.session.until(|state| {
            self.session.live_tab(state, &self.tab)?;
            let current = state.frames.get(self.frame).and_then(|frame| frame.context(self.world));
            Ok(current.is_none_or(|current| current.unique_id != self.context.unique_id).then_some(()))
        });
        let reply = self.session.answer(Some(&self.tab), call);
        tokio::select! {
            biased;
            reply = reply => reply,
            gone = gone => Err(gone.err().unwrap_or(Error::DocumentGone)),
        }
    }

    /// Runs a script of ours, for which an exception is a failure.
    pub async fn run(&self, script: impl chromiumoxide_types::Command) -> Result<Remote> {
        let outcome: Outcome = self.answer(self.link.send(script)).await?;
        outcome.exception_details.map_or(Ok(outcome.result), |thrown| Err(Error::Protocol(thrown.with_stack())))
    }

    /// Calls a function with these nodes, less those that are gone.
    async fn hand_over(&self, nodes: impl IntoIterator<Item = i64>, function: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Resolved {
            object: Remote,
        }

        let resolve = |node| {
            self.answer::<Resolved>(self.link.send(dom::ResolveNodeParams {
                backend_node_id: Some(dom::BackendNodeId::new(node)),
                execution_context_id: Some(runtime::ExecutionContextId::new(self.context.number)),
                object_group: self.group.clone(),
                node_id: None,
            }))
        };
        let resolved = join_all(nodes.into_iter().map(resolve)).await;
        if !resolved.is_empty() {
            let handles = resolved.into_iter().flatten().map(|node| node.object.into_argument()).collect();
            self.run(self.function(function, handles)).await?;
        }
        Ok(())
    }
}

impl Drop for Realm<'_> {
    fn drop(&mut self) {
        if let Some(group) = self.group.take() {
            self.link.send(runtime::ReleaseObjectGroupParams::new(group));
        }
    }
}

impl Session {
    fn frame<'a>(&self, state: &'a State, id: &FrameId) -> Result<&'a Frame> {
        let Some(frame) = state.frames.get(id) else {
            return Err(if state.was_tab(self.key, id) { Error::TabClosed } else { Error::DocumentGone });
        };
        self.live_tab(state, &frame.tab)?;
        state.targets.get(&frame.target).filter(|target| !target.crashed).map(|_| frame).ok_or(Error::DocumentGone)
    }

    /// Takes no round trip where the browser has announced the context, as it does when a document starts.
    pub(super) async fn realm<'a>(&'a self, id: &'a FrameId, world: World) -> Result<Realm<'a>> {
        let known = |state: &mut State| {
            let frame = self.frame(state, id)?;
            Ok(frame.context(world).map(|context| Realm {
                session: self,
                frame: id,
                world,
                tab: frame.tab.clone(),
                link: state.link.to(&context.target),
                context: context.clone(),
                group: None,
            }))
        };
        if let Some(realm) = self.with(known).await? {
            return Ok(realm);
        }
        // A blank or script-less document has no contexts until one is asked for, and then gets the page's as well.
        let create = self.with(|state| {
            let frame = self.frame(state, id)?;
            let create = page::CreateIsolatedWorldParams {
                world_name: Some(WORLD.into()),
                ..page::CreateIsolatedWorldParams::new(id.0.clone())
            };
            Ok((frame.tab.clone(), state.link.to(&frame.target).send(create)))
        });
        let (tab, create) = create.await?;
        tokio::select! {
            biased;
            realm = self.until(known) => realm,
            created = self.done(Some(&tab), create) => {
                self.with(known).await?.ok_or_else(|| created.err().unwrap_or(Error::DocumentGone))
            }
        }
    }

    pub(super) async fn call_script(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        let realm = self.realm(frame, World::Ours).await?;
        let call = || realm.run(realm.function(CALL, vec![by_value(method), by_value(json)]));
        let mut value = call().await?.value;
        if value == Some(Value::Bool(false)) {
            // Another call may be installing it too.
            let script = format!("if (!Object.hasOwn(globalThis, 'tabhand')) {{\n{}\n}}; 0", self.options.page_script);
            realm.run(realm.expression(&script)).await?;
            value = call().await?.value;
        }
        match value {
            Some(Value::String(text)) => Ok(text),
            _ => Err(Error::Protocol("the page script returned no string".into())),
        }
    }

    pub(super) async fn reveal_offered(&self, frame: &FrameId) -> Result<Vec<Option<FrameId>>> {
        let realm = self.realm(frame, World::Ours).await?.with_handles();
        let deep = runtime::SerializationOptions {
            serialization: runtime::SerializationOptionsSerialization::Deep,
            max_depth: Some(1),
            additional_parameters: Some(json!({"maxNodeDepth": 0, "includeShadowTree": "all"})),
        };
        let offered = realm.function("() => tabhand.offered()", Vec::new());
        let list = realm.run(CallFunctionOnParams { serialization_options: Some(deep), ..offered }).await?;
        let list = list.deep_serialized_value.unwrap_or_default();
        let elements = list["value"].as_array().into_iter().flatten().map(|element| &element["value"]);
        let roots: Vec<_> = elements.clone().filter_map(closed_root).collect();
        realm.hand_over(roots, "(...roots) => roots.forEach((root) => tabhand.adopt(root))").await?;
        Ok(elements.map(|element| element["frameId"].as_str().map(|id| FrameId(id.into()))).collect())
    }

    pub(super) async fn reveal_listening(&self, frame: &FrameId) -> Result<()> {
        #[derive(Deserialize)]
        struct Found {
            listeners: Vec<Listener>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listener {
            r#type: String,
            backend_node_id: Option<i64>,
        }

        let ours = self.realm(frame, World::Ours).await?.with_handles();
        // Given a handle from an isolated world, Chromium 156 answers and then crashes the renderer.
        let page = self.realm(frame, World::Page).await?.with_handles();
        let document = page.run(page.expression("document")).await?.object_id.unwrap_or_default();
        let find =
            dom_debugger::GetEventListenersParams { object_id: document.into(), depth: Some(-1), pierce: Some(true) };
        let found: Found = page.answer(page.link.send(find)).await?;
        let listeners = found.listeners.iter().filter(|listener| POINTER_EVENTS.contains(&listener.r#type.as_str()));
        let nodes: BTreeSet<_> = listeners.filter_map(|listener| listener.backend_node_id).collect();
        let own = "(...nodes) => void tabhand.listened(...nodes.filter((node) => \
                   node instanceof Element && Reflect.get(Node.prototype, 'ownerDocument', node) === document))";
        ours.hand_over(nodes, own).await
    }

    pub(super) async fn evaluate_in_page(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation> {
        let realm = self.realm(frame, World::Page).await?.with_handles();
        // As in the console, `await` works and a `const` can be declared again.
        let evaluate =
            EvaluateParams { repl_mode: Some(true), await_promise: Some(true), ..realm.expression(expression) };
        let mut outcome: Outcome = realm.answer(realm.link.send(evaluate)).await?;
        if outcome.exception_details.is_none() {
            let value = if outcome.result.subtype.as_deref() == Some("promise") { "await value" } else { "value" };
            let source = format!("async (value) => (\n{format}\n)({value})");
            outcome =
                realm.answer(realm.link.send(realm.function(&source, vec![outcome.result.into_argument()]))).await?;
        }
        match (outcome.exception_details, outcome.result.value) {
            (Some(thrown), _) => Ok(Evaluation::Threw(thrown.message())),
            (None, Some(Value::String(text))) => Ok(Evaluation::Value(text)),
            (None, _) => Err(Error::Protocol("the value was not formatted as a string".into())),
        }
    }
}

fn closed_root(element: &Value) -> Option<i64> {
    let (name, root) = (element["localName"].as_str()?, &element["shadowRoot"]["value"]);
    let is_the_pages = name.contains('-') || SHADOW_HOSTS.contains(&name);
    root["backendNodeId"].as_i64().filter(|_| is_the_pages && root["mode"] == "closed")
}
