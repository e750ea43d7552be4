//! Turns a config into the settings of tasks and of the registry.

use std::path::PathBuf;

use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use tabhand_backend::Permission;
use tabhand_core::{Result, Secret, Settings, UrlPolicy, Writes};
use tabhand_tools::{Provider, RegistryOptions, Toolset, VisionModel, read_storage_state};

use super::{Config, Value, wrong};

impl Config {
    pub(crate) fn settings(&self) -> Result<Settings> {
        let timeout = |key: &str| {
            self.duration(key)
                .filter(|span| !span.is_zero())
                .ok_or_else(|| wrong(format!("{key} must be more than 0.")))
        };
        let mut settings = Settings::default();
        if let Some(Value::Size(viewport)) = self.value("viewport") {
            settings.viewport = *viewport;
        }
        settings.budget = self.count("budget") as usize;
        settings.deadline = timeout("timeouts.call")?;
        settings.start = timeout("timeouts.start")?;
        settings.target_wait = self.duration("timeouts.target").unwrap_or_default();
        settings.settle = self.duration("timeouts.settle").unwrap_or_default();
        settings.record_dir = self.path("record.dir");
        settings.download_dir = self.path("downloads.dir");
        settings.max_download_bytes = self.count("downloads.max_megabytes").saturating_mul(1 << 20);
        let upload_dirs = || self.list("policy.upload_dirs").into_iter().map(PathBuf::from).collect();
        settings.upload_dirs = self.value("policy.upload_dirs").map(|_| upload_dirs());
        let writes = match self.text("policy.writes").as_deref() {
            Some("ask") => Writes::Ask,
            Some("deny") => Writes::Deny,
            _ => Writes::Allow,
        };
        settings.approval = timeout("timeouts.approval")?;
        let policy = UrlPolicy::new(&self.list("policy.allow"), &self.list("policy.deny"))?
            .guard_writes(writes, &self.list("policy.reads"))?
            .keep_private(&self.list("policy.private"), &self.list("policy.approved"))?;
        settings.policy = if self.flag("policy.allow_files") { policy.allow_files() } else { policy };
        settings.expressions = self.flag("policy.expressions");
        settings.show_credentials = self.flag("policy.show_credentials");
        settings.page_hooks = self.flag("page_hooks");
        settings.trace = self.flag("trace");
        for (name, permission) in Permission::ALL {
            let origins = self.origins(&format!("permissions.{name}"))?;
            settings.permissions.extend(origins.into_iter().map(|origin| (*permission, origin)));
        }
        for (name, (secret, _)) in &self.secrets {
            // The variable goes unnamed, in case the user wrote the value in its place.
            let unset = |_| wrong(format!("the variable that secrets.{name}.env names is not set. Export it first."));
            let value = std::env::var(&secret.variable).map_err(unset)?;
            let made = if secret.is_totp {
                Secret::totp(name, &value, &secret.origins)
            } else {
                Secret::new(name, &value, &secret.origins)
            };
            let made = made.map(|made| if secret.allows_expressions { made.with_expressions() } else { made });
            settings.secrets.push(secret.http_user.iter().try_fold(made?, |made, user| made.with_http_user(user))?);
        }
        settings.unchecked_origins = self.origins("tls.accept")?;
        for file in self.list("tls.authorities") {
            let found = CertificateDer::pem_file_iter(&file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let found = found.map_err(|error| wrong(format!("tls.authorities: {file} cannot be read: {error}.")))?;
            if found.is_empty() {
                return Err(wrong(format!(
                    "tls.authorities: {file} has no BEGIN CERTIFICATE line. Give a file in PEM."
                )));
            }
            settings.authorities.extend(found.iter().map(|certificate| certificate.to_vec()));
        }
        Ok(settings)
    }

    pub(crate) fn registry_options(&self) -> Result<RegistryOptions> {
        let mut options = RegistryOptions::default();
        options.max_tasks = self.count("max_tasks") as usize;
        options.queue = self.duration("timeouts.queue").unwrap_or_default();
        options.idle = self.duration("timeouts.idle").unwrap_or_default();
        options.storage_state = self.path("storage_state").as_deref().map(read_storage_state).transpose()?;
        options.vision_model = self.vision_model()?;
        options.auto_screenshot = self.flag("vision.auto");
        options.screenshot_dir = self.path("vision.dir");
        options.tools = self.tools()?;
        #[cfg(feature = "handover")]
        {
            options.handover = self.handover()?;
        }
        #[cfg(feature = "journal")]
        {
            use tabhand_tools::{JournalOptions, Pictures};
            options.journal = self.journal_dir().map(JournalOptions::new);
            if let Some(journal) = &mut options.journal {
                journal.max_bytes = self.count("journal.max_megabytes").saturating_mul(1 << 20);
                journal.pictures = match self.text("journal.pictures").as_deref() {
                    Some("always") => Pictures::Always,
                    Some("never") => Pictures::Never,
                    _ => Pictures::OnFailure,
                };
            }
        }
        #[cfg(feature = "job")]
        {
            options.jobs = self.path("jobs.dir").map(tabhand_tools::JobOptions::new);
            options.jobs.iter_mut().for_each(|jobs| jobs.is_read_only = self.flag("jobs.read_only"));
        }
        if self.path("jobs.dir").is_some() && !cfg!(feature = "job") {
            return Err(wrong("jobs.dir needs the Cargo feature `job`.".into()));
        }
        if self.journal_dir().is_some() && !cfg!(feature = "journal") {
            return Err(wrong("journal.dir needs the Cargo feature `journal`.".into()));
        }
        Ok(options)
    }

    #[cfg(feature = "handover")]
    fn handover(&self) -> Result<tabhand_tools::HandoverOptions> {
        let mut options = tabhand_tools::HandoverOptions::default();
        let listen = self.text("handover.listen").and_then(|address| address.parse().ok());
        options.listen =
            listen.ok_or_else(|| wrong("handover.listen must be an address such as 127.0.0.1:8932.".into()))?;
        let is_plain = |url: &url::Url| url.scheme().starts_with("http") && url.query().or(url.fragment()).is_none();
        let url = self.text("handover.url").map(|url| url.parse().ok().filter(is_plain).ok_or(()));
        options.url =
            url.transpose().map_err(|()| wrong("handover.url must be a URL such as https://help.example.".into()))?;
        if options.listen.ip().is_unspecified() && options.url.is_none() {
            return Err(wrong(
                "handover.listen names no one address. Set handover.url to where people reach it.".into(),
            ));
        }
        options.timeout = self
            .duration("handover.timeout")
            .filter(|time| !time.is_zero())
            .ok_or_else(|| wrong("handover.timeout must be more than 0.".into()))?;
        Ok(options)
    }

    /// The setting `journal.dir`.
    #[doc(hidden)]
    pub fn journal_dir(&self) -> Option<PathBuf> {
        self.path("journal.dir")
    }

    pub(crate) fn origins(&self, key: &str) -> Result<Vec<String>> {
        let origin = |written: &String| {
            let url = url::Url::parse(written).ok().filter(|url| url.scheme().starts_with("http") && url.path() == "/");
            let origin = url.filter(|_| !written.contains('*')).map(|url| url.origin().ascii_serialization());
            origin.ok_or_else(|| {
                wrong(format!("{key}: {written:?} is not an origin. Write one like https://shop.example."))
            })
        };
        self.list(key).iter().map(origin).collect()
    }

    /// The tools that the setting `tools` names, or else all.
    pub fn tools(&self) -> Result<Toolset> {
        match (self.value("tools"), self.list("tools")) {
            (None, _) => Ok(Toolset::default()),
            (_, names) if names.is_empty() => Err(wrong("tools names no tool. Leave it out to have them all.".into())),
            (_, names) => Toolset::only(&names).map_err(|error| wrong(format!("tools: {error}"))),
        }
    }

    fn vision_model(&self) -> Result<Option<VisionModel>> {
        let (provider, name) = match (self.text("vision.provider"), self.text("vision.model")) {
            (None, None) => return Ok(None),
            (Some(provider), Some(name)) => (provider, name),
            _ => return Err(wrong("vision.provider and vision.model go together. Set both or neither.".into())),
        };
        let (provider, variable) = match provider.as_str() {
            "anthropic" => (Provider::Anthropic, "ANTHROPIC_API_KEY"),
            "gemini" => (Provider::Gemini, "GEMINI_API_KEY"),
            _ => (Provider::OpenAi, "OPENAI_API_KEY"),
        };
        let mut model = VisionModel::new(provider, name);
        model.timeout = self.duration("vision.timeout").unwrap_or(model.timeout);
        model.base_url = self.text("vision.base_url");
        model.api_key = self.text("vision.api_key");
        // The provider's own key goes to the provider alone, never to an address that a file names.
        if model.base_url.is_none() && model.api_key.is_none() {
            let key = std::env::var(variable).ok().filter(|key| !key.trim().is_empty());
            model.api_key = Some(key.ok_or_else(|| wrong(format!("vision.provider needs a key. Set {variable}.")))?);
        }
        Ok(Some(model))
    }

    /// Whether a browser can be started ahead of need: it costs nothing, shows nothing and locks no profile.
    #[cfg(feature = "mcp")]
    pub(crate) fn is_free_to_start(&self) -> bool {
        let is_local = match self.text("backend").as_deref() {
            Some("cdp") => self.value("cdp.url").is_none() && self.value("cdp.profile_dir").is_none(),
            Some("webdriver") => self.value("webdriver.url").is_none(),
            _ => false,
        };
        is_local && !self.flag("headed") && !self.flag("cdp.default_context")
    }
}
