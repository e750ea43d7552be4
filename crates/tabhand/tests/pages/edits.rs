//! What a walk has learnt of a page must never outlive the page's next change.

use crate::support::*;

const EDITED: &str = r#"<main id=main></main><script>
var seed = 9, random = (below) => (seed = seed * 48271 % 2147483647) % below, count = 0, aside = [];
const pick = (list) => list[random(list.length)], word = () => ` word${count++} `;
const make = (tag, ...children) => {
  const made = document.createElement(tag);
  if (tag === 'a') made.href = `/${count}`;
  made.append(word(), ...children);
  return made;
};
const block = () => make('div', make('p', make('a'), make('span', make('b'))), make('a', make('i')));
const below = (top) => [...top.querySelectorAll('*')];
const edits = [
  (element) => element.append(word()),
  (element) => element.append(make('span')),
  (element) => element.firstChild?.nodeType === 3 && (element.firstChild.data = word()),
  (element) => element.firstChild?.nodeType === 3 && element.firstChild.remove(),
  (element) => !element.firstElementChild && (element.textContent = word()),
  (element) => element.toggleAttribute('href'),
  (element) => element.firstChild?.nodeType === 3 && element.after(element.firstChild),
];
function reset() {
  aside = [];
  main.replaceChildren(block(), block(), block(), block());
}
function edit() {
  for (const top of [main, main, ...aside]) pick(edits)(pick(below(top)));
  const moved = pick([...main.children]);
  if (random(3) === 0) moved.hidden = !moved.hidden;
  else if (aside.length) main.append(aside.pop());
  else aside.push(main.removeChild(moved));
}
const copy = () => main.replaceWith(main.cloneNode(true));
</script>"#;

fn without_refs(snapshot: &str) -> Vec<&str> {
    snapshot.lines().flat_map(|line| line.split(" [ref=").next()).collect()
}

#[tokio::test]
async fn an_edited_page_reads_like_a_fresh_copy_of_it() {
    let mut page = Page::of(EDITED).await;
    for round in 0..12 {
        page.js("reset()").await;
        let mut edited = page.whole().await;
        let unedited = edited.clone();
        for _ in 0..4 {
            page.js("void edit()").await;
            edited = page.whole().await;
        }
        page.js("copy()").await;
        assert_ne!(without_refs(&edited), without_refs(&unedited), "round {round}");
        assert_eq!(without_refs(&edited), without_refs(&page.whole().await), "round {round}");
    }
}

#[tokio::test]
async fn a_link_is_named_by_its_parts_as_they_are_now() {
    let style = "<style>:has(:checked) i { display: none }</style>";
    let mut page =
        Page::of(&format!("{style}<input type=checkbox id=box><p><a href=/>Pay <b id=sum>5</b> <i>now</i></a>")).await;
    has(page.whole().await, "link \"Pay 5 now\"");
    page.js("sum.firstChild.data = '50'").await;
    has(page.whole().await, "link \"Pay 50 now\"");
    // This hides a part without any mutation.
    page.js("box.checked = true").await;
    has(page.whole().await, "link \"Pay 50\"");
}
