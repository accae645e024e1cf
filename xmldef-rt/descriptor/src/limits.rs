//! What a schema may contain, as both the compiler and the loader check it.

use std::ops::RangeInclusive;

/// The field ids that fit a tag.
pub const FIELD_IDS: RangeInclusive<u32> = 1..=(1 << 29) - 1;

/// The field ids that Protocol Buffers keeps for itself.
pub const PROTOBUF_FIELD_IDS: RangeInclusive<u32> = 19_000..=19_999;

/// The most containers and aliases between a field and its innermost type.
pub const MAX_TYPE_DEPTH: usize = 16;

/// The most structs that hold one another by value.
pub const MAX_STRUCT_DEPTH: usize = 32;

/// The largest descriptor as JSON, which is far wordier than its XML.
pub const MAX_DESCRIPTOR_BYTES: u64 = 512 << 20;

/// The longest name.
pub const MAX_NAME_LEN: usize = 128;

/// Whether `name` stays an identifier in every language, however it is recased.
pub fn is_identifier(name: &str) -> bool {
    name.len() <= MAX_NAME_LEN
        && name.trim_start_matches('_').starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether `name` is identifiers joined by dots.
pub fn is_dotted_name(name: &str) -> bool {
    name.len() <= MAX_NAME_LEN && name.split('.').all(is_identifier)
}

/// Whether `id` can name a package, and so a folder on any system.
pub fn is_package_id(id: &str) -> bool {
    id.split(['.', '-']).all(|part| !part.is_empty()) && is_identifier(&id.replace(['.', '-'], "_"))
}
