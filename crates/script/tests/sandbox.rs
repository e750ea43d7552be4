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
            Event::End(outcome) => return (outcome, calls),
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
    assert_eq!(run("Promise.reject(new Error('ignored')); return 1").await, Ok(json!(1)));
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
        returned += usize::from(outcome.is_ok());
    }
    assert!(returned > 10);
}
