//! How settings and backends fit together.

use std::path::Path;

use tabhand_core::Result;

use super::{Config, DEFAULT, keys, layers, wrong};

const BACKENDS: [&str; 3] = ["cdp", "webdriver", "cloud"];
const BROWSERS: [&str; 5] = ["chrome", "edge", "firefox", "webkit", "safari"];
/// What only a browser that tabhand starts can be given.
const LOCAL_ONLY: [&str; 3] = ["browser", "headed", "args"];

impl Config {
    /// A sentence for each setting that was given and that the chosen backend does not use, and one for those that
    /// an untrusted file could not set.
    pub fn warnings(&self) -> Vec<String> {
        let backend = self.text("backend").unwrap_or_default();
        let given = self.values.iter().filter(|(_, (_, source))| source != DEFAULT);
        let warning = |(key, (_, source)): (&&str, &(_, String))| {
            let section = key.split('.').next().filter(|section| BACKENDS.contains(section) && *section != backend);
            let advice = match section {
                Some(section) => format!("Set backend = {section:?}, or remove it"),
                None if backend == "cloud" && LOCAL_ONLY.contains(key) => "Remove it".into(),
                None => return None,
            };
            Some(format!("{key} (from {source}) is not used, because the backend is {backend}. {advice}."))
        };
        self.distrust().into_iter().chain(given.filter_map(warning)).collect()
    }

    /// The config of the other side of a comparison, which a profile of this file, a backend or a browser names.
    ///
    /// What that names wins over variables, and the first side's `browser` is not used for another browser.
    #[doc(hidden)]
    pub fn other_side(file: Option<&Path>, own_profile: Option<&str>, other: &str) -> Result<Self> {
        let (variables, name) = (super::variables(), other.trim().to_lowercase());
        let sources = layers::sources(file, &variables, Path::new(""))?.into_iter();
        let found: Vec<_> =
            sources.filter_map(|mut it| Some((it.file.profiles.remove(&name)?, it.is_trusted))).collect();
        let profiles = Some(found).filter(|found| !found.is_empty());
        let mut config = match profiles {
            None if BACKENDS.contains(&&*name) || BROWSERS.contains(&&*name) => Self::load_from(file, own_profile)?,
            _ => Self::load_from(file, Some(other))?,
        };
        match profiles {
            Some(profiles) => {
                for (layer, is_trusted) in profiles {
                    if is_trusted && layer.values.iter().any(|(key, _)| key.name == "webdriver.browser_name") {
                        config.put(keys::find("browser").map_err(wrong)?, None, DEFAULT);
                    }
                    config.add_layer(layer, &format!("profile {other}"), is_trusted);
                }
            }
            None if BROWSERS.contains(&&*name) => {
                config.set("backend", "webdriver")?.set("webdriver.browser_name", &name)?;
                config.set("browser", "")?.set("webdriver.driver", "")?;
            }
            None => {
                // WebDriver's browser need not be a Chromium.
                if config.text("backend").as_deref() == Some("webdriver") {
                    config.set("browser", "")?;
                }
                config.set("backend", &name)?;
            }
        }
        Ok(config)
    }
}
