//! Past a limit the compiler refuses; below it, large schemas compile.

use std::collections::HashSet;

use crate::support::Schema;

fn module(declarations: impl Iterator<Item = String>) -> Schema {
    Schema::new(&[("game", &declarations.map(|line| line + "\n").collect::<String>())])
}

fn holder(number: usize, attributes: &str) -> String {
    format!(
        r#"<struct name="S{number}"><field id="1" name="next" type="S{}" {attributes}/></struct>"#,
        number + 1
    )
}

#[test]
fn a_file_over_16_mib_is_refused() {
    let schema = Schema::new(&[("game", "")]);
    std::fs::File::create(schema.path("game/main.xml")).unwrap().set_len((16 << 20) + 1).unwrap();
    assert!(
        matches!(&schema.errors()[..], [only] if only.ends_with("it is over the limit of 16 MiB"))
    );
}

#[test]
fn deep_nesting_is_refused() {
    assert_eq!(
        module(std::iter::once("<a>".repeat(100_000))).errors(),
        ["elements nest deeper than the limit of 32"]
    );

    let list = |depth| {
        format!(r#"<alias name="A" type="{}bool{}"/>"#, "list[".repeat(depth), "]".repeat(depth))
    };
    assert_eq!(module([list(15)].into_iter()).descriptor().types.len(), 1);
    assert!(
        module([list(100_000)].into_iter())
            .load()
            .unwrap_err()
            .to_string()
            .contains("the limit of 16")
    );

    let aliases =
        (0..5000).map(|number| format!(r#"<alias name="S{number}" type="S{}"/>"#, number + 1));
    let errors = module(aliases.chain([r#"<struct name="S5000"/>"#.into()])).errors();
    assert_eq!(errors, ["containers and aliases nest deeper than the limit of 16"]);

    let chain = |len| {
        module(
            (1..len)
                .map(|number| holder(number, ""))
                .chain([format!(r#"<struct name="S{len}"/>"#)]),
        )
    };
    assert_eq!(chain(32).descriptor().types.len(), 32);
    assert_eq!(chain(5000).errors(), ["plain struct fields nest deeper than the limit of 32"]);
}

#[test]
fn a_module_of_over_999_types_compiles_with_unique_ids() {
    let many: String = (0..2500).map(|number| holder(number, r#"optional="true""#)).collect();
    let schema = Schema::new(&[
        ("large", &(many + r#"<struct name="S2500"/>"#)),
        ("small", r#"<struct name="A"/>"#),
    ]);
    let types = schema.descriptor().types;
    assert_eq!(types.iter().map(|ty| ty.type_id).collect::<HashSet<_>>().len(), 2502);
    assert_eq!(types.iter().find(|ty| ty.full_name == "small.A").unwrap().type_id, 2001);
}

#[test]
fn errors_past_500_are_counted() {
    let errors =
        module((0..600).map(|number| format!(r#"<alias name="A{number}" type="Missing"/>"#)))
            .errors();
    assert_eq!((errors.len(), &*errors[500]), (501, "100 more errors are not shown"));
}
