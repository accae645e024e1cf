//! [`include_xmldef!`]: typed Rust from an XML protocol.

use proc_macro::{Span, TokenStream};

/// Expands to a Rust module for each module of a schema, and to `routes`.
///
/// The path is relative to the crate's root or, if nothing is there, to the
/// calling file. Call `xmldef_build::compile` on it from `build.rs` too: only a
/// build script can notice a file added to a module, or show a warning.
///
/// ```
/// mod protocol {
///     xmldef_macros::include_xmldef!(
///         "../xmldef-rt/doc-schema/manifest.xml",
///         serde,
///         derive(Eq, Hash) for "chat.Say",
///     );
/// }
/// use protocol::chat::{Channel, Say};
///
/// let say = Say { text: "hi".into(), channel: Channel::Guild };
/// assert_eq!(serde_json::to_string(&say)?, r#"{"text":"hi","channel":"Guild"}"#);
/// assert_eq!(protocol::routes::CHAT_SAY, 0x3001);
/// # Ok::<(), serde_json::Error>(())
/// ```
///
/// # Options
///
/// | Option | Effect |
/// |---|---|
/// | `serde` | `Serialize` and `Deserialize`, if xmldef-rt has its feature `serde` |
/// | `views` | A module `views`, of types that borrow their bytes |
/// | `derive(Eq, Hash)` | More derives, on structs, enums and oneofs |
/// | `attribute(#[non_exhaustive])` | More attributes, on the same |
/// | `map("common.Vector3" => glam::Vec3)` | Fields hold your type, converted through `From` both ways |
/// | `runtime = my_engine::xmldef_rt` | Where xmldef-rt is, if not at `::xmldef_rt` |
///
/// Put `for "module"` or `for "module.Type"` after `derive(..)` or
/// `attribute(..)` to narrow it.
#[proc_macro]
pub fn include_xmldef(input: TokenStream) -> TokenStream {
    let caller = Span::call_site().local_file();
    let expansion = xmldef_build::__private::include_xmldef(input.into(), caller.as_deref());
    let mut items = TokenStream::from(expansion.tokens);
    if let Some(source) = expansion.source {
        // Here, because proc-macro2 would first read it with its own unoptimised lexer.
        items.extend([source.parse::<TokenStream>().expect("the build script wrote Rust")]);
    }
    items
}
