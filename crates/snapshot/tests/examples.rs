//! Small trees, and the text that each gives.

use serde_json::{Value, json};
use tabhand_snapshot::*;

const MARKS: [(&str, u32); 5] =
    [("checked", 1), ("modal", Flags::MODAL), ("joined", 1 << 16), ("label", 1 << 18), ("below", 1 << 22)];

/// A raw tree from lines like `  button|Save|#3 below|{"value": "a"}`. `#3` is a control's id, and `@3` a place's.
fn tree(lines: &str) -> Tree {
    let node = |line: &str| {
        let mut fields = line.trim_start().splitn(4, '|');
        let [role, name, marks, details] = [(); 4].map(|()| fields.next().unwrap_or_default());
        let (mut flags, mut id) = (0, 0);
        for mark in marks.split_whitespace() {
            match mark.strip_prefix(['#', '@']) {
                Some(number) => id = number.parse().unwrap(),
                None => flags |= MARKS.iter().find(|(word, _)| *word == mark).unwrap().1,
            }
            flags |= if mark.starts_with('#') { Flags::ACTS } else { 0 };
        }
        let depth = (line.len() - line.trim_start().len()) / 2;
        json!([depth, role, name, flags, id, serde_json::from_str::<Value>(details).ok()])
    };
    prune(serde_json::from_str::<RawNodes>(&lines.lines().map(node).collect::<Value>().to_string()).unwrap().nest(1))
}

fn number(handle: Handle, _: &Node) -> u32 {
    if let Handle::Node { id, .. } = handle { id } else { 99 }
}

fn without_header(rendered: Rendered) -> String {
    rendered.text.lines().skip(2).collect::<Vec<_>>().join("\n")
}

fn pruned(lines: &str) -> String {
    let pages = Pages::new(tree(lines), Format::Tree, usize::MAX);
    without_header(pages.page(&Header::default(), 0, |_| String::new(), &mut number))
}

fn folded(lines: &str) -> String {
    without_header(fold(&tree(lines), &Header::default(), Format::Tree, 2000, &mut number))
}

fn change(before: &str, after: &str) -> Option<String> {
    diff(&tree(before), &tree(after), Focus::Ignored, 2000, &mut number).map(|rendered| rendered.text)
}

fn many(numbers: std::ops::Range<u32>, line: impl Fn(u32) -> String) -> String {
    numbers.map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn wrappers_and_empty_containers_go() {
    assert_eq!(pruned("generic\n  list\n    listitem\n      link|Home|#1\nnavigation"), r#"link "Home" [ref=e1]"#);
}

#[test]
fn text_that_a_name_holds_goes() {
    assert_eq!(pruned("button|Save all|#1\n  text|Save\n  text|all"), r#"button "Save all" [ref=e1]"#);
    assert_eq!(pruned("text|Email:|label\ntextbox|Email|#1"), r#"textbox "Email" [ref=e1]"#);
}

#[test]
fn punctuation_goes_only_between_links() {
    assert_eq!(pruned("link|A|#1\ntext|,\nlink|B|#2"), "link \"A\" [ref=e1]\nlink \"B\" [ref=e2]");
    assert_eq!(pruned("text|,"), r#"text ",""#);
}

#[test]
fn a_row_is_one_line_above_its_controls() {
    let table = "table\n  row\n    cell\n      text|Ada\n    cell\n      text|12\n    cell\n      button|Edit|#1";
    assert_eq!(pruned(table), "table\n  row \"Ada | 12\"\n    button \"Edit\" [ref=e1]");
}

#[test]
fn a_page_that_fits_is_shown_whole() {
    assert_eq!(folded("text|Top\nbutton|Far|#1 below"), "text \"Top\"\nbutton \"Far\" [ref=e1]");
}

#[test]
fn what_was_not_walked_is_counted_and_outlined() {
    let page = "text|Top\ngap||below|{\"controls\": 7}\n  heading|Returns|@1 below|{\"level\": 2}";
    assert_eq!(
        folded(page),
        "text \"Top\"\nbelow: 7 controls, text [ref=e99]\n  heading \"Returns\" [level=2] [ref=e1]"
    );
}

#[test]
fn a_long_list_is_folded_at_the_edge_of_the_screen() {
    let items = many(1..21, |id| format!("  link|Item {id}|#{id} {}", if id > 1 { "below" } else { "" }));
    assert_eq!(
        folded(&format!("list||@50\n{items}")),
        "list (20 items, 1 shown) [ref=e50]\n  link \"Item 1\" [ref=e1]\nbelow: 19 controls [ref=e99]"
    );
}

#[test]
fn a_diff_marks_what_came_changed_and_went() {
    let text = change("link|Old|#1\ncheckbox|Gift|#2", "checkbox|Gift|#2 checked\nalert|Saved").unwrap();
    assert_eq!(text, "- link \"Old\"\n~ checkbox \"Gift\" [ref=e2] [checked]\n+ alert \"Saved\"");
}

#[test]
fn a_modal_hides_the_page_and_does_not_remove_it() {
    let text = change("link|Home|#1", "dialog|Sure?|@2 modal\n  button|Yes|#3").unwrap();
    assert_eq!(text, "+ dialog \"Sure?\" [modal]\n+   button \"Yes\" [ref=e3]");
}

#[test]
fn a_new_page_is_no_diff() {
    assert_eq!(change("text|Loading", &many(1..60, |id| format!("link|Item {id}|#{id}"))), None);
}

#[test]
fn a_table_in_a_new_order_is_no_diff() {
    let table = |names: &str| {
        names.chars().fold("table".to_owned(), |table, name| format!("{table}\n  row\n    cell\n      text|{name}"))
    };
    assert_eq!(change(&table("HABCD"), &table("HAXYCZ")), None);
    assert_eq!(change(&table("HA"), &table("HAXYZ")).unwrap(), "+ row \"X\"\n+ row \"Y\"\n+ row \"Z\"");
}

#[test]
fn a_diff_of_two_long_lists_in_opposite_orders_ends() {
    let list = |line: &dyn Fn(u32) -> u32| many(1..40_000, |id| format!("link|Item|#{}", line(id)));
    assert_eq!(change(&list(&|id| id), &list(&|id| 40_000 - id)), None);
}

#[test]
fn a_fold_of_text_alone_counts_no_controls() {
    assert_eq!(folded("text|Top\ngap||below|{\"controls\": 0, \"text\": true}"), "text \"Top\"\nbelow: text [ref=e99]");
}

#[test]
fn a_name_is_not_repeated_however_deep_its_control() {
    let groups = many(0..45, |depth| format!("{}group|G{depth}", "  ".repeat(depth as usize)));
    let text = pruned(&format!("{groups}\n{0}button|Go|#1\n{0}  text|Go\n{0}text|After", "  ".repeat(45)));
    assert!(text.ends_with(&format!("button \"Go\" [ref=e1]\n{}text \"After\"", "  ".repeat(40))), "{text}");
}

#[test]
fn a_small_scroll_tells_only_what_came_into_sight() {
    let page =
        |last: u32| tree(&many(1..30, |id| format!("link|Item {id}|#{id} {}", if id > last { "below" } else { "" })));
    let scroll = |to| scrolled_in(&page(9), &page(to), 2000, &mut number).map(|rendered| rendered.text);
    assert_eq!((scroll(10), scroll(20)), (Some("+ link \"Item 10\" [ref=e10]".into()), None));
}

#[test]
fn a_moved_line_says_where_it_went() {
    let board = |first: &str, second: &str| {
        format!("heading|Waiting\nbutton|Kettle|#1{first}\nheading|Mended\nbutton|Lamp|#3\nbutton|Radio|#4{second}")
    };
    let told = |id| format!("+ button \"Toaster\" [ref=e{id}] (now after button \"Radio\", under heading \"Mended\")");
    let before = board("\nbutton|Toaster|#2", "");
    assert_eq!(change(&before, &board("", "\nbutton|Toaster|#2")), Some(told(2)));
    assert_eq!(change(&before, &board("", "\nbutton|Toaster|#9")), Some(told(9)));
    assert_eq!(change(&before, &board("\nbutton|Toaster|#9", "")).unwrap(), "+ button \"Toaster\" [ref=e9]");
}

#[test]
fn a_moved_text_is_told_once() {
    let moved = change("text|Mix\ntext|Rest\ntext|Bake", "text|Rest\ntext|Bake\ntext|Mix");
    assert_eq!(moved.unwrap(), r#"+ text "Mix" (now after text "Bake")"#);
}

#[test]
fn a_new_dialog_is_told_whole_though_the_page_had_like_lines() {
    let dialog =
        "dialog|Link|@9 modal\n  button|Close|#3\n  search\n    textbox|Page|#4\n    text|Hint\n  link|Home|#5";
    assert_eq!(
        change("search\n  textbox|Site|#1\n  text|Hint", dialog).unwrap(),
        "+ dialog \"Link\" [modal]\n+   button \"Close\" [ref=e3]\n+   search\n+     textbox \"Page\" [ref=e4]\n\
         +     text \"Hint\"\n+   link \"Home\" [ref=e5]"
    );
}

#[test]
fn a_long_value_is_shown_from_its_change() {
    let field = |end: &str| format!("textbox|Notes|#1|{{\"value\": \"{}{end}\"}}", "word ".repeat(300));
    let told = change(&field("Monday"), &field("Friday")).unwrap();
    assert!(told.contains("= \"…word") && told.ends_with("word Friday\""), "{told}");
}

#[test]
fn a_line_that_a_scroll_brings_into_sight_is_news() {
    let before = "link|Here|#1\nlink|Far|#2 below";
    assert_eq!(change(before, "link|Here|#1 below\nlink|Far|#2").unwrap(), "+ link \"Far\" [ref=e2]");
    assert_eq!(change(before, "link|Here|#1\nlink|Far|#2").unwrap(), "");
}

#[test]
fn text_outranks_a_run_of_nameless_controls() {
    let view = folded(&format!("{}\ntext|Choose a seat", many(1..400, |id| format!("clickable||#{id}"))));
    assert!(view.ends_with("[ref=e3]\ntext \"Choose a seat\"\nmore on screen: 396 controls [ref=e99]"), "{view}");
}
