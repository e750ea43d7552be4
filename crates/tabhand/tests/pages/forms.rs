//! Typing, choosing and filling are exact, and read back.

use tabhand::{ErrorKind, Field, Then};

use crate::support::*;

#[tokio::test]
async fn typing_replaces_exactly_in_any_script() {
    let mut page =
        Page::of("<input id=line aria-label=Line value=old><textarea id=lines aria-label=Lines>old</textarea>").await;
    let long = "long \"text\" ".repeat(40);
    for text in ["Việt Nam, 東京 & مرحبا 👩‍👩‍👧 <b>`${x}`\\", " spaced  out ", "", &long] {
        page.fill("Line\"", text).await.unwrap();
        assert_eq!(page.js("line.value").await, text);
    }
    for text in ["one\n\ttwo\n\nfour\n", "short", ""] {
        page.fill("Lines", text).await.unwrap();
        assert_eq!(page.js("lines.value").await, text);
    }
    fails(page.fill("Line\"", "a\nb").await, ErrorKind::Refused, "takes one line");
}

#[tokio::test]
async fn a_controlled_input_keeps_the_text_and_one_that_rejects_it_is_an_error() {
    let mut page = Page::of(
        "<input id=kept aria-label=Kept value=a><input aria-label=Digits value=7 oninput='if (/\\D/.test(value)) value = 7'>
        <input aria-label=Phone oninput='value = value.replace(/\\D/g, ``).replace(/(\\d{3})(?=\\d)/g, `$1-`)'>
        <script>var state = 'a'; kept.oninput = (event) => { if (event.isTrusted) state = kept.value; kept.value = state }</script>",
    )
    .await;
    page.fill("Kept", "new").await.unwrap();
    assert_eq!(page.js("state").await, "new");
    fails(page.fill("Digits", "abc").await, ErrorKind::NotApplied, "still holds \"7\"");
    has(page.fill("Phone", "555123456").await.unwrap(), "the page made it \"555-123-456\"");
}

#[tokio::test]
async fn a_code_spreads_over_boxes_that_pass_the_focus_on() {
    let mut page = Page::blank(settings()).await;
    for pass_on in ["next?.focus()", "setTimeout(() => next?.focus(), 40)"] {
        page.show(&format!(
            "<div id=code></div><script>for (let i = 1; i <= 4; i++) code.innerHTML += `<input aria-label='Digit ${{i}}' maxlength=1 size=1 value=0>`;
            code.oninput = (event) => {{ const next = event.target.nextElementSibling; {pass_on} }}</script>"
        ))
        .await;
        lacks(page.fill("Digit 1", "4821").await.unwrap(), "made it");
        assert_eq!(page.js("[...code.children].map((box) => box.value).join()").await, "4,8,2,1");
    }
}

#[tokio::test]
async fn a_field_that_cannot_take_the_text_is_refused_and_its_keys_go_nowhere() {
    let mut page = Page::of(
        "<input id=other aria-label=Other autofocus><input aria-label=Fixed readonly><input aria-label=Off disabled>
        <input aria-label=Short maxlength=5><input aria-label=Shy onfocus='other.focus()'><button>Plain</button>
        <p><input aria-label=Fickle oninput='other.focus()'><script>other.onkeydown = () => log('key')</script>",
    )
    .await;
    for (field, why) in [
        ("Fixed", "read-only"),
        ("Off", "disabled"),
        ("Short", "at most 5"),
        ("Shy", "does not keep the focus"),
        ("Plain", "takes no text"),
    ] {
        fails(page.fill(field, "too long").await, ErrorKind::Refused, why);
    }
    fails(page.fill("Fickle", "abc").await, ErrorKind::NotApplied, "moved the focus");
    assert_eq!((page.log().await, page.js("other.value").await), (String::new(), "".into()));
}

#[tokio::test]
async fn dates_times_ranges_and_colours_take_their_standard_form() {
    let mut page = Page::of(
        "<div onchange='log(event.target.value)'><input type=date aria-label=Day><input type=time aria-label=Hour>
        <input type=range aria-label=Level step=5><input type=color aria-label=Tint></div>
        <div role=slider tabindex=0 aria-label=Made aria-valuenow=10 style='height: 20px'
        onkeydown='ariaValueNow = +ariaValueNow + (event.key == `ArrowRight` ? 2 : -2)'></div>",
    )
    .await;
    for (field, text) in [("Day", "2031-02-28"), ("Hour", "09:05"), ("Level", "85"), ("Tint", "#00ff7f"), ("Made", "4")]
    {
        has(page.fill(field, text).await.unwrap(), &format!("= \"{text}\""));
    }
    fails(page.fill("Level", "42").await, ErrorKind::Refused, "in steps of 5");
    fails(page.fill("Day", "28/02/2031").await, ErrorKind::Refused, "a value like 2031-04-23");
    fails(page.fill("Level", "900").await, ErrorKind::Refused, "from 0 to 100");
    assert_eq!(page.log().await, "2031-02-28,09:05,85,#00ff7f");
}

#[tokio::test]
async fn editors_get_text_without_their_own_indentation() {
    let mut page = Page::of(
        "<div contenteditable aria-label=Rich><p>Old <b>bold</b></p><p>words</p></div>
        <div contenteditable aria-label=Code style='white-space: pre' onkeydown='if (event.key.length == 1 && !event.ctrlKey || event.key == `Enter`) log(`key`)'>old</div>",
    )
    .await;
    has(page.fill("Rich", "First\n\nThird").await.unwrap(), "= \"First\\n\\nThird\"");
    let reply = page.fill("Code", "if (a):\n    b()").await.unwrap();
    has(&reply, "= \"if (a):\\n    b()\"");
    lacks(&reply, "made it");
    assert_eq!(page.log().await, "");
    page.fill("Rich", "").await.unwrap();
    lacks(page.whole().await, "First");
}

#[tokio::test]
async fn a_password_is_never_shown_even_when_the_page_reveals_it() {
    let mut page = Page::of("<label>Password <input id=secret type=password oninput='value = value.toUpperCase()'></label><button onclick='secret.type = `text`'>Show</button>").await;
    let said =
        [page.fill("Password", "plum-otter").await.unwrap(), page.click_on("Show").await, page.whole().await].concat();
    lacks(said.to_lowercase(), "otter");
    has(said, "[filled]");
}

#[tokio::test]
async fn keys_are_pressed_where_the_focus_is() {
    let mut page = Page::of("<form onsubmit='log(one.value); return false'><input id=one aria-label=One></form><iframe srcdoc='<input aria-label=Two>'></iframe>").await;
    let one = page.the("One").await;
    page.type_text(&one, "abc", Then::Submit).await.unwrap();
    for key in ["Control+a", "ñ", "Shift+x", "Enter"] {
        page.press(key, 1).await.unwrap();
    }
    assert_eq!(page.log().await, "abc,ñX");
    page.click_on("Two").await;
    has(page.press("z", 1).await.unwrap(), "= \"z\"");
    fails(page.press("hello", 1).await, ErrorKind::Argument, "browser_type");
}

#[tokio::test]
async fn a_native_select_is_set_by_label_or_value() {
    let mut page = Page::of(
        "<div onchange='log([...event.target.selectedOptions].map((option) => option.value).join(`+`))'>
        <select aria-label=Guests><option value=0>1<option value=1>2<option value=x>Côte d'Or<option disabled>Closed</select>
        <select aria-label=Extras multiple><option>Tea<option selected>Cake<option>Jam</select></div>",
    )
    .await;
    for value in ["2", "cote d'or", "0"] {
        page.choose("Guests", &[value]).await.unwrap();
    }
    has(page.choose("Extras", &["Tea", "Jam"]).await.unwrap(), "selected \"Tea\", \"Jam\" in listbox \"Extras\"");
    fails(page.choose("Guests", &["Closed"]).await, ErrorKind::Refused, "is disabled");
    fails(page.choose("Guests", &["9"]).await, ErrorKind::NotFound, "Its options: \"1\", \"2\", \"Côte d'Or\".");
    assert_eq!(page.log().await, "1,x,0,Tea+Jam");
}

#[tokio::test]
async fn a_home_made_drop_down_is_opened_and_picked_in_one_call() {
    let mut page = Page::blank(settings()).await;
    for (kind, html) in [
        (
            "with roles",
            "<div role=combobox aria-label=Fruit tabindex=0 onclick='draw(fruits, `role=option`)'>None</div>",
        ),
        ("with no roles", "<span style='cursor: pointer' onclick='setTimeout(draw, 100, fruits, ``)'>Fruit</span>"),
        (
            "that searches",
            "<input role=combobox aria-label=Fruit onkeyup='fetch(`/slow?ms=100`).then(() => draw(fruits.filter((f) => f.toLowerCase().includes(value.toLowerCase())), `role=option`))'>",
        ),
    ] {
        let html = format!(
            "<p>Pear</p>{html}<div id=menu onclick='log(event.target.textContent); draw([])'></div>
            <script>var fruits = ['Apple', 'Pear tart', 'Pear'], draw = (names, role) => menu.innerHTML = names.map((name) => `<div ${{role}}>${{name}}</div>`).join('')</script>"
        );
        page.show(&html).await;
        has(
            page.choose("Fruit", &["pear"]).await.unwrap_or_else(|error| panic!("{kind}: {error}")),
            "selected \"Pear\"",
        );
        assert_eq!(page.log().await, "Pear", "{kind}");
        page.show(&html).await;
        fails(page.choose("Fruit", &["Pea"]).await, ErrorKind::NotFound, "\"Pear tart\", \"Pear\"");
        assert_eq!(page.log().await, "", "{kind}");
    }
}

#[tokio::test]
async fn a_form_is_filled_in_one_call_and_not_submitted_if_a_field_fails() {
    let mut page = Page::of(
        "<form onsubmit='log(new URLSearchParams(new FormData(this))); return false'>
        <p><label>Name <input name=n></label><p><label>Town <input name=t></label><p><label><input type=checkbox name=g checked> Gift</label>
        <p><label><input type=radio name=r value=1 checked> Slow</label><label><input type=radio name=r value=2> Fast</label>
        <p><label>Size <select name=s><option>S<option>L</select></label><button>Order</button></form>",
    )
    .await;
    let fields = |size| {
        [("Name", "Ada"), ("Town", "Hue"), ("Gift", "false"), ("Size", size), ("Fast", "true")]
            .map(|(name, value)| Field::new(ref_of(&page.opened, name), value))
    };
    let (wrong, right) = (fields("XL"), fields("L"));
    let refusal = fails(
        page.fill_form(&wrong, Then::Submit).await,
        ErrorKind::NotFound,
        "1 of 5 fields could not be set, so the form was not submitted",
    );
    for part in
        ["typed into textbox \"Name\"", "unchecked checkbox \"Gift\"", "no option \"XL\"", "checked radio \"Fast\""]
    {
        has(&refusal, part);
    }
    has(page.fill_form(&right, Then::Submit).await.unwrap(), "submitted with button \"Order\"");
    assert_eq!(page.log().await, "n=Ada&t=Hue&r=2&s=L");
}

#[tokio::test]
async fn a_choice_that_navigates_is_done_and_one_that_is_ignored_is_not() {
    let mut page =
        Page::of("<select aria-label=Jump onchange='location = `/login.html`'><option>Stay<option>Go</select>").await;
    let reply = page.choose("Jump", &["Go"]).await.unwrap();
    has(&reply, "selected \"Go\"");
    has(&reply, "heading \"Sign in\"");
    page.show(
        "<select aria-label=Stubborn onchange='selectedIndex = 0'><option>Same<option>Other</select>
        <div role=combobox aria-label=Deaf tabindex=0 onclick='list.hidden = false'>Pick</div><div id=list hidden><div role=option>Small</div></div>",
    )
    .await;
    fails(page.choose("Stubborn", &["Other"]).await, ErrorKind::NotApplied, "back to \"Same\"");
    fails(page.choose("Deaf", &["Small"]).await, ErrorKind::NotApplied, "nothing changed");
}

#[tokio::test]
async fn a_form_is_not_sent_when_a_mask_made_another_number() {
    let mut page = Page::of(
        "<form onsubmit='log(`sent`); return false'>
        <input aria-label=Whole oninput='value = Number(value.replace(/\\D/g, ``)).toLocaleString(`en`)'>
        <input aria-label=Rounded onblur='value = Math.round(value)'><input aria-label=Note><button>Pay</button></form>",
    )
    .await;
    let error = page.type_text("textbox \"Whole\"", "12.50", Then::Submit).await.unwrap_err();
    has(&error, "partly done: textbox \"Whole\" holds \"1,250\", which is not \"12.50\"");
    for amount in ["Whole", "Rounded"] {
        let fields = [Field::new(format!("textbox \"{amount}\""), "7.25"), Field::new("textbox \"Note\"", "Rent")];
        let error = page.fill_form(&fields, Then::Submit).await.unwrap_err();
        has(&error, "which is not \"7.25\"");
        assert_eq!(error.outcome(), tabhand::Outcome::PartlyDone);
    }
    assert_eq!(page.log().await, "");
    has(page.type_text("textbox \"Whole\"", "1250", Then::Submit).await.unwrap(), "the page made it \"1,250\"");
    assert_eq!(page.log().await, "sent");
}
