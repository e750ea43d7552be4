//! What is written is read back the same.

use fastrand::Rng;
use tabhand_flow::template::{self, Token};
use tabhand_flow::{Click, ClickKind, Direction, Element, Expectation, Gesture, Statement, Step, Wait, parse, write};
use tabhand_snapshot::{Locator, Part, Pattern, Selector, Wanted};

#[rustfmt::skip]
const BITS: &[&str] = &[
    "\"", "'", "\\", ">>", " ", "é", "\n", "\r", "\u{a0}", "\u{2028}", "#", " in ", "or ", "$", "5", "{", "}", "${a}", "{{pin}}",
];

fn text(random: &mut Rng) -> String {
    (0..random.usize(..6)).map(|_| BITS[random.usize(..BITS.len())]).collect()
}

fn some<T>(random: &mut Rng, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..random.usize(1..4)).map(|_| make(random)).collect()
}

fn maybe<T>(random: &mut Rng, make: impl Fn(&mut Rng) -> T) -> Option<T> {
    random.bool().then(|| make(random))
}

fn locator(random: &mut Rng) -> Locator {
    let part = |random: &mut Rng| match random.bool() {
        true => Part::Selector(Selector::Css(format!("#a{} > [b=\"'\"]", random.u8(..)))),
        false => {
            Part::Line(Pattern { role: "textbox", value: Some(Wanted::whole(text(random))), ..Pattern::default() })
        }
    };
    Locator { scopes: maybe(random, part).into_iter().collect(), subject: part(random) }
}

fn element(random: &mut Rng) -> Element {
    some(random, locator)
}

fn point(random: &mut Rng) -> (f64, f64) {
    (random.f64() * 900.0, -random.f64())
}

fn hold(random: &mut Rng) -> std::time::Duration {
    std::time::Duration::from_millis(random.u64(..=30_000))
}

fn step(random: &mut Rng) -> Step {
    match random.u8(..29) {
        0 => Step::Open(text(random)),
        1 => Step::Back,
        2 => Step::Forward,
        3 => Step::Reload,
        4 => {
            let target = maybe(random, element);
            let click = Click {
                hold: maybe(random, hold),
                kind: random.choice(ClickKind::WORDS).unwrap().1,
                point: (target.is_none() || random.bool()).then(|| (random.f64() * 900.0, -random.f64())),
                modifiers: ["Shift", "Alt"][..random.usize(..3)].iter().map(|key| key.to_string()).collect(),
            };
            Step::Click(target, click)
        }
        5 => Step::Hover(Some(element(random)), maybe(random, point)),
        6 => {
            let to = maybe(random, element);
            let path = if to.is_none() || random.bool() { some(random, point) } else { Vec::new() };
            let (source, side) =
                (maybe(random, element), to.as_ref().and(random.choice(tabhand_flow::Side::WORDS).unwrap().1));
            let from = (source.is_none() || random.bool()).then(|| point(random));
            Step::Drag(source, to, Gesture { from, path, hold: maybe(random, hold), side })
        }
        27 => Step::Replace(element(random), text(random), text(random)),
        28 => Step::Pause(hold(random)),
        23 => Step::Hover(None, Some(point(random))),
        24 => Step::Append(element(random), text(random)),
        25 => Step::TypeAtCaret(text(random)),
        7 => Step::Type(element(random), text(random)),
        8 => Step::Set(element(random), some(random, text)),
        9 => Step::Select(element(random), some(random, text)),
        10 => Step::Upload(element(random), some(random, text)),
        11 => Step::Press(text(random), random.u32(1..4)),
        12 => Step::Scroll(maybe(random, element), random.choice(Direction::WORDS).unwrap().1),
        13 => Step::AcceptDialog(maybe(random, text)),
        14 => Step::DismissDialog,
        15 => Step::OpenTab(maybe(random, text)),
        16 => Step::SwitchTab(random.u32(..)),
        17 => Step::CloseTab(maybe(random, |random| random.u32(..))),
        18 => Step::Wait(Wait {
            seconds: maybe(random, |random| random.u64(..=600)),
            text: maybe(random, text),
            gone: maybe(random, text),
        }),
        19 => Step::Expect(Expectation::Shown(locator(random))),
        20 => Step::Expect(Expectation::Gone(locator(random))),
        21 => Step::Expect(Expectation::Url(Wanted { text: text(random) + "a", is_part: random.bool() })),
        22 => Step::Expect(Expectation::Title(Wanted::whole(text(random)))),
        _ => Step::Snapshot(text(random)),
    }
}

#[test]
fn any_flow_is_read_as_it_was_written() {
    let mut random = Rng::with_seed(14);
    for _ in 0..2000 {
        let mut statements = vec![Statement::Var("a_1".into(), maybe(&mut random, text))];
        statements.extend(some(&mut random, step).into_iter().map(Statement::Step));
        statements.extend(maybe(&mut random, text).map(Statement::Include));
        let written = write(&[statements.clone(), vec![Statement::Comment(text(&mut random))]].concat());
        let parsed = parse(&written);
        assert_eq!(parsed.mistakes, [], "{written}");
        for (statement, source) in &parsed.statements {
            let Statement::Step(step) = statement else { continue };
            assert_eq!(step.locators().len(), source.locator_lines.len(), "{written}");
        }
        assert_eq!(parsed.statements.into_iter().map(|(it, _)| it).collect::<Vec<_>>(), statements, "{written}");
    }
}

#[test]
fn any_text_is_read_back_from_its_template() {
    let mut random = Rng::with_seed(15);
    for _ in 0..5000 {
        let (text, mut read, mut secrets) = (text(&mut random), String::new(), 0);
        let written = template::literal(&text, &["{{pin}}".into()]);
        for token in template::tokens(&written).unwrap() {
            match token {
                Token::Text(part) => read.push_str(part),
                Token::Secret("pin") => secrets += 1,
                other => panic!("{other:?} in {written}"),
            }
        }
        assert_eq!((&read, secrets), (&text, text.matches("{{pin}}").count()), "{written}");
    }
}

#[test]
fn an_element_that_nothing_names_is_refused() {
    let written = write(&[Statement::Step(Step::Hover(Some(Vec::new()), None))]);
    assert_eq!(parse(&written).mistakes.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [3]);
}
