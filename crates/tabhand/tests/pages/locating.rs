//! Locators and searches for what an agent means, where no line of a snapshot has its very words.

use tabhand::{ErrorKind, Then};

use crate::support::*;

/// Draws the rows in sight, after `delay` milliseconds if there is one.
fn long_list(delay: u32) -> String {
    format!(
        "<div id=box style='height: 400px; overflow: auto'><div id=list style='position: relative; height: 6000px'></div></div>
        <script>const draw = () => {{ const first = Math.floor(box.scrollTop / 40); list.innerHTML = '';
          for (let at = first; at < Math.min(first + 11, 150); at++) list.insertAdjacentHTML('beforeend',
            `<div style='position: absolute; top: ${{at * 40}}px'><span>Order ${{at}}.</span> <button onclick='log(${{at}})'>Ship</button></div>`) }}
        box.onscroll = () => {delay} ? setTimeout(draw, {delay}) : draw(); draw()</script>"
    )
}

#[tokio::test]
async fn a_search_scrolls_through_a_list_that_draws_a_part() {
    let mut page = Page::blank(settings()).await;
    for delay in [0, 60] {
        page.show(&long_list(delay)).await;
        let found = page.find("order 77.", None).await.unwrap().text;
        has(&found, "scrolled to the first match");
        let reply = page.click_ref(&ref_after(&found, "Order 77.", "Ship")).await.unwrap();
        lacks(reply, "Order 7");
        page.click_ref(r#"row "Order 149." >> button "Ship""#).await.unwrap();
        assert_eq!(page.log().await, "77,149");

        let before = page.js("box.scrollTop").await;
        let missing = page.find("Order 150", None).await.unwrap().text;
        assert_eq!(missing, "scrolled through each list that draws only a part\nno match");
        assert_eq!(page.js("box.scrollTop").await, before);
    }
}

#[tokio::test]
async fn a_cell_goes_by_its_row_and_its_column() {
    let rows = "<tr><td>Ada<td><input value=1><td><input value=2><tr><td>Ben<td><input value=3><td><input value=4>";
    let head = "<tr><th>Name<th>Cost<th>Price ▲";
    let boxes = |cells: [&str; 3], class: &str| format!("<div class={class}><p>{}</div>", cells.join("<p>"));
    let drawn = [["Ada", "1", "<input value=2>"], ["Ben", "3", "<input value=4>"], ["Cy", "5", "<input value=6>"]];
    let mut page = Page::blank(settings()).await;
    for html in [
        format!("<table>{head}{rows}</table>"),
        format!("<table dir=rtl>{head}{rows}</table>"),
        format!("<style>td, th {{ width: 200px }}</style><table>{head}</table><table>{rows}</table>"),
        format!(
            "<style>.head, .row {{ display: flex }} p {{ width: 200px }}</style><div>{}{}</div>",
            boxes(["Name", "Cost", "Price"], "head"),
            drawn.map(|cells| boxes(cells, "row")).concat()
        ),
    ] {
        page.show(&html).await;
        page.type_text(r#"row "Ben" >> column "price" >> textbox"#, "9", Then::Stay).await.unwrap();
        page.type_text(r#"row "Ada" >> column "Price""#, "8", Then::Stay).await.unwrap();
        let values = page.js("[...document.querySelectorAll('input')].map((it) => it.value).join('')").await;
        assert!(["1839", "896"].contains(&values.as_str().unwrap()), "{values} in {html}");
        fails(page.click_ref(r#"row "Ben" >> column "Tax""#).await, ErrorKind::NotFound, "nothing matches");
    }
}

#[tokio::test]
async fn a_control_goes_by_the_words_that_it_shows() {
    let mut page = Page::of(
        "<button aria-label='Store this draft' onclick='log(1)'>Save</button><a href=# onclick='log(2)'>Log In</a>
        <p><span>Town</span> <input id=town aria-label=addr-2>
        <button aria-label='Drop Ada'>Remove</button><button aria-label='Drop Ben'>Remove</button>
        <button aria-label=Send onclick='log(3)'>Go</button><button aria-label=Other>Send</button>",
    )
    .await;
    has(page.click_ref(r#"button "Save""#).await.unwrap(), r#"button "Save" is button "Store this draft""#);
    page.click_ref(r#"control "log in""#).await.unwrap();
    page.click_ref(r#"button "Send""#).await.unwrap();
    page.type_text(r#"label "Town""#, "Oslo", Then::Stay).await.unwrap();
    assert_eq!(page.js("town.value").await, "Oslo");
    fails(page.click_ref(r#"button "Remove""#).await, ErrorKind::Ambiguous, "2 elements");
    fails(page.click_ref(r#"link "Save""#).await, ErrorKind::NotFound, "nothing matches");
    assert_eq!(page.log().await, "1,2,3");
}

#[tokio::test]
async fn a_description_finds_a_control_by_its_label_its_markup_or_its_kind() {
    let mut page = Page::of(
        "<a href=#>Search tips</a> <a href=#>Forgot your password?</a> <a href=#>Cart</a>
        <form action=/suche><input name=q aria-label=Begriff><button>Los</button></form>
        <form><input name=kunde_plz autocomplete=postal-code aria-label=PLZ><input type=password aria-label=Kennwort>
        <label><input type=checkbox> Keep me signed in</label></form> <button>Add to wish list</button> <button>Add to basket</button>",
    )
    .await;
    for (description, name) in [
        ("search bar", "Begriff"),
        ("zip code", "PLZ"),
        ("password", "Kennwort"),
        ("remember me checkbox", "Keep me signed in"),
        ("add to cart button", "Add to basket"),
        ("search tips link", "Search tips"),
    ] {
        let reply = page.task.find_like(description).await.unwrap();
        assert_eq!(reply.refs[0].name, name, "{reply}");
    }
    has(&page.task.find_like("giraffe").await.unwrap().text, "nothing has such words");
}

#[tokio::test]
async fn a_list_item_that_holds_only_a_control_is_still_around_it() {
    let mut page = Page::blank(settings()).await;
    page.show("<a href=#0>Top</a><ul><li><a href=#1>One</a><li>See <a href=#2>Two</a><li><a href=#3>Three</a><ul><li>End</ul></ul>").await;
    let error = fails(page.click_ref("listitem >> link").await, ErrorKind::Ambiguous, "3 elements match");
    lacks(error, "Top");
}
