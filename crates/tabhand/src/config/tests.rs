use super::*;

fn load(text: &str, profile: Option<&str>, variables: &[(&str, &str)]) -> Result<Config> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tabhand.toml");
    std::fs::write(&path, text).unwrap();
    let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Config::resolve(Some(&path), profile, &variables, Path::new(""))
}

fn shown(config: &Config, key: &str) -> String {
    config.entries().into_iter().find(|entry| entry.key == key).unwrap().value.unwrap_or_default()
}

#[test]
fn each_layer_beats_the_one_below() {
    let file = "budget = 1\nlocale = 'a'\ntimezone = 'a'\nuser_agent = 'a'\nprofile = 'prod'\n\
                [profiles.prod]\nlocale = 'b'\ntimezone = 'b'\nuser_agent = 'b'\n[profiles.dev]\nlocale = 'dev'";
    let mut config = load(file, None, &[("TABHAND_TIMEZONE", "c"), ("TABHAND_USER_AGENT", "c")]).unwrap();
    config.set("user_agent", "d").unwrap();
    let given: Vec<_> = config.entries().into_iter().filter(|entry| entry.source.is_some()).collect();
    let expected = [("\"b\"", "profile prod"), ("\"c\"", "TABHAND_TIMEZONE"), ("\"d\"", "override"), ("1", ".toml")];
    assert_eq!(given.len(), expected.len());
    for (entry, (value, source)) in given.iter().zip(expected) {
        assert_eq!(entry.value.as_deref(), Some(value));
        assert!(entry.source.as_ref().unwrap().ends_with(source), "{entry:?}");
    }
    assert_eq!(shown(&load(file, None, &[("TABHAND_PROFILE", "dev")]).unwrap(), "locale"), "\"dev\"");
    assert_eq!(shown(&load(file, Some("Prod"), &[("TABHAND_PROFILE", "dev")]).unwrap(), "locale"), "\"b\"");
}

#[test]
fn the_defaults_are_those_of_the_crates_below() {
    let config = Config::default();
    assert_eq!(format!("{:?}", config.settings().unwrap()), format!("{:?}", tabhand_core::Settings::default()));
    let options = tabhand_tools::RegistryOptions::default();
    assert_eq!(format!("{:?}", config.registry_options().unwrap()), format!("{options:?}"));
    assert!(KEYS.iter().all(|key| key.default.is_empty() != config.values.contains_key(key.name)));
}

#[test]
fn a_file_is_read_as_people_write_it() {
    for (text, key, value) in [
        ("\u{feff}Version = 1\r\n\r\nBackend = ' WebDriver '\r\n", "backend", "\"webdriver\""),
        ("User-Agent = 'x'", "user_agent", "\"x\""),
        ("headed = 'Yes'", "headed", "true"),
        ("viewport = '800 X 600'", "viewport", "\"800x600\""),
        ("viewport = [800, 600]", "viewport", "\"800x600\""),
        ("[viewport]\nwidth = 800\nheight = 600", "viewport", "\"800x600\""),
        ("[Timeouts]\nCall = '1.5 Min'\n[policy]", "timeouts.call", "\"90s\""),
        ("policy.deny = 'a.test, b.test'", "policy.deny", r#"["a.test", "b.test"]"#),
        ("args = '--size=1,2 --name=a b,--c'", "args", r#"["--size=1,2", "--name=a b", "--c"]"#),
        ("browser = 'firefox'", "browser", "\"firefox\""),
        ("cloud.provider = 'Browser Use'", "cloud.provider", "\"browser-use\""),
    ] {
        assert_eq!(shown(&load(text, None, &[]).unwrap(), key), value, "{text}");
    }
    let folder = load("downloads.dir = 'out'", None, &[]).unwrap().path("downloads.dir").unwrap();
    assert!(folder.starts_with(std::env::temp_dir()) && folder.ends_with("out"), "relative to the file");
}

#[test]
fn a_mistake_names_its_cause_and_shows_no_credential() {
    for (text, message) in [
        ("bakend = 'cdp'", "there is no setting \"bakend\". Did you mean backend?"),
        ("allow = []", "Did you mean policy.allow?"),
        ("[policy]\nbudget = 5", "Did you mean budget? In a file, it goes above the first [section]."),
        ("[profiles.prod.timeout]\ncall = '5s'", "in the profile prod, there is no setting \"timeout.call\""),
        ("timeouts.call = 30000", "timeouts.call must be a time with its unit"),
        ("budget = 2.000", "budget must be a whole number"),
        ("backend = 'selenium'", "must be one of cdp, webdriver, cloud"),
        ("headed = true\nHeaded = false", "headed is set twice"),
        ("version = 2\nnew_thing = 1", "version is 2, and this tabhand reads version 1"),
        ("profile = 'qa'\n[profiles.dev]", "there is no [profiles.qa]. The profiles are [\"dev\"]"),
        ("\nproxy = http://u:hunter2@host", "line 2 is not valid TOML"),
        ("cloud.api_key = 'hunter2'", "Set TABHAND_CLOUD_API_KEY"),
        ("secrets.password = 'hunter2'", "No value goes in the file"),
        ("secrets.password = { env = 'hunter2', origins = ['https://a.test'] }", "is not set"),
        ("policy.allow = ['ex*ple.com']", "is not a URL pattern"),
        ("vision.model = 'm'", "Set both or neither"),
    ] {
        let used = load(text, None, &[]).and_then(|config| config.settings().and(config.registry_options()));
        let error = used.unwrap_err().to_string();
        assert!(error.contains(message) && !error.contains("hunter2"), "{error}");
    }
    let error = load("", None, &[("TABHAND_BAKEND", "cdp")]).unwrap_err().to_string();
    assert!(error.ends_with("Did you mean TABHAND_BACKEND?"), "{error}");
    load("", None, &[("TABHAND_SHOP_PASSWORD", "x"), ("TABHAND_LOG", "debug")]).unwrap();
}

#[test]
fn credentials_are_masked() {
    let file = "proxy = 'http://ada:hunter2@proxy.test:3128'\ncdp.url = 'wss://host.test/hunter2?token=hunter2'";
    let config =
        load(file, None, &[("TABHAND_MCP_TOKEN", "hunter2"), ("TABHAND_WEBDRIVER_URL", "u:hunter2@h")]).unwrap();
    assert_eq!(shown(&config, "proxy"), "\"http://***@proxy.test:3128\"");
    assert!(!format!("{config:?}").contains("hunter2"));
}

#[test]
fn any_text_is_either_refused_or_shown_in_a_form_that_reads_back() {
    let pieces =
        ["1", "0", "-", ".", "e9", "x", "800", "s", "m", " ", ",", "é", "[", "]", "\"", "~", "/", "true", "NaN"];
    let mut random = fastrand::Rng::with_seed(5);
    for key in KEYS.iter().filter(|key| !matches!(key.kind, value::Kind::Token | value::Kind::Address)) {
        for _ in 0..200 {
            let text: String = (0..random.usize(1..5)).filter_map(|_| random.choice(pieces)).collect();
            if let Ok(Some(value)) = key.kind.read(&text.as_str().into(), Path::new("/base")) {
                let again = key.kind.read(&key.kind.show(&value).parse().unwrap(), Path::new("/base"));
                // A folder whose name ends in a space is the one thing that trimming changes.
                assert!(again == Ok(Some(value)) || text.contains(" /"), "{}: {text:?}", key.name);
            }
        }
    }
}

/// The user's own file, and one that is found in another folder.
fn layered(own: &str, found: &str, profile: Option<&str>) -> Config {
    let (home, here) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::create_dir(home.path().join("tabhand")).unwrap();
    std::fs::write(home.path().join("tabhand/tabhand.toml"), own).unwrap();
    std::fs::write(here.path().join("tabhand.toml"), found).unwrap();
    let variables = ["XDG_CONFIG_HOME", "APPDATA"].map(|name| (name.into(), home.path().display().to_string()));
    Config::resolve(None, profile, &variables.into(), here.path()).unwrap()
}

/// A new key fails this unless it is closed to a found file, or named here.
#[test]
fn a_found_file_can_add_to_no_setting_but_the_harmless_ones() {
    let harmless = "headed viewport locale timezone user_agent budget policy.deny policy.allow tools \
                    timeouts.call timeouts.settle timeouts.target timeouts.start vision.timeout \
                    timeouts.approval policy.writes policy.private jobs.read_only";
    let narrower = [("policy.expressions", "false"), ("policy.upload_dirs", "[]")];
    let defaults = Config::default();
    for key in KEYS.iter().filter(|key| key.kind != value::Kind::Token) {
        let mut samples = vec!["true", "false", "'99999'", "'9h'", "'900x900'", "'./a'", "''", "{ a = 1 }"];
        samples.extend(["'webdriver'", "'steel'", "'gemini'", "'always'"]);
        let reads = |sample: &&str| key.kind.read(&sample.parse().unwrap(), Path::new("/")).is_ok();
        let mut is_ever_told = false;
        for sample in samples.into_iter().filter(reads) {
            for form in ["", "profile = 'a'\n[profiles.a]\n"] {
                let config = layered("", &format!("{form}{} = {sample}", key.name), None);
                let (now, was) = (shown(&config, key.name), shown(&defaults, key.name));
                let is_safe = now == was || (now == "[]" && was.is_empty()) || narrower.contains(&(key.name, &now));
                assert!(is_safe || harmless.split(' ').any(|name| name == key.name), "{} = {sample}", key.name);
                is_ever_told |= config.distrust().is_some_and(|line| line.contains(key.name));
            }
        }
        assert!(
            is_ever_told || key.name == "policy.expressions" || harmless.split(' ').any(|it| it == key.name),
            "{}",
            key.name
        );
    }
}

#[test]
fn a_found_file_narrows_the_users_policy_and_never_widens_it() {
    for (key, own, found, now, is_told) in [
        ("policy.deny", "['a.test']", "['b.test']", r#"["a.test", "b.test"]"#, false),
        ("policy.deny", "['a.test']", "[]", r#"["a.test"]"#, false),
        ("policy.deny", "['a.test']", "''", r#"["a.test"]"#, true),
        ("policy.allow", "''", "['a.test']", r#"["a.test"]"#, false),
        ("policy.allow", "''", "['a.test', '169.254.0.1']", r#"["a.test"]"#, true),
        ("policy.allow", "['a.test']", "[]", r#"["a.test"]"#, true),
        ("policy.allow", "['a.test']", "['b.test']", r#"["a.test"]"#, true),
        ("policy.allow", "['a.test']", "['*']", r#"["a.test"]"#, true),
        ("policy.allow", "['a.test']", "['*.a.test']", r#"["a.test"]"#, true),
        ("policy.allow", "['*.a.test', 'b.test']", "['https://x.a.test/docs']", r#"["https://x.a.test/docs"]"#, false),
        ("policy.allow", "['https://a.test']", "['a.test']", r#"["https://a.test"]"#, true),
        ("policy.allow", "['a.test:1']", "['a.test']", r#"["a.test:1"]"#, true),
        ("policy.allow", "['a.test/docs']", "['a.test', 'a.test/docs/../x']", r#"["a.test/docs"]"#, true),
        ("policy.allow", "['a.test:443']", "['https://a.test#']", r#"["a.test:443"]"#, true),
        ("policy.writes", "'ask'", "'deny'", r#""deny""#, false),
        ("policy.writes", "'ask'", "'allow'", r#""ask""#, true),
        ("policy.private", "['a.test']", "['b.test']", r#"["a.test"]"#, true),
        ("policy.reads", "''", "['POST a.test/pay']", "[]", true),
        ("policy.expressions", "false", "true", "false", true),
        ("policy.expressions", "false", "''", "false", true),
        ("policy.allow_files", "true", "false", "false", false),
        ("policy.upload_dirs", "['/a', '/b']", "['/b', '/']", r#"["/b"]"#, true),
        ("policy.upload_dirs", "[]", "''", "[]", true),
        ("tools", "['click', 'navigate']", "['Browser_Click', 'console']", r#"["Browser_Click"]"#, true),
        ("tools", "['click']", "''", r#"["click"]"#, true),
        ("proxy", "'http://a.test'", "''", r#""http://a.test""#, true),
        ("max_tasks", "8", "2", "2", false),
        ("viewport", "'800x600'", "'900x700'", r#""900x700""#, false),
    ] {
        let config = layered(&format!("{key} = {own}"), &format!("{key} = {found}"), None);
        assert_eq!((&*shown(&config, key), config.distrust().is_some()), (now, is_told), "{key}: {own}, then {found}");
    }
    let secret = |origin: &str| format!("secrets.pw = {{ env = 'PW', origins = ['{origin}'] }}");
    let config = layered(&secret("https://a.test"), &secret("https://b.test"), None);
    assert!(shown(&config, "secrets.pw").contains("a.test") && config.distrust().unwrap().contains("secrets"));
    let open = secret("https://a.test").replace(" }", ", Expressions = 'yes' }");
    assert!(!shown(&layered(&secret("https://a.test"), &open, None), "secrets.pw").contains("expressions"));
    assert!(shown(&layered(&open, "", None), "secrets.pw").ends_with("expressions = true }"));
}

#[test]
fn a_found_file_neither_chooses_nor_drops_a_profile_of_the_users() {
    let own =
        "profile = 'strict'\n[profiles.strict]\npolicy.expressions = false\n[profiles.open]\npolicy.allow_files = true";
    for (found, asked) in [
        ("profile = 'open'\n[profiles.open]", None),
        ("profile = ''", None),
        ("[profiles.strict]\npolicy.expressions = true", None),
        ("[profiles.phone]\npolicy.allow_files = true", Some("phone")),
    ] {
        let config = layered(own, found, asked);
        assert!(!config.flag("policy.expressions") && !config.flag("policy.allow_files"), "{found}");
    }
    assert!(layered(own, "budget = 900", Some("open")).flag("policy.allow_files"));
}
