//! Imports between sibling modules point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_modules_import_each_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let crates = ["backends", "crates"].iter().flat_map(|group| root.join(group).read_dir().unwrap());
    let sources = crates.flat_map(|it| files(&it.unwrap().path().join("src")));
    let folders: BTreeSet<_> = sources.map(|file| file.parent().unwrap().to_owned()).collect();
    let mut followed = 0;
    for folder in folders {
        let imports = imports(&folder);
        followed += imports.values().map(BTreeSet::len).sum::<usize>();
        assert_eq!(circle(&imports), None, "in {}", folder.display());
    }
    assert!(followed > 300, "only {followed} imports were found");
}

#[test]
fn a_circle_is_found_through_groups_parents_and_re_exports() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("src");
    std::fs::create_dir_all(source.join("b")).unwrap();
    for (file, text) in [
        ("lib.rs", "mod a; mod b; mod c; mod d;\npub use a::{Other, Thing};"),
        ("a.rs", "use crate::{d::{a, c}, b::Part};"),
        ("b/mod.rs", "mod inner; // crate::a"),
        ("b/inner.rs", "fn f() { super::super::c::g() }"),
        ("c.rs", "use crate::Thing;"),
        ("d.rs", "#[cfg(test)]\nmod tests { use crate::a; }"),
    ] {
        std::fs::write(source.join(file), text).unwrap();
    }
    assert_eq!(circle(&imports(&source)).as_deref(), Some("a -> b -> c -> a"));
}

/// For each module of a folder, the siblings that it names, directly or through the parent's re-exports.
fn imports(folder: &Path) -> Imports {
    let mut parent = String::new();
    let mut modules: BTreeMap<String, Vec<(usize, String)>> = BTreeMap::new();
    // A folder with a `main.rs` is a crate of its own.
    let is_root = |folder: &Path| folder.ends_with("src") || folder.join("main.rs").exists();
    let root_of = |path: &Path| path.ancestors().find(|it| is_root(it)).unwrap().to_owned();
    for file in files(folder).into_iter().filter(|file| root_of(file) == root_of(folder)) {
        let path = file.strip_prefix(folder).unwrap().with_extension("");
        let mut path: Vec<_> = path.iter().map(|part| part.to_str().unwrap()).collect();
        path.retain(|part| !["lib", "main", "mod"].contains(part));
        match path[..] {
            [] => parent = code(&file),
            [.., "tests"] => {}
            [module, ..] => modules.entry(module.into()).or_default().push((path.len(), code(&file))),
        }
    }
    let mut owners: BTreeMap<&str, &str> = modules.keys().map(|module| (module.as_str(), module.as_str())).collect();
    let (re_export, word) =
        (Regex::new(r"use (?:self::|crate::)?(\w+)::([^;]+);").unwrap(), Regex::new(r"\w+").unwrap());
    for (_, [module, names]) in re_export.captures_iter(&parent).map(|found| found.extract()) {
        for name in word.find_iter(names).filter(|_| modules.contains_key(module)) {
            owners.entry(name.as_str()).or_insert(module);
        }
    }
    let inside_crate = folder.strip_prefix(root_of(folder)).unwrap().iter();
    let absolute = inside_crate.fold("crate::".to_owned(), |path, part| format!("{path}{}::", part.display()));
    let siblings = |module: &String, files: &[(usize, String)]| {
        let names = files
            .iter()
            .flat_map(|(depth, code)| [names_after(code, &absolute), names_after(code, &"super::".repeat(*depth))]);
        names
            .flatten()
            .filter_map(|name| owners.get(name))
            .map(ToString::to_string)
            .filter(|used| used != module)
            .collect()
    };
    modules.iter().map(|(module, files)| (module.clone(), siblings(module, files))).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Without comments and unit tests.
fn code(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    Regex::new(r"(?m)(^|\s)//.*").unwrap().replace_all(before_tests, "").into_owned()
}

/// The first segment of each path that follows `prefix`, in a `{…}` group too.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let name = |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let mut names = Vec::new();
    for (start, _) in code.match_indices(prefix).filter(|(start, _)| !code[..*start].ends_with("::")) {
        let rest = &code[start + prefix.len()..];
        names.push(name(rest));
        let mut depth = 0;
        for (at, mark) in rest.char_indices() {
            depth += i32::from(mark == '{') - i32::from(mark == '}');
            match (depth, mark) {
                (0, _) => break,
                (1, '{' | ',') => names.push(name(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

fn circle(imports: &Imports) -> Option<String> {
    fn search<'a>(imports: &'a Imports, path: &mut Vec<&'a str>, module: &'a str) -> Option<String> {
        if let Some(start) = path.iter().position(|earlier| *earlier == module) {
            return Some(format!("{} -> {module}", path[start..].join(" -> ")));
        }
        path.push(module);
        let found = imports[module].iter().find_map(|next| search(imports, path, next));
        path.pop();
        found
    }
    imports.keys().find_map(|module| search(imports, &mut Vec::new(), module))
}
