//! The figures as an SVG bar chart.

use std::fmt::Write;

use crate::MEASURES;

pub fn chart(names: [&str; 3], results: &[Vec<f64>]) -> String {
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 {}' font-family='sans-serif' font-size='13'>\n",
        20 + 66 * MEASURES.len()
    );
    svg.push_str("<rect width='100%' height='100%' fill='white'/>\n");
    for (row, measure) in MEASURES.iter().enumerate() {
        let most = results.iter().map(|figures| figures[row]).fold(0.0, f64::max);
        _ = writeln!(svg, "<text x='10' y='{}'>{measure}</text>", 46 + 66 * row);
        for (place, (name, colour)) in names.iter().zip(["#1a7f5a", "#8c959f", "#c4cad1"]).enumerate() {
            let (top, width) = (16 + 66 * row + 18 * place, (430.0 * results[place][row] / most).max(1.0));
            _ = writeln!(
                svg,
                "<rect x='180' y='{top}' width='{width:.0}' height='15' fill='{colour}'/><text x='{:.0}' y='{}'>{name}</text>",
                186.0 + width,
                top + 12
            );
        }
    }
    svg + "</svg>\n"
}
