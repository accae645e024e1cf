//! What the resolved model decides.

use xmldef_build::descriptor::ScalarKind;
use xmldef_build::descriptor::resolved::{Constant, Field, InitialValue, Model, Packing, Presence};
use xmldef_build::descriptor::resolved::{Reply, RouteError, Struct, ValueType, WireType};

use crate::support::test_schema;

fn structure<'a>(model: &'a Model<'a>, full_name: &str) -> &'a Struct<'a> {
    model.structs().find(|body| body.ty.full_name == full_name).unwrap()
}

fn field<'a>(model: &'a Model<'a>, path: &str) -> &'a Field<'a> {
    let (owner, name) = path.rsplit_once('.').unwrap();
    structure(model, owner).fields.iter().find(|field| field.name == name).unwrap()
}

fn packed_list(kind: ScalarKind) -> ValueType<'static> {
    ValueType::List { item: ValueType::Scalar(kind).into(), packing: Packing::Packed }
}

#[test]
fn a_container_is_wrapped_wherever_it_must_be_one_value() {
    let descriptor = test_schema("features");
    let model = Model::new(&descriptor);
    let ids = packed_list(ScalarKind::UInt64);
    assert_eq!(field(&model, "rules.Needs.ids").value_type, ids);
    for path in ["shapes.Optionals.ids", "shapes.Event.party"] {
        assert_eq!(field(&model, path).value_type, ValueType::Wrapped(ids.clone().into()));
    }
    let row = ValueType::Wrapped(packed_list(ScalarKind::SInt32).into());
    let grid = ValueType::List { item: row.into(), packing: Packing::Repeated };
    assert_eq!(field(&model, "shapes.Containers.grid").value_type, grid);
    assert_eq!(ids.wire_type(), WireType::Delimited);
}

#[test]
fn presence_oneofs_and_recursion() {
    let descriptor = test_schema("features");
    let model = Model::new(&descriptor);
    for (path, presence, is_recursive) in [
        ("shapes.Event.time", Presence::Implicit, false),
        ("shapes.Everything.tree", Presence::Always, false),
        ("rules.Hero.level", Presence::Default(Constant::Integer(1)), false),
        ("shapes.Optionals.point", Presence::Optional, false),
        ("shapes.Tree.next", Presence::Optional, true),
        ("shapes.Tree.children", Presence::Implicit, false),
        ("shapes.Event.cause", Presence::Oneof(0), true),
        ("shapes.Event.color", Presence::Oneof(1), false),
    ] {
        assert_eq!(field(&model, path).presence, presence, "{path}");
        assert_eq!(field(&model, path).is_recursive, is_recursive, "{path}");
    }
    let event = structure(&model, "shapes.Event");
    let members: Vec<_> = event.members().iter().map(|member| member.name()).collect();
    assert_eq!(members, ["kind", "time", "mark"]);
    assert!(structure(&model, "rules.Guild").has_rules && !event.has_rules);
}

#[test]
fn a_route_has_its_bodies_with_aliases_followed() {
    let descriptor = test_schema("features");
    let model = Model::new(&descriptor);
    let [echo, notify, watch, _] = model.routes() else { panic!("there are four routes") };
    assert_eq!(notify.request.full_name, "base.Point");
    assert!(matches!(watch.reply, Reply::Items(item) if item.full_name == "shapes.Event"));
    let Some(RouteError::Enum(rank)) = &echo.error else { panic!("its error is an enum") };
    assert!(
        matches!(rank.as_field().presence, Presence::Default(Constant::Item(item)) if item.name == "Bronze")
    );
}

#[test]
fn properties_have_typed_initial_values_and_nullable_items() {
    let descriptor = test_schema("keep");
    let model = Model::new(&descriptor);
    let guard = descriptor.entities.as_ref().unwrap().find("Guard").unwrap();
    let property = |name| {
        model
            .property(guard.properties.iter().find(|property| property.field.name == name).unwrap())
    };
    let post = [1.0, 2.0, 3.0].map(|part| Some(InitialValue::Constant(Constant::Float(part))));
    assert_eq!(model.initial_value(&property("post")), Some(InitialValue::Struct(post.into())));
    assert_eq!(model.initial_value(&property("hand")), None);
    assert_eq!(property("hand").presence, Presence::Optional);
    assert!(
        matches!(property("rack").value_type.innermost(), ValueType::Nullable { held, .. } if held.name() == "WEAPON")
    );
}
