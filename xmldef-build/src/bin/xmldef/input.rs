//! What INPUT may be: a file, the folder that `compile` wrote, or a server's address.

use std::path::{Path, PathBuf};

use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Diagnostic, client_profile};

use crate::failure::{Failure, show, warn};
use crate::server;

const DESCRIPTORS: [&str; 2] = ["descriptor.bin", "descriptor.debug.json"];
const SOURCES: [&str; 2] = ["manifest.xml", "entities.xml"];
const FILE_ENDINGS: [&str; 4] = [".xml", ".def", ".json", ".bin"];

/// The schema that an INPUT gives.
pub struct Schema {
    pub descriptor: Descriptor,
    pub warnings: Vec<Diagnostic>,
    /// Whether it holds only what clients may know, as all that a server shares does.
    pub is_client_profile: bool,
}

/// Loads `input`, and shows its warnings.
pub fn load(input: &Path) -> Result<Schema, Failure> {
    let schema = load_quietly(input)?;
    show(&schema.warnings);
    Ok(schema)
}

/// For an old version, whose warnings cannot be acted on, and for commands that run in pipes.
pub fn load_quietly(input: &Path) -> Result<Schema, Failure> {
    if let Some(address) = input.to_str().filter(|text| looks_like_address(text)) {
        if !input.exists() {
            return download(address);
        }
        warn(&format!("`{address}` exists here, so it is read as a file, and no server is asked"));
    }
    let file = if input.is_dir() { descriptor_in(input)? } else { input.into() };
    let compiled = xmldef_build::load(file)?;
    Ok(Schema {
        is_client_profile: is_client_profile(&compiled.descriptor),
        descriptor: compiled.descriptor,
        warnings: compiled.warnings,
    })
}

fn looks_like_address(text: &str) -> bool {
    let Some((host, port)) = text.rsplit_once(':') else { return false };
    let is_host = !host.is_empty() && !host.contains(['/', '\\']);
    let is_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    text.contains("://") || is_host && is_port
}

fn download(address: &str) -> Result<Schema, Failure> {
    // A place in a file, as errors give it, is not worth asking a name server about.
    let host = address.split(':').next().unwrap_or_default();
    if FILE_ENDINGS.iter().any(|ending| host.to_lowercase().ends_with(ending)) {
        return Err(Failure::Input(format!(
            "`{address}` is neither a file nor a server's address; did you mean `{host}`?"
        )));
    }
    let descriptor = server::block_on(server::descriptor(address))?;
    Ok(Schema { descriptor, warnings: Vec::new(), is_client_profile: true })
}

fn descriptor_in(folder: &Path) -> Result<PathBuf, Failure> {
    let first_of = |names: [&str; 2]| {
        names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
    };
    let advice = match (first_of(DESCRIPTORS), first_of(SOURCES)) {
        (Some(descriptor), None) => return Ok(descriptor),
        // The descriptor may be older than the XML.
        (Some(descriptor), Some(source)) => {
            format!("say whether you mean `{}` or `{}`", source.display(), descriptor.display())
        }
        (None, Some(source)) => format!("did you mean `{}`?", source.display()),
        (None, None) => "it has no `descriptor.bin`, as one from `xmldef compile` does".into(),
    };
    Err(Failure::Input(format!("`{}` is a folder; {advice}", folder.display())))
}

fn is_client_profile(descriptor: &Descriptor) -> bool {
    if let Some(entities) = &descriptor.entities {
        return entities.is_client_profile();
    }
    // The compiler gives each route a binding, which clients do not get.
    descriptor.methods.first().is_some_and(|method| method.binding_hint.is_none())
        && client_profile(descriptor) == *descriptor
}
