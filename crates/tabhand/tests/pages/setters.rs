//! Every setter is a closed loop: after done the widget holds the value, and after `not done` nothing has changed.

use std::time::Duration;

use tabhand::{ErrorKind, Field, Outcome, Then, TypeOptions};

use crate::support::*;

/// Each widget of the fixture: its locator, the setter made for it, values that it takes, and values that it does not.
#[rustfmt::skip]
const WIDGETS: &[(&str, &str, &[&str], &[&str])] = &[
    ("textbox \"Name\"", "type", &["Ada", "", "Ben Boyd"], &["a name that is too long", "two\nlines"]),
    ("textbox \"Code\"", "type", &["12", "7"], &["abc"]),
    ("combobox \"Size\"", "select", &["Small", "Large"], &["Huge", "Tiny"]),
    ("combobox \"Depot\"", "select", &["North", "South"], &[]),
    ("slider \"Heat\"", "type", &["0", "35"], &["36", "101", "warm"]),
    ("slider \"Volume\"", "type", &["4", "18"], &["13", "42", "loud"]),
    ("spinbutton \"Guests\"", "type", &["1", "6"], &["10", "many"]),
    ("combobox \"Fruit\"", "select", &["Fig", "Plum"], &["Kiwi"]),
    ("combobox \"Seat\"", "select", &["Seat 3", "Seat 90", "Seat 120"], &["Seat 121"]),
    ("combobox \"Teams\"", "select", &["Sales"], &["Design"]),
    ("combobox \"Town\"", "select", &["Oslo", "Kiel"], &["Rome"]),
    ("spinbutton \"day\"", "type", &["2031-04-23", "2029-12-01"], &["2031-02-30", "soon"]),
    ("textbox \"Visit\"", "type", &["2031-04-23", "2029-11-30"], &["2033-01-01", "soon"]),
    ("textbox \"Note\"", "type", &["New", "One\nTwo"], &[]),
];

#[tokio::test]
async fn a_setter_leaves_the_value_or_leaves_the_page_untouched() {
    let mut settings = settings();
    settings.target_wait = Duration::ZERO;
    let mut page = Page::blank(settings).await;
    page.open("/setters.html").await;
    let mut calls = Vec::new();
    for (locator, own, right, wrong) in WIDGETS {
        for setter in ["type", "select", "fill"] {
            let values = right.iter().map(|value| (value, true)).chain(wrong.iter().map(|value| (value, false)));
            // Typing into a search field is done once the text is there, so it is no way to choose.
            let values = values.filter(|_| !(setter != "select" && locator.contains("Town")));
            // In a text, `select` selects a phrase, which is no value.
            let is_text = locator.starts_with("textbox") && !locator.contains("Visit");
            let values = values.filter(|(_, is_right)| !(setter == "select" && is_text && *is_right));
            calls.extend(
                values.map(|(value, is_right)| (locator, setter, *value, is_right, setter == *own || setter == "fill")),
            );
        }
    }
    fastrand::Rng::with_seed(17).shuffle(&mut calls);
    for (locator, setter, value, is_right, is_its_own) in calls {
        let before = page.js("held()").await;
        let result = match setter {
            "type" => page.type_text(locator, value, Then::Stay).await,
            "select" => page.select(locator, &[value.into()]).await,
            _ => page.fill_form(&[Field::new(*locator, value)], Then::Stay).await,
        };
        let (after, call) = (page.js("held()").await, format!("{setter} {value:?} in {locator}: {result:?}"));
        let mut expected = before.clone();
        match &result {
            Ok(_) => {
                assert!(is_right, "{call}");
                let name = locator.split('"').nth(1).unwrap().replace("day", "Born");
                expected[name] = value.into();
            }
            Err(error) => {
                assert!(!(is_right && is_its_own), "{call}");
                assert_eq!(error.outcome(), Outcome::NotDone, "{call}");
            }
        }
        assert_eq!(after, expected, "{call}");
    }
    has(page.choose("Teams", &["Legal"]).await.unwrap(), "= \"Legal,Sales\"");
}

#[tokio::test]
async fn editors_get_their_text_exactly_and_only_their_own() {
    let code = "if (a) {\n  b();\n}";
    let mut page = Page::of(
        "<textarea aria-label=Smart id=smart rows=5></textarea>
        <div onkeydown='event.ctrlKey && event.key == `a` && log(`all blocks`)'>
          <p contenteditable aria-label=First>Keep<p contenteditable aria-label=Second>Old</div>
        <div style='position:relative; border:1px solid; height:90px; cursor:text'><pre id=lines>old</pre>
          <textarea id=keys aria-label=Drawn style='position:absolute; width:1px; height:1px; padding:0; border:0; opacity:0'></textarea></div>
        <script>
        smart.oninput = (event) => { if (event.inputType != 'insertFromPaste') smart.value = smart.value.replace(/\\{\\n/, '{\\n    ') };
        let all = false;
        keys.onkeydown = (event) => { all = event.key == 'a' || (all && event.key == 'Control') };
        keys.oninput = () => log('typed');
        keys.onpaste = (event) => { event.preventDefault(); lines.textContent = (all ? '' : lines.textContent) + event.clipboardData.getData('text/plain') };
        </script>",
    )
    .await;
    for field in ["\"Smart", "\"Drawn"] {
        lacks(page.fill(field, code).await.unwrap(), "; ");
    }
    page.fill("\"Second", "New").await.unwrap();
    let mut options = TypeOptions::default();
    options.append = true;
    for field in ["textbox \"Second\"", "textbox \"Drawn\""] {
        lacks(page.type_with(Some(field), "!", &options).await.unwrap(), "; ");
    }
    let held = page.js("[smart.value, lines.textContent, [...document.querySelectorAll('p')].map((p) => p.innerText.trim()).join()]").await;
    assert_eq!(held, serde_json::json!([code, format!("{code}!"), "Keep,New!"]));
    assert_eq!(page.log().await, "");
}

#[tokio::test]
async fn a_field_that_consumes_its_text_is_no_failure_and_loses_no_tag() {
    let mut page = Page::of(
        "<span id=tags><b>old</b></span> <input aria-label=Tags onkeydown='if (event.key == `Backspace` && !value) tags.lastChild.remove()'
          oninput='if (value.endsWith(`,`)) { tags.append(Object.assign(document.createElement(`b`), { textContent: value.slice(0, -1) })); value = `` }'>",
    )
    .await;
    has(page.fill("\"Tags", "rose,fern,").await.unwrap(), "took the text");
    page.fill("\"Tags", "").await.unwrap();
    assert_eq!(page.js("tags.textContent").await, "oldrosefern");
}

#[tokio::test]
async fn a_failure_after_a_change_is_partly_done() {
    let mut page = Page::of("<input aria-label=Pin value=1234 oninput='value = ``'>").await;
    let outcome = page.fill("\"Pin", "9").await;
    assert_eq!(outcome.as_ref().unwrap_err().outcome(), Outcome::PartlyDone);
    fails(outcome, ErrorKind::NotApplied, "partly done: textbox \"Pin\" did not take the text, and is empty.");
}

#[tokio::test]
async fn thousands_of_lines_arrive_in_one_edit() {
    let mut page = Page::of("<textarea aria-label=Plain oninput=log(1)></textarea><div contenteditable aria-label=Rich oninput=log(2)></div>").await;
    let text = vec!["word <b> word"; 5000].join("\n");
    for field in ["textbox \"Plain\"", "textbox \"Rich\""] {
        let reply = page.type_text(field, &text, Then::Stay).await.unwrap();
        assert_eq!(reply.text.lines().next().unwrap(), format!("typed into {field}"));
    }
    assert_eq!(page.log().await, "1,2");
}

#[tokio::test]
async fn a_long_form_counts_what_was_set_and_names_what_was_not() {
    let inputs: String = (0..60)
        .map(|at| {
            format!(
                "<label>Field number {at} of a long form with long labels <input {}></label><br>",
                if at == 50 { "maxlength=1" } else { "" }
            )
        })
        .collect();
    let mut page = Page::of(&inputs).await;
    let whole = page.whole().await;
    let fields: Vec<_> = (0..60).map(|at| Field::new(ref_of(&whole, &format!("number {at} of")), "ab")).collect();
    let message = fails(
        page.fill_form(&fields, Then::Stay).await,
        ErrorKind::Refused,
        "1 of 60 fields could not be set\nset 59 fields\n",
    );
    has(message, "number 50 of a long form with long labels\" takes at most 1 characters");
}

#[tokio::test]
async fn a_day_that_a_calendar_ignores_or_changes_is_no_success() {
    let mut page = Page::of(
        "<input aria-label=Arrival id=field readonly value='2 April 2031' onclick='picker.hidden = false'>
        <div id=picker hidden><b>April 2031</b><p id=days></div><script>
        for (let day = 1; day <= 30; day++) days.append(Object.assign(document.createElement('button'), { textContent: day,
          onclick() { if (day != 23) [field.value, picker.hidden] = [`${Math.min(day, 25)} April 2031`, true] } }))</script>",
    )
    .await;
    fails(page.fill("Arrival", "2031-04-23").await, ErrorKind::NotApplied, "still holds \"2 April 2031\"");
    fails(page.fill("Arrival", "2031-04-28").await, ErrorKind::NotApplied, "holds \"25 April 2031\", which is not");
    for _ in ["changed", "as it was"] {
        has(page.fill("Arrival", "2031-04-24").await.unwrap(), "the page made it \"24 April 2031\"");
    }
}

fn replacing(phrase: &str) -> TypeOptions {
    let mut options = TypeOptions::default();
    options.replace = Some(phrase.into());
    options
}

#[tokio::test]
async fn a_field_that_wants_its_own_kind_of_input_takes_the_value() {
    let mut page = Page::of(
        "<input aria-label=Day id=day placeholder=TT.MM.JJJJ onfocus='value ||= placeholder'
          onbeforeinput='if (/^..\\...\\..{4}$/.test(event.data)) value = event.data; return false'>
        <div contenteditable aria-label=Cell onkeyup='cell = textContent'>8</div>
        <input type=range aria-label=Light onmouseup='light = value'>
        <div role=separator tabindex=0 aria-label=Split aria-valuenow=50 style='height: 9px'
          onkeydown='ariaValueNow = +ariaValueNow + ({ ArrowLeft: -5, ArrowRight: 5 }[event.key] ?? 0)'></div>
        <div contenteditable aria-label=Model id=model>Old</div>
        <label><input type=radio onclick='return false'> Express</label>
        <div style='position: relative; border: 1px solid; width: 9em' onclick='sizes.hidden = false'>
          <input role=combobox aria-label=Size style='width: 100%'><span id=size style='position: absolute; inset: 0'>S</span></div>
        <div role=listbox id=sizes hidden onclick='size.textContent = event.target.textContent; hidden = true'>
          <div role=option>S</div><div role=option>L</div></div>
        <script>var cell, light, all = false;
        model.onkeydown = (event) => { all ||= event.ctrlKey && event.key == 'a' };
        const put = (text) => { model.textContent = (all ? '' : model.textContent) + text; return (all = false) };
        model.onbeforeinput = (event) => put(event.data);
        model.onpaste = (event) => put(event.clipboardData.getData('text/plain'))</script>",
    )
    .await;
    page.fill("\"Day", "23.04.2031").await.unwrap();
    has(page.fill("\"Day", "2031-05-06").await.unwrap(), "the page made it \"06.05.2031\"");
    fails(page.fill("\"Day", "6/5/31").await, ErrorKind::NotApplied, "did not take the text");
    for (field, text) in [("\"Cell", "12"), ("\"Light", "70"), ("\"Model", "New")] {
        page.fill(field, text).await.unwrap();
    }
    page.type_text("slider \"Split\"", "35", Then::Stay).await.unwrap();
    page.choose("\"Size", &["L"]).await.unwrap();
    fails(page.try_click("radio").await, ErrorKind::NotApplied, "was clicked, and did not change");
    let held =
        "[cell, light, model.textContent, size.textContent, document.querySelector('[role=separator]').ariaValueNow]";
    assert_eq!(page.js(&format!("{held}.join()")).await, "12,70,New,L,35");
}

#[tokio::test]
async fn a_phrase_is_replaced_or_selected_and_the_rest_stays() {
    let mut page = Page::of(
        "<textarea aria-label=Plain id=plain>one two one</textarea><input type=email aria-label=Mail id=mail value=ada@old.test>
        <div contenteditable aria-label=Rich id=rich><p>Left on <b>Mon</b>day.</p><p>Due <i>soon</i> (or not).</p></div>
        <input type=password aria-label=Pin value=1234>",
    )
    .await;
    for (field, phrase, text) in
        [("Plain", "two", "2 & 3"), ("Mail", "old", "new"), ("Rich", " (or not)", ""), ("Rich", "soon", "late")]
    {
        let reply = page.type_with(Some(&format!("textbox \"{field}\"")), text, &replacing(phrase)).await.unwrap();
        lacks(reply, "; ");
    }
    let plain = Some("textbox \"Plain\"");
    fails(page.type_with(plain, "x", &replacing("one")).await, ErrorKind::Ambiguous, "\"one\" 2 times");
    fails(page.type_with(plain, "x", &replacing("o.e")).await, ErrorKind::NotFound, "does not hold \"o.e\"");
    for guess in ["12", "99"] {
        fails(page.type_with(Some("textbox \"Pin\""), "x", &replacing(guess)).await, ErrorKind::Refused, "secret");
    }
    let reply = page.choose("\"Rich", &["on Monday"]).await.unwrap();
    assert_eq!(reply, "selected the text \"on Monday\" in textbox \"Rich\"");
    let held = page.js("[plain.value, mail.value, rich.innerHTML, `${getSelection()}`]").await;
    let rich = "<p>Left on <b>Mon</b>day.</p><p>Due <i>late</i>.</p>";
    assert_eq!(held, serde_json::json!(["one 2 & 3 one", "ada@new.test", rich, "on Monday"]));
}

#[tokio::test]
async fn a_path_is_followed_through_menus_and_trees() {
    let mut page = Page::of(
        "<button aria-haspopup=menu onclick='show(data, ``, 0)'>File</button><div id=menus style='display: flex'></div>
        <ul role=tree aria-label=Places id=tree></ul>
        <script>const data = { Import: { CSV: 0 }, Export: { PDF: 0, CSV: 0 }, 'Size > 9': 0, Quit: 0 };
        const make = (tag, role, ...children) => { const it = document.createElement(tag); it.append(...children); return Object.assign(it, { role }) };
        const show = (level, path, depth) => [...menus.children].slice(depth).map((it) => it.remove()) && menus.append(make('div', 'menu',
          ...Object.entries(level).map(([name, below]) => Object.assign(make('div', 'menuitem', name), below
            ? { ariaHasPopup: 'menu', onmouseenter: () => show(below, `${path}${name}/`, depth + 1) }
            : { onclick() { log(path + name); menus.replaceChildren() } }))));
        const nodes = (level, path) => Object.entries(level).map(([name, below]) => {
          const box = Object.assign(make('input', null), { type: 'checkbox', onchange: () => log(path + name) });
          const group = Object.assign(make('ul', 'group', ...nodes(below, `${name}:`)), { hidden: true });
          const arrow = Object.assign(make('i', null, '▸'), { onclick: () => { node.ariaExpanded = !(group.hidden = !group.hidden) } });
          const node = make('li', 'treeitem', ...(below ? [arrow, box, name, group] : [box, name]));
          return Object.assign(node, { ariaExpanded: below ? false : null });
        });
        tree.append(...nodes(data, ''))</script>",
    )
    .await;
    has(page.choose("\"File", &["File > Export > CSV"]).await.unwrap(), "selected \"Export > CSV\"");
    page.choose("\"File", &["Size > 9"]).await.unwrap();
    fails(page.choose("\"File", &["Import > PDF"]).await, ErrorKind::NotFound, "Its options: \"CSV\".");
    fails(page.choose("\"File", &["Quit > Now"]).await, ErrorKind::NotFound, "Its options: \"Quit\".");
    for _ in ["ticked", "left alone"] {
        page.select("tree", &["Import > CSV".into(), "Export > CSV".into(), "Export".into()]).await.unwrap();
    }
    assert_eq!(page.log().await, "Export/CSV,Size > 9,Import:CSV,Export:CSV,Export");
}

#[tokio::test]
async fn an_error_tells_what_the_action_decided_only_if_that_is_asked_for() {
    let html = "<input aria-label=Pin oninput='value = ``'><p style='position: relative'><button>Pay</button>
        <span role=dialog aria-label=Offer style='position: absolute; inset: -4px'></span>";
    let mut page = Page::of(html).await;
    lacks(page.fill("\"Pin", "4711").await.unwrap_err(), "trace");
    let mut settings = settings();
    settings.trace = true;
    let mut page = Page::blank(settings).await;
    page.show(html).await;
    let error = page.fill("\"Pin", "4711").await.unwrap_err();
    has(&error, "\n  took textbox \"Pin\" for the widget text\n  move: keys\n");
    has(&error, "judged textbox \"Pin\": notTaken");
    lacks(&error, "4711");
    let error = page.click_ref("id=none").await.unwrap_err();
    lacks(error, "trace");
    let error = page.click_ref("css=button").await.unwrap_err();
    has(&error, "found dialog \"Offer\" in the way\n  scrolled button \"Pay\" to the center");
    has(&error, "waited for button \"Pay\": covered");
}

#[tokio::test]
async fn a_thumb_is_not_moved_past_another() {
    let thumb = |name: &str, value: u32, position: &str| {
        format!(
            "<b role=slider tabindex=0 aria-label={name} aria-valuenow={value} style='position: {position}; left: {value}0px'
            onkeydown=\"this.ariaValueNow -= event.key == 'ArrowLeft' ? 1 : -1\">o</b>"
        )
    };
    let (range, apart) = (
        thumb("From", 2, "absolute") + &thumb("To", 6, "absolute"),
        thumb("Bass", 2, "static") + &thumb("Treble", 6, "static"),
    );
    let mut page = Page::of(&format!("<p style='height: 30px'>{range}<p>{apart}")).await;
    fails(page.fill("From", "8").await, ErrorKind::Refused, "up to 6, where the other thumb stands");
    has(page.fill("From", "6").await.unwrap(), "= \"6\"");
    fails(page.fill("To", "5").await, ErrorKind::Refused, "from 6");
    has(page.fill("Bass", "8").await.unwrap(), "= \"8\"");
}

#[tokio::test]
async fn a_field_that_is_drawn_anew_at_each_key_gets_its_whole_text() {
    let mut page = Page::of(
        "<main oninput='draw(event.target.value)'></main><script>const draw = (value) => {
            document.querySelector('main').innerHTML = '<input aria-label=Search>';
            document.querySelector('input').value = value }; draw('')</script>",
    )
    .await;
    page.type_text("textbox 'Search'", "Tony Russo", Then::Stay).await.unwrap();
    assert_eq!(page.js("document.querySelector('input').value").await, "Tony Russo");
}

#[tokio::test]
async fn a_box_with_three_states_ends_in_the_one_that_was_asked_for() {
    let mut page = Page::of(
        "<b role=checkbox tabindex=0 aria-checked=mixed id=box
        onclick=\"this.ariaChecked = { false: 'mixed', mixed: 'true', true: 'false' }[this.ariaChecked]\">All</b>",
    )
    .await;
    for wanted in ["false", "true", "false"] {
        page.fill_form(&[tabhand::Field::new("checkbox 'All'", wanted)], Then::Stay).await.unwrap();
        assert_eq!(page.js("box.ariaChecked").await, wanted);
    }
}
