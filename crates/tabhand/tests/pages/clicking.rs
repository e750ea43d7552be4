//! Pointer actions land on their element, or say why not.

use tabhand::{Button, ClickOptions, ErrorKind};

use crate::support::*;

const LOG_CLICKS: &str = "<script>addEventListener('click', (event) => log(event.isTrusted && (event.target.id || event.target.localName)))</script>";

#[tokio::test]
async fn a_click_lands_wherever_the_element_is() {
    let mut page = Page::blank(settings()).await;
    for (kind, html) in [
        (
            "a wrapped link",
            "<p style='width: 20ch; font: 16px/60px monospace'>Words come first <a id=it href='#'>Go on</a> and more words</p>",
        ),
        (
            "a partly covered button",
            "<button id=it style='width: 300px; height: 60px'>Go</button><div style='position: absolute; top: 0; left: 60px; width: 400px; height: 200px'></div>",
        ),
        (
            "under a fixed footer",
            "<button id=it style='margin: 660px 0 900px'>Go</button><div style='position: fixed; inset: auto 0 0; height: 100px'></div>",
        ),
        (
            "between tall fixed bars",
            "<button id=it style='margin: 2000px 0'>Go</button><div style='position: fixed; inset: 0 0 auto; height: 500px'></div>",
        ),
        (
            "smooth scrolling",
            "<style>html { scroll-behavior: smooth }</style><button id=it style='margin: 5000px 0'>Go</button>",
        ),
        (
            "nested scroll boxes",
            "<div style='height: 200px; overflow: auto'><div style='margin-top: 900px; width: 200px; overflow: auto'><button id=it style='margin-left: 900px'>Go</button></div></div>",
        ),
        ("a rotated button", "<button id=it style='margin: 200px; width: 300px; rotate: 45deg'>Go</button>"),
        (
            "a card with a button in its middle",
            "<div id=it onclick='' style='cursor: pointer; width: 300px; padding: 40px 0; text-align: center'>Go<br><button>Remove</button><br>now</div>",
        ),
        ("a link with no box of its own", "<a href='#' style='display: contents'><b id=it>Go</b></a>"),
    ] {
        page.show(&format!("{LOG_CLICKS}{html}")).await;
        page.try_click("\"Go").await.unwrap_or_else(|error| panic!("{kind}: {error}"));
        assert_eq!(page.log().await, "it", "{kind}");
    }
}

#[tokio::test]
async fn a_click_waits_for_a_dialog_that_slides_in() {
    let mut page = Page::of(&format!(
        "{LOG_CLICKS}<div id=panel style='position: fixed; left: 0; transition: left 1s linear'><button id=it>Go</button><button>Not this</button></div>"
    ))
    .await;
    let target = ref_of(&page.opened, "Go");
    page.js("panel.style.left = '900px'; panel.offsetLeft; panel.onclick = () => log(panel.offsetLeft)").await;
    page.click_ref(&target).await.unwrap();
    assert_eq!(page.log().await, "900,it");
}

#[tokio::test]
async fn a_click_reaches_scaled_and_nested_frames_and_not_through_a_cover() {
    let mut page = Page::of(
        "<iframe style='margin: 1500px 100px; width: 600px; height: 400px; border: 9px solid; padding: 7px; scale: .6' src='{{OTHER_SITE}}/html?body=%3Ciframe%20style=%22margin:90px;scale:1.3%22%20srcdoc=%22%3Cbutton%3ENo%3C/button%3E%3Cbutton%20onclick=this.append(1)%3EDeep%3C/button%3E%22%3E%3C/iframe%3E'></iframe>
        <div id=cover hidden style='position: fixed; inset: 0'>Subscribe first</div>",
    )
    .await;
    has(page.click_on("Deep").await, "+ button \"Deep1\"");
    page.js("cover.hidden = false").await;
    fails(page.try_click("Deep").await, ErrorKind::Refused, "covered by group \"Subscribe first\" [ref=");
    page.js("cover.hidden = true").await;
    has(page.whole().await, "\"Deep1\"");
}

#[tokio::test]
async fn a_click_works_in_closed_roots_and_in_frames_that_run_no_scripts() {
    let mut page = Page::fixture("nested").await;
    for name in ["In a declared closed root", "In an open root", "In a same-site frame", "Two frames deep"] {
        has(page.click_on(name).await, &format!("clicked button \"{name}\""));
    }
    has(page.fill("In a closed root", "typed").await.unwrap(), "= \"typed\"");
    page.show("<iframe sandbox srcdoc='<label><input type=checkbox>Plain</label>'></iframe>").await;
    has(page.click_on("Plain").await, "[checked]");
}

#[tokio::test]
async fn a_drawn_checkbox_toggles_once_without_following_the_link_in_its_label() {
    let mut page = Page::of("<label><input type=checkbox hidden>OK <a href='#' onclick='log(`link`)'>with these very long terms of sale</a></label>").await;
    has(page.click_on("checkbox").await, "[checked]");
    assert_eq!(page.log().await, "");
}

#[tokio::test]
async fn a_covered_hidden_or_disabled_target_is_refused_and_nothing_is_hit() {
    let mut page = Page::of(&format!(
        "{LOG_CLICKS}<button id=it>Go</button><button disabled>Off</button><a href='#' aria-disabled=true>Also off</a>
        <div id=cover hidden role=dialog aria-label=Offer style='position: fixed; inset: 0'><button>Join</button></div>"
    ))
    .await;
    let target = ref_of(&page.opened, "Go");
    for name in ["Off", "Also off"] {
        fails(page.try_click(name).await, ErrorKind::Refused, "is disabled");
    }
    page.js("cover.hidden = false").await;
    let refusal = fails(page.click_ref(&target).await, ErrorKind::Refused, "is covered by dialog \"Offer\"");
    has(page.inside(&ref_of(&refusal, "Offer")).await, "button \"Join\"");
    page.js("cover.hidden = it.hidden = true").await;
    fails(page.click_ref(&target).await, ErrorKind::Refused, "not visible");
    assert_eq!(page.log().await, "");
}

#[tokio::test]
async fn a_click_is_stopped_when_the_page_changes_under_the_pointer() {
    let mut page = Page::of(&format!(
        "{LOG_CLICKS}<button onpointerover='trap.hidden = false'>Go</button><button id=trap hidden style='position: fixed; inset: 0; width: 100%; height: 100%'>Buy</button>"
    ))
    .await;
    lacks(fails(page.try_click("Go").await, ErrorKind::NotApplied, "would have hit button \"Buy\""), "clicked");
    assert_eq!(page.log().await, "");
}

#[tokio::test]
async fn right_double_modified_and_pointed_clicks() {
    let mut page = Page::of(
        "<canvas width=300 height=200 oncontextmenu='log(`menu`); return false' ondblclick='log(`double`)'
        onclick='log((event.shiftKey ? `shift ` : ``) + event.offsetX + `/` + event.offsetY)'></canvas>",
    )
    .await;
    let canvas = ref_of(&page.opened, "canvas");
    let with = |change: fn(&mut ClickOptions)| {
        let mut options = ClickOptions::default();
        options.point = Some((20.0, 30.0));
        change(&mut options);
        options
    };
    for options in
        [with(|o| o.button = Button::Right), with(|o| o.count = Some(2)), with(|o| o.modifiers = vec!["shift".into()])]
    {
        has(page.click(&canvas, &options).await.unwrap(), "nothing changed");
    }
    assert_eq!(page.log().await, "menu,20/30,20/30,double,shift 20/30");
    fails(page.click(&canvas, &with(|o| o.point = Some((400.0, 1.0)))).await, ErrorKind::Refused, "300x200");
    assert_eq!(page.the("canvas").await, canvas);
}

#[tokio::test]
async fn a_hovered_menu_stays_open() {
    let mut page = Page::of(
        "<style>.menu ul { display: none; position: absolute; margin: 0 } .menu:hover ul { display: block }</style>
        <div class=menu><button>Account</button><ul><li><button onclick='log(`out`)'>Sign out</button></ul></div>",
    )
    .await;
    let account = ref_of(&page.opened, "Account");
    has(page.hover(Some(&account), None).await.unwrap(), "+ button \"Sign out\"");
    page.click_on("Sign out").await;
    assert_eq!(page.log().await, "out");
}

#[tokio::test]
async fn dragging_works_by_pointer_and_by_html_drag_and_drop() {
    let mut page = Page::of(
        "<style>div { width: 200px; height: 60px; margin: 30px; user-select: none }</style>
        <div draggable=true ondragstart='event.dataTransfer.setData(`text/plain`, `card`)'>Card</div><div id=bin>Bin</div>
        <div id=knob>Knob</div><div id=slot onclick=''>Slot</div><script>
        bin.ondragover = (event) => event.preventDefault();
        bin.addEventListener('drop', (event) => { event.preventDefault(); log(event.dataTransfer.getData('text/plain')) });
        let moves = -1;
        knob.onpointerdown = () => moves = 0;
        onpointermove = (event) => moves >= 0 && event.buttons == 1 && moves++;
        onpointerup = (event) => moves > 2 && log(event.target.id)</script>",
    )
    .await;
    for (from, to) in [("Card", "Bin"), ("Knob", "Slot")] {
        let (source, destination) = (ref_of(&page.opened, from), ref_of(&page.opened, to));
        has(
            page.drag(&source, &tabhand::DragOptions::onto(&destination)).await.unwrap(),
            &format!("dragged clickable \"{from}\" onto clickable \"{to}\""),
        );
    }
    assert_eq!(page.log().await, "card,slot");
}

#[tokio::test]
async fn the_reply_is_the_change_and_no_more() {
    let mut page = Page::of(
        "<form onsubmit='return false'><input id=mail aria-label=Email value='a@@b'><p id=tip>Check it twice</p><p id=count>0 saved</p><hr>
        <button onclick='mail.ariaInvalid = true; tip.remove(); count.textContent = `1 saved`; far.innerHTML = `<p role=alert>Please correct it.</p>`'>Save</button>
        </form><div id=filler></div><div id=far></div><script>filler.innerHTML = '<p>Filler text of some length.</p>'.repeat(900)</script>",
    )
    .await;
    let reply = page.click_on("Save").await;
    assert_eq!(
        reply,
        "clicked button \"Save\"\n~ textbox \"Email\" [ref=e1] [invalid] = \"a@@b\"\n- text \"Check it twice\"\n- text \"0 saved\"\n+ text \"1 saved\"\n+ alert \"Please correct it.\""
    );
}

#[tokio::test]
async fn the_links_of_an_image_map_are_counted_shown_and_hit_in_their_own_shapes() {
    let mut page = Page::of(
        "<div id=filler></div><div><img src=/printer.svg width=300 height=100 alt=Plan usemap=#plan></div>
        <map name=plan onclick='log(event.target.alt); return false'>
          <area shape=circle coords=50,50,30 href=/pond alt=Pond>
          <area shape=poly coords='100,100 200,100 200,0' href=/roof alt=Roof>
          <area coords=400,0,500,100 href=/off alt='Off the image'>
          <area coords=200,0,220,100 alt='No address'>
          <area shape=default href=/garden alt=Garden>
        </map>
        <script>filler.innerHTML = '<p>Many words of filler that go on and on, well past any budget.</p>'.repeat(600)</script>",
    )
    .await;
    has(&page.opened, " screens, 3 controls");
    let whole = page.whole().await;
    assert_eq!(whole.matches("link ").count(), 3, "{whole}");
    for name in ["Pond", "Roof", "Garden"] {
        page.click_ref(&ref_of(&whole, name)).await.unwrap();
    }
    assert_eq!(page.log().await, "Pond,Roof,Garden");
    page.js("document.images[0].hidden = true").await;
    fails(page.click_ref(&ref_of(&whole, "Pond")).await, ErrorKind::Refused, "not visible");
}
