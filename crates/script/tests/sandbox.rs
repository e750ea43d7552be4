//! What a script can and cannot do.

use std::time::Duration;

use serde_json::{Value, json};
use tabhand_script::{Event, Failure, Limits, Script, Thrown};

const LIMITS: Limits = Limits { compute: Duration::from_secs(60), memory: 16 << 20, message: 1 << 20 };

/// `echo` gives its first argument back, and `fail` throws. Also returns the calls that were made.
async fn run_within(code: &str, limits: Limits) -> (Result<Value, Failure>, Vec<String>) {
    let mut script = Script::start(code.into(), vec!["echo".into(), "fail".into()], limits).unwrap();
    let mut calls = Vec::new();
    loop {
        match script.next().await {
            Event::End(outcome) => return (outcome.map(|returned| returned.value), calls),
            Event::Call(call) => {
                calls.push(format!("{}:{}", call.name, call.line.unwrap_or_default()));
                let first = call.arguments.into_iter().next().unwrap_or_default();
                let answer =
                    if call.name == "echo" { Ok(first) } else { Err(json!({"message": "no", "kind": "refused"})) };
                call.answer.send(answer).unwrap();
            }
        }
    }
}

async fn run(code: &str) -> Result<Value, Failure> {
    run_within(code, LIMITS).await.0
}

#[tokio::test]
async fn a_failed_call_ends_the_script_unless_it_is_caught() {
    for code in [
        "await echo()\nawait fail()\nawait echo()",
        "echo()\nfail()\necho()",
        "echo()\nfail()",
        "echo()\nawait Promise.all([fail(), echo()])",
        "echo();\n[1, 2].forEach(async () => { await fail(); await echo() }); return 'ok'",
        "echo().then(() =>\nfail()).then(() => echo()); return 'ok'",
    ] {
        let (outcome, calls) = run_within(code, LIMITS).await;
        assert_eq!(outcome, Err(Failure::Threw(Thrown { message: "Error: no".into(), line: Some(2), call: Some(2) })));
        assert_eq!(calls, ["echo:1", "fail:2"], "{code}");
    }
    for code in ["try { await fail() } catch (e) { return echo(e.kind) }", "return fail().catch((e) => echo(e.kind))"] {
        assert_eq!(run(code).await, Ok(json!("refused")));
    }
}

#[tokio::test]
async fn a_mistake_names_its_line() {
    for (code, start) in
        [("1\n2 +* 3", "SyntaxError"), ("1\nnothing()", "ReferenceError"), ("1\nthrow new Error()", "Error")]
    {
        let Err(Failure::Threw(thrown)) = run(code).await else { panic!("{code} did not throw") };
        assert!(thrown.message.starts_with(start) && thrown.line == Some(2), "{thrown:?}");
    }
}

#[tokio::test]
async fn nothing_leads_out_but_the_named_functions() {
    let names =
        "['require', 'process', 'fetch', 'std', 'os', 'print', 'scriptArgs', 'setTimeout', 'document', 'callHost']";
    assert_eq!(
        run(&format!("return {names}.filter((name) => eval(`typeof ${{name}}`) != 'undefined')")).await,
        Ok(json!([]))
    );
    for module in ["std", "os", "qjs:os", "./Cargo.toml"] {
        assert!(matches!(run(&format!("await import('{module}')")).await, Err(Failure::Threw(_))), "{module}");
    }
}

#[tokio::test]
async fn what_never_ends_is_stopped() {
    // None of these may hold on to memory, or the machine's speed would decide which limit comes first.
    let hasty = Limits { compute: Duration::from_millis(200), ..LIMITS };
    for code in [
        "for (;;);",
        "for (;;) try { for (;;); } catch {}",
        "for (;;) await null",
        "const again = () => { Promise.resolve().then(again) }; again(); await new Promise(() => {})",
        "/(a+)+$/.test('a'.repeat(60) + 'b')",
        "return { toJSON() { for (;;); } }",
    ] {
        assert_eq!(run_within(code, hasty).await.0, Err(Failure::Time), "{code}");
    }
}

#[tokio::test]
async fn a_stalled_script_names_the_error_that_nothing_caught() {
    let threw = Failure::Threw(Thrown { message: "Error: lost".into(), line: Some(2), call: None });
    for (code, failure) in [
        ("", Failure::Stuck),
        ("try { await Promise.reject(new Error('caught')) } catch {}", Failure::Stuck),
        ("\nthrow new Error('lost')", threw.clone()),
        ("\nPromise.reject(new Error('lost'))\nPromise.reject(1).catch(() => {})", threw),
        ("globalThis.all = []; for (;;) all = [all, {}, {}]", Failure::Memory),
        ("const down = () => down() + 1; down()", Failure::Stack),
    ] {
        assert_eq!(run(&format!("await new Promise(async () => {{ {code} }})")).await, Err(failure), "{code}");
    }
}

#[tokio::test]
async fn callbacks_run_to_their_end_and_their_errors_are_the_scripts() {
    let code =
        "const all = []; [1].forEach(async () => { for (let i = 0; i < 8; i++) all.push(await echo(i)) }); return all";
    assert_eq!(run(code).await, Ok(json!([0, 1, 2, 3, 4, 5, 6, 7])));
    let each_catches = "await Promise.all([1, 2, 3].map(async () => { try { await fail() } catch {} }))";
    assert_eq!(run_within(each_catches, LIMITS).await, (Ok(Value::Null), vec!["fail:1".to_owned(); 3]));
    for code in [
        "[1].forEach(async () => { await echo(); null.x }); await echo(); await echo(); await echo()",
        "const first = Promise.reject(1); Promise.reject(new TypeError()); first.catch(() => {}); return 1",
    ] {
        let (outcome, calls) = run_within(code, LIMITS).await;
        assert!(matches!(outcome, Err(Failure::Threw(it)) if it.message.starts_with("TypeError")) && calls.len() < 2);
    }
}

#[tokio::test]
async fn a_script_that_is_one_function_is_run_once_and_an_empty_one_is_refused() {
    for code in [
        "async () => { return await echo(7) }",
        "// Counts.\n/* 1 */ async (page) => echo(7);\n// The end.\n",
        "page => echo(7)",
        "async () => { return echo(7) }; // done",
        "async function () { return echo(7) }",
        "async function main() { return echo(7) };",
        "function main() { return echo(7) }\nreturn main()",
        "(async () => { return echo(7) })();",
        "(async function () { return echo(7) })",
        "return async () => echo(7)",
    ] {
        let (outcome, calls) = run_within(code, LIMITS).await;
        assert_eq!((outcome, calls.len()), (Ok(json!(7)), 1), "{code}");
    }
    let declares_and_goes_on = "function unused() { fail() }\n[1].forEach(() => echo())";
    assert_eq!(run_within(declares_and_goes_on, LIMITS).await, (Ok(Value::Null), vec!["echo:2".into()]));
    assert_eq!(run_within("async () => {\nawait fail() }", LIMITS).await.1, ["fail:2"]);
    for code in ["", " \n", "// nothing", "const main = async () => { await echo() }", "async () => {}"] {
        assert_eq!(run(code).await, Err(Failure::Idle), "{code}");
    }
}

#[tokio::test]
async fn a_locale_is_refused_and_not_ignored() {
    for code in
        ["new Date(0).toLocaleDateString('de-DE')", "(1.5).toLocaleString('de')", "'a'.localeCompare('b', 'sv')"]
    {
        let outcome = run(&format!("return {code}")).await;
        assert!(matches!(outcome, Err(Failure::Threw(it)) if it.message.contains("no locales")), "{code}");
    }
    assert_eq!(run("return 'a'.localeCompare('b')").await, Ok(json!(-1)));
}

#[tokio::test]
async fn time_in_which_it_does_not_compute_is_not_counted() {
    let hasty = Limits { compute: Duration::from_millis(500), ..LIMITS };
    let mut script = Script::start("return echo()".into(), vec!["echo".into()], hasty).unwrap();
    let Event::Call(call) = script.next().await else { panic!("it made no call") };
    tokio::time::sleep(hasty.compute * 2).await;
    call.answer.send(Ok(json!(1))).unwrap();
    assert!(matches!(script.next().await, Event::End(Ok(_))));
}

#[tokio::test]
async fn memory_depth_and_size_have_limits() {
    for (code, failure) in [
        ("const all = []; for (;;) all.push('x'.repeat(1e5) + all.length)", Failure::Memory),
        ("globalThis.all = []; for (;;) all = [all, {}, {}]", Failure::Memory),
        ("new ArrayBuffer(1e9)", Failure::Memory),
        ("const down = () => down() + 1; down()", Failure::Stack),
        ("JSON.parse('['.repeat(1e6))", Failure::Stack),
        ("return 'x'.repeat(2e6)", Failure::Message),
        ("try { await echo('x'.repeat(2e6)) } catch {} await echo()", Failure::Message),
    ] {
        assert_eq!(run_within(code, LIMITS).await, (Err(failure), vec![]), "{code}");
    }
}

fn any_value(random: &mut fastrand::Rng, depth: u32) -> Value {
    let text = |random: &mut fastrand::Rng| -> String {
        let pick = |random: &mut fastrand::Rng| random.choice("'\"`\\\n\0${}*/\u{2028}é😀".chars().collect::<Vec<_>>());
        (0..random.usize(..12))
            .filter_map(|_| if random.bool() { pick(random) } else { Some(random.char(..)) })
            .collect()
    };
    match random.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => random.i32(..).into(),
        3 => text(random).into(),
        4 => (0..random.usize(..4)).map(|_| any_value(random, depth - 1)).collect(),
        _ => Value::Object((0..random.usize(..4)).map(|_| (text(random), any_value(random, depth - 1))).collect()),
    }
}

#[tokio::test]
async fn any_value_crosses_the_boundary_unchanged() {
    let mut random = fastrand::Rng::with_seed(20);
    let code = "for (let value; ; ) value = await echo(value)";
    let (mut script, mut given) = (Script::start(code.into(), vec!["echo".into()], LIMITS).unwrap(), Value::Null);
    for _ in 0..2000 {
        let Event::Call(call) = script.next().await else { panic!("it ended at {given}") };
        assert_eq!(call.arguments, [given]);
        given = any_value(&mut random, 3);
        call.answer.send(Ok(given.clone())).unwrap();
    }
}

#[tokio::test]
async fn any_code_ends_without_harm_to_the_engine() {
    let words: Vec<_> =
        "await return throw echo( fail( ) ) ( { } }) [ ] ; , => ` '\\ud800' new Map Symbol() 1n this null \
        globalThis.JSON= Promise= Object.prototype.toJSON= try{ }catch{ /* \n \0"
            .split(' ')
            .collect();
    let (mut random, mut returned) = (fastrand::Rng::with_seed(21), 0);
    for _ in 0..400 {
        let code = (0..random.usize(1..6)).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ");
        let outcome = run(&code).await;
        assert!(!matches!(outcome, Err(Failure::Engine(_) | Failure::Time)), "{code:?}: {outcome:?}");
        returned += usize::from(matches!(outcome, Ok(_) | Err(Failure::Idle)));
    }
    assert!(returned > 10);
}
