//! Runs code in a frame: the page script in its sandbox, and expressions in the page's own world.

use serde_json::{Value, json};
use tabhand_backend::{Error, Evaluation, FrameId, Result, WORLD};

use super::{Session, items, text};

/// A function of the page script's sandbox returns this when the script is not there yet.
const MISSING: &str = "null";

/// Pairs each offered element with the window that it holds. Chromium reports the browser's own roots of form and
/// media elements as closed too, so only an element that `attachShadow` accepts is kept.
const OFFERED: &str = r"
    const hosts = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span|.*-.*)$/;
    const nameOf = Object.getOwnPropertyDescriptor(Element.prototype, 'localName').get;
    return tabhand.offered().map((element) => {
        const name = nameOf.call(element);
        if (hosts.test(name)) return element;
        if (name === 'embed') return tabhand.windowOf?.(element) ?? null;
        return ['iframe', 'frame', 'object'].includes(name) ? element.contentWindow : null;
    });";

/// Evaluates and formats in one step, because chromedriver drops a reply that holds an unpaired surrogate. Gives
/// `null` if the page has replaced `eval`: only the real one sees local names. DevTools lifts the content policy.
const EVALUATE_AND_FORMAT: &str = r"async (source, format) => {
    try { if (eval('format') !== format) return null; } catch { return null; }
    try { return ('=' + await format(await (0, eval)(source))).toWellFormed(); }
    catch (error) { try { return `!${error}`.toWellFormed(); } catch { return '!Error'; } }
}";

/// Firefox fails the command, in these words, when a promise was rejected without a stack.
const REJECTED_WITHOUT_STACK: &str = "unable to build exceptionDetails for exception: ";

impl Session {
    /// Calls a function in the sandbox, and returns its result as a BiDi remote value.
    pub(super) async fn run(&self, frame: &FrameId, function: &str, arguments: Vec<Value>) -> Result<Value> {
        self.resync_realm(&frame.0).await?;
        let params = json!({
            "functionDeclaration": function,
            "arguments": arguments,
            "target": {"context": frame.0, "sandbox": WORLD},
            "awaitPromise": true,
            "serializationOptions": {"maxDomDepth": 0},
        });
        returned(self.send_to(&frame.0, "script.callFunction", params).await?).map_err(Error::Protocol)
    }

    /// Runs statements that use the page script, installing it first if the document lacks it.
    async fn with_page_script(&self, frame: &FrameId, statements: &str, arguments: Vec<Value>) -> Result<Value> {
        // An element with the id `tabhand` is a global too, but not an own one.
        let function = |if_missing: &str| {
            format!("(...args) => {{ if (!Object.hasOwn(globalThis, 'tabhand')) {if_missing}; {statements} }}")
        };
        let result = self.run(frame, &function(&format!("return {MISSING}")), arguments.clone()).await?;
        if result["type"] != MISSING {
            return Ok(result);
        }
        self.run(frame, &function(&format!("(() => {{\n{}\n}})()", self.link.options.page_script)), arguments).await
    }

    pub(super) async fn call_page_script(&self, frame: &FrameId, method: &str, json: &str) -> Result<String> {
        let arguments = [method, json].map(|value| json!({"type": "string", "value": value})).into();
        let statements = "return (async () => (await tabhand.call(...args))?.toWellFormed?.())()";
        match self.with_page_script(frame, statements, arguments).await?["value"].take() {
            Value::String(reply) => Ok(reply),
            _ => Err(Error::Protocol(format!("the page script's {method} gave no string"))),
        }
    }

    pub(super) async fn reveal_offered(&self, frame: &FrameId) -> Result<Vec<Option<FrameId>>> {
        let offered = self.with_page_script(frame, OFFERED, Vec::new()).await?;
        let offered = items(&offered["value"]);
        let roots = offered.iter().map(|element| &element["value"]["shadowRoot"]);
        let closed: Vec<_> = roots.filter(|root| root["value"]["mode"] == "closed").map(reference).collect();
        if !closed.is_empty() {
            self.run(frame, "(...roots) => roots.forEach((root) => tabhand.adopt(root))", closed).await?;
        }
        let child = |window: &Value| {
            let child = window["value"]["context"].as_str()?;
            // The event that announces a new frame may still be on its way.
            self.link.state().add_child(child.into(), frame.0.clone());
            Some(FrameId(child.into()))
        };
        Ok(offered.iter().map(child).collect())
    }

    pub(super) async fn first_offered(&self, frame: &FrameId) -> Result<Value> {
        let element = self.with_page_script(frame, "return tabhand.offered()[0]", Vec::new()).await?;
        if element["type"] == "node" { Ok(reference(&element)) } else { Err(Error::DocumentGone) }
    }

    pub(super) async fn evaluate_in_page(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation> {
        self.resync_realm(&frame.0).await?;
        let target = json!({"context": frame.0});
        let evaluate = |expression: &str| {
            let params = json!({
                "expression": expression,
                "target": target,
                "awaitPromise": true,
                "resultOwnership": "root",
                "serializationOptions": {"maxObjectDepth": 0, "maxDomDepth": 0},
            });
            self.send_to(&frame.0, "script.evaluate", params)
        };
        if self.is_chromium() {
            let at_once = format!("({EVALUATE_AND_FORMAT})({}, ({format}\n))", Value::from(expression));
            let marked = returned(evaluate(&at_once).await?).map_err(Error::Protocol)?;
            match marked["value"].as_str().and_then(|marked| marked.split_at_checked(1)) {
                Some(("=", value)) => return Ok(Evaluation::Value(value.into())),
                Some((_, thrown)) => return Ok(Evaluation::Threw(thrown.into())),
                None => {}
            }
        }
        let value = match evaluate(expression).await.map(returned) {
            Ok(Ok(value)) => value,
            Ok(Err(thrown)) => return Ok(Evaluation::Threw(thrown)),
            Err(Error::Protocol(ref words)) if let Some((_, thrown)) = words.split_once(REJECTED_WITHOUT_STACK) => {
                return Ok(Evaluation::Threw(thrown.into()));
            }
            Err(error) => return Err(error),
        };
        // A primitive has no handle, and is passed back as it came.
        let handle = value.get("handle").cloned();
        let argument = handle.as_ref().map_or(value, |handle| json!({"handle": handle}));
        let call =
            json!({"functionDeclaration": format, "arguments": [argument], "target": target, "awaitPromise": true});
        let formatted = self.send_to(&frame.0, "script.callFunction", call).await;
        if let Some(handle) = handle {
            self.bidi.call("script.disown", json!({"handles": [handle], "target": target}));
        }
        Ok(returned(formatted?).map_or_else(Evaluation::Threw, |string| Evaluation::Value(text(&string["value"]))))
    }
}

/// What a script returned, or the text of what it threw.
fn returned(mut outcome: Value) -> Result<Value, String> {
    if outcome["type"] == "success" {
        Ok(outcome["result"].take())
    } else {
        Err(text(&outcome["exceptionDetails"]["text"]))
    }
}

fn reference(node: &Value) -> Value {
    json!({"sharedId": node["sharedId"]})
}
