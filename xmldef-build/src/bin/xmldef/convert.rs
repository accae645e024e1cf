//! `xmldef encode` and `xmldef decode`.

use xmldef_build::descriptor::Descriptor;

use xmldef_rt::DecodeError;
use xmldef_rt::dynamic::{DescriptorRegistry, MessageType, XmldefBodyCodec};

use crate::args::{Conversion, Wire};
use crate::failure::Failure;
use crate::{lookup, print, stdin};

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
        return print(encode(&stdin::text()?)?);
    }
    stdin::each_line(|line| {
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
        let bytes = stdin::bytes()?;
        let is_hex = !bytes.is_empty() && bytes.trim_ascii().iter().all(u8::is_ascii_hexdigit);
        return match subject.decode(&bytes) {
            Err(Failure::Input(fault)) if is_hex => {
                Err(Failure::Input(fault + "; if the input is hex, add --hex"))
            }
            json => print(json?),
        };
    }
    // An empty line is a message too: the one whose fields are all left out.
    stdin::each_line(|line| {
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
            let method = lookup::method(&registry, route)?;
            if !options.error {
                route_id = Some(method.route_id);
            }
            (route, lookup::route_type(&codec, method, options)?)
        } else if let Some(member) = &options.member {
            (member, lookup::member_type(&codec, member, options)?)
        } else {
            let name = options.r#type.as_ref().expect("one of the three options is required");
            (name, lookup::named_type(&codec, name)?)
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
            None => {
                let decoded = match self.wire {
                    Wire::Protobuf => self.ty.decode(bytes),
                    Wire::Engine => self.ty.decode_engine(bytes),
                };
                decoded.map_err(|error| self.fault(&error))?.to_string()
            }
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
