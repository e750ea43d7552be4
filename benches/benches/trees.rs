//! Pruning, folding, diffing and rendering on trees of three sizes. Equal throughput means linear growth.
#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use serde_json::{Value, json};
use tabhand_snapshot::{Flags, Focus, Format, Header, Node, Pages, RawNodes, diff, fold, prune};

const BELOW: u32 = 1 << 22;

/// Sections of 20 nodes: a heading, a sentence with a link, a short list and two table rows. `edit` changes one text.
fn page(nodes: u32, edit: &str) -> Node {
    let section = |number: u32| {
        let (place, id) = (if number < 4 { 0 } else { BELOW }, number * 10 + 1);
        let (control, edit) = (place | Flags::ACTS, if number == 2 { edit } else { "" });
        let row = |id: u32| {
            let cell = json!([2, "cell", "", place]);
            [
                json!([1, "row", "", place]),
                cell.clone(),
                json!([3, "text", format!("Order {id}"), place]),
                cell,
                json!([3, "button", "Edit", control, id]),
            ]
        };
        let start = [
            json!([0, "heading", format!("Section {number}"), place, id, {"level": 2}]),
            json!([1, "text", format!("Section {number}"), place]),
            json!([0, "text", format!("A sentence of ordinary length that leads up to{edit}"), place]),
            json!([0, "link", "a link", control, id + 1]),
            json!([0, "list", "", place]),
            json!([1, "listitem", "", place]),
            json!([2, "link", "First entry", control, id + 2]),
            json!([1, "listitem", "", place]),
            json!([2, "link", "Second entry", control, id + 3]),
            json!([0, "table", "", place, id + 4]),
        ];
        start.into_iter().chain(row(id + 5)).chain(row(id + 6))
    };
    let raw = (0..nodes / 20).flat_map(section).collect::<Value>().to_string();
    serde_json::from_str::<RawNodes>(&raw).expect("a raw tree").nest(1)
}

fn trees(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("trees");
    group
        .sample_size(20)
        .warm_up_time(std::time::Duration::from_millis(500))
        .measurement_time(std::time::Duration::from_secs(2));
    for nodes in [1_000, 10_000, 100_000] {
        let (root, header) = (page(nodes, ""), Header::default());
        let (tree, changed) = (prune(root.clone()), prune(page(nodes, " something new")));
        let pages = Pages::new(tree.clone(), Format::Tree, usize::MAX);
        group.throughput(Throughput::Elements(nodes.into()));
        group.bench_function(BenchmarkId::new("prune", nodes), |bench| {
            bench.iter_batched(|| root.clone(), prune, BatchSize::LargeInput)
        });
        group.bench_function(BenchmarkId::new("fold", nodes), |bench| {
            bench.iter(|| fold(&tree, &header, Format::Tree, 2000, &mut |_, _| 1))
        });
        group.bench_function(BenchmarkId::new("diff", nodes), |bench| {
            bench.iter(|| diff(&tree, &changed, Focus::Ignored, 2000, &mut |_, _| 1))
        });
        group.bench_function(BenchmarkId::new("render", nodes), |bench| {
            bench.iter(|| pages.page(&header, 0, |_| String::new(), &mut |_, _| 1))
        });
    }
}

criterion_group!(benches, trees);
criterion_main!(benches);
