//! Past a limit the compiler refuses; below it, large schemas compile.

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use xmldef_build::{Generator, UnityGenerator, diff};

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

#[test]
fn an_error_deep_in_a_long_line_has_its_true_column() {
    let filler: String =
        (0..300).map(|number| format!(r#"<struct doc="é" name="S{number}"/>"#)).collect();
    let line = format!(r#"{filler}<struct name="S0"/>"#);
    let error = module([line].into_iter()).load().unwrap_err();
    let [duplicate] = error.diagnostics() else { panic!("{error}") };
    let column = r#"<protocol><struct name=""#.len() + filler.chars().count() + 1;
    assert_eq!(duplicate.location().unwrap().column, column);
    let text = duplicate.to_string();
    assert!(text.contains(&format!("main.xml:1:{column}\n")), "{text}");
    assert!(text.contains("first declared here") && text.len() < 1500, "{text}");
    assert_eq!(text.matches(":::").count(), 1, "{text}");
}

#[test]
fn a_module_does_not_list_every_module_of_types_as_a_dependency() {
    let types = r#"<struct name="T"/>"#;
    let route = r#"<message id="1" name="A.a" direction="c2s" request="third.T"/>"#;
    let schema =
        Schema::new(&[("first", types), ("second", types), ("third", types), ("game", route)]);
    assert_eq!(schema.descriptor().modules[3].dependencies, [1, 3]);
}

/// One of these would have 2³¹ fields, so whatever walks it and remembers nothing never ends.
#[test]
fn structs_that_each_hold_the_next_twice_are_generated() {
    let doubling = (1..32).map(|number| {
        let field = |id| format!(r#"<field id="{id}" name="f{id}" type="S{}"/>"#, number + 1);
        format!(r#"<struct name="S{number}" expose="client">{}{}</struct>"#, field(1), field(2))
    });
    let descriptor = module(doubling.chain([r#"<struct name="S32"/>"#.into()])).descriptor();
    let (done, wait) = mpsc::channel();
    thread::spawn(move || {
        for (_, generator) in super::generators() {
            generator.generate(&descriptor);
        }
        done.send(UnityGenerator::default().generate(&descriptor).files)
    });
    let files = wait.recv_timeout(Duration::from_secs(120)).expect("a generator does not end");
    let outermost = files.iter().find(|file| file.path.ends_with("/S1.cs")).unwrap();
    assert!(String::from_utf8_lossy(&outermost.contents).contains("Take<S1>(268435480)"));
}

/// Memory is counted and not time, so a busy machine changes nothing. The `compiler` benchmark has more shapes.
#[test]
fn the_work_for_oneofs_grows_with_their_size() {
    let field = |id| format!(r#"<field id="{id}" name="f{id}" type="string"/>"#);
    let bytes_allocated = |count: usize| {
        let narrow: String =
            (1..=count).map(|id| format!(r#"<oneof name="o{id}">{}</oneof>"#, field(id))).collect();
        let wide: String = (count + 1..=2 * count).map(field).collect();
        let body = format!(
            r#"<struct name="S" expose="client">{narrow}<oneof name="wide">{wide}</oneof></struct>"#
        );
        let descriptor = module([body].into_iter()).descriptor();
        let mut totals =
            vec![("diff", allocation_counter::measure(|| _ = diff(&descriptor, &descriptor)))];
        for (name, generator) in super::generators() {
            totals
                .push((name, allocation_counter::measure(|| _ = generator.generate(&descriptor))));
        }
        totals
    };
    for ((name, small), (_, large)) in bytes_allocated(25).into_iter().zip(bytes_allocated(100)) {
        assert!(large.bytes_total < 6 * small.bytes_total, "{name}: {small:?}, then {large:?}");
    }
}
