//! Writes the typed methods of the Python and TypeScript clients from the registry.

use tabhand::ErrorKind::*;
use tabhand::tools::{Kind, Parameter, TOOLS, Tool};

const NOTICE: &str = "Made from the registry by `UPDATE_CLIENTS=1 scripts/test --test front generate`. Do not edit.";

fn kinds() -> Vec<String> {
    let all = [
        Argument,
        NotFound,
        Ambiguous,
        Stale,
        Refused,
        NotApplied,
        Dialog,
        Navigation,
        Script,
        Forbidden,
        Limit,
        Timeout,
        Unsupported,
        Browser,
        File,
    ];
    all.iter().map(|kind| serde_json::to_string(kind).unwrap()).collect()
}

/// Those that are given by position, each with whether a call may stop before it, and then the rest.
fn split(tool: &Tool) -> (Vec<(&Parameter, bool)>, Vec<&Parameter>) {
    let (first, rest): (Vec<_>, Vec<_>) = tool.parameters.iter().partition(|it| it.positional);
    let needed = first.iter().rposition(|it| it.required).map_or(0, |at| at + 1);
    (first.into_iter().enumerate().map(|(at, it)| (it, at >= needed)).collect(), rest)
}

/// In Python, and in TypeScript.
fn types(parameter: &Parameter) -> (String, String) {
    let (python, typescript) = match parameter.kind {
        Kind::Text => ("str", "string"),
        Kind::Flag => ("bool", "boolean"),
        Kind::Count => ("int", "number"),
        Kind::Number => ("float", "number"),
        Kind::List => ("str | list[str]", "string | string[]"),
        Kind::Paths => ("str | Path | Sequence[str | Path]", "string | string[]"),
        Kind::Fields => ("list[Field]", "{ ref: string, value: string }[]"),
        Kind::Object => ("dict[str, object]", "Record<string, unknown>"),
        Kind::Choice(words) => {
            let quoted: Vec<_> = words.iter().map(|word| format!("{word:?}")).collect();
            return (format!("Literal{words:?}"), quoted.join(" | "));
        }
        other => panic!("{other:?} has no type in the clients"),
    };
    (python.into(), typescript.into())
}

fn wrapped(text: &str, indent: &str) -> String {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace() {
        if lines.last().unwrap().len() + word.len() > 100 {
            lines.push(String::new());
        }
        let line = lines.last_mut().unwrap();
        *line = format!("{line} {word}").trim_start().into();
    }
    lines.join(&format!("\n{indent}"))
}

fn python_method(tool: &Tool, (define, wait): (&str, &str)) -> String {
    let declare = |it: &Parameter, has_default: bool| {
        let (or_none, default) = (if it.required { "" } else { " | None" }, if has_default { " = None" } else { "" });
        format!("        {}: {}{or_none}{default},\n", it.name, types(it).0)
    };
    let (first, rest) = split(tool);
    let mut signature: String = first.iter().map(|(it, has_default)| declare(it, *has_default)).collect();
    signature += if rest.is_empty() { "" } else { "        *,\n" };
    signature.extend(rest.iter().map(|it| declare(it, true)));
    let mut help = wrapped(tool.description, "        ") + "\n";
    help.extend(
        tool.parameters.iter().map(|it| format!("\n        {}: {}", it.name, wrapped(it.description, "            "))),
    );
    let given: String = tool.parameters.iter().map(|it| format!("            \"{0}\": {0},\n", it.name)).collect();
    let given = if given.is_empty() { "{}".into() } else { format!("{{\n{given}        }}") };
    format!(
        "\n    {define} {}(\n        self,\n{signature}    ) -> Reply:\n        \"\"\"{}\n        \"\"\"\n        \
         return {wait}self.call({:?}, {given})\n",
        tool.short_name(),
        help.trim_end().replace('\\', "\\\\"),
        tool.name,
    )
}

fn python() -> String {
    let class = |name: &str, words: (&str, &str)| {
        let methods: String = TOOLS.iter().map(|tool| python_method(tool, words)).collect();
        format!(
            "\n\nclass {name}(ABC):\n    @abstractmethod\n    \
             {} call(self, tool: str, arguments: Mapping[str, Any]) -> Reply: ...\n{methods}",
            words.0
        )
    };
    format!(
        "# {NOTICE}\n\nfrom abc import ABC, abstractmethod\nfrom collections.abc import Mapping, Sequence\n\
         from pathlib import Path\nfrom typing import Any, Literal\n\nfrom ._reply import Field, Reply\n{}{}",
        class("Tools", ("def", "")),
        class("AsyncTools", ("async def", "await ")),
    )
}

fn javascript_method(tool: &Tool) -> String {
    let (first, rest) = split(tool);
    let mut help = format!("   * {}\n", wrapped(tool.description, "   * "));
    for (it, has_default) in &first {
        let name = if *has_default { format!("[{}]", it.name) } else { it.name.into() };
        let or_null = if it.required { "" } else { " | null" };
        help += &format!("   * @param {{{}{or_null}}} {name} {}\n", types(it).1, it.description);
    }
    help += "   * @param {object} [options]\n";
    help.extend(
        rest.iter().map(|it| format!("   * @param {{{}}} [options.{}] {}\n", types(it).1, it.name, it.description)),
    );
    help += "   * @param {AbortSignal} [options.signal] Stops the call\n   * @returns {Promise<Reply>}";
    let names: String = first.iter().map(|(it, _)| format!("{}, ", it.name)).collect();
    let mut words = tool.short_name().split('_');
    let method =
        words.next().unwrap().to_owned() + &words.map(|it| it[..1].to_uppercase() + &it[1..]).collect::<String>();
    format!(
        "\n  /**\n{help}\n   */\n  {method}({names}options = {{}}) {{\n    const {{ signal, ...rest }} = options;\n    \
         return this.#call('{}', {{ {names}...rest }}, signal);\n  }}\n",
        tool.name
    )
}

fn javascript() -> String {
    let methods: String = TOOLS.iter().map(javascript_method).collect();
    format!(
        "// {NOTICE}\n\n/** @typedef {{import('./reply.js').Reply}} Reply */\n/** @typedef {{{}}} ErrorKind */\n\n\
         export class Tools {{\n  #call;\n\n  \
         /** @param {{(tool: string, args: object, signal?: AbortSignal) => Promise<Reply>}} call */\n  \
         constructor(call) {{\n    this.#call = call;\n  }}\n{methods}}}\n",
        kinds().join(" | ")
    )
}

#[test]
fn the_clients_have_the_registrys_tools() {
    let kinds: String = kinds().iter().map(|kind| format!("    {kind},\n")).collect();
    for (file, text) in [
        (
            "python/tabhand/_kinds.py",
            format!("# {NOTICE}\n\nfrom typing import Literal\n\nErrorKind = Literal[\n{kinds}]\n"),
        ),
        ("python/tabhand/_tools.py", python()),
        ("typescript/src/tools.js", javascript()),
    ] {
        let path = format!("{}/../../clients/{file}", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("UPDATE_CLIENTS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(&path).is_ok_and(|it| it == text), "{file} is stale. {NOTICE}");
    }
}
