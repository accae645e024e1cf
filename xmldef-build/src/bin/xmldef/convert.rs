//! `xmldef encode` and `xmldef decode`.

use std::io::{self, Read};

use xmldef_build::descriptor::{Descriptor, Method};
use xmldef_descriptor::suggest::suggestion;
use xmldef_rt::DecodeError;
use xmldef_rt::dynamic::{DescriptorRegistry, MessageType, XmldefBodyCodec};

use crate::args::{Conversion, Wire};
use crate::failure::Failure;
use crate::print;

/// The type that the options name.
struct Subject {
    codec: XmldefBodyCodec,
    ty: MessageType,
    /// The route whose request or reply it is, which the JSON then names.
    route_id: Option<u32>,
    member: Option<String>,
    is_reply: bool,
    wire: Wire,
}

pub fn encode(descriptor: Descriptor, options: &Conversion) -> Result<(), Failure> {
    let subject = Subject::new(descriptor, options)?;
    let encode = |json: &str| {
        let message = subject.ty.parse_json(json).map_err(Failure::input)?;
        match subject.wire {
            Wire::Protobuf => Ok(message.encode_to_vec()),
            Wire::Engine => message.encode_engine().map_err(Failure::input),
        }
    };
    if !options.hex {
        return print(encode(&text_input()?)?);
    }
    each_line(|line| {
        if line.is_empty() {
            Ok(String::new())
        } else if line.ends_with(['{', '[', ',']) {
            Err(Failure::input("with --hex, each message must be on one line"))
        } else {
            Ok(hex::encode(encode(line)?) + "\n")
        }
    })
}

pub fn decode(descriptor: Descriptor, options: &Conversion) -> Result<(), Failure> {
    let subject = Subject::new(descriptor, options)?;
    if !options.hex {
        let bytes = input()?;
        let is_hex = !bytes.is_empty() && bytes.trim_ascii().iter().all(u8::is_ascii_hexdigit);
        return match subject.decode(&bytes) {
            Err(Failure::Input(fault)) if is_hex => {
                Err(Failure::Input(fault + "; if the input is hex, add --hex"))
            }
            json => print(json?),
        };
    }
    // An empty line is a message too: the one whose fields are all left out.
    each_line(|line| {
        let digits: String = line.trim_start_matches("0x").split_whitespace().collect();
        subject.decode(
            &hex::decode(digits)
                .map_err(|error| Failure::Input(format!("it is not hex: {error}")))?,
        )
    })
}

impl Subject {
    fn new(descriptor: Descriptor, options: &Conversion) -> Result<Self, Failure> {
        let registry = DescriptorRegistry::new(descriptor).map_err(Failure::input)?;
        let codec = match options.wire {
            Wire::Protobuf => XmldefBodyCodec::new(&registry),
            Wire::Engine => XmldefBodyCodec::for_engine(&registry),
        };
        let mut route_id = None;
        let (name, ty) = if let Some(route) = &options.route {
            let method = method(&registry, route)?;
            if !options.error {
                route_id = Some(method.route_id);
            }
            (route, route_type(&codec, method, options)?)
        } else if let Some(member) = &options.member {
            (member, member_type(&codec, member, options)?)
        } else {
            let name = options.r#type.as_ref().expect("one of the three options is required");
            (name, named_type(&codec, name)?)
        };
        if options.wire == Wire::Engine && !ty.has_engine_encoding() {
            return Err(Failure::Input(format!(
                "a module declares `{name}`, so no engine encodes it; leave out `--wire engine`"
            )));
        }
        let member = options.member.clone();
        Ok(Self { codec, ty, route_id, member, is_reply: options.reply, wire: options.wire })
    }

    /// One line of JSON.
    fn decode(&self, bytes: &[u8]) -> Result<String, Failure> {
        let json = match self.route_id {
            Some(route_id) if self.is_reply => {
                self.codec.decode_reply(route_id, bytes).map_err(Failure::input)?.to_string()
            }
            Some(route_id) => {
                self.codec.decode(route_id, bytes).map_err(Failure::input)?.to_string()
            }
            None => match self.wire {
                Wire::Protobuf => self.ty.decode(bytes),
                Wire::Engine => self.ty.decode_engine(bytes),
            }
            .map_err(|error| self.fault(&error))?
            .to_string(),
        };
        Ok(json + "\n")
    }

    /// A fault in no field has only the type's name, which for a member is not the member's.
    fn fault(&self, error: &DecodeError) -> Failure {
        match self.member.as_ref().filter(|_| error.path() == self.ty.full_name()) {
            Some(member) => Failure::Input(format!("cannot decode {member}: {}", error.kind())),
            None => Failure::input(error),
        }
    }
}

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

fn route_type(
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

fn member_type(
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
    for entity in descriptor.entities.iter().flat_map(|all| &all.definitions) {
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

fn named_type(codec: &XmldefBodyCodec, name: &str) -> Result<MessageType, Failure> {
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

fn each_line(convert: impl Fn(&str) -> Result<String, Failure>) -> Result<(), Failure> {
    for (line, number) in text_input()?.lines().zip(1..) {
        match convert(line.trim()) {
            Err(Failure::Input(fault)) => {
                return Err(Failure::Input(format!("line {number} of the input: {fault}")));
            }
            converted => print(converted?)?,
        }
    }
    Ok(())
}

fn input() -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = io::stdin().read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| Failure::Input(format!("cannot read the input: {error}")))
}

fn text_input() -> Result<String, Failure> {
    match encoding_rs::UTF_8.decode(&input()?) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => {
            Err(Failure::Input(format!("the input is not valid {}", encoding.name())))
        }
    }
}
