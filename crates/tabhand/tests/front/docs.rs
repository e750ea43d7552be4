//! Holds the docs to the product.

use crate::support::{Home, assert_has};

fn read(page: &str) -> String {
    std::fs::read_to_string(format!("{}/../../docs/{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_docs_name_every_tool_and_setting() {
    let (tools, config) = (read("tools"), read("config"));
    for tool in tabhand::tools::TOOLS {
        let row = tools.lines().find(|line| line.starts_with(&format!("| `{}`", tool.name))).expect(tool.name);
        tool.parameters.iter().for_each(|parameter| assert_has(row, &format!("`{}", parameter.name)));
    }
    for entry in tabhand::Config::default().entries() {
        assert_has(&config, &format!("`{}`", entry.key));
    }
}

#[test]
fn the_files_that_the_docs_show_are_read_without_a_mistake() {
    let blocks = |page: &str, start: &str| {
        let text = read(page);
        let found: Vec<_> = text.split("```").filter(|block| block.starts_with(start)).collect();
        assert!(!found.is_empty(), "{page} has no block that starts with {start:?}");
        found.iter().map(|block| block.split_once('\n').unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    let home = Home::new();
    let saved = |name: &str, text: &str| {
        let path = home.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    };
    let configs =
        ["backends", "cloud", "config", "debugging", "logins", "production", "tutorial", "vision", "webdriver"]
            .map(|page| blocks(page, "toml"))
            .concat();
    // That one is Selenium's.
    for config in configs.iter().filter(|config| !config.starts_with("[node]")) {
        tabhand::Config::load_from(Some(&saved("tabhand.toml", config)), None).expect(config);
    }
    saved("login.flow", &blocks("flows", "\ntabhand flow")[0]);
    saved("emails/receipt.html", "");
    let variables = tabhand::check::Variables::from([("password".into(), "open sesame".into())]);
    tabhand::check::Suite::load(saved("suite.toml", &blocks("check", "toml")[0]), &variables).unwrap();
}
