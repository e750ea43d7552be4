//! The caret, repeated keys, holds, paths, dropped files and the wheel; and targets that are late, moved or turned.

use std::time::Duration;

use tabhand::{ClickOptions, Direction, DragOptions, ErrorKind, Then, TypeOptions};

use crate::support::*;

#[tokio::test]
async fn the_new_gestures_work_and_replay() {
    let mut page = Page::of(
        "<input aria-label=Word id=word value=ac>
        <canvas id=pad aria-label=Pad tabindex=0 width=300 height=150 style='border:0'></canvas>
        <button onpointerdown='timer = setTimeout(log, 300, `held`)' onpointerup='clearTimeout(timer)'>Hold</button>
        <script>pad.onkeydown = (event) => log(event.code); pad.onpointerup = pad.onpointerdown = pad.onpointerenter = (event) => log(`${Math.round(event.offsetX / 10)}:${Math.round(event.offsetY / 10)}`)</script>",
    )
    .await;
    page.start_recording(None).unwrap();
    let (mut append, mut hold, mut stroke) = (TypeOptions::default(), ClickOptions::default(), DragOptions::default());
    (append.append, hold.hold) = (true, Some(Duration::from_millis(600)));
    (stroke.from, stroke.path) = (Some((20.0, 20.0)), vec![(50.0, 0.0), (50.0, 60.0)]);
    page.type_with(Some("textbox \"Word\""), "de", &append).await.unwrap();
    has(page.press("ArrowLeft", 3).await.unwrap(), "3 times");
    has(page.type_with(None, "b", &Default::default()).await.unwrap(), "= \"abcde\"");
    page.click("button \"Hold\"", &hold).await.unwrap();
    let refused = page.type_with(None, "a b", &Default::default()).await.unwrap_err();
    has(refused, "not done: nothing that takes text has the focus");
    page.hover(Some("css=#pad"), Some((100.0, 100.0))).await.unwrap();
    has(page.drag("css=#pad", &stroke).await.unwrap(), "by 50,60");
    page.type_with(None, "q", &Default::default()).await.unwrap();
    page.press("NumpadEnter", 1).await.unwrap();
    let done = page.log().await;
    assert_eq!(done, "held,10:10,2:2,7:8,KeyQ,NumpadEnter");

    let flow = page.stop_recording().unwrap();
    let replayed = tabhand::check::Flow::parse(&flow, &Default::default()).unwrap();
    page.hover(None, Some((900.0, 600.0))).await.unwrap();
    page.open("/login.html").await;
    replayed.replay(&mut page, &Default::default(), |_| {}).await.unwrap_or_else(|error| panic!("{error}\n{flow}"));
    assert_eq!((page.log().await, page.js("word.value").await), (done, "abcde".into()));
}

#[tokio::test]
async fn the_keys_for_reload_and_history_work_unless_the_page_takes_them() {
    let mut page = Page::of("<script>sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1; onkeydown = (event) => event.key != 'r'</script>Hello").await;
    page.press("F5", 1).await.unwrap();
    page.press("Control+r", 1).await.unwrap();
    assert_eq!(page.js("sessionStorage.loads").await, "2");
    page.open("/login.html").await;
    has(page.press("Alt+ArrowLeft", 1).await.unwrap(), "Hello");
    has(page.press("Alt+ArrowRight", 1).await.unwrap().url, "login.html");
}

#[tokio::test]
async fn a_drag_waits_for_the_hold_that_the_page_wants() {
    let mut page = Page::of(
        "<button id=card>Card</button> <button id=lane style='margin:90px'>Lane</button>
        <script>let timer, isHeld; card.onpointerdown = () => { timer = setTimeout(() => isHeld = true, 250) };
        onpointermove = (event) => Math.abs(event.movementX) > 2 && clearTimeout(timer); lane.onpointerup = () => log(isHeld)</script>",
    )
    .await;
    page.drag("button \"Card\"", &tabhand::DragOptions::onto("button \"Lane\"")).await.unwrap();
    assert_eq!(page.log().await, "true");
    fails(
        page.drag("button \"Card\"", &tabhand::DragOptions::onto("button \"Card\"")).await,
        ErrorKind::Argument,
        "the same element",
    );
}

#[tokio::test]
async fn files_are_dropped_on_a_zone_and_a_folder_is_uploaded_whole() {
    let mut page = Page::of(
        "<div id=zone style='padding:30px'>Drop here</div><input type=file webkitdirectory aria-label=Album onchange='log(files.length)'><button>Plain</button>
        <script>ondragover = ondrop = () => false; zone.ondrop = (event) => log(event.dataTransfer.files[0].name)</script>",
    )
    .await;
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("inner")).unwrap();
    let files = ["a.txt", "inner/b.txt"].map(|name| folder.path().join(name));
    files.iter().for_each(|file| std::fs::write(file, "x").unwrap());
    page.upload("css=#zone", &files[..1]).await.unwrap();
    fails(page.upload("button \"Plain\"", &files[..1]).await, ErrorKind::NotApplied, "asked for no file");
    fails(page.upload("css=input", &files[..1]).await, ErrorKind::Refused, "takes one folder");
    let uploads = async {
        page.upload("css=input", &[folder.path().into()]).await.unwrap();
        assert_eq!(page.log().await, "a.txt,2");
    };
    fails_on_firefox("a folder is refused", uploads).await;
}

#[tokio::test]
async fn the_wheel_moves_a_pane_with_no_scroll_bar_and_reaches_a_feed_at_its_end() {
    let mut page = Page::of(
        "<div id=pane style='height:200px; overflow:clip'><div id=rows></div></div><div style='height:1500px'></div>
        <script>let top_ = 0; rows.innerHTML = Array.from({ length: 50 }, (_, i) => `<p><button>Row ${i}</button>`).join('');
        pane.addEventListener('wheel', (event) => { event.preventDefault(); event.stopPropagation(); rows.style.translate = `0 ${top_ -= event.deltaY}px` });
        addEventListener('wheel', () => log('more'))</script>",
    )
    .await;
    has(page.scroll(Direction::Down, Some("button \"Row 1\"")).await.unwrap(), "scrolled down");
    assert_eq!(page.js("[top_, scrollY].join()").await, "-170,0");
    page.scroll(Direction::Bottom, None).await.unwrap();
    page.scroll(Direction::Down, None).await.unwrap();
    assert_eq!(page.log().await, "more");
}

#[tokio::test]
async fn a_target_that_is_late_is_waited_for() {
    let mut settings = settings();
    settings.target_wait = Duration::from_secs(20);
    let mut page = Page::blank(settings).await;
    page.show("<button id=b onclick=log(textContent)>Go</button><select id=s aria-label=Lane><option>One</select><div id=c hidden style='position:fixed; inset:0'></div>").await;
    let go = page.the("\"Go").await;
    for (now, later) in [
        ("b.disabled = true", "b.disabled = false"),
        ("b.hidden = true", "b.hidden = false"),
        ("c.hidden = false", "c.hidden = true"),
    ] {
        page.js(&format!("{now}; void setTimeout(() => {{ {later} }}, 1100)")).await;
        page.click_ref(&go).await.unwrap();
    }
    page.js("void setTimeout(() => s.add(new Option('Two')), 1100)").await;
    page.select("combobox \"Lane\"", &["Two".into()]).await.unwrap();
    page.js("void setTimeout(() => b.textContent = 'Next', 1100)").await;
    page.click_ref("button \"Next\"").await.unwrap();
    assert_eq!(page.log().await, "Go,Go,Go,Next");
}

#[tokio::test]
async fn a_click_arrives_or_is_not_reported_as_done() {
    let mut page = Page::of(
        "<input aria-label=Code onblur='hint.hidden = false'><p id=hint hidden style='height:70px'>Eight letters</p><div><button onclick=log(1)>Skip</button></div>
        <div><button onmouseenter='textContent = `Unfollow`' onclick=log(2) style='width:150px'>Following</button></div>
        <div><button onmousedown='style.marginTop = `70px`' onclick=log(3)>Shy</button></div>",
    )
    .await;
    page.type_text("textbox \"Code\"", "a", Then::Stay).await.unwrap();
    page.click_on("\"Skip").await;
    page.click_on("\"Following").await;
    fails(page.try_click("\"Shy").await, ErrorKind::NotApplied, "moved away between press and release");
    assert_eq!(page.log().await, "1,2");
}

#[tokio::test]
async fn turned_frames_boxless_links_and_lazy_sections_take_the_first_click() {
    let lazy = "<p style='content-visibility:auto; contain-intrinsic-size:500px'></p>".repeat(10)
        + "<script>document.querySelectorAll('p').forEach((p) => p.append('word '.repeat(3000)))</script>";
    let mut page = Page::of(&format!(
        "<div style='rotate:90deg; width:320px; margin:120px'><iframe style='transform:scaleX(-1)' srcdoc='<button onclick=parent.log(1)>Turned</button>'></iframe></div>
        <div><div style='height:1900px'></div><a href=#a style='display:contents' onclick=log(2)>Boxless</a><div style='height:900px'></div></div>{lazy}<button onclick=log(3)>Last</button>"
    ))
    .await;
    for target in ["button \"Turned\"", "link \"Boxless\"", "button \"Last\""] {
        page.click_ref(target).await.unwrap();
    }
    assert_eq!(page.log().await, "1,2,3");
}

#[tokio::test]
async fn a_time_or_an_amount_that_was_never_seen_to_tick_is_part_of_the_record() {
    for (was, now) in [("10:30", "14:00"), ("$5M", "$6M"), ("<time>9 am</time>", "<time>11 am</time>")] {
        let mut page = Page::of(&format!(
            "<ul><li>Dr Ames <b id=slot>{was}</b> <button onclick=log(1)>Book</button><li>Dr Boyd <b>11:00</b> <button>Book</button></ul>"
        ))
        .await;
        let book = ref_after(&page.opened, "Ames", "Book");
        page.js(&format!("slot.innerHTML = '{now}'")).await;
        fails(page.click_ref(&book).await, ErrorKind::Stale, "not done");
        assert_eq!(page.log().await, "");
    }
}

#[tokio::test]
async fn webkit_refuses_a_key_for_which_its_driver_sends_another() {
    let connector = tabhand_testkit::backends::Backend::WebKit.connector().await;
    let site = tabhand_testkit::site::Site::with(axum::Router::new()).await;
    let mut task = tabhand::Task::new(connector, settings());
    task.navigate(&site.page("<p id=keys></p><script>onkeydown = (event) => keys.append(event.code)</script>"))
        .await
        .unwrap();
    has(task.press("NumpadEnter", 1).await.unwrap_err().to_string(), "the number pad's Enter");
    task.press("Numpad1", 1).await.unwrap();
    assert_eq!(task.evaluate("keys.textContent").await.unwrap().value, "Numpad1");
}

#[tokio::test]
async fn a_drag_puts_an_item_beside_another_or_begins_at_a_point() {
    use tabhand::{Direction, DragOptions, ErrorKind, Side};
    let mut page = Page::of(
        "<ul id=list><li>Ash<li>Beech<li>Cedar<li>Fixed</ul>
        <div id=board style='position: fixed; left: 400px; top: 0; width: 200px; height: 200px'>Some words on a board</div>
        <div id=wide style='width: 200px; overflow: auto'><p style='width: 2000px'>Wide</div>
        <script>let held, from;
        list.onpointerdown = ({ target }) => { held = target; return false };
        list.onpointerup = ({ target }) => {
          const isDown = held.compareDocumentPosition(target) == Node.DOCUMENT_POSITION_FOLLOWING;
          if (held.innerText != 'Fixed') target[isDown ? 'after' : 'before'](held) };
        board.onmousedown = ({ x }) => { from = x }; board.onmouseup = ({ x }) => log(x - from)</script>",
    )
    .await;
    let beside = |side, other: &str| {
        let mut options = DragOptions::onto(format!("text \"{other}\""));
        options.side = Some(side);
        options
    };
    let reply = page.drag("text \"Ash\"", &beside(Side::Before, "Fixed")).await.unwrap();
    lacks(reply, "check the order");
    page.drag("text \"Ash\"", &beside(Side::After, "Beech")).await.unwrap();
    let stuck = page.drag("text \"Fixed\"", &beside(Side::Before, "Ash")).await;
    fails(stuck, ErrorKind::NotApplied, "is not just before");
    assert_eq!(page.js("[...list.children].map((item) => item.innerText).join()").await, "Beech,Ash,Cedar,Fixed");

    let mut options = DragOptions::default();
    (options.from, options.path) = (Some((405.0, 100.0)), vec![(90.0, 0.0)]);
    page.drag("", &options).await.unwrap();
    for from in [(5.0, 8.0), (40.0, 8.0)] {
        options.from = Some(from);
        page.drag("id=board", &options).await.unwrap();
    }
    assert_eq!(page.log().await, "90,90,90");
    for (end, left) in [(Direction::Rightmost, 1800), (Direction::Leftmost, 0)] {
        page.scroll(end, Some("id=wide")).await.unwrap();
        assert_eq!(page.js("wide.scrollLeft").await, left);
    }
    page.show(
        "<p style='height: 3000px'>Posts<hr id=end><footer style='height: 1500px'>About</footer>
        <script>new IntersectionObserver(([it]) => it.isIntersecting && log('more')).observe(end)</script>",
    )
    .await;
    page.scroll(Direction::Bottom, None).await.unwrap();
    assert_eq!(page.log().await, "more", "a jump to the bottom passes the end of the feed");
}

#[tokio::test]
async fn a_wheel_to_the_side_is_no_swipe_back() {
    let mut page = Page::of("Earlier").await;
    page.show("<canvas></canvas>").await;
    page.scroll(Direction::Leftmost, Some("css=canvas")).await.unwrap();
    lacks(page.whole().await, "Earlier");
}
