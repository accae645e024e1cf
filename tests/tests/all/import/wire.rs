//! An import has the bytes of its original.

use prost::Message;
use protox::prost_reflect::{DescriptorPool, DynamicMessage};
use xmldef_build::descriptor::index::{Shape, TypeIndex};
use xmldef_build::descriptor::resolved::Model;
use xmldef_build::descriptor::{Definition, Descriptor, Type};
use xmldef_build::{Generator, ProtoGenerator};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};

use super::{Protos, single};
use crate::support::random::Messages;
use crate::support::repository;

fn codec(descriptor: &Descriptor) -> XmldefBodyCodec {
    XmldefBodyCodec::new(&DescriptorRegistry::new(descriptor.clone()).unwrap())
}

/// Fields of every scalar type, each with `label` and `options`, whose ids start at `first`.
fn scalars(label: &str, options: &str, first: usize) -> String {
    let types = "int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool E";
    let field = |(id, ty)| format!("{label} {ty} f{id} = {id} {options};\n");
    (first..).zip(types.split(' ')).map(field).collect()
}

#[test]
fn protobuf_and_the_import_write_the_same_bytes() {
    // No maps, whose order protobuf leaves open.
    let shared = "enum E { A = 0; B = -1; } optional M inner = 100; repeated M many = 101;
                  oneof choice { string text = 102; M other = 103; bytes data = 104; }";
    let common = scalars("optional", "", 1) + &scalars("repeated", "", 20) + shared;
    let proto2 = scalars("repeated", "[packed = true]", 40)
        + "optional int32 hp = 60 [default = 5]; required sint64 id = 61;";
    let proto3 = scalars("repeated", "[packed = false]", 40) + &scalars("", "", 60);
    for (syntax, fields) in [("proto2", proto2), ("proto3", proto3)] {
        let protos = single(&format!("syntax = '{syntax}'; message M {{ {common} {fields} }}"));
        protos.import();
        let descriptor = protos.descriptor();
        let ours = codec(&descriptor).message_type("global.M").unwrap();
        let mut compiler = protox::Compiler::new([protos.0.path("")]).unwrap();
        // The compiler's own pool has not read `packed` yet.
        let files = compiler.open_file("main.proto").unwrap().file_descriptor_set();
        let pool = DescriptorPool::from_file_descriptor_set(files).unwrap();
        let theirs = pool.get_message_by_name("M").unwrap();

        let mut messages = Messages::new(&descriptor, "global.M", 1);
        for _ in 0..30 {
            let bytes = messages.valid();
            let written =
                DynamicMessage::decode(theirs.clone(), &bytes[..]).unwrap().encode_to_vec();
            assert_eq!(ours.decode(&written).unwrap().encode_to_vec(), written, "{syntax}");
            assert_eq!(ours.decode(&bytes).unwrap().encode_to_vec(), written, "{syntax}");
        }
    }
}

#[test]
fn groups_extensions_and_unknown_enum_numbers_pass_through() {
    let protos = single(
        "enum E { A = 1; }
         message M { optional E e = 1; optional group G = 2 { optional int32 a = 1; } extensions 3; }
         extend M { optional int32 extra = 3; }",
    );
    protos.import();
    let ty = codec(&protos.descriptor()).message_type("global.M").unwrap();
    let bytes = b"\x08\x07\x13\x08\x01\x14\x18\x05";
    assert_eq!(ty.decode(bytes).unwrap().encode_to_vec(), bytes);
}

/// Every schema of the tests and of the example.
fn all_schemas() -> Vec<Descriptor> {
    let mut folders = vec![repository().join("example-game/protocol")];
    for parent in ["tests/schemas", "tests/golden/schemas"] {
        folders.extend(
            repository().join(parent).read_dir().unwrap().map(|entry| entry.unwrap().path()),
        );
    }
    let mut schemas = Vec::new();
    for folder in folders {
        let roots = ["manifest.xml", "entities.xml"].map(|name| folder.join(name));
        let root = roots.iter().find(|root| root.exists()).unwrap();
        schemas.push(xmldef_build::load(root).unwrap().descriptor);
    }
    schemas
}

#[test]
fn importing_our_own_export_gives_the_same_wire() {
    for original in all_schemas() {
        let package = &original.package.id;
        let protos = Protos::new(&[]);
        let mut main = String::new();
        for file in ProtoGenerator::default().generate(&original).files {
            main += &format!("import '{}';", file.path);
            protos.0.write(&file.path, file.contents);
        }
        protos.0.write("main.proto", main);
        assert_eq!(protos.import(), [""; 0], "{package}");
        let imported = protos.descriptor();
        let prefix = package.replace(['.', '-'], "_") + "_";
        assert_eq!(routes(&imported, ""), routes(&original, &prefix), "{package}");

        let model = Model::new(&original);
        let before = codec(&original);
        let after = codec(&imported);
        for ty in original.types.iter().filter(|ty| matches!(ty.definition, Definition::Struct(_)))
        {
            let name = &ty.full_name;
            let old = before.message_type(name).unwrap();
            let exported = |name: String| after.message_type(&format!("{prefix}{name}"));
            let new = exported_names(&model, ty).into_iter().find_map(exported).expect(name);
            let empty = old.default_message().encode_to_vec();
            assert_eq!(new.default_message().encode_to_vec(), empty, "{name}");
            let mut messages = Messages::new(&original, name, 1);
            for _ in 0..4 {
                let bytes = old.decode(&messages.valid()).unwrap().encode_to_vec();
                let again = new.decode(&bytes).unwrap().encode_to_vec();
                assert_eq!(again, bytes, "{name}");
            }
        }
    }
}

/// The names that `ty` may have in an export, where the heirs of a `.def` share a method's struct.
fn exported_names(model: &Model<'_>, ty: &Type) -> Vec<String> {
    let mut names = vec![ty.full_name.clone()];
    if let Some(found) = model.method_struct(ty.type_id) {
        names.push(found.original.full_name.clone());
        if let Some(declarer) = &found.method.declared_in {
            let side = found.method.side.as_str();
            let suffix = if found.is_arguments() { "" } else { "_returns" };
            names.push(format!("entities.{declarer}_{side}_{}{suffix}", found.method.name));
        }
    }
    names
}

/// All that goes on the wire of each route. The names of types get `prefix`.
fn routes(descriptor: &Descriptor, prefix: &str) -> Vec<String> {
    let index = TypeIndex::new(&descriptor.types);
    let name = |id: Option<u32>| match index.named_shape(id?) {
        Shape::Struct(ty, _) | Shape::Enum(ty, _) => Some(format!("{prefix}{}", ty.full_name)),
        _ => unreachable!(),
    };
    let mut routes = Vec::new();
    for method in &descriptor.methods {
        let types = [
            Some(method.request_type_id),
            method.response_type_id,
            method.item_type_id,
            method.error_type_id,
        ];
        let guards = (method.direction, method.requires_auth, method.timeout_ms);
        routes.push(format!(
            "{} {} {guards:?} {:?}",
            method.route_id,
            method.full_name,
            types.map(name)
        ));
    }
    routes.sort();
    routes
}
