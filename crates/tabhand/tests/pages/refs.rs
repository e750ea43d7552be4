//! A ref never changes its meaning.

use tabhand::ErrorKind;

use crate::support::*;

const ROWS: &str = "<table id=list></table><script>
    var draw = (...names) => list.innerHTML = names.map((name) => `<tr><td>${name}<td><button>Delete</button>`).join('');
    list.onclick = (event) => log(event.target.closest('tr').cells[0].textContent);
    draw('Ada', 'Ben', 'Cleo')</script>";

#[tokio::test]
async fn a_recycled_row_is_refused_with_the_new_ref() {
    let mut page = Page::of(ROWS).await;
    let ben = ref_after(&page.opened, "Ben", "Delete");
    page.js("['Ben', 'Cleo', 'Dev'].forEach((name, row) => list.rows[row].cells[0].textContent = name)").await;
    let refusal = fails(
        page.click_ref(&ben).await,
        ErrorKind::Stale,
        "was button \"Delete\" in \"Ben\" and now shows button \"Delete\" in \"Cleo\"",
    );
    page.click_ref(refusal.rsplit("is now ").next().unwrap().trim_end_matches('.')).await.unwrap();
    assert_eq!(page.log().await, "Ben");
    page.js("list.rows[1].cells[0].textContent = 'Ben'").await;
    fails(page.click_ref(&ben).await, ErrorKind::Stale, "not done");
}

#[tokio::test]
async fn a_rebuilt_row_is_followed_only_when_it_is_certain() {
    let mut page = Page::of(ROWS).await;
    let (ben, cleo) = (ref_after(&page.opened, "Ben", "Delete"), ref_after(&page.opened, "Cleo", "Delete"));
    page.js("draw('Zoe', 'Cleo', 'Ben', 'Cleo')").await;
    has(page.click_ref(&ben).await.unwrap(), &format!("{ben} was drawn again, and is now e"));
    fails(page.click_ref(&cleo).await, ErrorKind::Stale, "is gone");
    // Of two rows that read the same, the one that is left is not the one that went.
    let twin = ref_after(&page.whole().await, "Cleo", "Delete");
    page.js("draw('Zoe', 'Cleo')").await;
    fails(page.click_ref(&twin).await, ErrorKind::Stale, "is gone");
    assert_eq!(page.log().await, "Ben");
}

#[tokio::test]
async fn a_dialog_that_is_reused_for_another_record_has_new_refs() {
    let mut page =
        Page::of("<div role=dialog><p id=question>Delete Ada?</p><button onclick=log(1)>Yes</button></div>").await;
    let yes = ref_of(&page.opened, "Yes");
    page.js("question.textContent = 'Delete Ben?'").await;
    fails(page.click_ref(&yes).await, ErrorKind::Stale, "Delete Ben?");
}

#[tokio::test]
async fn clocks_counters_values_and_states_do_not_change_a_meaning() {
    let mut page = Page::of(
        "<table>
        <tr><td>Build alpha<td class=clock>0:00:01<td class=count>1<td>Qty <b>1</b><td><input aria-label=Note><td><button>More</button>
        <tr><td>Build beta<td class=clock>5 seconds ago<td class=count>1<td>Qty <b>1</b><td><input aria-label=Note><td><button>More</button></table>
        <script>let ticks = 10;
        setInterval(() => { ticks++; document.querySelectorAll('.count').forEach((cell) => cell.textContent = ticks);
          const [a, b] = document.querySelectorAll('.clock'); a.textContent = `0:00:${ticks % 50 + 10}`; b.textContent = `${ticks} seconds ago` }, 30);
        onclick = ({ target }) => target.localName == 'button' && log(target.closest('tr').querySelector('b').textContent++)</script>",
    )
    .await;
    let (note, more) = (ref_after(&page.opened, "beta", "Note"), ref_after(&page.opened, "beta", "More"));
    page.type_text(&note, "urgent", Default::default()).await.unwrap();
    for _ in 0..3 {
        page.click_ref(&more).await.unwrap();
    }
    assert_eq!(page.log().await, "1,2,3");
    assert_eq!(ref_after(&page.whole().await, "beta", "More"), more);
}

#[tokio::test]
async fn rows_that_differ_only_in_a_time_are_different_rows() {
    let mut page = Page::of("<ul><li><span id=first>Slot 10:00</span> <button>Book</button><li><span>Slot 11:00</span> <button>Book</button></ul>").await;
    let book = ref_of(&page.opened, "Book");
    page.js("first.textContent = 'Slot 12:00'").await;
    fails(page.click_ref(&book).await, ErrorKind::Stale, "12:00");
}

#[tokio::test]
async fn refs_end_with_their_document_and_come_back_only_with_it() {
    let mut page = Page::of("<button onclick=log(1)>Same</button>").await;
    let first = ref_of(&page.opened, "Same");
    let other =
        page.site.page("<button onclick='document.title = `wrong`'>Same</button>").replace("127.0.0.1", "localhost");
    let second = ref_of(&page.navigate(&other).await.unwrap().text, "Same");
    assert_ne!(first, second);
    fails(page.click_ref(&first).await, ErrorKind::Stale, "no longer shown");
    let again = ref_of(&page.back().await.unwrap().text, "Same");
    fails(page.click_ref(&second).await, ErrorKind::Stale, "no longer shown");
    // The back/forward cache may restore the very document, and then its refs hold.
    assert_eq!(page.click_ref(&first).await.is_ok(), again == first);
    page.click_ref(&format!("@{again}")).await.unwrap();
    fails(page.click_ref("e999").await, ErrorKind::NotFound, "Take a snapshot");
}

/// Each row keeps its record in a property, and `mutate` returns whether the record's own row was spared.
const SHUFFLER: &str = r#"<div id=host></div><script>
    var seed = 1, random = (below) => (seed = seed * 48271 % 2147483647) % below, last = 100, list, shape;
    const shapes = [
      ['table', 'tr', '<td></td><td></td><td><button>Delete</button></td>'],
      ['ul', 'li', '<b></b> <span></span> <a href="javascript:;">Delete</a>'],
      ['div', 'div', '<div></div><div></div><div><span style="cursor: pointer">Delete</span></div>'],
    ];
    const fill = (row, record) => {
      row.record = record;
      row.children[0].textContent = ['Ada', 'Ben', 'Cleo'][record % 3];
      row.children[1].textContent = `order ${record}`;
      return row;
    };
    const make = (record = ++last) => fill(Object.assign(document.createElement(shape[1]), { innerHTML: shape[2] }), record);
    function reset(index) {
      shape = shapes[index];
      host.replaceChildren(list = document.createElement(shape[0]));
      list.append(...Array.from({ length: 5 }, () => make()));
    }
    function mutate(record) {
      const rows = () => [...list.children], any = () => rows()[random(rows().length)], mine = rows().find((row) => row.record == record);
      let spared = true;
      for (let steps = 1 + random(3); steps--; spared &&= mine.isConnected && mine.record == record) {
        [
          () => rows().length < 9 && any().before(make()),
          () => rows().length > 1 && any().remove(),
          () => any().after(any()),
          () => list.replaceChildren(...rows().map((row) => make(row.record))),
          () => fill(any(), ++last),
          () => { const records = [...rows().map((row) => row.record).slice(1), ++last]; rows().forEach((row, at) => fill(row, records[at])) },
        ][random(6)]();
      }
      logged = [];
      return spared;
    }
    onclick = ({ target }) => log(target.closest('#host > * > *').record);
</script>"#;

#[tokio::test]
async fn random_mutations_never_misdirect_a_click_or_refuse_an_untouched_one() {
    let mut page = Page::of(SHUFFLER).await;
    let mut random = fastrand::Rng::with_seed(4);
    let (mut spared, mut followed, mut refused) = (0, 0, 0);
    let rounds = tabhand_testkit::quick_or_thorough(300, 1000);
    for round in 0..rounds {
        if round % 20 == 0 {
            page.js(&format!("reset({})", round / 20 % 3)).await;
        }
        let view = page.view().await;
        let records: Vec<&str> = view
            .split("order ")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().split(' ').next().unwrap())
            .collect();
        let record = records[random.usize(..records.len())];
        let target = ref_after(&view, &format!("order {record}"), "Delete");
        let is_spared = page.js(&format!("mutate({record})")).await == true;
        let outcome = page.click_ref(&target).await;
        assert_eq!(page.log().await, if outcome.is_ok() { record } else { "" }, "round {round}: {outcome:?}\n{view}");
        assert!(outcome.is_ok() || !is_spared, "round {round}: {outcome:?}\n{view}");
        *match (is_spared, outcome.is_ok()) {
            (true, _) => &mut spared,
            (_, true) => &mut followed,
            _ => &mut refused,
        } += 1;
    }
    assert!(spared.min(followed).min(refused) > rounds / 10, "{spared} spared, {followed} followed, {refused} refused");
}
