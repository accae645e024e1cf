//! `xmldef ids`: the route table.

use serde_json::json;
use xmldef_build::descriptor::{Descriptor, Method};

fn by_route_id(descriptor: &Descriptor) -> Vec<&Method> {
    let mut methods: Vec<_> = descriptor.methods.iter().collect();
    methods.sort_by_key(|method| method.route_id);
    methods
}

pub fn table(descriptor: &Descriptor) -> String {
    let width =
        descriptor.methods.iter().map(|method| method.full_name.len()).max().unwrap_or(0).max(4);
    let row = |[hex, decimal, name, kind, direction]: [&str; 5]| {
        format!("{hex:<10}  {decimal:>10}  {name:<width$}  {kind:<6}  {direction}\n")
    };
    let rows = by_route_id(descriptor).into_iter().map(|method| {
        let (hex, decimal) = (format!("{:#06x}", method.route_id), method.route_id.to_string());
        row([&hex, &decimal, &method.full_name, method.kind.as_str(), method.direction.as_str()])
    });
    row(["route", "decimal", "name", "kind", "direction"]) + &rows.collect::<String>()
}

pub fn json(descriptor: &Descriptor) -> String {
    let routes = by_route_id(descriptor).into_iter().map(|method| {
        json!({ "route_id": method.route_id, "name": method.full_name, "kind": method.kind, "direction": method.direction })
    });
    format!("{:#}\n", json!({ "routes": routes.collect::<Vec<_>>() }))
}
