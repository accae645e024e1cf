//! Taking the options and extensions out of a parsed file.
//!
//! Few options mean anything here, and they are read by name. So the linker sees none, and an option
//! that is newer than its copy of `descriptor.proto` stops nothing.

use std::collections::HashMap;

use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    UninterpretedOption,
};

use super::respell::RESERVED_PREFIX;

/// The number of `uninterpreted_option` in every kind of options.
const UNINTERPRETED: i32 = 999;

/// One option, as it is written.
pub(crate) struct Setting {
    /// Such as `packed`, `features.enum_type` or `(validate.rules).string`.
    pub name: String,
    pub value: String,
    /// Where it stands in its file's descriptor.
    pub path: Vec<i32>,
}

/// A field of an `extend` block.
pub(crate) struct Extension {
    pub name: String,
    /// The message that it extends, as it is written.
    pub extendee: String,
    pub path: Vec<i32>,
}

/// What was taken out of one file. The numbers in a path are field numbers of `descriptor.proto`.
#[derive(Default)]
pub(crate) struct Options {
    /// By the path of the declaration that has them.
    settings: HashMap<Vec<i32>, Vec<Setting>>,
    pub extensions: Vec<Extension>,
}

impl Options {
    pub(super) fn take_from(file: &mut FileDescriptorProto) -> Self {
        let mut taken = Self::default();
        taken.add(&[], 8, file.options.take().map(|options| options.uninterpreted_option));
        taken.extensions(&[7], &mut file.extension);
        for (position, message) in (0..).zip(&mut file.message_type) {
            taken.message(&[4, position], message);
        }
        for (position, enumeration) in (0..).zip(&mut file.enum_type) {
            taken.enumeration(&[5, position], enumeration);
        }
        for (position, service) in (0..).zip(&mut file.service) {
            let options = service.options.take().map(|options| options.uninterpreted_option);
            taken.add(&[6, position], 3, options);
            for (inner, method) in (0..).zip(&mut service.method) {
                let options = method.options.take().map(|options| options.uninterpreted_option);
                taken.add(&[6, position, 2, inner], 4, options);
            }
        }
        taken
    }

    /// The options of the declaration at `path`.
    pub fn of(&self, path: &[i32]) -> &[Setting] {
        self.settings.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, path: &[i32], name: &str) -> Option<&Setting> {
        self.of(path).iter().find(|setting| setting.name == name)
    }

    pub fn is_on(&self, path: &[i32], name: &str) -> bool {
        self.get(path, name).is_some_and(|setting| setting.value == "true")
    }

    fn message(&mut self, path: &[i32], message: &mut DescriptorProto) {
        if let Some(options) = &mut message.options {
            self.add(path, 7, Some(std::mem::take(&mut options.uninterpreted_option)));
        }
        self.extensions(&[path, &[6]].concat(), &mut message.extension);
        for (position, field) in (0..).zip(&mut message.field) {
            let path = [path, &[2, position]].concat();
            self.add(&path, 8, field.options.take().map(|options| options.uninterpreted_option));
            // The linker refuses two fields with one JSON name, which protoc allows in proto2.
            if let Some(value) = field.json_name.replace(field.name().into())
                && !message.options.as_ref().is_some_and(|options| options.map_entry())
            {
                let setting =
                    Setting { name: "json_name".into(), value, path: [&path[..], &[10]].concat() };
                self.settings.entry(path).or_default().push(setting);
            }
        }
        for (position, oneof) in (0..).zip(&mut message.oneof_decl) {
            let options = oneof.options.take().map(|options| options.uninterpreted_option);
            self.add(&[path, &[8, position]].concat(), 2, options);
        }
        restore(&mut message.reserved_name);
        for (position, nested) in (0..).zip(&mut message.nested_type) {
            self.message(&[path, &[3, position]].concat(), nested);
        }
        for (position, enumeration) in (0..).zip(&mut message.enum_type) {
            self.enumeration(&[path, &[4, position]].concat(), enumeration);
        }
    }

    fn enumeration(&mut self, path: &[i32], enumeration: &mut EnumDescriptorProto) {
        if let Some(options) = &mut enumeration.options {
            self.add(path, 3, Some(std::mem::take(&mut options.uninterpreted_option)));
            options.allow_alias = Some(self.is_on(path, "allow_alias"));
        }
        restore(&mut enumeration.reserved_name);
        for (position, value) in (0..).zip(&mut enumeration.value) {
            let options = value.options.take().map(|options| options.uninterpreted_option);
            self.add(&[path, &[2, position]].concat(), 3, options);
        }
    }

    fn extensions(&mut self, list: &[i32], fields: &mut Vec<FieldDescriptorProto>) {
        for (position, field) in (0..).zip(fields.drain(..)) {
            self.extensions.push(Extension {
                name: field.name().into(),
                extendee: field.extendee().trim_start_matches('.').into(),
                path: [list, &[position]].concat(),
            });
        }
    }

    /// `number` is that of the field `options` in the descriptor at `owner`.
    fn add(&mut self, owner: &[i32], number: i32, options: Option<Vec<UninterpretedOption>>) {
        for (position, option) in (0..).zip(options.unwrap_or_default()) {
            let path = [owner, &[number, UNINTERPRETED, position]].concat();
            let settings = self.settings.entry(owner.into()).or_default();
            let name = name(&option);
            if name != "features" {
                settings.push(Setting { name, value: value(&option), path });
                continue;
            }
            // `features = { enum_type: OPEN }`, whose tokens the parser has joined with spaces.
            let words: Vec<_> = option.aggregate_value().split(' ').collect();
            for triple in words.windows(3).filter(|triple| triple[1] == ":") {
                let name = format!("features.{}", triple[0]);
                settings.push(Setting { name, value: triple[2].into(), path: path.clone() });
            }
        }
    }
}

/// Undoes the respelling of reserved names.
fn restore(names: &mut [String]) {
    for name in names {
        *name = name.strip_prefix(RESERVED_PREFIX).unwrap_or(name).into();
    }
}

fn name(option: &UninterpretedOption) -> String {
    let mut parts = Vec::new();
    for part in &option.name {
        let name = &part.name_part;
        parts.push(if part.is_extension { format!("({name})") } else { name.clone() });
    }
    parts.join(".")
}

fn value(option: &UninterpretedOption) -> String {
    if let Some(text) = &option.string_value {
        format!("{:?}", String::from_utf8_lossy(text))
    } else if let Some(fields) = &option.aggregate_value {
        format!("{{ {fields} }}")
    } else if let Some(number) = option.positive_int_value {
        number.to_string()
    } else if let Some(number) = option.negative_int_value {
        number.to_string()
    } else if let Some(number) = option.double_value {
        number.to_string()
    } else {
        option.identifier_value().into()
    }
}
