//! Finding the route, member or type that an argument names.

use xmldef_descriptor::suggest::suggestion;
use xmldef_descriptor::{Descriptor, Method};
use xmldef_rt::dynamic::{DescriptorRegistry, MessageType, XmldefBodyCodec};

use crate::args::Conversion;
use crate::failure::Failure;

/// The route with this full name, or with this id in decimal or hex.
pub fn method<'a>(registry: &'a DescriptorRegistry, route: &str) -> Result<&'a Method, Failure> {
    if !route.starts_with(|first: char| first.is_ascii_digit()) {
        return registry.find_method_by_name(route).ok_or_else(|| {
            let known = registry.descriptor().methods.iter().map(|method| &*method.full_name);
            Failure::Input(format!("the schema has no route `{route}`{}", suggestion(route, known)))
        });
    }
    let parsed = match route.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => route.parse(),
    };
    let Ok(id) = parsed else {
        return Err(Failure::Input(format!(
            "`{route}` is not a route's id, which is a number of 32 bits such as 4097 or 0x1001"
        )));
    };
    registry.find_method_by_route(id).ok_or_else(|| {
        Failure::Input(format!(
            "the schema has no route with the id {id} ({id:#x}); `xmldef ids` lists them"
        ))
    })
}

pub fn route_type(
    codec: &XmldefBodyCodec,
    method: &Method,
    options: &Conversion,
) -> Result<MessageType, Failure> {
    let ty = if options.error {
        codec.error_type(method.route_id).ok_or_else(|| lacks(&method.full_name, "error"))?
    } else if options.reply {
        codec.reply_type(method.route_id).map_err(Failure::input)?
    } else {
        codec.request_type(method.route_id).map_err(Failure::input)?
    };
    Ok(ty.clone())
}

pub fn member_type(
    codec: &XmldefBodyCodec,
    name: &str,
    options: &Conversion,
) -> Result<MessageType, Failure> {
    let Some(ty) = codec.member_type(name) else {
        let known = member_names(codec.registry().descriptor());
        let hint = suggestion(name, known.iter().map(String::as_str));
        return Err(Failure::Input(format!("the schema has no member `{name}`{hint}")));
    };
    if options.error {
        codec.member_error_type(name).ok_or_else(|| lacks(name, "error"))
    } else if options.reply {
        codec.member_reply_type(name).ok_or_else(|| lacks(name, "response"))
    } else {
        Ok(ty)
    }
}

fn member_names(descriptor: &Descriptor) -> Vec<String> {
    let mut names = Vec::new();
    for entity in descriptor.definitions() {
        for property in &entity.properties {
            names.push(format!("{}.{}", entity.name, property.field.name));
        }
        for method in &entity.methods {
            names.push(format!("{}.{}.{}", entity.name, method.side.as_str(), method.name));
        }
    }
    names
}

fn lacks(name: &str, attribute: &str) -> Failure {
    Failure::Input(format!("`{name}` declares no `{attribute}`"))
}

pub fn named_type(codec: &XmldefBodyCodec, name: &str) -> Result<MessageType, Failure> {
    codec.message_type(name).ok_or_else(|| {
        let types = &codec.registry().descriptor().types;
        let known = types
            .iter()
            .map(|ty| &*ty.full_name)
            .filter(|known| codec.message_type(known).is_some());
        Failure::Input(format!(
            "the schema has no struct or enum `{name}`{}",
            suggestion(name, known)
        ))
    })
}
