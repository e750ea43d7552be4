//! Writes a flow as a Playwright test. `docs/export.md` says what differs from a replay.
//!
//! A text of the flow reaches the test only through `Writer::text`, as a literal, or through `Writer::comment`.

mod code;
mod helpers;
mod locators;
mod steps;

use code::Writer;

use crate::{Statement, Step};

/// Playwright's own limit for a test, which each step and each wait lengthen.
const BASE_MILLIS: u128 = 30_000;
const MILLIS_A_STEP: u128 = 1000;

/// What a test is written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// For `@playwright/test`.
    TypeScript,
    /// For `pytest-playwright`.
    Python,
}

/// A statement, with its includes taken in, its keys spelt as Playwright does, and its paths from the test's folder.
#[derive(Debug, Clone)]
pub struct Placed {
    /// What it says.
    pub statement: Statement,
    /// Such as `login.flow:4`.
    pub place: String,
    /// Its first line, as written.
    pub text: String,
}

/// The test's file, or else the place and the cause of all that Playwright cannot do.
pub fn playwright(name: &str, statements: &[Placed], language: Language) -> Result<String, Vec<(String, String)>> {
    let (mut writer, mut mistakes) = (Writer::new(language), Vec::new());
    for (at, Placed { statement, place, text }) in statements.iter().enumerate() {
        let outcome = match statement {
            Statement::Var(name, value) => writer.declare(name, value.as_deref()),
            Statement::Comment(_) | Statement::Follows(_) => Ok(()),
            Statement::Include(_) => Err("an include must be taken in before the flow is exported".into()),
            Statement::Step(step) => {
                writer.blank_line();
                writer.comment(&format!("{place}: {text}"));
                writer.millis += MILLIS_A_STEP;
                let later = statements[at + 1..].iter().filter_map(|it| match &it.statement {
                    Statement::Step(step) => Some(step),
                    _ => None,
                });
                writer.step(step, later.collect::<Vec<&Step>>().as_slice())
            }
        };
        mistakes.extend(outcome.err().map(|why| (place.clone(), why)));
    }
    if mistakes.is_empty() { Ok(file(name, &writer)) } else { Err(mistakes) }
}

fn file(name: &str, writer: &Writer) -> String {
    let (body, helpers) = (writer.body(), helpers::text(writer.language, &writer.helpers));
    match writer.language {
        Language::TypeScript => {
            let (title, millis) = (tabhand_snapshot::quote(name), BASE_MILLIS + writer.millis);
            format!(
                "// Written by `tabhand export`. Run it with `npx playwright test`.\n\
                 import {{ expect, test }} from \"@playwright/test\";\n\
                 import type * as pw from \"@playwright/test\";\n\n\
                 test({title}, async ({{ page }}) => {{\n  test.setTimeout({millis});\n{body}}});\n{helpers}"
            )
        }
        Language::Python => {
            let name: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
            let rest = format!("def test_{name}(page: pw.Page) -> None:\n{body}{helpers}");
            let modules = ["json", "os", "pathlib", "re", "time", "typing"].into_iter();
            let imports: String =
                modules.filter(|it| helpers::uses(&helpers, it)).map(|it| format!("import {it}\n")).collect();
            format!(
                "# Written by `tabhand export`. Run it with `pytest`, and the plugin pytest-playwright.\n\
                 from __future__ import annotations\n\n{imports}\nimport playwright.sync_api as pw\n\n\n{rest}"
            )
        }
    }
}

#[cfg(test)]
mod tests;
