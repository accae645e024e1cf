//! What a bundler leaves out.

use std::fs;
use std::process::Command;

use super::{Project, tool};
use crate::outside::run;
use crate::support::{repository, write};

/// Texts that are in a bundle just if it has that part.
const OTHER_MESSAGE: &str = "base.Lists";
const OTHER_MODULE: &str = "shapes.Tree";
const JSON: &str = "invalidJson";
const VALIDATION: &str = "ValidationError";
const CLIENT: &str = "WebSocket";

fn esbuild(project: &Project, program: &str) -> String {
    write(&project.path("program.ts"), program);
    fs::read_to_string(project.bundle("program.ts", &["--minify"])).unwrap()
}

/// As Vite does it: esbuild strips the types, Rollup bundles, and esbuild minifies.
fn rollup(project: &Project, program: &str) -> String {
    write(&project.path("program.ts"), program);
    let config = r#"
        import { transform } from "esbuild";
        const through = (options) => async (code) => (await transform(code, options)).code;
        const types = { name: "types", transform: through({ loader: "ts" }) };
        const minify = { name: "minify", renderChunk: through({ minify: true, format: "esm" }) };
        export default { input: "program.ts", plugins: [types, minify] };"#;
    write(&project.path("rollup.config.mjs"), config);
    project.link_packages();
    run(tool("rollup").current_dir(project.path("")).args(["--config", "--silent"]))
}

#[track_caller]
fn assert_works_without(project: &Project, bundle: &str, parts: &[&str]) {
    for part in parts {
        assert!(!bundle.contains(part), "the bundle has {part}");
    }
    write(&project.path("bundle.mjs"), bundle);
    assert_eq!(run(Command::new("node").arg(project.path("bundle.mjs"))), "{ x: 1, y: 0 }\n");
}

#[test]
#[ignore = "needs Node, and the tools in XMLDEF_NODE_MODULES"]
fn a_bundle_has_only_what_its_program_uses() {
    let project = Project::new(&["features"]);
    let program = |import: &str, file: &str| {
        format!(
            r#"import {import} from "./generated/features/{file}";
            console.log(base.Point.decode(base.Point.encode(base.Point.create({{ x: 1 }}))));"#
        )
    };
    let everything = [OTHER_MESSAGE, OTHER_MODULE, JSON, VALIDATION, CLIENT];
    let whole = esbuild(&project, r#"export * from "./generated/features/index.ts";"#);
    for part in [OTHER_MESSAGE, OTHER_MODULE, JSON, VALIDATION] {
        assert!(whole.contains(part), "{part} marks nothing");
    }

    let by_index = program("{ base }", "index.ts");
    assert_works_without(&project, &rollup(&project, &by_index), &everything);
    assert_works_without(&project, &esbuild(&project, &by_index), &[OTHER_MODULE, CLIENT]);
    let by_module = esbuild(&project, &program("* as base", "messages/base.ts"));
    assert_works_without(&project, &by_module, &[OTHER_MESSAGE, OTHER_MODULE, CLIENT]);
    let by_struct = program("* as Point", "messages/base/Point.ts").replace("base.Point", "Point");
    assert_works_without(&project, &esbuild(&project, &by_struct), &everything);
    let by_codecs = esbuild(&project, &program("* as base", "codecs/base.ts"));
    assert_works_without(&project, &by_codecs, &everything);
}

#[test]
#[ignore = "needs gzip, Node, and the tools in XMLDEF_NODE_MODULES"]
fn the_codec_of_the_benchmarks_schema_is_under_6_kb_gzipped() {
    let project = Project::new(&[]);
    let manifest = repository().join("tests/bench/schema/manifest.xml");
    project.generate("bench", &xmldef_build::load(manifest).unwrap().descriptor);
    let program = |import: &str, file: &str| {
        let mut text = format!("import {import} from \"./generated/bench/{file}\";\n");
        for name in ["MoveRequest", "LoginReply", "Snapshot", "Inventory", "Path"] {
            let ty = format!("workloads.{name}");
            text += &format!("console.log({ty}.decode({ty}.encode({ty}.create())));\n");
        }
        text
    };
    let bundles = [
        esbuild(&project, &program("* as workloads", "codecs/workloads.ts")),
        rollup(&project, &program("{ workloads }", "index.ts")),
    ];
    for bundle in bundles {
        write(&project.path("bundle.js"), bundle);
        run(Command::new("gzip").args(["-9", "--force"]).arg(project.path("bundle.js")));
        let size = fs::metadata(project.path("bundle.js.gz")).unwrap().len();
        println!("{size} bytes");
        assert!(size < 6000, "{size}");
    }
}
