//! `xmldef diff`.

use serde_json::{Value, json};
use xmldef_build::Finding;
use xmldef_build::descriptor::Descriptor;

use crate::failure::Failure;
use crate::print;

pub fn run(old: &Descriptor, new: &Descriptor, as_json: bool) -> Result<(), Failure> {
    if let (Some(before), Some(after)) = (&old.entities, &new.entities)
        && after.is_client_profile()
        && !before.is_client_profile()
    {
        return Err(Failure::input("NEW is a client profile and OLD is not; give the full one"));
    }
    let findings = xmldef_build::diff(old, new);
    let breaking = findings.iter().filter(|finding| finding.is_breaking()).count();
    let printed = print(if as_json {
        let findings = Vec::from_iter(findings.iter().map(to_json));
        format!("{:#}\n", json!({ "breaking": breaking > 0, "findings": findings }))
    } else {
        let mut lines = String::new();
        for finding in &findings {
            let severity = if finding.is_breaking() { "breaking" } else { "note" };
            lines += &format!("{severity}: {finding}\n");
        }
        if breaking == 0 {
            lines += "no change is breaking\n";
        }
        lines
    });
    // The status must tell of a breaking change even if nobody reads the list.
    match breaking {
        0 => printed,
        1 => Err(Failure::input("1 change is breaking")),
        count => Err(Failure::Input(format!("{count} changes are breaking"))),
    }
}

fn to_json(finding: &Finding) -> Value {
    let mut json = json!(finding);
    json["breaking"] = finding.is_breaking().into();
    json
}
