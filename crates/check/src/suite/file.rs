//! Reads a suite's TOML file.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use tabhand_core::{Result, inspect};
use tabhand_snapshot::Locator;
use toml::Spanned;
use url::Url;

use super::names::{page_name, stem};
use super::{DEFAULT_BASELINES, Item, Subject, unused};
use crate::Suite;
use crate::mask::Mask;
use crate::source::{self, Mistakes, file_name};
use crate::{Flow, StableOptions, Variables};

const VERSION: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: i64,
    base: Option<Spanned<String>>,
    baselines: Option<String>,
    #[serde(default)]
    masks: Vec<Spanned<String>>,
    #[serde(default)]
    ignore: Vec<Spanned<String>>,
    max_tokens: Option<usize>,
    #[serde(default)]
    vars: HashMap<String, Spanned<String>>,
    #[serde(default)]
    page: Vec<Spanned<Entry>>,
    #[serde(default)]
    flow: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    url: Option<Spanned<String>>,
    file: Option<Spanned<String>>,
    name: Option<Spanned<String>>,
    #[serde(default)]
    masks: Vec<Spanned<String>>,
    #[serde(default)]
    ignore: Vec<Spanned<String>>,
    max_tokens: Option<usize>,
    ready: Option<Spanned<String>>,
}

/// A suite's file while it is read.
struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    folder: &'a Path,
    mistakes: Mistakes,
    locators: Vec<(String, Locator)>,
}

impl Suite {
    /// Reads a suite's file, and its flows. The error lists every mistake with its file and line.
    pub fn load(path: impl AsRef<Path>, variables: &Variables) -> Result<Self> {
        let (path, text) = (path.as_ref(), source::plain(&source::read(path.as_ref())?));
        let folder = path.parent().unwrap_or(path);
        let mut reader = Reader { path, text: &text, folder, mistakes: Mistakes::default(), locators: Vec::new() };
        let (items, baselines) = match reader.file() {
            Some(file) => (reader.items(&file, variables), file.baselines),
            None => (Vec::new(), None),
        };
        let baselines = folder.join(baselines.as_deref().unwrap_or(DEFAULT_BASELINES));
        Self { items, baselines, locators: reader.locators }.checked(reader.mistakes)
    }
}

impl Reader<'_> {
    fn place(&self, offset: usize) -> String {
        format!(
            "{}:{}",
            self.path.display(),
            self.text.as_bytes().iter().take(offset).filter(|it| **it == b'\n').count() + 1
        )
    }

    /// Reads one value, and notes why if it is wrong.
    fn read<T>(&mut self, value: &Spanned<String>, read: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        read(value.get_ref().trim()).map_err(|why| self.mistakes.add(self.place(value.span().start), why)).ok()
    }

    fn file(&mut self) -> Option<File> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<i64>>,
        }
        let cause =
            |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().replace('\n', "; "));
        let file = toml::from_str(self.text).map_err(cause).and_then(|Versioned { version }| match version {
            Some(version) if *version.get_ref() == VERSION => toml::from_str(self.text).map_err(cause),
            Some(other) => Err((
                other.span().start,
                format!("this is version {} of the format, and this tabhand reads version {VERSION}", other.get_ref()),
            )),
            None => Err((0, format!("a suite starts with `version = {VERSION}`"))),
        });
        file.map_err(|(offset, why)| self.mistakes.add(self.place(offset), why)).ok()
    }

    fn locator(&mut self, written: &Spanned<String>) -> Option<Locator> {
        let locator: Locator = self.read(written, str::parse)?;
        self.locators.push((self.place(written.span().start), locator.clone()));
        Some(locator)
    }

    fn options(&mut self, masks: &[Spanned<String>], ignore: &[Spanned<String>]) -> StableOptions {
        StableOptions {
            masks: masks.iter().filter_map(|mask| self.read(mask, Mask::parse)).collect(),
            ignored: ignore.iter().filter_map(|locator| self.locator(locator)).collect(),
        }
    }

    fn items(&mut self, file: &File, given: &Variables) -> Vec<Item> {
        let mut variables: Variables =
            file.vars.iter().map(|(name, value)| (name.clone(), value.get_ref().clone())).collect();
        variables.extend(file.base.as_ref().map(|base| ("base".into(), base.get_ref().trim().into())));
        // The environment beats a suite, as it beats a flow.
        for (name, value) in &mut variables {
            let set = std::env::var(format!("TABHAND_VAR_{}", name.to_uppercase())).ok();
            *value = set.filter(|set| !set.is_empty()).unwrap_or(std::mem::take(value));
        }
        variables.extend(given.clone());
        variables.entry("base".into()).and_modify(|base| base.truncate(base.trim_end_matches('/').len()));

        let (shared, mut items) = (self.options(&file.masks, &file.ignore), Vec::new());
        let entries = file.page.iter().map(|page| (page, false)).chain(file.flow.iter().map(|flow| (flow, true)));
        for (spanned, is_flow) in entries {
            let (entry, place) = (spanned.get_ref(), self.place(spanned.span().start));
            let mut options = self.options(&entry.masks, &entry.ignore);
            options.masks.extend(shared.masks.iter().cloned());
            options.ignored.extend(shared.ignored.iter().cloned());
            let name = entry.name.as_ref().and_then(|name| self.read(name, file_name));
            let ready = entry.ready.as_ref().and_then(|ready| self.locator(ready));
            let Some((own_name, subject)) = self.subject(entry, is_flow, &place, &variables) else { continue };
            let max_tokens = entry.max_tokens.or(file.max_tokens);
            items.push(Item { name: name.unwrap_or(own_name), place, subject, options, max_tokens, ready });
        }
        if file.page.is_empty() && file.flow.is_empty() {
            self.mistakes.add(self.place(0), "the suite has nothing to check. Add a [[page]] or a [[flow]]");
        }
        // A key below [vars] is a variable, though it was most likely meant for the suite.
        if items.len() == file.page.len() + file.flow.len() {
            for (name, value) in &file.vars {
                self.read(value, |_| unused(name, &items).map_or(Ok(()), Err));
            }
            given.keys().filter_map(|name| unused(name, &items)).for_each(|why| self.mistakes.add("--var", why));
        }
        items
    }

    fn subject(
        &mut self,
        entry: &Entry,
        is_flow: bool,
        place: &str,
        variables: &Variables,
    ) -> Option<(String, Subject)> {
        let folder = self.folder;
        let existing = |name: &str| {
            let path = Some(folder.join(name)).filter(|path| path.is_file());
            path.ok_or_else(|| format!("there is no file {name:?}. A path starts at the suite's folder"))
        };
        let url = match (&entry.url, &entry.file, is_flow) {
            (None, Some(file), true) => {
                let path = self.read(file, existing)?;
                return Some((stem(&path), Subject::Flow(self.mistakes.keep(Flow::load(&path, variables))?)));
            }
            (None, Some(file), false) => self.read(file, |name| {
                let url = existing(name)?.canonicalize().ok().and_then(|path| Url::from_file_path(path).ok());
                url.map(String::from).ok_or_else(|| format!("{name:?} cannot be opened"))
            })?,
            (Some(url), None, false) => self.read(url, |url| match (url.starts_with('/'), variables.get("base")) {
                (true, None) => Err("a path needs a base. Write base = \"http://localhost:3000\" at the top".into()),
                (true, Some(base)) => inspect::complete_url(&format!("{base}{url}")).map_err(|error| error.to_string()),
                _ if url.contains(':') => inspect::complete_url(url).map_err(|error| error.to_string()),
                _ => Err(format!("{url:?} is neither a whole URL nor a path that starts with /")),
            })?,
            _ => {
                self.mistakes.add(
                    place,
                    if is_flow {
                        "a [[flow]] takes a file, and no url"
                    } else {
                        "a [[page]] takes either a url or a file"
                    },
                );
                return None;
            }
        };
        let is_path = entry.url.as_ref().is_some_and(|url| url.get_ref().trim().starts_with('/'));
        Some((page_name(&url, !is_path), Subject::Page(url)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Suite, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.flow"), "tabhand flow 1\nvar user = \"a\"\nsnapshot \"top\"\nback")
            .unwrap();
        std::fs::write(folder.path().join("bad.flow"), "tabhand flow 1\n\nbak").unwrap();
        std::fs::write(folder.path().join("s.toml"), text).unwrap();
        let suite = Suite::load(folder.path().join("s.toml"), &Variables::new());
        suite.map_err(|error| error.to_string().replace(&format!("{}/", folder.path().display()), ""))
    }

    #[test]
    fn baselines_are_named_without_ports() {
        let text = "\u{feff}version = 1\r\nbase = 'localhost:81/'\r\n[[page]]\r\nurl = '/'\r\n[[page]]\r\n\
                    url = 'https://shop.test:82/a/b.html?c=1'\r\n[[flow]]\r\nfile = 'a.flow'";
        let names: Vec<_> =
            load(text).unwrap().items.iter().flat_map(Item::checkpoints).map(|(name, _)| name).collect();
        assert_eq!(names, ["index", "shop-test-a-b-c-1", "a.top", "a"]);
    }

    #[test]
    fn a_mistake_has_its_file_line_and_cause() {
        for (text, told) in [
            ("[[page]]\nurl = '/'", "s.toml:3: a path needs a base"),
            ("[[page]]\nulr = '/'", "s.toml:3: unknown field `ulr`"),
            ("[[page]]\nurl = /a", "s.toml:3: "),
            ("[[page]]\nurl = 'orders'", "s.toml:3: \"orders\" is neither"),
            ("\n[[page]]\nname = 'a'", "s.toml:3: a [[page]] takes either"),
            ("masks = [\n'{date}',\n'{dat}']\n[[flow]]\nfile = 'a.flow'", "s.toml:4: a mask has no placeholder"),
            ("[[flow]]\nfile = 'a.flow'\nignore = ['.ad']", "s.toml:4: `.ad` starts with no role"),
            ("[[flow]]\nfile = 'b.flow'", "s.toml:3: there is no file"),
            ("[[flow]]\nfile = 'bad.flow'", "bad.flow:3: there is no step"),
            ("[vars]\nusr = 'b'\n[[flow]]\nfile = 'a.flow'", "s.toml:3: no flow declares the variable \"usr\""),
            (
                "[[page]]\nurl = 'http://localhost/A'\n[[flow]]\nfile = 'a.flow'",
                "s.toml:4: its baseline a.txt is also that of s.toml:2",
            ),
            ("", "s.toml:1: the suite has nothing to check"),
        ] {
            let why = load(&format!("version = 1\n{text}")).unwrap_err();
            assert!(why.starts_with(told), "{text}: {why}");
        }
        assert!(load("version = 2\nnew = 1").unwrap_err().starts_with("s.toml:1: this is version 2"));
    }
}
