//! Which files are read, and how they and their profiles lie over each other.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tabhand_core::Result;

use super::file::{self, File, Layer};
use super::{Config, Trust, wrong};

const NAME: &str = "tabhand.toml";

/// A file that is in force.
pub(super) struct Source {
    path: PathBuf,
    pub file: File,
    pub is_trusted: bool,
}

/// The named file alone, or else the user's own and then the one in the folder `here`.
pub(super) fn sources(named: Option<&Path>, variables: &BTreeMap<String, String>, here: &Path) -> Result<Vec<Source>> {
    let read = |path: PathBuf, is_found: bool| {
        let in_file = |why: String| wrong(format!("{}: {why}", path.display()));
        let text = file::text_of(&path).map_err(in_file)?;
        let is_trusted = !is_found || Trust::new(variables).covers(&path, text.as_bytes());
        Ok(Source { file: File::read(&text, &path).map_err(in_file)?, path, is_trusted })
    };
    if let Some(path) = named.or(variables.get("TABHAND_CONFIG").map(Path::new)) {
        return Ok(vec![read(path.into(), false)?]);
    }
    let own = file::own_folder(variables).map(|folder| folder.join(NAME)).filter(|path| path.exists());
    let folder = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    // A pipe of that name would never end.
    let found = Some(here.join(NAME)).filter(|path| path.is_file() && own.as_deref().and_then(folder) != folder(path));
    own.map(|path| read(path, false)).into_iter().chain(found.map(|path| read(path, true))).collect()
}

impl Config {
    /// Each file gives the profile that was asked for, or if it has none of that name, its own default one.
    pub(super) fn add_files(&mut self, sources: Vec<Source>, asked: Option<&str>) -> Result<()> {
        let plain = |profile: &str| profile.trim().to_lowercase();
        let missing = |profile: &str, sources: &[Source]| {
            let names: Vec<_> = sources.iter().map(|source| source.path.display().to_string()).collect();
            let name = if names.is_empty() { format!("no {NAME} was found") } else { names.join(" and ") };
            let known: Vec<_> = sources.iter().flat_map(|source| source.file.profiles.keys()).collect();
            wrong(format!("{name}: there is no [profiles.{profile}]. The profiles are {known:?}."))
        };
        let has = |source: &Source, profile: &str| source.file.profiles.contains_key(&plain(profile));
        if let Some(profile) = asked.filter(|it| !it.is_empty() && !sources.iter().any(|source| has(source, it))) {
            return Err(missing(profile, &sources));
        }
        for mut source in sources {
            let profile = asked.filter(|it| it.is_empty() || has(&source, it)).map(String::from);
            let profile = profile.or(source.file.default_profile.take()).filter(|profile| !profile.is_empty());
            let (name, mut layer) = (source.path.display().to_string(), std::mem::take(&mut source.file.base));
            let mut of_profile = None;
            if let Some(profile) = profile {
                let found = source.file.profiles.remove(&plain(&profile));
                let found = found.ok_or_else(|| missing(&profile, std::slice::from_ref(&source)))?;
                // Or the top of an untrusted file would be a limit on its own profiles.
                layer.values.retain(|(key, _)| found.values.iter().all(|(other, _)| other.name != key.name));
                of_profile = Some((found, format!("{name}, profile {profile}")));
            }
            for (layer, name) in [(layer, name)].into_iter().chain(of_profile) {
                self.add_layer(layer, &name, source.is_trusted);
            }
            if source.is_trusted {
                self.tenants.extend(source.file.tenants);
            } else if !source.file.tenants.is_empty() {
                self.held_back.insert("tenants");
            }
            self.files.extend(std::path::absolute(&source.path));
        }
        Ok(())
    }

    pub(super) fn add_layer(&mut self, layer: Layer, source: &str, is_trusted: bool) {
        if !is_trusted {
            let held = self.narrow(layer, source);
            return self.held_back.extend(held);
        }
        for (key, value) in layer.values {
            self.put(key, value, source);
        }
        self.secrets.extend(layer.secrets.into_iter().map(|(name, secret)| (name, (secret, source.into()))));
    }

    /// The line that says what the working directory's `tabhand.toml` was not allowed to set.
    #[doc(hidden)]
    pub fn distrust(&self) -> Option<String> {
        let keys: Vec<_> = self.held_back.iter().copied().collect();
        (!keys.is_empty()).then(|| {
            let keys = keys.join(", ");
            format!("the {NAME} in this folder is not trusted, so it cannot set or widen {keys}. To allow that, read it and run `tabhand trust`.")
        })
    }
}
