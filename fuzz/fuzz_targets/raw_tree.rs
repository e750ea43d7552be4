//! Whatever a page sends, every view of it can be made.
#![no_main]

use tabhand_snapshot::*;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(nodes) = serde_json::from_slice::<RawNodes>(data) else { return };
    let (root, header, budget) = (nodes.nest(1), Header::default(), MIN_BUDGET + data.len() % 200);
    let format = [Format::Tree, Format::Interactive, Format::Indexed, Format::Json][data.len() % 4];
    text_pages(&markdown(&root, None), budget);
    let tree = prune(root);
    assert!(estimate_tokens(&fold(&tree, &header, format, budget, &mut |_, _| 1).text) <= budget);
    _ = find(&tree, "a b", None, budget, &mut |_, _| 1);
    let below = tree.clone().region(Place::Below);
    diff(&below, &tree, Focus::Matters, budget, &mut |_, _| 1);
    Pages::new(tree, format, budget).page(&header, 0, |line| line.to_string(), &mut |_, _| 1);
});
