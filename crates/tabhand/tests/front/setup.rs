//! `tabhand setup`, on files as the clients and their users write them.

use crate::support::{BINARY, Home, assert_has, succeeded};

#[tokio::test]
async fn an_entry_is_added_once_and_all_else_in_the_file_stays() {
    let home = Home::new();
    let run = async |words: &[&str]| {
        let variables = [("CODEX_HOME", home.path().to_str().unwrap()), ("TABHAND_CLOUD_API_KEY", "hunter2")];
        home.command(BINARY).arg("setup").args(words).envs(variables).output().await.unwrap()
    };
    let json = "\u{feff}{\r\n\t// Ours\r\n\t\"SECTION\": {\r\n\t\t\"other\": {\"command\": \"a\"},\r\n\t},\r\n\t\"n\": 1.50\r\n}\r\n";
    for (client, file, before, needs) in [
        ("claude-code", ".mcp.json", json.replace("SECTION", "mcpServers"), "\"mcp\""),
        ("cursor", ".cursor/mcp.json", String::new(), "${env:TABHAND_CLOUD_API_KEY}"),
        ("vscode", ".vscode/mcp.json", json.replace("SECTION", "servers"), "\"stdio\""),
        ("gemini", ".gemini/settings.json", json.replace("SECTION", "ui"), "${TABHAND_CLOUD_API_KEY}"),
        (
            "codex",
            "config.toml",
            "# Ours\r\nmodel='m'\r\n\r\n[mcp_servers.other]\r\ncommand = 'a'  # b\r\n".into(),
            "\"approve\"",
        ),
    ] {
        let file = home.path().join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, &before).unwrap();
        assert_has(succeeded(run(&[client, "--print"]).await), needs);
        assert_has(succeeded(run(&[client]).await), "added tabhand");
        let after = std::fs::read_to_string(&file).unwrap();
        let mut rest = after.chars();
        assert!(before.chars().all(|kept| rest.any(|it| it == kept)), "{after}");
        assert!(after.contains(needs) && !after.contains("hunter2"), "{after}");
        assert_has(succeeded(run(&[client]).await), "left as it is");
        for unreadable in ["{\"a\": ", "[1]"].map(|text| format!("{text}\n=")) {
            std::fs::write(&file, &unreadable).unwrap();
            assert_has(String::from_utf8_lossy(&run(&[client]).await.stderr), "was not changed");
            assert_eq!(std::fs::read_to_string(&file).unwrap(), unreadable);
        }
    }
    assert_has(succeeded(run(&["hermes"]).await), "mcp_servers:\n  tabhand: {\"command\"");
    assert!(!run(&["cursor", "--print", "--set", "proxy=http://a:hunter2@b"]).await.status.success());
}

#[tokio::test]
async fn a_windows_path_in_double_quotes_and_curly_quotes_are_named() {
    let home = Home::new();
    for (file, command, text, told) in [
        ("a.toml", "--config", r#"journal.dir = "C:\Users\ada""#, "single quotes"),
        ("a.toml", "--config", r#"journal.dir = "C:\temp\new""#, "single quotes"),
        ("suite.toml", "check", "version = 1\nbase_url = “http://localhost”", "curly quotes"),
    ] {
        std::fs::write(home.path().join(file), text).unwrap();
        let words = if command == "check" { vec![command, file] } else { vec!["config", command, file] };
        assert_has(String::from_utf8_lossy(&home.run(&words).await.stderr), told);
    }
    std::fs::write(home.path().join("a.toml"), r#"journal.dir = "C:\\temp""#).unwrap();
    home.ok(&["config", "--config", "a.toml"]).await;
}
