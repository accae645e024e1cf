//! The leads as a bar chart, which reads on a light page and on a dark one.

use crate::measure::{Row, Workload};

const COLOURS: [&str; 4] = ["#4477aa", "#66ccee", "#228833", "#ccbb44"];
const BAR: f64 = 17.0;
const GROUP: f64 = 84.0;
const LEFT: f64 = 34.0;
const FLOOR: f64 = 250.0;
const HEIGHT: f64 = 180.0;

pub fn svg(workloads: &[Workload]) -> String {
    let rows = Vec::from_iter(workloads.iter().flat_map(|workload| &workload.random));
    let top = rows.iter().copied().map(Row::lead).fold(1.0, f64::max);
    let level = |lead: f64| FLOOR - lead / top * HEIGHT;
    let width = LEFT + GROUP * (rows.len() / 4) as f64;
    let text = |x: f64, y: f64, anchor: &str, text: &str| {
        format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}'>{text}</text>\n")
    };
    let bar = |x: f64, y: f64, size: [f64; 2], case: usize| {
        format!(
            "<rect x='{x:.0}' y='{y:.1}' width='{}' height='{:.1}' fill='{}'/>\n",
            size[0], size[1], COLOURS[case]
        )
    };
    let mut body = text(
        LEFT,
        18.0,
        "start",
        "Speed as a multiple of the fastest of prost, buffa, quick-protobuf and protocrap",
    );
    for (number, row) in rows.iter().enumerate() {
        let case = number % 4;
        let y = level(row.lead());
        let x = LEFT + GROUP * (number / 4) as f64 + (BAR + 2.0) * case as f64;
        body += &(bar(x, y, [BAR, FLOOR - y], case)
            + &text(x + BAR / 2.0, y - 4.0, "middle", &format!("{:.1}", row.lead())));
        if case == 2 {
            body += &text(x, FLOOR + 16.0, "middle", workloads[number / 4].name);
        }
        if number < 4 {
            let x = LEFT + 80.0 * case as f64;
            body +=
                &(bar(x, 30.0, [10.0; 2], case) + &text(x + 14.0, 39.0, "start", row.case.name()));
        }
    }
    body += &format!(
        "<path d='M{} {:.1}H{width}' stroke='#888' stroke-dasharray='4'/>\n",
        LEFT - 6.0,
        level(1.0)
    );
    body += &text(LEFT - 9.0, level(1.0) + 4.0, "end", "1×");
    let attributes =
        format!("width='{width}' height='275' font-family='sans-serif' font-size='11' fill='#777'");
    format!("<svg xmlns='http://www.w3.org/2000/svg' {attributes}>\n{body}</svg>\n")
}
