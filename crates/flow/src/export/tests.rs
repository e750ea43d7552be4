use super::Language::{Python, TypeScript};
use super::*;

fn exported(steps: &str, language: Language) -> Result<String, String> {
    let parsed = crate::parse(&format!("tabhand flow 1\n{steps}"));
    assert_eq!(parsed.mistakes, []);
    let placed = |(statement, source): (_, crate::Source)| Placed {
        statement,
        place: source.line.to_string(),
        text: source.text,
    };
    let statements: Vec<_> = parsed.statements.into_iter().map(placed).collect();
    let told = |all: Vec<(String, String)>| all.iter().map(|(place, why)| format!("{place}: {why}\n")).collect();
    playwright("log in", &statements, language).map_err(told)
}

/// The statements of the test itself.
fn code(steps: &str, language: Language) -> Vec<String> {
    let file = exported(steps, language).unwrap();
    let lines = file
        .lines()
        .skip_while(|line| !line.starts_with(' '))
        .take_while(|line| line.is_empty() || line.starts_with(' '));
    let is_own = |line: &&str| {
        !(line.is_empty() || line.starts_with(['/', '#']) || line.contains("settle()") || line.contains("setTimeout"))
    };
    lines.map(str::trim).filter(is_own).map(Into::into).collect()
}

#[test]
fn a_login_reads_its_private_values_from_the_environment_before_any_step() {
    let flow = "var base = \"http://a.test\"\nopen \"${base}/in\"\nvar user\ntype \"${user}:{{pin code}}!\" into textbox \"Key\"\n\
        click link \"Go\"\ndialog accept \"yes\"\nexpect url ~\"/home\"";
    let typescript = [
        r#"const var_base = env("TABHAND_VAR_BASE", "http://a.test");"#,
        r#"const var_user = env("TABHAND_VAR_USER");"#,
        r#"const secret_pin_code = env("TABHAND_SECRET_PIN_CODE");"#,
        "const tabs = watchTabs(page);",
        r#"await page.goto(var_base + "/in");"#,
        r#"await (await find(page, (at) => control(at, "textbox", "Key"))).fill(var_user + ":" + secret_pin_code + "!");"#,
        r#"await tabs.willAnswer(true, "yes");"#,
        r#"await (await find(page, (at) => at.getByRole("link", { name: "Go", exact: true }))).click();"#,
        "page = await tabs.answered(0);",
        r#"await expect(page).toHaveURL(part("/home"));"#,
    ];
    assert_eq!(code(flow, TypeScript), typescript);
    let python = code(flow, Python);
    assert_eq!(python[7], r#"find(page, lambda at: at.get_by_role("link", name="Go", exact=True)).click()"#);
    assert_eq!(python[9], r#"pw.expect(page).to_have_url(part("/home"))"#);
    let file = exported(flow, Python).unwrap();
    assert!(
        file.contains("import os\nimport re\nimport time\n")
            && file.contains("def escaped(")
            && !file.contains("def row(")
    );
}

#[test]
fn a_text_stays_one_literal_and_a_comment_stays_one_line() {
    let flow = "insert \"\\\"); x(`$${a}` ${{b}} \\\\ \\n \u{2028} é\"";
    for (language, line) in [(TypeScript, "await page.keyboard.type(TEXT);"), (Python, "page.keyboard.type(TEXT)")] {
        assert_eq!(code(flow, language)[1], line.replace("TEXT", r#""\"); x(`${a}` {{b}} \\ \n \u2028 é""#));
        assert!(!exported(flow, language).unwrap().contains('\u{2028}'));
    }
}

#[test]
fn what_playwright_lacks_is_a_mistake_with_its_line_or_a_comment_beside_its_fallback() {
    let steps = [
        ("click clickable (icon trash)", "does not know icons"),
        ("type \"4\" into textbox (near \"Age\")", "what text stands near"),
        ("expect no textbox = \"a\"", "only a plain `expect`"),
        ("expect textbox [filled]", "the state [filled]"),
        ("emulate device \"phone\"", "cannot change the device"),
        ("press \"F5\"", "Write `reload`"),
        ("click row \"${nobody}\" >> button", "no var line above declares"),
        ("insert \"{{a-b}} {{a_b}}\"", "both be read from TABHAND_SECRET_A_B"),
        ("drag link \"a\"\nbefore link \"b\"", "cannot drop before"),
    ];
    let told = exported(&steps.map(|(step, _)| step).join("\n"), Python).unwrap_err();
    assert_eq!(told.lines().count(), steps.len(), "{told}");
    for ((line, (_, why)), number) in told.lines().zip(steps).zip(2..) {
        assert!(line.starts_with(&format!("{number}: ")) && line.contains(why), "{line}");
    }
    let file = exported("click clickable (icon trash)\nor id=bin", TypeScript).unwrap();
    assert!(
        file.contains("// Not used, since Playwright cannot express clickable (icon trash)")
            && file.contains("[id=\\\"bin\\\"]")
    );
}
