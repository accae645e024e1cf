//! Help that depends on the case, beyond the one example that `ui/` records.

use crate::support::Schema;

#[test]
fn a_bound_of_the_wrong_kind_points_to_the_right_one() {
    for (ty, rule, help) in [
        ("bytes", "max", "it is for numbers; did you mean `maxLength`?"),
        ("list[bool]", "min", "it is for numbers; did you mean `minItems`?"),
        ("map[bool,bool]", "maxLength", "it is for strings and bytes; did you mean `maxItems`?"),
        ("float", "minItems", "it is for lists and maps; did you mean `min`?"),
        ("bool", "min", "it is for numbers"),
    ] {
        let field = format!(r#"<field id="1" name="a" type="{ty}"><validate {rule}="1"/></field>"#);
        let schema = Schema::new(&[("game", &format!(r#"<struct name="A">{field}</struct>"#))]);
        let error = schema.load().unwrap_err().to_string();
        assert!(error.trim_end().ends_with(help), "{error}");
    }
}

#[test]
fn a_slip_or_a_habit_gets_help_of_its_own() {
    for (xml, help) in [
        (r#"<struct name="A"></strcut>"#, "did you mean `</struct>`?"),
        (
            r#"<struct name="A"><field id="1" name="a" type="Option<bool>"/></struct>"#,
            "`optional=\"true\"`",
        ),
    ] {
        let error = Schema::new(&[("game", xml)]).load().unwrap_err().to_string();
        assert!(error.contains(help), "{error}");
    }
}
