//! The pages that stand in the files of the page script's rules and widgets, in `crates/core/page`.
//!
//! A page is a comment that begins with `Applies:` or `Does not apply:`. Its HTML is followed by lines that begin with
//! `>`, a call, `=`, a text that the last reply holds, or `!`, one that it lacks. The first reply is the whole page.
//! A target is a locator, or `ref of TEXT` for the ref that the page gave when it was opened.

use std::path::Path;

use tabhand::{Direction, Error, Reply, SnapshotOptions, Then};

use crate::support::*;

const OPENINGS: [&str; 2] = ["/* Applies:", "/* Does not apply:"];

async fn call(page: &mut Page, line: &str) -> Result<String, Error> {
    let (verb, argument) = line.split_once(' ').unwrap_or((line, ""));
    let by_ref = argument.strip_prefix("ref of ").map(|text| ref_of(&page.opened, text));
    let argument = by_ref.as_deref().unwrap_or(argument);
    let reply: Reply = match verb {
        "whole" => page.snapshot(&SnapshotOptions::whole_page()).await?,
        "view" => page.snapshot(&Default::default()).await?,
        "read" => page.read(None, None).await?,
        "find" => page.find(argument, None).await?,
        "click" => page.click(argument, &Default::default()).await?,
        "hover" => page.hover(Some(argument), None).await?,
        "scroll" => page.scroll(Direction::Down, Some(argument).filter(|it| !it.is_empty())).await?,
        "type" => {
            let (field, text) = argument.split_once(" <- ").unwrap();
            page.type_text(field, text, Then::Stay).await?
        }
        "select" => {
            let (field, value) = argument.split_once(" <- ").unwrap();
            page.select(field, &[value.into()]).await?
        }
        "explain" => return page.explain(argument).await,
        "run" => return Ok(page.evaluate(argument).await?.value.to_string()),
        _ => panic!("no call is named {verb}"),
    };
    Ok(reply.text)
}

fn without_refs(reply: &str) -> String {
    let mut parts = reply.split(" [ref=e");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| text + part.split_once(']').unwrap().1)
}

/// What went wrong on one page, if anything.
async fn fault_of(page: &mut Page, example: &str) -> Option<String> {
    let is_step = |line: &&str| ["> ", "= ", "! "].iter().any(|mark| line.starts_with(mark));
    let (steps, html): (Vec<&str>, Vec<&str>) = example.lines().skip(1).partition(is_step);
    assert!(steps.last().is_some_and(|last| !last.starts_with('>')), "this page asserts nothing: {example}");
    page.show(&format!("<!doctype html>{}", html.join("\n"))).await;
    let mut reply = without_refs(&page.whole().await);
    for step in steps {
        let (mark, rest) = step.split_at(2);
        if mark == "> " {
            reply = without_refs(&call(page, rest).await.unwrap_or_else(|error| error.to_string()));
        } else if reply.contains(&rest.replace("\\n", "\n")) != (mark == "= ") {
            return Some(format!("{}\n{step}\nfails on:\n{reply}", example.lines().next().unwrap()));
        }
    }
    None
}

/// `TABHAND_TEST_RULE` names the one file to try.
#[tokio::test]
async fn each_rule_holds_on_its_pages() {
    let only = std::env::var("TABHAND_TEST_RULE").unwrap_or_default();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/page");
    let (mut page, mut faults) = (Page::blank(settings()).await, Vec::new());
    let mut files: Vec<_> = ["rules", "widgets"]
        .into_iter()
        .flat_map(|name| folder.join(name).read_dir().unwrap())
        .map(Result::unwrap)
        .collect();
    // The pointer stays where the last page left it, so the order must be the same everywhere.
    files.sort_by_key(std::fs::DirEntry::file_name);
    for file in files {
        let (name, source) = (file.file_name().into_string().unwrap(), std::fs::read_to_string(file.path()).unwrap());
        // A widget that needs a real library has its pages in `setters.rs`.
        let has_pages = file.path().starts_with(folder.join("rules")) || source.contains(OPENINGS[0]);
        for opening in OPENINGS.into_iter().filter(|_| has_pages && name.contains(&only)) {
            assert!(source.contains(opening), "{name} needs a page that begins with {opening}");
            for example in source.split(opening).skip(1).map(|rest| rest.split_once("\n*/").unwrap().0) {
                faults.extend(fault_of(&mut page, example).await.map(|fault| format!("{name}:{fault}")));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
