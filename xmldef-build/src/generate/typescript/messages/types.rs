//! A module's file in `messages`: each type, and its functions or items under the same name.

use xmldef_descriptor::Type;
use xmldef_descriptor::resolved::{Alias, Declaration, Enum, Member, Oneof, Struct, ValueType};

use crate::generate::typescript::code::Code;
use crate::generate::typescript::file::File;
use crate::generate::typescript::names::{self, Scope};
use crate::generate::typescript::schema::Module;

pub(super) fn module(file: &File<'_>, module: &Module<'_>) -> Code {
    let mut code = Code::default();
    for declaration in &module.declarations {
        code.gap();
        code.doc(declaration.ty().doc.as_deref(), false);
        match declaration {
            Declaration::Struct(body) => {
                interface(file, body, &mut code);
                export_functions(file, body.ty, body.ty, &mut code);
            }
            Declaration::Enum(items) => enumeration(file, items, &mut code),
            Declaration::Alias(declared) => alias(file, declared, &mut code),
        }
    }
    code
}

fn interface(file: &File<'_>, body: &Struct<'_>, code: &mut Code) {
    let ty = body.ty;
    code.line(format!("export interface {} {{", file.schema.name(ty)));
    for member in body.members() {
        match member {
            Member::Field(field) => {
                let key = file.schema.key(ty, field);
                let mark = if field.is_optional() { optional_mark(key) } else { "" };
                code.doc(field.doc, field.is_deprecated);
                code.line(format!("{key}{mark}: {};", file.spell_field(field)));
            }
            Member::Oneof(oneof) => union(file, body, oneof, code),
        }
    }
    if body.definition.keep_unknown {
        code.line("/** The fields that this schema does not know, as they were received. */");
        code.line("$unknown?: Uint8Array | undefined;");
    } else if body.fields.is_empty() {
        code.line("[key: string]: never;");
    }
    code.line("}");
}

/// To the compiler, an object that leaves out an inherited key has a function there.
fn optional_mark(key: &str) -> &'static str {
    if names::is_inherited(key) { "" } else { "?" }
}

fn union(file: &File<'_>, body: &Struct<'_>, oneof: &Oneof<'_>, code: &mut Code) {
    let key = file.schema.oneof_key(body.ty, oneof);
    code.doc(oneof.doc, false);
    code.line(format!("{key}{}: (", optional_mark(key)));
    for field in body.fields_of(oneof) {
        let case = file.schema.key(body.ty, field);
        code.doc(field.doc, field.is_deprecated);
        code.line(format!("| {{ case: \"{case}\"; value: {} }}", file.spell(&field.value_type)));
    }
    code.line("| undefined");
    code.line(");");
}

/// Exports the functions of the struct `target` under the name of `ty`.
fn export_functions(file: &File<'_>, ty: &Type, target: &Type, code: &mut Code) {
    let name = file.schema.name(ty);
    code.line(format!("export * as {name} from \"./{}\";", file.schema.struct_file(target)));
}

fn enumeration(file: &File<'_>, items: &Enum<'_>, code: &mut Code) {
    let name = file.schema.name(items.ty);
    let mut scope = Scope::default();
    code.line(format!("export const {name} = {{"));
    for item in &items.definition.values {
        code.doc(item.doc.as_deref(), item.deprecated);
        code.line(format!("{}: {},", scope.claim(names::pascal(&item.name)), item.value));
    }
    code.line("} as const;");
    // A plain `number` would swallow the items, which editors then would not offer.
    let others = if items.definition.closed { "" } else { " | (number & {})" };
    code.gap();
    code.doc(items.ty.doc.as_deref(), false);
    code.line(format!("export type {name} = (typeof {name})[keyof typeof {name}]{others};"));
}

fn alias(file: &File<'_>, alias: &Alias<'_>, code: &mut Code) {
    let name = file.schema.name(alias.ty);
    let target = file.schema.model.value_type(alias.ty.type_id);
    code.line(format!("export type {name} = {};", file.spell(&target)));
    if let ValueType::Struct(ty) = target {
        export_functions(file, alias.ty, ty, code);
    } else if let ValueType::Enum(ty, _) = target {
        let items = file.items_of(ty);
        code.line(format!("export const {name}: typeof {items} = {items};"));
    }
}
