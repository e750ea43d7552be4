//! What a suite's owner should tidy: stale and outdated baselines, and masks and ignores that match nothing.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::baseline::{self, Baseline, FORMAT, RULES_REVISION};
use crate::suite::Item;
use crate::{Checked, Suite, Verdict};

const MAX_NAMED: usize = 10;

fn listed(names: &[&str]) -> String {
    match names.len().saturating_sub(MAX_NAMED) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..MAX_NAMED].join(", ")),
    }
}

/// Baselines that no entry has. Pages from a command line are no whole suite, so their folder is not judged.
pub(crate) fn stale_baselines(suite: &Suite, prune: bool) -> Vec<String> {
    let names = suite.items.iter().flat_map(Item::checkpoints);
    let used: HashSet<_> = names.map(|(name, _)| format!("{name}.txt").to_lowercase()).collect();
    let (mut notes, mut stale) = (Vec::new(), Vec::new());
    for path in if suite.is_from_file { baseline::all_in(&suite.baselines) } else { Vec::new() } {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if used.contains(&crate::source::composed(&name).to_lowercase()) {
            continue;
        }
        _ = prune.then(|| std::fs::remove_file(crate::before::path_beside(&path)));
        match if prune { std::fs::remove_file(&path) } else { Ok(()) } {
            Ok(()) => stale.push(name),
            Err(error) => notes.push(format!("{} cannot be removed: {}.", path.display(), error.kind())),
        }
    }
    let names = listed(&stale.iter().map(String::as_str).collect::<Vec<_>>());
    notes.extend((!stale.is_empty()).then(|| match prune {
        true => format!("stale baselines were removed: {names}."),
        false => format!("stale baselines, which no entry has: {names}. --prune removes them."),
    }));
    notes
}

/// Masks and ignores that matched nothing, of those whose pages were all seen.
pub(crate) fn idle_rules(suite: &Suite, results: &[Checked]) -> Vec<String> {
    let matched: HashMap<_, _> = results.iter().filter_map(|it| Some((&it.name, it.matched.as_ref()?))).collect();
    let mut is_idle = BTreeMap::new();
    for item in &suite.items {
        for (name, _) in item.checkpoints() {
            for rule in item.options.rules() {
                let is_missed = matched.get(&name).is_some_and(|matched| !matched.contains(&rule));
                *is_idle.entry(rule).or_insert(true) &= is_missed;
            }
        }
    }
    is_idle.into_iter().filter(|(_, is_idle)| *is_idle).map(|(rule, _)| format!("{rule} matches nothing.")).collect()
}

pub(crate) fn old_baselines(stored: &HashMap<String, Baseline>, results: &[Checked]) -> Vec<String> {
    let names = |verdicts: &[Verdict], is_old: fn(&Baseline) -> bool| {
        let old =
            results.iter().filter(|it| verdicts.contains(&it.verdict) && stored.get(&it.name).is_some_and(is_old));
        Some(listed(&old.map(|it| it.name.as_str()).collect::<Vec<_>>())).filter(|names| !names.is_empty())
    };
    let differing = [Verdict::Changed, Verdict::Minor];
    let older = names(&differing, |it| it.rules < RULES_REVISION).map(|names| {
        format!(
            "the baselines of {names} follow older snapshot rules, so differences may come from the upgrade of \
             tabhand. To accept only those, run `tabhand check --upgrade` on the version of the pages that last passed."
        )
    });
    let newer = names(&differing, |it| it.rules > RULES_REVISION).map(|names| {
        format!("a newer tabhand wrote the baselines of {names}, so differences may come from this one. Upgrade it.")
    });
    let partial = names(&[Verdict::Same], |it| it.format == 1).map(|names| {
        format!("the baselines of {names} hold no targets, covered controls, exceptions, failed requests, fields' names or unseen text. --upgrade adds them.")
    });
    let second = names(&[Verdict::Same, Verdict::Minor], |it| (2..FORMAT).contains(&it.format)).map(|names| {
        format!("the baselines of {names} hold no failed requests, fields' names or unseen text. --upgrade adds them.")
    });
    [older, newer, partial, second].into_iter().flatten().collect()
}

/// What could not be checked or pictured.
pub(crate) fn gaps(results: &[Checked]) -> Vec<String> {
    let blind = results.iter().any(|it| it.lacks_requests);
    let blind = blind.then(|| "this backend does not report requests, so failed ones were not looked for.".into());
    let unpictured: Vec<_> =
        results.iter().filter_map(|it| Some((it.name.as_str(), it.unpictured.as_ref()?))).collect();
    let names = listed(&unpictured.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    blind
        .into_iter()
        .chain(unpictured.first().map(|(_, why)| format!("there is no picture of {names}: {why}")))
        .collect()
}
