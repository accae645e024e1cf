//! The one compile function, which the macro, the build helper and the CLI all call.

use std::path::Path;

use xmldef_descriptor::Descriptor;

use super::outline::Outline;
use super::{engines, protocol};
use crate::package;
use crate::source::diagnostic::Report;
use crate::source::inputs::Inputs;
use crate::source::limits::MAX_FILE_BYTES;
use crate::source::listing::has_extension;
use crate::source::{Diagnostic, Error, Result, disk, xml};

/// A schema that compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// All that the schema says.
    pub descriptor: Descriptor,
    /// What is legal, but probably not meant.
    pub warnings: Vec<Diagnostic>,
    pub(crate) inputs: Inputs,
}

/// Compiles a manifest or an `entities.xml`, or reads a `.json` or `.bin` descriptor. It writes nothing.
///
/// ```
/// let compiled = xmldef_build::load("templates/init/protocol/manifest.xml")?;
/// assert_eq!(compiled.descriptor.methods[0].full_name, "Avatar.move");
/// # Ok::<(), xmldef_build::Error>(())
/// ```
pub fn load(input: impl AsRef<Path>) -> Result<Compiled> {
    load_from(Path::new(""), input.as_ref(), &mut Outline::default())
}

/// [`load`] for a path relative to `base`, which diagnostics leave out.
///
/// `outline` gets the names that a manifest's modules declare, even if they have errors.
pub(crate) fn load_from(base: &Path, input: &Path, outline: &mut Outline) -> Result<Compiled> {
    let mut inputs = Inputs::default();
    if has_extension(input, "json") || has_extension(input, "bin") {
        let descriptor = package::read(base, input, &mut inputs)?;
        return Ok(Compiled { descriptor, warnings: Vec::new(), inputs });
    }
    for name in ["manifest.xml", "entities.xml"] {
        let meant = input.join(name);
        if disk::is_file(&base.join(&meant)) {
            let input = input.display();
            let meant = meant.display();
            return Err(Error::new([format!("`{input}` is a folder; did you mean `{meant}`?")]));
        }
    }
    let bytes = inputs
        .read(&base.join(input), MAX_FILE_BYTES)
        .map_err(|error| Error::io("read", input, &error))?;

    let mut report = Report::default();
    let descriptor = if engines::is_list(input) {
        engines::compile(base, input, &Default::default(), &mut inputs, &mut report)
    } else {
        xml::read(input, &bytes, &mut report)
            .and_then(|root| protocol::load(root, base, input, &mut inputs, &mut report))
            .map(|project| protocol::lower(&project, outline, &mut report))
    };
    let descriptor = descriptor.filter(|_| report.error_count() == 0);
    let diagnostics = report.finish();
    match descriptor {
        Some(mut descriptor) => {
            package::seal(&mut descriptor);
            Ok(Compiled { descriptor, warnings: diagnostics, inputs })
        }
        None => Err(Error { diagnostics }),
    }
}
