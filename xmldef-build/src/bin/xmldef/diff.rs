//! `xmldef diff`.

use serde_json::{Value, json};
use xmldef_build::{Finding, client_profile};

use crate::failure::Failure;
use crate::input::Schema;
use crate::print;

const CLIENTS_ONLY: &str = "only what clients see is compared: a client profile cannot show stored \
    data, server-only parts or who has access";

pub fn run(old: &Schema, new: &Schema, as_json: bool) -> Result<(), Failure> {
    // The rules start from what OLD has. So a full NEW adds nothing but what it retires and renames,
    // while a full OLD would seem to have lost all that clients do not see.
    let findings = if new.is_client_profile && !old.is_client_profile {
        xmldef_build::diff(&client_profile(&old.descriptor), &new.descriptor)
    } else {
        xmldef_build::diff(&old.descriptor, &new.descriptor)
    };
    let is_partial = old.is_client_profile || new.is_client_profile;
    let breaking = findings.iter().filter(|finding| finding.is_breaking()).count();
    let output = if as_json {
        let findings = Vec::from_iter(findings.iter().map(to_json));
        let mut report = json!({ "breaking": breaking > 0, "findings": findings });
        if is_partial {
            report["note"] = CLIENTS_ONLY.into();
        }
        format!("{report:#}\n")
    } else {
        let mut lines = String::new();
        for finding in &findings {
            let severity = if finding.is_breaking() { "breaking" } else { "note" };
            lines += &format!("{severity}: {finding}\n");
        }
        if is_partial {
            lines += &format!("{CLIENTS_ONLY}\n");
        }
        if breaking == 0 {
            lines += "no change is breaking\n";
        }
        lines
    };
    let printed = print(output);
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
