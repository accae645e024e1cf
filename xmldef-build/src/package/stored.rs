//! Reading a package that was written earlier.

use std::path::Path;

use xmldef_descriptor::Descriptor;
use xmldef_descriptor::limits::MAX_DESCRIPTOR_BYTES;

use crate::source::inputs::Inputs;
use crate::source::{Error, Result};

const FORMS: [&str; 2] = ["descriptor.debug.json", "descriptor.bin"];

/// Reads a descriptor file. If its other form lies beside it, the two must agree.
pub(crate) fn read(base: &Path, input: &Path, inputs: &mut Inputs) -> Result<Descriptor> {
    let mut read = |path: &Path| {
        let bytes = inputs
            .read(&base.join(path), MAX_DESCRIPTOR_BYTES)
            .map_err(|error| Error::io("read", path, &error))?;
        Descriptor::from_bytes(&bytes)
            .map_err(|error| Error::new([format!("{}: {error}", path.display())]))
    };
    let descriptor = read(input)?;
    let twin = FORMS
        .iter()
        .position(|form| input.ends_with(form))
        .map(|at| input.with_file_name(FORMS[1 - at]));
    match twin.filter(|twin| base.join(twin).exists()) {
        Some(twin) if read(&twin)? != descriptor => Err(Error::new([format!(
            "`{}` and `{}` differ; compile the schema again, or remove the stale one",
            input.display(),
            twin.display()
        )])),
        _ => Ok(descriptor),
    }
}
