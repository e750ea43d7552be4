//! Reads `tabhand.toml`: its version, its profiles and its secrets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml::{Table, Value as Toml};

use super::keys::{self, KEYS, Key};
use super::value::{Kind, Value, list, squeezed};

const VERSION: &str = "1";

/// A whole file, checked in every profile, so that a slip in `prod` shows while one works in `dev`.
#[derive(Default)]
pub(super) struct File {
    pub base: Layer,
    pub profiles: BTreeMap<String, Layer>,
    pub default_profile: Option<String>,
    pub tenants: BTreeMap<String, TenantEntry>,
}

/// The top of a file, or one profile.
#[derive(Default)]
pub(super) struct Layer {
    pub values: Vec<(&'static Key, Option<Value>)>,
    pub secrets: BTreeMap<String, SecretEntry>,
}

/// Where a secret's value is found, and where it may be typed.
#[derive(Clone, PartialEq)]
pub(super) struct SecretEntry {
    pub variable: String,
    pub origins: Vec<String>,
    pub http_user: Option<String>,
    pub is_totp: bool,
    pub allows_expressions: bool,
}

/// A caller of the HTTP server.
#[derive(Clone)]
pub(super) struct TenantEntry {
    pub variable: String,
    pub profile: Option<String>,
    pub max_tasks: Option<u64>,
}

impl TenantEntry {
    fn read(name: &str, given: &Toml) -> Result<Self, String> {
        // It names a folder.
        tabhand_tools::source::file_name(name).map_err(|why| format!("the tenant {why}."))?;
        let read = || {
            let fields: BTreeMap<_, _> =
                given.as_table()?.iter().map(|(name, value)| (squeezed(name), value)).collect();
            fields.keys().all(|name| ["tokenenv", "profile", "maxtasks"].contains(&name.as_str())).then_some(())?;
            let text =
                |given: &&Toml| given.as_str().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
            let count = |given: &&Toml| match Kind::Count(1).read(given, Path::new("")) {
                Ok(Some(Value::Count(count))) => Some(count),
                _ => None,
            };
            Some(Self {
                variable: text(fields.get("tokenenv")?)?,
                profile: fields.get("profile").map_or(Some(None), |it| text(it).map(Some))?,
                max_tasks: fields.get("maxtasks").map_or(Some(None), |it| count(it).map(Some))?,
            })
        };
        let more = r#"It may add profile = "NAME" and max_tasks = 10. Its other settings go in that profile, and no token in the file."#;
        read().ok_or_else(|| format!(r#"[tenants.{name}] takes token_env = "NAME_OF_VARIABLE". {more}"#))
    }
}

/// Where the user's own `tabhand.toml` is.
pub(super) fn own_folder(variables: &BTreeMap<String, String>) -> Option<PathBuf> {
    tabhand_platform::files::config_folder(variables).map(|folder| folder.join("tabhand"))
}

pub(super) fn text_of(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => "the file is not UTF-8 text. Save it as UTF-8.".into(),
        _ => format!("the file cannot be read: {error}."),
    })
}

impl File {
    pub fn read(text: &str, path: &Path) -> Result<Self, String> {
        let path = std::path::absolute(path).map_err(|error| error.to_string())?;
        Self::parse(text, path.parent().unwrap_or(&path))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        let line_at = |offset: usize| 1 + text.bytes().take(offset).filter(|it| *it == b'\n').count();
        if let Some((offset, why)) = tabhand_tools::source::misquoted_path(text) {
            return Err(format!("in line {}, {why}.", line_at(offset)));
        }
        // The parser's own report quotes the line, which may hold a password.
        let table: Table = text.parse().map_err(|error: toml::de::Error| {
            let line = line_at(error.span().map_or(0, |span| span.start));
            format!(
                "line {line} is not valid TOML: {}. Write key = \"text\", with straight quotes and plain spaces.",
                error.message().trim()
            )
        })?;
        if let Some((_, version)) = table.iter().find(|(name, _)| squeezed(name) == "version")
            && version.to_string().trim_matches('"').trim_end_matches(".0") != VERSION
        {
            return Err(format!("version is {version}, and this tabhand reads version {VERSION}. Upgrade tabhand."));
        }
        let mut file = Self::default();
        for (name, given) in &table {
            match (squeezed(name).as_str(), given) {
                ("version", _) => {}
                ("profile", Toml::String(profile)) => file.default_profile = Some(profile.trim().into()),
                ("profiles" | "profile", Toml::Table(profiles)) => {
                    for (profile, given) in profiles {
                        let layer = file.profiles.entry(profile.to_lowercase()).or_default();
                        let settings = given.as_table().ok_or("a profile is a section, such as [profiles.prod].")?;
                        let added = settings.iter().try_for_each(|(name, given)| layer.add(name, given, folder));
                        added.map_err(|why| format!("in the profile {profile}, {why}"))?;
                    }
                }
                ("tenants", Toml::Table(tenants)) => {
                    for (tenant, given) in tenants {
                        let entry = TenantEntry::read(tenant, given)?;
                        if file.tenants.insert(tenant.to_lowercase(), entry).is_some() {
                            return Err(format!("[tenants.{tenant}] is there twice. Remove one."));
                        }
                    }
                }
                _ => file.base.add(name, given, folder)?,
            }
        }
        Ok(file)
    }
}

impl Layer {
    fn add(&mut self, name: &str, given: &Toml, folder: &Path) -> Result<(), String> {
        let is_section = KEYS.iter().any(|key| key.name.starts_with(&format!("{}.", squeezed(name))));
        let key = match (keys::find(name), given) {
            (Ok(key), _) => key,
            (_, Toml::Table(secrets)) if squeezed(name) == "secrets" => {
                return secrets.iter().try_for_each(|(name, given)| self.add_secret(name, given));
            }
            (_, Toml::Table(section)) if is_section || !section.is_empty() => {
                return section
                    .iter()
                    .try_for_each(|(inner, given)| self.add(&format!("{name}.{inner}"), given, folder));
            }
            (Err(why), _) => return Err(why),
        };
        if key.kind == Kind::Token {
            return Err(format!("{} is a credential, so it cannot be in a file. Set {}.", key.name, key.variable()));
        }
        if self.values.iter().any(|(earlier, _)| earlier.name == key.name) {
            return Err(format!("{} is set twice. Remove one.", key.name));
        }
        self.values.push((key, key.kind.read(given, folder).map_err(|why| format!("{} {why}", key.name))?));
        Ok(())
    }

    fn add_secret(&mut self, name: &str, given: &Toml) -> Result<(), String> {
        let read = || {
            let known = |name: &String| {
                ["env", "origins", "httpuser", "kind", "expressions"].contains(&squeezed(name).as_str())
            };
            let fields = given.as_table().filter(|fields| fields.keys().all(known))?;
            let field = |wanted: &str| fields.iter().find(|(name, _)| squeezed(name) == wanted).map(|(_, value)| value);
            let text =
                |name| field(name).map_or(Some(None), |value| value.as_str().map(|text| Some(text.trim().to_owned())));
            let is_totp =
                text("kind")?.map_or(Some(false), |kind| kind.eq_ignore_ascii_case("totp").then_some(true))?;
            let flag = |given| Kind::Flag.read(given, Path::new("")).ok().map(|it| it == Some(Value::Flag(true)));
            Some(SecretEntry {
                variable: text("env")??,
                origins: list(field("origins")?)?,
                http_user: text("httpuser")?,
                is_totp,
                allows_expressions: field("expressions").map_or(Some(false), flag)?,
            })
        };
        let form = r#"env = "NAME_OF_VARIABLE" and origins = ["https://example.com"]"#;
        let more = r#"It may add http_user = "NAME", kind = "totp" or expressions = true. No value goes in the file."#;
        let entry = read().ok_or_else(|| format!("[secrets.{name}] takes just {form}. {more}"))?;
        self.secrets.insert(name.into(), entry);
        Ok(())
    }
}
