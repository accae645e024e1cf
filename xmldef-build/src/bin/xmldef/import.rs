//! `xmldef import`: a schema from files in another language.

use crate::args::Import;
use crate::failure::{Failure, show};

pub fn run(import: Import) -> Result<(), Failure> {
    let Import::Proto { files, includes, out } = import;
    show(&xmldef_build::import_proto(&files, &includes, &out)?);
    crate::print(format!("Wrote `{}` and its modules.\n", out.join("manifest.xml").display()))
}
