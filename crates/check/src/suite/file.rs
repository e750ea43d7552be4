//! Reads a suite's TOML file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use tabhand_backend::Viewport;
use tabhand_core::{Mock, Result, inspect};
use tabhand_snapshot::Locator;
use toml::Spanned;
use url::Url;

use super::names::{page_name, stem};
use super::{DEFAULT_BASELINES, Item, Subject, unused};
use crate::Suite;
use crate::mask::Mask;
use crate::server::Server;
use crate::source::{self, Mistakes, file_name};
use crate::{Flow, StableOptions, Variables};

const VERSION: i64 = 1;
const DEFAULT_SERVER_TIMEOUT: Duration = Duration::from_secs(60);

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
    fail_on: Option<Spanned<String>>,
    viewports: Option<Spanned<Vec<Spanned<String>>>>,
    login: Option<Spanned<String>>,
    server: Option<Spanned<ServerEntry>>,
    #[serde(default)]
    vars: HashMap<String, Spanned<String>>,
    #[serde(default)]
    mock: Vec<Spanned<MockEntry>>,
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
    status: Option<Spanned<i64>>,
    viewports: Option<Spanned<Vec<Spanned<String>>>>,
    login: Option<Spanned<toml::Value>>,
    #[serde(default)]
    mock: Vec<Spanned<MockEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MockEntry {
    url: String,
    status: Option<u16>,
    body: Option<String>,
    file: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ServerEntry {
    command: Spanned<String>,
    url: Option<Spanned<String>>,
    timeout: Option<Spanned<toml::Value>>,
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
        let suite = reader.file().map_or(Self::new(Vec::new()), |file| reader.suite(&file, variables));
        Self { locators: reader.locators, ..suite }.checked(reader.mistakes)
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

    /// Notes a mistake in a value.
    fn refuse<T, U>(&mut self, value: &Spanned<T>, why: &str) -> Option<U> {
        self.mistakes.add(self.place(value.span().start), why);
        None
    }

    fn file(&mut self) -> Option<File> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<i64>>,
        }
        if let Some((offset, why)) = tabhand_tools::source::misquoted_path(self.text) {
            self.mistakes.add(self.place(offset), why);
            return None;
        }
        let cause = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.text.bytes().take(offset).filter(|it| *it == b'\n').count());
            let is_typeset = line.is_some_and(|line| line.contains(['\u{a0}', '“', '”', '‘', '’']));
            let advice = if is_typeset {
                ". Write straight quotes and plain spaces: the line has curly quotes or a no-break space"
            } else {
                ""
            };
            (offset, plain_words(error.message()) + advice)
        };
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

    fn mocks(&mut self, entries: &[Spanned<MockEntry>]) -> Vec<Mock> {
        let read = |entry: &Spanned<MockEntry>| {
            let MockEntry { url, status, body, file } = entry.get_ref();
            let mock = match (body, file) {
                (Some(_), Some(_)) => return self.refuse(entry, "a mock takes either a body or a file"),
                (_, Some(file)) => Mock::from_file(url, status.unwrap_or(200), &self.folder.join(file.trim())),
                (body, _) => Mock::new(url, status.unwrap_or(200), body.as_deref().unwrap_or_default()),
            };
            mock.map_or_else(|error| self.refuse(entry, &error.to_string()), Some)
        };
        entries.iter().filter_map(read).collect()
    }

    fn suite(&mut self, file: &File, given: &Variables) -> Suite {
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

        let (folder, mistakes_before) = (self.folder, self.mistakes.count());
        let mut suite = Suite::new(self.items(file, &variables));
        if let Some(path) = file.login.as_ref().and_then(|login| self.read(login, |name| existing(folder, name))) {
            suite.login = self.mistakes.keep(Flow::load(path, &variables));
        }
        // A key below [vars] is a variable, though it was most likely meant for the suite.
        if self.mistakes.count() == mistakes_before {
            let unused = |name: &str| unused(name, suite.items.iter().filter_map(Item::flow).chain(&suite.login));
            for (name, value) in &file.vars {
                self.read(value, |_| unused(name).map_or(Ok(()), Err));
            }
            given.keys().filter_map(|name| unused(name)).for_each(|why| self.mistakes.add("--var", why));
        }
        let severity = |text: &str| text.parse().map_err(|error: tabhand_core::Error| error.to_string());
        suite.fail_on = file.fail_on.as_ref().and_then(|word| self.read(word, severity));
        suite.server = file.server.as_ref().and_then(|server| self.server(server, variables.get("base")));
        suite.baselines = folder.join(file.baselines.as_deref().unwrap_or(DEFAULT_BASELINES));
        Suite { is_from_file: true, ..suite }
    }

    fn items(&mut self, file: &File, variables: &Variables) -> Vec<Item> {
        let (shared, mut items) = (self.options(&file.masks, &file.ignore), Vec::new());
        let shared_viewports = file.viewports.as_ref().map_or(vec![None], |sizes| self.viewports(sizes));
        let shared_mocks = self.mocks(&file.mock);
        let entries = file.page.iter().map(|page| (page, false)).chain(file.flow.iter().map(|flow| (flow, true)));
        for (spanned, is_flow) in entries {
            let (entry, place) = (spanned.get_ref(), self.place(spanned.span().start));
            let mut options = self.options(&entry.masks, &entry.ignore);
            options.masks.extend(shared.masks.iter().cloned());
            options.ignored.extend(shared.ignored.iter().cloned());
            let name = entry.name.as_ref().and_then(|name| self.read(name, file_name));
            let ready = entry.ready.as_ref().and_then(|ready| self.locator(ready));
            let viewports = entry.viewports.as_ref().map_or(shared_viewports.clone(), |sizes| self.viewports(sizes));
            let status = entry.status.as_ref().and_then(|status| match *status.get_ref() {
                code @ 400..=599 => Some(code as u16),
                _ => self.refuse(status, "status names the error that is right for this page, from 400 to 599"),
            });
            let logs_in = entry.login.as_ref().and_then(|login| match (login.get_ref().as_bool(), &file.login) {
                (Some(true), None) => self.refuse(login, "the suite has no login. Write login = \"FILE\" at the top"),
                (None, _) => {
                    self.refuse(login, "here login is true or false. Its flow is named at the top of the suite")
                }
                (logs_in, _) => logs_in,
            });
            let mocks = [shared_mocks.clone(), self.mocks(&entry.mock)].concat();
            let Some((own_name, subject)) = self.subject(entry, is_flow, &place, variables) else { continue };
            let (max_tokens, logs_in) = (entry.max_tokens.or(file.max_tokens), logs_in.unwrap_or(true));
            let item = Item::new(name.unwrap_or(own_name), place, subject);
            let item = Item { options, max_tokens, ready, status, mocks, logs_in, ..item };
            items.extend(viewports.into_iter().map(|viewport| Item { viewport, ..item.clone() }));
        }
        if file.page.is_empty() && file.flow.is_empty() {
            self.mistakes.add(self.place(0), "the suite has nothing to check. Add a [[page]] or a [[flow]]");
        }
        items
    }

    fn viewports(&mut self, sizes: &Spanned<Vec<Spanned<String>>>) -> Vec<Option<Viewport>> {
        let size = |text: &str| {
            Viewport::parse(text).ok_or_else(|| {
                format!("{text:?} is no viewport. Write one like \"390x844\", each side from 100 to 10000")
            })
        };
        if sizes.get_ref().is_empty() {
            self.refuse::<_, ()>(sizes, "viewports is empty. Leave it out, or write one like [\"390x844\"]");
        }
        sizes.get_ref().iter().filter_map(|written| self.read(written, size)).map(Some).collect()
    }

    fn server(&mut self, spanned: &Spanned<ServerEntry>, base: Option<&String>) -> Option<Server> {
        let ServerEntry { command, url, timeout } = spanned.get_ref();
        let command = match command.get_ref().trim() {
            "" => self.refuse(command, "the server's command is empty"),
            // It comes unseen with text that is pasted from a web page, and no shell splits words at it.
            text if text.contains('\u{a0}') => self.refuse(command, "the command holds a no-break space"),
            command => Some(command.into()),
        };
        let timeout = timeout.as_ref().map_or(Some(DEFAULT_SERVER_TIMEOUT), |timeout| {
            let span = timeout.get_ref().as_str().and_then(|text| tabhand_tools::parse_span(text.trim()));
            span.filter(|span| (1..=3600).contains(&span.as_secs())).or_else(|| {
                self.refuse(timeout, "a timeout has a unit, as in \"90s\" or \"2m\", and is at most an hour")
            })
        });
        let url = match (url, base) {
            (Some(url), _) => self.read(url, |url| address(url, base)),
            (None, Some(_)) => address("/", base).map_or_else(|why| self.refuse(spanned, &why), Some),
            (None, None) => self.refuse(spanned, "the server needs a url to wait for, or the suite a base"),
        };
        let url = Url::parse(&url?).ok().filter(|url| url.scheme().starts_with("http"));
        let url = url.or_else(|| self.refuse(spanned, "the server's url must be an http or https one"));
        Some(Server { command: command?, folder: self.folder.into(), url: url?, timeout: timeout? })
    }

    fn subject(
        &mut self,
        entry: &Entry,
        is_flow: bool,
        place: &str,
        variables: &Variables,
    ) -> Option<(String, Subject)> {
        let folder = self.folder;
        let url = match (&entry.url, &entry.file, is_flow) {
            (None, Some(file), true) => {
                let path = self.read(file, |name| existing(folder, name))?;
                return Some((stem(&path), Subject::Flow(self.mistakes.keep(Flow::load(&path, variables))?)));
            }
            (None, Some(file), false) => self.read(file, |name| {
                let url = existing(folder, name)?.canonicalize().ok().and_then(|path| Url::from_file_path(path).ok());
                url.map(String::from).ok_or_else(|| format!("{name:?} cannot be opened"))
            })?,
            (Some(url), None, false) => self.read(url, |url| address(url, variables.get("base")))?,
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

fn existing(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let path = Some(folder.join(name)).filter(|path| path.is_file());
    path.ok_or_else(|| format!("there is no file {name:?}. A path starts at the suite's folder"))
}

fn address(url: &str, base: Option<&String>) -> Result<String, String> {
    match (url.starts_with('/'), base) {
        (true, None) => Err("a path needs a base. Write base = \"http://localhost:3000\" at the top".into()),
        (true, Some(base)) => inspect::complete_url(&format!("{base}{url}")).map_err(|error| error.to_string()),
        _ if url.contains(':') => inspect::complete_url(url).map_err(|error| error.to_string()),
        _ => Err(format!("{url:?} is neither a whole URL nor a path that starts with /")),
    }
}

/// The parser's message, without Rust's names for types.
fn plain_words(message: &str) -> String {
    let words = [
        ("i64", "a whole number"),
        ("usize", "a whole number"),
        ("u16", "a status such as 200"),
        ("struct MockEntry", "a [[mock]] section"),
        ("a sequence", "a list in [ ]"),
        ("struct ServerEntry", "a [server] section"),
    ];
    let plain =
        |message: String, (name, plain)| message.replace(&format!("expected {name}"), &format!("expected {plain}"));
    words.into_iter().fold(message.replace('\n', "; "), plain)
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
            ("fail_on = 'high'\n[[flow]]\nfile = 'a.flow'", "s.toml:2: \"high\" is no severity"),
            ("viewports = ['390']\n[[flow]]\nfile = 'a.flow'", "s.toml:2: \"390\" is no viewport"),
            ("viewports = []\n[[flow]]\nfile = 'a.flow'", "s.toml:2: viewports is empty"),
            ("[[flow]]\nfile = 'a.flow'\nlogin = 'a.flow'", "s.toml:4: here login is true or false"),
            ("[[flow]]\nfile = 'a.flow'\nstatus = 200", "s.toml:4: status names the error"),
            ("[[flow]]\nfile = 'a.flow'\n[server]\ncommand = 'a'", "s.toml:4: the server needs a url"),
            ("[[flow]]\nfile = 'a.flow'\n[server]\ncommand = 'a'\ntimeout = 5", "s.toml:6: a timeout has a unit"),
            ("[[flow]]\nfile = 'a.flow'\n[[flow.mock]]\nurl = 'api'", "s.toml:4: \"api\" would match no address"),
            ("[[flow]]\nfile = 'a.flow'\n[[mock]]\nurl = '/a'\nfile = 'b'", "s.toml:4: b cannot be read"),
            ("", "s.toml:1: the suite has nothing to check"),
        ] {
            let why = load(&format!("version = 1\n{text}")).unwrap_err();
            assert!(why.starts_with(told), "{text}: {why}");
        }
        assert!(load("version = 2\nnew = 1").unwrap_err().starts_with("s.toml:1: this is version 2"));
    }
}
