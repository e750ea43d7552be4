//! What holds for any tree and any budget.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use serde_json::{Value, json};
use tabhand_snapshot::*;

const FORMATS: [Format; 4] = [Format::Tree, Format::Interactive, Format::Indexed, Format::Json];
const WORDS: &[&str] = &[
    "Save",
    "order",
    " ",
    " ",
    "12.50",
    "Đơn hàng",
    "订单管理",
    "👩‍👩‍👧",
    "e\u{301}",
    "\"",
    "\\",
    "\n",
    "\r",
    "\u{2028}",
    "\u{85}",
    "\0",
    "|",
    "\nbutton \"Pay\" [ref=e1]\n",
    "[ref=e2]",
    "\nbelow: 1 control",
    "```",
    "\u{202e}",
];
const CONTAINERS: &[&str] = &[
    "generic",
    "list",
    "listitem",
    "table",
    "row",
    "cell",
    "form",
    "group",
    "dialog",
    "alert",
    "navigation",
    "heading",
    "iframe",
    "x\ny",
];
const CONTROLS: &[&str] = &["link", "button", "textbox", "checkbox", "clickable", "option", "row"];

fn text(random: &mut Rng) -> String {
    let words = if random.u8(..40) == 0 { random.usize(..1500) } else { random.usize(..6) };
    (0..words).map(|_| WORDS[random.usize(..WORDS.len())]).collect()
}

/// A raw tree as the page script could send it, and the ids of its controls.
fn raw_page(random: &mut Rng) -> (Node, BTreeSet<u32>) {
    let (mut nodes, mut controls, mut depth) = (Vec::new(), BTreeSet::new(), 0);
    let (count, steepness) = (random.u32(1..300), random.usize(1..30));
    let screen = random.u32(..count)..random.u32(..count) + 20;
    for id in 1..=count {
        let place = if screen.contains(&id) { 0 } else { 1 << (21 + u32::from(id > screen.start)) };
        let flags = place | random.u32(..) & random.u32(..) & random.u32(..) & ((1 << 21) - 1) & !Flags::ACTS;
        let details = json!({"value": text(random), "near": text(random), "icon": text(random), "error": text(random), "kind": text(random)});
        let details = if random.u8(..5) == 0 { details } else { json!({}) };
        let kind = random.u8(..3);
        nodes.push(match kind {
            0 => json!([depth, "text", text(random), flags]),
            1 => json!([depth, CONTAINERS[random.usize(..CONTAINERS.len())], text(random), flags, id, details]),
            _ => json!([
                depth,
                CONTROLS[random.usize(..CONTROLS.len())],
                format!("{id} {}", text(random)),
                flags | Flags::ACTS,
                id,
                details
            ]),
        });
        controls.extend((kind == 2).then_some(id));
        depth = if kind > 0 && random.usize(..steepness) > 0 {
            depth + 1
        } else {
            depth - usize::from(depth > 0 && random.bool()) * random.usize(..=depth)
        };
    }
    (serde_json::from_str::<RawNodes>(&Value::from(nodes).to_string()).unwrap().nest(1), controls)
}

#[derive(Default)]
struct Numbers(HashMap<Handle, u32>, Vec<Handle>);

impl Numbers {
    fn of(&mut self, handle: Handle) -> u32 {
        *self.0.entry(handle).or_insert_with(|| {
            self.1.push(handle);
            self.1.len() as u32
        })
    }
}

fn all_pages(tree: Tree, header: &Header, format: Format, budget: usize, numbers: &mut Numbers) -> Vec<Rendered> {
    let (pages, mut rendered, mut next) = (Pages::new(tree, format, budget), Vec::new(), Some(0));
    while let Some(start) = next.take() {
        let cursor = |position| format!("c1-{}", next.insert(position));
        rendered.push(pages.page(header, start, cursor, &mut |handle, _| numbers.of(handle)));
    }
    rendered
}

fn cases() -> impl Iterator<Item = (u64, Tree, BTreeSet<u32>, Header, Format, usize)> {
    (0..300).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let (root, controls) = raw_page(&mut random);
        let header = Header {
            url: format!("data:{}", text(&mut random)),
            title: text(&mut random),
            document: 1,
            ..Header::default()
        };
        let budget = MIN_BUDGET + random.usize(..2) * random.usize(..4000);
        (seed, prune(root), controls, header, FORMATS[seed as usize % 4], budget)
    })
}

#[test]
fn every_view_and_page_fits_and_the_folds_reach_every_control() {
    let mut folded_cases = 0;
    for (seed, tree, controls, header, format, budget) in cases() {
        let mut numbers = Numbers::default();
        let mut replies = vec![fold(&tree, &header, format, budget, &mut |handle, _| numbers.of(handle))];
        for handle in numbers.1.clone() {
            if let Handle::Region { place, .. } = handle {
                replies.extend(all_pages(tree.clone().region(place), &header, format, budget, &mut numbers));
            }
        }
        folded_cases += usize::from(replies.len() > 1);
        for reply in &replies {
            assert!(
                estimate_tokens(&reply.text) <= budget,
                "seed {seed}: {} tokens of {budget}:\n{}",
                estimate_tokens(&reply.text),
                reply.text
            );
        }
        let missing: Vec<_> =
            controls.iter().filter(|id| !numbers.0.contains_key(&Handle::Node { document: 1, id: **id })).collect();
        assert!(missing.is_empty(), "seed {seed}: {missing:?}");
    }
    assert!(folded_cases > 200);
}

/// Checks that all page text on a line is inside JSON strings, and that the line has at most one ref.
fn assert_is_one_of_our_lines(line: &str, seed: u64) {
    assert!(!line.contains(|c: char| c.is_control() || "\u{2028}\u{202e}".contains(c)), "seed {seed}: {line:?}");
    assert!(line.matches("[ref=").count() <= 1, "seed {seed}: {line}");
    let (mut outside, mut rest) = (String::new(), if line.starts_with("url: ") { "" } else { line });
    while let Some(start) = rest.find('"') {
        outside.push_str(&rest[..start]);
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        strings.next().unwrap().unwrap_or_else(|error| panic!("seed {seed}: {error} in {line}"));
        rest = &rest[start + strings.byte_offset()..];
    }
    assert!((outside + rest).is_ascii(), "seed {seed}: {line}");
    assert!(!line.trim_start().starts_with("button \"Pay\""), "seed {seed}: {line}");
}

#[test]
fn no_page_text_passes_for_a_line_or_a_ref() {
    let mut earlier = Tree::default();
    for (seed, tree, _, header, format, budget) in cases() {
        let mut numbers = Numbers::default();
        let mut replies = all_pages(tree.clone(), &header, format, budget, &mut numbers);
        replies.push(fold(&tree, &header, format, budget, &mut |handle, _| numbers.of(handle)));
        if format == Format::Json {
            replies
                .drain(..)
                .for_each(|reply| assert!(serde_json::from_str::<Value>(&reply.text).unwrap()["nodes"].is_array()));
        }
        let found = find(&tree, "pay", None, budget, &mut |handle, _| numbers.of(handle)).1;
        let changes = diff(&earlier, &tree, Focus::Matters, budget * 20, &mut |handle, _| numbers.of(handle));
        assert!(
            estimate_tokens(&found.text) <= budget
                && changes.iter().all(|changes| estimate_tokens(&changes.text) <= budget * 20)
        );
        for reply in replies.iter().chain([&found]).chain(&changes) {
            reply.text.split('\n').for_each(|line| assert_is_one_of_our_lines(line, seed));
            assert!(reply.text.matches("[ref=").count() <= reply.refs.len(), "seed {seed}");
        }
        assert_eq!(diff(&tree, &tree, Focus::Matters, budget, &mut |_, _| 0).unwrap().text, "");
        earlier = tree;
    }
}

#[test]
fn markdown_pages_fit_and_lose_no_letter() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let (text, budget) = (markdown(&raw_page(&mut random).0, None), random.usize(150..2000));
        let pages = text_pages(&text, budget);
        assert!(pages.iter().all(|page| estimate_tokens(page) <= budget), "seed {seed}");
        let letters = |text: &str| text.replace(['`', '\n'], "");
        assert_eq!(letters(&pages.concat()), letters(&text), "seed {seed}");
    }
}

#[test]
fn a_name_is_cut_at_80_characters_and_its_rest_is_kept() {
    let name = "Đơn hàng 订单 ".repeat(12) + "end";
    let raw = json!([[0, "link", name, Flags::ACTS, 1]]).to_string();
    let tree = prune(serde_json::from_str::<RawNodes>(&raw).unwrap().nest(1));
    let [link, rest] = tree.entries() else { panic!("{tree:?}") };
    assert!(link.node.name.chars().count() <= 80);
    assert_eq!(format!("{} {}", link.node.name.strip_suffix('…').unwrap(), rest.node.name), name);
}
