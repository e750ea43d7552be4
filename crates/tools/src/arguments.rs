//! Checks a call's arguments against its tool. A mistake whose meaning is plain is corrected; any other is explained.

use std::collections::HashMap;

use serde_json::{Map, Value};
use tabhand_core::{Error, ErrorKind, Field, Result};

use crate::parameter::{Kind, Parameter, TASK_ID};
use crate::text::{nearest, normalized};

/// Arguments of the right names and types, with every required one there.
#[derive(Debug)]
pub struct Arguments(HashMap<&'static str, Argument>);

#[derive(Debug, PartialEq)]
enum Argument {
    Text(String),
    Flag(bool),
    Number(f64),
    List(Vec<String>),
    Fields(Vec<Field>),
}

impl Arguments {
    /// With `is_exact`, an empty text is meant.
    pub(crate) fn check(
        tool: &str,
        parameters: &'static [Parameter],
        arguments: Value,
        is_exact: bool,
    ) -> Result<Self> {
        let wrong =
            |why: String| Error::new(ErrorKind::Argument, format!("{why} Call {}.", signature(tool, parameters)));
        let mut object = as_object(arguments).ok_or_else(|| wrong("the arguments are not a JSON object.".into()))?;
        if object.contains_key("ref") && parameters.iter().all(|parameter| parameter.name != "element") {
            // Models that learnt Playwright's tools describe the element in words, beside its ref.
            object.remove("element");
        }
        // Gemini CLI adds this to every tool's schema for its own scheduler, and passes it on.
        object.remove("wait_for_previous");
        if tool == "browser_click" && object.remove("double").is_some_and(|is_double| is_double == true) {
            object.insert("count".into(), 2.into());
        }
        let mut checked = HashMap::new();
        for (key, value) in object.into_iter().filter(|(_, value)| !value.is_null()) {
            let Some(parameter) = parameter_named(parameters, &key) else {
                let near = nearest(&key, parameters.iter().map(|parameter| parameter.name));
                let hint = near.map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
                return Err(wrong(format!("there is no argument {:?}.{hint}", brief(&key))));
            };
            // Some models fill every optional argument, with "" for those that they do not mean.
            if value == "" && !is_exact && !parameter.required && parameter.name != "prompt_text" {
                continue;
            }
            let Some(given) = convert(parameter.kind, &value) else {
                let (name, wanted, got) = (parameter.name, wanted(parameter.kind), brief(&value.to_string()));
                return Err(wrong(format!("{name} must be {wanted}, not {got}.")));
            };
            if checked.get(parameter.name).is_some_and(|earlier| *earlier != given) {
                return Err(wrong(format!("{} is given twice, with different values.", parameter.name)));
            }
            checked.insert(parameter.name, given);
        }
        match parameters.iter().find(|parameter| parameter.required && !checked.contains_key(parameter.name)) {
            Some(missing) => Err(wrong(format!("{} is missing: give {}.", missing.name, wanted(missing.kind)))),
            None => Ok(Self(checked)),
        }
    }

    /// Models that fill every optional argument give 0 for a number that they do not mean.
    ///
    /// Zero has a meaning for `max_tokens`, beside a coordinate that is not zero, and as a point of the screen.
    pub(crate) fn drop_filler_zeros(&mut self, parameters: &[Parameter]) {
        let checked = &mut self.0;
        let is_zero = |name: &str| checked.get(name) == Some(&Argument::Number(0.0));
        let is_meant = |parameter: &Parameter| match parameter.name.strip_suffix(['x', 'y']) {
            Some(stem) if parameter.kind == Kind::Number => {
                !(is_zero(&format!("{stem}x")) && is_zero(&format!("{stem}y")))
                    || (stem.is_empty() && !checked.contains_key("ref"))
            }
            _ => parameter.required || parameter.name == "max_tokens",
        };
        let fillers: Vec<_> = parameters.iter().filter(|it| is_zero(it.name) && !is_meant(it)).collect();
        for filler in fillers {
            checked.remove(filler.name);
        }
    }

    /// Every text that the caller wrote.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        self.0.values().flat_map(|argument| match argument {
            Argument::Text(text) => vec![text],
            Argument::List(texts) => texts.iter().collect(),
            Argument::Fields(fields) => fields.iter().flat_map(|it| it.values.iter().chain([&it.target])).collect(),
            Argument::Flag(_) | Argument::Number(_) => Vec::new(),
        })
    }

    /// A text or a choice, if it was given.
    pub fn optional(&self, name: &str) -> Option<&str> {
        if let Some(Argument::Text(text)) = self.0.get(name) { Some(text) } else { None }
    }

    /// A text or a choice; empty if it was not given.
    pub fn text(&self, name: &str) -> &str {
        self.optional(name).unwrap_or_default()
    }

    pub(crate) fn owned(&self, name: &str) -> Option<String> {
        self.optional(name).map(Into::into)
    }

    /// A flag; false if it was not given.
    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Argument::Flag(true))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// A number or a count, if it was given.
    pub fn number(&self, name: &str) -> Option<f64> {
        if let Some(Argument::Number(number)) = self.0.get(name) { Some(*number) } else { None }
    }

    /// A list or paths; empty if it was not given.
    pub fn list(&self, name: &str) -> &[String] {
        if let Some(Argument::List(items)) = self.0.get(name) { items } else { &[] }
    }

    /// Fields; empty if they were not given.
    pub fn fields(&self, name: &str) -> &[Field] {
        if let Some(Argument::Fields(fields)) = self.0.get(name) { fields } else { &[] }
    }
}

/// OpenAI hands arguments over as a string of JSON.
fn as_object(arguments: Value) -> Option<Map<String, Value>> {
    match arguments {
        Value::Object(object) => Some(object),
        Value::Null => Some(Map::new()),
        Value::String(text) if text.trim().is_empty() => Some(Map::new()),
        Value::String(text) => serde_json::from_str(&text).ok(),
        _ => None,
    }
}

fn parameter_named(parameters: &'static [Parameter], key: &str) -> Option<&'static Parameter> {
    let key = normalized(key);
    let mut all = parameters.iter().chain([&TASK_ID]);
    all.find(|parameter| parameter.aliases.iter().chain([&parameter.name]).any(|name| normalized(name) == key))
}

fn convert(kind: Kind, value: &Value) -> Option<Argument> {
    let word = || scalar(value).map(|text| text.trim().to_lowercase());
    let number = || word()?.parse::<f64>().ok().filter(|number| number.is_finite());
    match kind {
        Kind::Text => scalar(value).map(Argument::Text),
        Kind::Flag => match word()?.as_str() {
            "true" | "yes" | "1" => Some(Argument::Flag(true)),
            "false" | "no" | "0" => Some(Argument::Flag(false)),
            _ => None,
        },
        Kind::Count => number().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(Argument::Number),
        Kind::Number => number().map(Argument::Number),
        Kind::Object => as_object(value.clone()).map(|object| Argument::Text(Value::Object(object).to_string())),
        Kind::Choice(words) => word()
            .map(|word| if word == "new" { "open".into() } else { word })
            .filter(|word| words.contains(&word.as_str()))
            .map(Argument::Text),
        Kind::List | Kind::Paths => strings(&unwrapped(value)).map(Argument::List),
        Kind::Fields => fields(&unwrapped(value)).filter(|fields| !fields.is_empty()).map(Argument::Fields),
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Undoes a list or an object that was encoded twice. An option that is named `[1]` stays text.
fn unwrapped(value: &Value) -> Value {
    let inner = value.as_str().filter(|text| text.contains('"')).and_then(|text| serde_json::from_str(text).ok());
    inner.filter(|inner: &Value| inner.is_array() || inner.is_object()).unwrap_or_else(|| value.clone())
}

fn strings(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) => items.iter().map(scalar).collect(),
        one => scalar(one).map(|text| vec![text]),
    }
}

fn fields(value: &Value) -> Option<Vec<Field>> {
    let field = |item: &Value| {
        let first_of = |keys: &[&str]| keys.iter().find_map(|key| item.get(key).filter(|value| !value.is_null()));
        let target = scalar(first_of(&["ref", "target"])?)?;
        Some(Field::with_values(target, strings(first_of(&["value", "values", "text"])?)?))
    };
    match value {
        Value::Array(items) => items.iter().map(field).collect(),
        Value::Object(one) if one.contains_key("ref") => Some(vec![field(value)?]),
        Value::Object(by_ref) => {
            by_ref.iter().map(|(target, value)| Some(Field::with_values(target, strings(value)?))).collect()
        }
        _ => None,
    }
}

fn wanted(kind: Kind) -> String {
    match kind {
        Kind::Text => "a string".into(),
        Kind::Flag => "true or false".into(),
        Kind::Count => "a whole number from 0 up".into(),
        Kind::Number => "a number".into(),
        Kind::Choice(words) => format!("one of {}", words.join(", ")),
        Kind::List | Kind::Paths => "a list of strings".into(),
        Kind::Object => "a JSON object".into(),
        Kind::Fields => r#"a list like [{"ref":"e5","value":"Ada"}]"#.into(),
    }
}

fn signature(tool: &str, parameters: &[Parameter]) -> String {
    let name = |parameter: &Parameter| format!("{}{}", parameter.name, if parameter.required { "" } else { "?" });
    format!("{tool}({})", parameters.iter().map(name).collect::<Vec<_>>().join(", "))
}

fn brief(text: &str) -> String {
    crate::text::cut(text, 60)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tool::Caller;

    fn check(tool: &str, arguments: Value) -> Result<Arguments> {
        crate::Toolset::default().named(tool)?.check(arguments, Caller::Model)
    }

    #[test]
    fn mistakes_with_a_plain_meaning_are_corrected() {
        let snapshot = json!({"full": "True", "maxTokens": "500", "ref": "", "cursor": null, "format": "JSON"});
        let snapshot = check("snapshot", snapshot).unwrap();
        assert!(snapshot.flag("full"));
        assert_eq!(snapshot.number("max_tokens"), Some(500.0));
        assert_eq!((snapshot.optional("ref"), snapshot.text("format")), (None, "json"));

        let typed = check("browser_type", json!(r#"{"element": "the box", "ref": 3, "value": ""}"#)).unwrap();
        assert_eq!((typed.text("ref"), typed.optional("text")), ("3", Some("")));

        for (given, meant) in [(json!("a, b"), "a, b"), (json!(r#"["a"]"#), "a"), (json!("[1]"), "[1]")] {
            assert_eq!(check("select", json!({"ref": "e1", "values": given})).unwrap().list("values"), [meant]);
        }
        for fields in [json!({"e1": true}), json!([{"ref": "e1", "value": true}]), json!({"ref": "e1", "text": "true"})]
        {
            let form = check("fill_form", json!({"fields": fields})).unwrap();
            assert_eq!(form.fields("fields"), [Field::new("e1", "true")]);
        }
    }

    #[test]
    fn a_model_that_fills_every_argument_gets_the_defaults() {
        for tool in crate::TOOLS.iter() {
            let filled = |parameter: &Parameter| match (parameter.kind, parameter.required || parameter.name == "ref") {
                (Kind::Choice(words), true) => json!(words[0]),
                (Kind::Fields, _) => json!({"e1": "a"}),
                (_, true) => json!("1"),
                (Kind::Count | Kind::Number, _) => json!(0),
                _ => json!(""),
            };
            let given: Map<_, _> = tool.parameters.iter().map(|it| (it.name.to_owned(), filled(it))).collect();
            let checked = tool.check(given.into(), Caller::Model).unwrap();
            let mut kept = tool.parameters.iter().filter(|it| !it.required && checked.0.contains_key(it.name));
            assert_eq!(
                kept.find(|it| !["ref", "max_tokens", "prompt_text"].contains(&it.name)).map(|it| it.name),
                None
            );
        }
        assert!(check("back", json!({"wait_for_previous": true})).is_ok());
        assert_eq!(check("snapshot", json!({"max_tokens": 0})).unwrap().number("max_tokens"), Some(0.0));
        for point in [json!({"ref": "e1", "x": 0, "y": 9}), json!({"ref": "", "x": 0, "y": 0})] {
            assert_eq!(check("click", point).unwrap().number("x"), Some(0.0));
        }
    }

    #[test]
    fn other_mistakes_name_the_cause_and_the_right_call() {
        for (tool, arguments, message) in [
            ("browser_clik", json!({}), "there is no tool \"browser_clik\". Did you mean browser_click?"),
            (
                "type",
                json!({"ref": "e1"}),
                "text is missing: give a string. Call browser_type(ref?, text, submit?, append?, replace?).",
            ),
            ("type", json!({"sumbit": true}), "there is no argument \"sumbit\". Did you mean submit?"),
            ("type", json!({"text": "a", "value": "b"}), "text is given twice"),
            ("scroll", json!({"direction": "in"}), "direction must be one of up, down, left, right, top, bottom"),
            ("snapshot", json!({"max_tokens": -1}), "max_tokens must be a whole number from 0 up, not -1."),
            ("fill_form", json!({"fields": [{"ref": "e1"}]}), "fields must be a list like"),
            ("back", json!([1]), "the arguments are not a JSON object."),
        ] {
            let error = check(tool, arguments).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Argument);
            assert!(error.to_string().starts_with(message), "{error}");
        }
    }

    #[test]
    fn random_arguments_pass_whole_or_get_a_short_error() {
        fn value(random: &mut fastrand::Rng, depth: u8) -> Value {
            match random.u8(0..if depth == 0 { 4 } else { 6 }) {
                0 => json!(random.bool()),
                1 => json!(random.f64() * 10f64.powi(random.i32(-3..30)) - 1.0),
                2 => (0..random.usize(..400)).map(|_| random.char(..)).collect::<String>().into(),
                3 => json!(random.choice(["", "e1", "down", "NaN", "[\"a\"]", "7"])),
                4 => (0..random.u8(..3)).map(|_| value(random, depth - 1)).collect(),
                _ => json!({"ref": value(random, depth - 1), "value": value(random, depth - 1)}),
            }
        }
        let mut random = fastrand::Rng::with_seed(7);
        for tool in crate::TOOLS.iter().cycle().take(2000) {
            let some: Vec<_> = tool.parameters.iter().filter(|_| random.bool()).collect();
            let given: Map<_, _> = some.iter().map(|it| (it.name.to_owned(), value(&mut random, 2))).collect();
            match tool.check(given.into(), Caller::Model) {
                Ok(checked) => {
                    assert!(tool.parameters.iter().all(|it| !it.required || checked.0.contains_key(it.name)))
                }
                Err(error) => assert!(error.to_string().chars().count() < 300, "{error}"),
            }
        }
    }
}
