//! How a field lies on the wire. proto2 and proto3 fix what an edition lets each field choose.

use prost_reflect::{EnumDescriptor, FieldDescriptor, Kind};

use super::file::FileLowering;
use crate::import::read::{Setting, Syntax};

/// The features that decide the bytes, each with its values.
const WIRE_FEATURES: [(&str, &[&str]); 4] = [
    ("features.enum_type", &["OPEN", "CLOSED"]),
    ("features.field_presence", &["EXPLICIT", "IMPLICIT", "LEGACY_REQUIRED"]),
    ("features.message_encoding", &["LENGTH_PREFIXED", "DELIMITED"]),
    ("features.repeated_field_encoding", &["PACKED", "EXPANDED"]),
];

/// Whether a field that is neither repeated nor in a oneof can be unset.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Presence {
    Implicit,
    Explicit,
    Required,
}

impl<'a> FileLowering<'a> {
    /// Whether `setting` is a feature that this module reads. A wrong value is reported.
    pub fn is_wire_feature(&mut self, setting: &Setting) -> bool {
        let Setting { name, value, path } = setting;
        let Some((_, values)) = WIRE_FEATURES.iter().find(|(feature, _)| feature == name) else {
            return false;
        };
        if self.file.syntax != Syntax::Editions {
            self.error(path, "only a file that names an `edition` can have features".into());
        } else if !values.contains(&value.as_str()) {
            self.error(path, format!("`{name}` must be {}, not `{value}`", values.join(" or ")));
        }
        true
    }

    /// The value of a feature for the declaration at `path`: its own, or else that of what holds it.
    fn feature(&self, path: &[i32], name: &str) -> Option<&'a str> {
        let mut owners = (0..=path.len()).rev().map(|length| &path[..length]);
        let setting = owners.find_map(|owner| self.file.options.get(owner, name))?;
        Some(&setting.value)
    }

    pub fn presence(&self, field: &FieldDescriptor) -> Presence {
        let stated = self.feature(field.path(), "features.field_presence");
        if field.is_required() || stated == Some("LEGACY_REQUIRED") {
            return Presence::Required;
        }
        let is_implicit = match self.file.syntax {
            Syntax::Proto2 => false,
            Syntax::Proto3 => !field.field_descriptor_proto().proto3_optional(),
            Syntax::Editions => stated == Some("IMPLICIT"),
        };
        // In an export, a message with no label is a plain struct.
        let is_message = matches!(field.kind(), Kind::Message(_)) && !self.is_export;
        if is_implicit && !is_message { Presence::Implicit } else { Presence::Explicit }
    }

    /// Whether a list of numbers is packed.
    pub fn is_packed(&mut self, field: &FieldDescriptor) -> bool {
        if let Some(setting) = self.file.options.get(field.path(), "packed") {
            if !matches!(setting.value.as_str(), "true" | "false") {
                self.error(&setting.path, "`packed` must be true or false".into());
            }
            return setting.value == "true";
        }
        match self.file.syntax {
            // Only a built-in file still has its options.
            Syntax::Proto2 => field.is_packed(),
            Syntax::Proto3 => true,
            Syntax::Editions => {
                self.feature(field.path(), "features.repeated_field_encoding") != Some("EXPANDED")
            }
        }
    }

    /// Whether a field's message stands between two tags, and not after its length.
    pub fn is_group(&self, field: &FieldDescriptor) -> bool {
        let is_message = matches!(field.kind(), Kind::Message(_)) && !field.is_map();
        let encoding = self.feature(field.path(), "features.message_encoding");
        field.is_group() || is_message && encoding == Some("DELIMITED")
    }

    pub fn is_closed(&self, enumeration: &EnumDescriptor) -> bool {
        self.file.syntax == Syntax::Proto2
            || self.feature(enumeration.path(), "features.enum_type") == Some("CLOSED")
    }
}
