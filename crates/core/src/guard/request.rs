//! Reads a request that may write: its fields, whether a rule or GraphQL says that it only reads, and its kind.

use apollo_parser::Parser;
use apollo_parser::cst::{Definition, Selection};
use serde::Deserialize;
use serde_json::Value;
use tabhand_backend::Outgoing;
use tabhand_snapshot::shorten;
use url::{Url, form_urlencoded};

use super::question::HeldWrite;
use crate::policy::ReadRule;
use crate::secrets::{Vault, credentials};

// Stated in docs/guard.md.
const MAX_FIELDS: usize = 100;
const MAX_VALUE_CHARS: usize = 2000;
const MAX_GRAPHQL_BYTES: usize = 200_000;

pub(super) struct Request {
    pub method: String,
    pub url: Url,
    /// Those of its query, and then those of its body.
    fields: Vec<(String, String)>,
    is_cut: bool,
    /// Whether each of its operations is a query, and their top fields.
    graphql: Option<(bool, Vec<String>)>,
}

/// <https://graphql.github.io/graphql-over-http/draft/#sec-Request-Parameters>. A key that is doubled is an error too.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[expect(dead_code, reason = "the others only say which keys a request may have")]
struct GraphQl {
    query: String,
    operation_name: Option<String>,
    variables: Option<Value>,
    extensions: Option<serde_json::Map<String, Value>>,
}

fn graphql(body: &[u8]) -> Option<(bool, Vec<String>)> {
    let batch = serde_json::from_slice::<GraphQl>(body).map(|one| vec![one]).or_else(|_| serde_json::from_slice(body));
    let (mut is_query, mut names) = (true, Vec::new());
    for request in batch.ok().filter(|batch| !batch.is_empty() && body.len() <= MAX_GRAPHQL_BYTES)? {
        let tree = Parser::new(&request.query).parse();
        // A server may run the stored operation that such a key names, whatever the text says.
        is_query &= tree.errors().len() == 0
            && request.extensions.iter().flatten().all(|(key, _)| !key.starts_with("persisted"));
        for definition in tree.document().definitions() {
            match definition {
                Definition::OperationDefinition(operation) => {
                    is_query &= operation.operation_type().is_none_or(|kind| kind.query_token().is_some());
                    names.extend(operation.selection_set().into_iter().flat_map(|set| set.selections()).map(|it| {
                        match it {
                            Selection::Field(field) => {
                                field.name().map(|name| name.text().to_string()).unwrap_or_default()
                            }
                            // What a fragment asks for is told apart by its whole text.
                            _ => request.query.clone(),
                        }
                    }));
                }
                Definition::FragmentDefinition(_) => {}
                _ => is_query = false,
            }
        }
    }
    Some((is_query && !names.is_empty(), names))
}

fn flatten(name: String, value: Value, fields: &mut Vec<(String, String)>) {
    let below = |key: &dyn std::fmt::Display| if name.is_empty() { key.to_string() } else { format!("{name}.{key}") };
    match value {
        Value::Object(inner) if !inner.is_empty() => {
            inner.into_iter().for_each(|(key, it)| flatten(below(&key), it, fields))
        }
        Value::Array(items) if !items.is_empty() => {
            items.into_iter().enumerate().for_each(|(at, it)| flatten(below(&at), it, fields))
        }
        Value::String(text) => fields.push((name, text)),
        other => fields.push((name, other.to_string())),
    }
}

/// The parts of <https://www.rfc-editor.org/rfc/rfc7578>. A file stands by its name. `None` if one has no name.
fn parts(text: &str) -> Option<(Vec<(String, String)>, bool)> {
    let boundary = text.lines().next().filter(|line| line.starts_with("--"))?;
    let (mut fields, mut has_file) = (Vec::new(), false);
    for part in text.split(boundary).skip(1).filter(|part| part.trim_end() != "--") {
        let (head, value) = part.split_once("\r\n\r\n")?;
        let attribute = |name: &str| Some(head.split_once(&format!("; {name}=\""))?.1.split_once('"')?.0.to_owned());
        let file = attribute("filename");
        has_file |= file.as_ref().is_some_and(|name| !name.is_empty());
        fields.push((attribute("name")?, file.unwrap_or_else(|| value.strip_suffix("\r\n").unwrap_or(value).into())));
    }
    Some((fields, has_file))
}

impl Request {
    /// `None` if its method only reads.
    pub fn of(outgoing: &Outgoing) -> Option<Self> {
        let header = |wanted: &str| {
            outgoing.headers.iter().find(|(name, _)| name.to_lowercase().ends_with(wanted)).map(|it| &it.1)
        };
        let url = Url::parse(&outgoing.url).ok()?;
        let mut fields: Vec<(String, String)> = url.query_pairs().into_owned().collect();
        // Many servers take the method from these.
        let overridden = header("method-override")
            .or(header("x-http-method"))
            .or(fields.iter().find(|it| it.0 == "_method").map(|it| &it.1));
        let is_read = |method: &str| ["GET", "HEAD", "OPTIONS"].iter().any(|it| it.eq_ignore_ascii_case(method));
        let method = overridden.filter(|method| !is_read(method)).unwrap_or(&outgoing.method);
        if is_read(method) {
            return None;
        }
        let method: String =
            method.chars().filter(char::is_ascii_alphabetic).take(12).collect::<String>().to_uppercase();
        let (text, mut is_cut) = (String::from_utf8_lossy(&outgoing.body), outgoing.is_cut);
        let is_form = header("content-type").is_some_and(|kind| kind.to_lowercase().contains("form"));
        let json = serde_json::from_str::<Value>(&text).ok().filter(|_| !is_form);
        let has_own_query =
            fields.iter().any(|(name, _)| ["query", "extensions", "documentId", "id"].contains(&name.as_str()));
        let graphql = json.as_ref().filter(|_| !is_cut && !has_own_query).and_then(|_| graphql(&outgoing.body));
        if let Some(json) = json {
            flatten(String::new(), json, &mut fields);
        } else if let Some((parts, has_file)) = parts(&text) {
            (is_cut, _) = (is_cut || has_file, fields.extend(parts));
        } else if is_form || (text.contains('=') && !text.contains(char::is_whitespace)) {
            fields.extend(form_urlencoded::parse(&outgoing.body).into_owned());
        } else {
            fields.extend((!text.is_empty()).then(|| (String::new(), text.into_owned())));
        }
        Some(Self { method, url, fields, is_cut, graphql })
    }

    /// Any address would take a body that looks like a query, so only one that is known to speak GraphQL counts.
    pub fn only_reads(&self, rules: &[ReadRule]) -> bool {
        let fields = (!self.is_cut).then_some(&self.fields[..]);
        let is_named = |method: &str| rules.iter().any(|rule| rule.admits(method, &self.url, fields));
        let path = self.url.path().trim_end_matches('/').to_lowercase();
        let is_endpoint =
            ["/graphql", "/graphql.json", "/gql"].iter().any(|end| path.ends_with(end)) && !path.contains([';', '%']);
        let is_query = self.method == "POST" && self.graphql.as_ref().is_some_and(|(is_query, _)| *is_query);
        let has_other_method = self.fields.iter().any(|(name, _)| name == "_method");
        (is_named(&self.method) && !has_other_method) || (is_query && (is_endpoint || is_named("GRAPHQL")))
    }

    /// What `always` holds for. `None` if too little is known of it.
    pub fn kind(&self) -> Option<String> {
        let mut names: Vec<String> = self
            .fields
            .iter()
            .map(
                |(name, value)| {
                    if names_an_operation(name) { format!("{name}={value}") } else { without_ids(name, '.') }
                },
            )
            .collect();
        names.extend(self.graphql.iter().flat_map(|(_, top)| top.iter().cloned()));
        names.sort();
        names.dedup();
        let place = format!("{}{}", self.url.origin().ascii_serialization(), without_ids(self.url.path(), '/'));
        (!self.is_cut || !self.fields.is_empty()).then(|| format!("{} {place} {names:?}", self.method))
    }

    /// The rule of `policy.reads` that would admit it.
    pub fn rule(&self) -> String {
        let operations =
            self.fields.iter().filter(|(name, value)| names_an_operation(name) && !value.contains(char::is_whitespace));
        let fields: String = operations.map(|(name, value)| format!(" {name}={value}")).collect();
        let is_query = self.graphql.as_ref().is_some_and(|(is_query, _)| *is_query);
        let host = &self.url[url::Position::BeforeHost..url::Position::AfterPort];
        format!(
            "{} {host}{}{fields}",
            if is_query { "GRAPHQL" } else { &self.method },
            without_ids(self.url.path(), '/')
        )
    }

    pub fn shown(&self, vault: &Vault) -> HeldWrite {
        let value = |name: &str, value: &str| match credentials::is_credential(name, value)
            && vault.without_secrets(value) == value
        {
            true => credentials::MASK.to_owned(),
            false => vault.concealed(value),
        };
        let fields: Vec<_> = self
            .fields
            .iter()
            .take(MAX_FIELDS)
            .map(|(name, said)| (vault.concealed(name), value(name, said)))
            .collect();
        let is_long = |text: &String| text.chars().count() > MAX_VALUE_CHARS;
        let cut = |text: &String| shorten(text, MAX_VALUE_CHARS).into_owned();
        HeldWrite {
            method: self.method.clone(),
            site: self.url.origin().ascii_serialization(),
            path: cut(&vault.concealed(self.url.path())),
            is_cut: self.is_cut
                || self.fields.len() > MAX_FIELDS
                || fields.iter().any(|(name, value)| is_long(name) || is_long(value)),
            fields: fields.iter().map(|(name, value)| (cut(name), cut(value))).collect(),
        }
    }
}

/// Many sites have one address for all that they do, and say in such a field what is meant.
fn names_an_operation(name: &str) -> bool {
    ["action", "method", "_method", "op", "cmd", "command"].contains(&name)
}

fn without_ids(text: &str, separator: char) -> String {
    let is_id = |part: &str| {
        part.contains(char::is_numeric) && part.strip_prefix('v').is_none_or(|rest| rest.parse::<u8>().is_err())
    };
    text.split(separator)
        .map(|part| if is_id(part) { "*" } else { part })
        .collect::<Vec<_>>()
        .join(&separator.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn post(path: &str, kind: &str, body: &str) -> Request {
        let mut outgoing = Outgoing::default();
        (outgoing.method, outgoing.url, outgoing.body) = ("POST".into(), format!("https://a.test{path}"), body.into());
        outgoing.headers.push(("Content-Type".into(), kind.into()));
        Request::of(&outgoing).unwrap()
    }

    #[test]
    fn only_a_plain_query_to_a_graphql_address_reads() {
        let reads = |path: &str, body: &str| post(path, "application/json", body).only_reads(&[]);
        assert!(reads(
            "/graphql",
            r#"{"query": "query A { mutation(note: \"mutation { x }\") { ...F } } fragment F on T { id }"}"#
        ));
        assert!(reads("/api/graphql/", r#"[{"query": "{ a }"}, {"query": "{ b }", "variables": {"c": 1}}]"#));
        for body in [
            r##"{"query": "# query\nmutation { drop }"}"##,
            r#"{"query": "query A { a } mutation B { drop }", "operationName": "B"}"#,
            r#"[{"query": "{ a }"}, {"query": "mutation { drop }"}]"#,
            r#"{"query": "mutation { drop }", "query": "{ a }"}"#,
            r#"{"query": "{ a }", "delete": true}"#,
            r#"{"query": "{ a } mutation {"}"#,
            r#"{"query": "{ a }", "extensions": {"persistedQuery": {}}}"#,
            r#"{"query": ""}"#,
        ] {
            assert!(!reads("/graphql", body), "{body}");
        }
        let query = r#"{"query": "{ a }"}"#;
        assert!(!reads("/pay", query) && !reads("/pay;/graphql", query) && !reads("/graphql?query=mutation{x}", query));
        assert!(!post("/graphql", "application/x-www-form-urlencoded", query).only_reads(&[]));
        assert!(post("/api", "application/json", query).only_reads(&[ReadRule::parse("GRAPHQL a.test/api").unwrap()]));
        assert!(!reads("/graphql", &format!(r#"{{"query": "{}"}}"#, "{ a ".repeat(20_000))));
    }

    #[test]
    fn fields_are_shown_plainly_without_passwords() {
        let form = "--b\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\nAda\r\n--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nx\r\n--b--\r\n";
        for (kind, body) in [
            ("form", "to=Ada&password=x"),
            ("json", r#"{"to": "Ada", "password": "x"}"#),
            ("multipart/form-data", form),
        ] {
            let shown = post("/pay?now=1", kind, body).shown(&Vault::new(&[], false));
            assert_eq!(format!("{:?}", shown.fields), r#"[("now", "1"), ("to", "Ada"), ("password", "***")]"#);
        }
    }

    #[test]
    fn always_holds_for_other_ids_and_values_but_no_other_operation() {
        let kind = |path: &str, body: &str| post(path, "form", body).kind();
        assert_eq!(kind("/notes/7", "action=edit&text=a"), kind("/notes/8", "text=b&action=edit"));
        for (path, body) in [
            ("/notes/7/drop", "action=edit&text=a"),
            ("/notes/7", "action=drop&text=a"),
            ("/notes/7", "action=edit&text=a&admin=1"),
        ] {
            assert_ne!(kind("/notes/7", "action=edit&text=a"), kind(path, body));
        }
    }
}
