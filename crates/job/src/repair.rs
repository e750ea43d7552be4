//! Saves a job again after it stopped and the agent went on by hand. Only the lines whose steps changed are new.

use tabhand_flow::{Expectation, Statement, Step, source, write_statement};

use crate::file::input_line;
use crate::{Body, Draft, Job};

/// A step with the lines that belong to it: the comments above, and its fallbacks and hints below.
struct Block {
    step: Step,
    lines: std::ops::Range<usize>,
}

fn blocks(flow: &str) -> Vec<Block> {
    let lines: Vec<&str> = flow.lines().collect();
    let mut blocks: Vec<Block> = Vec::new();
    for (statement, source) in tabhand_flow::parse(flow).statements {
        let Statement::Step(step) = statement else { continue };
        let comments =
            lines[..source.line - 1].iter().rev().take_while(|line| line.trim_start().starts_with('#')).count();
        let start = source.line - 1 - comments;
        blocks.last_mut().into_iter().for_each(|last| last.lines.end = start);
        blocks.push(Block { step, lines: start..lines.len() });
    }
    blocks
}

/// Fallbacks apart, and whether a value was typed or set.
fn is_same(old: &Step, new: &Step) -> bool {
    let bare = |step: &Step| {
        let mut step = match step.clone() {
            Step::Type(field, text) => Step::Set(field, vec![text]),
            Step::Select(field, values) => Step::Set(field, values),
            step => step,
        };
        step.elements_mut().into_iter().for_each(|element| element.truncate(1));
        step
    };
    bare(old) == bare(new)
}

/// The new text of a job that stopped at this line. `by_hand` is what was done from there on.
pub fn repaired(text: &str, stopped_at: usize, by_hand: &Draft, does: &str) -> Result<String, String> {
    let text = source::plain(text);
    let Ok(Job { body: Body::Flow(flow), sites, inputs, does: old_sentence }) = Job::parse(&text) else {
        return Err("the job's file has changed since it ran. Run it again".into());
    };
    let (lines, blocks): (Vec<&str>, _) = (text.lines().collect(), blocks(&flow));
    let stop = blocks.iter().position(|block| block.lines.contains(&(stopped_at - 1)));
    let stop = stop.ok_or("the job stopped in a flow that it includes. Mend that file")?;
    let opened = blocks[..stop].iter().rfind(|block| matches!(block.step, Step::When(_) | Step::End));
    if opened.is_some_and(|block| block.step != Step::End) {
        return Err("the job stopped in its login. Do all of it again in a new task, and save that".into());
    }
    let mut written: Vec<String> = lines[..blocks[stop].lines.start].iter().map(|line| (*line).into()).collect();
    let place = |word: &str| written.iter().rposition(|line| line.trim_start().to_lowercase().starts_with(word));
    let (sentence, below_sites) = (place("does"), place("site").map_or(1, |at| at + 1));
    if let Some(at) = sentence.filter(|_| does != old_sentence) {
        written[at] = format!("does {}", tabhand_snapshot::quote(does));
    }
    let new_sites = by_hand
        .sites
        .iter()
        .filter(|site| !sites.contains(site))
        .map(|site| format!("site {}", tabhand_snapshot::quote(site)));
    let new_inputs = by_hand.inputs.iter().filter(|new| inputs.iter().all(|old| old.name != new.name)).map(input_line);
    written.splice(below_sites..below_sites, new_sites.chain(new_inputs));

    let (mut rest, mut is_old) = (&blocks[stop..], false);
    for statement in &by_hand.statements {
        let same = match statement {
            Statement::Step(step) => rest.iter().position(|block| is_same(&block.step, step)),
            Statement::Follows(_) if is_old => continue,
            _ => None,
        };
        is_old = same.is_some();
        match same {
            Some(at) => {
                written.extend(lines[rest[at].lines.clone()].iter().map(|line| (*line).into()));
                rest = &rest[at + 1..];
            }
            // The base of the steps by hand is the page that the job stopped on, which may be another site.
            None => written.push(
                write_statement(statement)
                    .replace("${base}", by_hand.base.as_deref().filter(|base| sites[0] != *base).unwrap_or("${base}")),
            ),
        }
    }
    // What the job returned and checked at its end is nothing that an agent does by hand.
    let is_result = |block: &&Block| {
        matches!(&block.step, Step::Read(..))
            || matches!(&block.step, Step::Expect(it) if !matches!(it, Expectation::Sent(_)))
    };
    let results = rest.iter().rev().take_while(is_result).count();
    written.extend(
        rest[rest.len() - results..].iter().flat_map(|block| &lines[block.lines.clone()]).map(|line| (*line).into()),
    );
    Ok(written.join("\n") + "\n")
}
