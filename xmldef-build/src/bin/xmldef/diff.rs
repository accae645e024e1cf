//! `xmldef diff`.

use serde_json::{Value, json};
use xmldef_build::Finding;
use xmldef_build::descriptor::Descriptor;

use crate::failure::Failure;
use crate::print;

pub fn run(old: &Descriptor, new: &Descriptor, as_json: bool) -> Result<(), Failure> {
    let is_client = |it: &Descriptor| it.entities.as_ref().map(|all| all.is_client_profile());
    if (is_client(old), is_client(new)) == (Some(false), Some(true)) {
        return Err(Failure::input("NEW is a client profile and OLD is not; give the full one"));
    }
    let findings = xmldef_build::diff(old, new);
    let breaking = findings.iter().filter(|finding| finding.is_breaking()).count();
    let printed = print(if as_json {
        let findings = Vec::from_iter(findings.iter().map(to_json));
        format!("{:#}\n", json!({ "breaking": breaking > 0, "findings": findings }))
    } else {
        let severity = |finding: &Finding| if finding.is_breaking() { "breaking" } else { "note" };
        let lines = findings.iter().map(|it| format!("{}: {it}\n", severity(it)));
        String::from_iter(lines) + if breaking == 0 { "no change is breaking\n" } else { "" }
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
