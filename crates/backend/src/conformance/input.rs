//! Trusted input.

use serde_json::json;

use super::harness::{Harness, assert_unsupported};
use crate::Button::{Left, Right};
use crate::Input::{KeyDown, KeyUp, Press, Release};
use crate::{Connector, FramePoint, Input, Key};

fn press(key: Key) -> [Input; 2] {
    [KeyDown(key), KeyUp(key)]
}

fn typing(text: &str) -> Vec<Input> {
    text.chars().map(Key::Char).flat_map(press).collect()
}

pub async fn the_pointer_is_trusted(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let html = "<div style='height:5000px;user-select:none'></div><script>
        log = [];
        for (const type of ['click', 'dblclick', 'contextmenu']) addEventListener(type, (event) => {
            event.preventDefault();
            if (event.isTrusted) log.push(`${type} ${event.x},${event.y}${event.shiftKey ? ' shift' : ''}`);
        });
        onmousemove = (event) => (window.held = event.buttons);
    </script>";
    session.show(html).await;
    let log = async || session.page_value(&session.top, "log.splice(0)").await;
    session
        .input(&[session.move_to(30.0, 40.0), Press(Left, 1), Release(Left, 1), Press(Left, 2), Release(Left, 2)])
        .await;
    assert_eq!(log().await, json!(["click 30,40", "click 30,40", "dblclick 30,40"]));

    session.input(&[KeyDown(Key::Named("Shift")), session.move_to(200.0, 60.0)]).await;
    session.input(&[Press(Left, 1)]).await;
    session.input(&[session.move_to(210.0, 60.0)]).await;
    session.until(&session.top, "held == 1").await;
    session.input(&[Release(Left, 1), KeyUp(Key::Named("Shift"))]).await;
    session.input(&[session.move_to(300.0, 90.0), Press(Right, 1), Release(Right, 1)]).await;
    assert_eq!(log().await, json!(["click 210,60 shift", "contextmenu 300,90"]));

    session.input(&[session.move_to(50.0, 50.0), Input::Wheel(0.0, 300.0)]).await;
    session.until(&session.top, "scrollY == 300").await;
    session.close().await;
}

pub async fn keys_type_any_script(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    session
        .show("<textarea id=a></textarea><input id=b><script>log = []; onkeydown = (event) => log.push(event)</script>")
        .await;
    let top = session.top.clone();
    let click = vec![session.move_to(10.0, 10.0), Press(Left, 1), Release(Left, 1)];
    let (enter, backspace) = (press(Key::Named("Enter")).into(), press(Key::Named("Backspace")).into());
    session.input(&[click, typing("aZ 1+ñệ中😀"), enter, typing("x?"), backspace].concat()).await;
    assert_eq!(session.page_value(&top, "a.value").await, "aZ 1+ñệ中😀\nx");
    let first = session.page_value(&top, "[log[0].key, log[0].code, log[0].keyCode, log[0].isTrusted]").await;
    assert_eq!(first, json!(["a", "KeyA", 65, true]));

    let control = Key::Named("Control");
    session.input(&[vec![KeyDown(control)], typing("a"), vec![KeyUp(control)], typing("new")].concat()).await;
    assert_eq!(session.page_value(&top, "a.value").await, "new");

    let text = [Input::Text("\tone\ntwo".into())];
    if session.backend.capabilities().insert_text {
        session.input(&text).await;
        assert_eq!(session.page_value(&top, "a.value").await, "new\tone\ntwo");
    } else {
        assert_unsupported(session.backend.input(&session.tab, &top, &text).await);
    }
    session.input(&press(Key::Named("Tab"))).await;
    assert_eq!(session.page_value(&top, "document.activeElement.id").await, "b");

    // WebKitGTK sets the Meta flag, but calls the key Alt.
    session.page_value(&top, "log = [], onkeydown = (event) => (log.push(event.metaKey ? 'Meta' : event.key), event.preventDefault()), 0").await;
    session.input(&Key::NAMES.iter().map(|name| Key::Named(name)).flat_map(press).collect::<Vec<_>>()).await;
    assert_eq!(session.page_value(&top, "log").await, json!(Key::NAMES));
    session.close().await;
}

pub async fn input_reaches_frames(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let place = |url: &str| {
        format!(
            "<iframe src='{url}' style='position:absolute;left:100px;top:50px;border:0;width:600px;height:400px'></iframe>"
        )
    };
    let field = "<input id=field style='width:80px;height:40px' onclick='window.hit = [event.x, event.y]'>";
    let (near, far) = (session.site.page(field), session.other.page(field));
    for (url, depth) in [(near, 1), (far.clone(), 1), (session.other.page(&place(&far)), 2)] {
        session.show(&place(&url)).await;
        let mut frames = vec![session.top.clone()];
        for _ in 0..depth {
            frames.insert(0, session.frames(&frames[0]).await.remove(0));
        }
        let point = |(up, frame): (u8, &crate::FrameId)| FramePoint {
            frame: frame.clone(),
            x: 20.0 + 100.0 * f64::from(up),
            y: 10.0 + 50.0 * f64::from(up),
        };
        let click = vec![Input::Move((0..).zip(&frames).map(point).collect()), Press(Left, 1), Release(Left, 1)];
        session.run(&frames[0], "new Promise(requestAnimationFrame)").await;
        session.backend.input(&session.tab, &frames[0], &click).await.expect("the click is delivered");
        assert_eq!(session.page_value(&frames[0], "window.hit").await, json!([20, 10]), "at depth {depth} of {url}");
        session.backend.input(&session.tab, &frames[0], &typing("hi")).await.expect("the keys are delivered");
        assert_eq!(session.page_value(&frames[0], "field.value").await, "hi", "at depth {depth} of {url}");
    }
    session.close().await;
}

pub async fn the_pointer_drags_and_drops(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    if session.backend.capabilities().native_drag {
        let html = "<script>log = []</script>
            <div draggable=true style='height:100px' ondragstart='event.dataTransfer.setData(`text`, `card`)'
                ondragend='log.push(`end`)' onclick='log.push(`click`)'>Card</div>
            <div style='height:200px' ondragover='event.preventDefault()'
                ondrop='event.preventDefault(), log.push(event.dataTransfer.getData(`text`))'></div>";
        session.show(html).await;
        let at = |y| session.move_to(50.0, y);
        let drag = [at(50.0), Press(Left, 1), at(70.0), at(190.0), at(200.0), Release(Left, 1)];
        for batch in [drag.len(), 1] {
            for events in drag.chunks(batch) {
                session.input(events).await;
            }
            session.until(&session.top, "log.join() == 'card,end'").await;
            session.page_value(&session.top, "log = []").await;
        }
        session.click().await.expect("no panic").expect("the click is delivered");
        assert_eq!(session.page_value(&session.top, "log").await, json!(["click"]));
    }
    session.close().await;
}
