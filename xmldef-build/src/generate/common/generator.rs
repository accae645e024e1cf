//! The trait that every back end implements, ours and users'.

use std::path::Path;

use xmldef_descriptor::Descriptor;

use super::Generated;
use super::output::write;
use crate::source::{Diagnostic, Result};

/// Turns a descriptor into files. It does no I/O itself.
///
/// ```
/// use xmldef_build::descriptor::Descriptor;
/// use xmldef_build::{Generated, Generator};
///
/// struct RouteList;
///
/// impl Generator for RouteList {
///     fn target(&self) -> &str {
///         "route-list"
///     }
///
///     fn generate(&self, descriptor: &Descriptor) -> Generated {
///         let lines = descriptor.routes.iter().map(|route| route.full_name.clone() + "\n");
///         let mut generated = Generated::default();
///         generated.add_file("routes.txt", lines.collect::<String>());
///         generated
///     }
/// }
///
/// let descriptor = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// assert!(RouteList.generate(&descriptor).files[0].contents.starts_with(b"Avatar.move\n"));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
pub trait Generator {
    /// What it generates, such as `rust`.
    fn target(&self) -> &str;

    /// The generator's name. By default that is `xmldef-` and the target.
    fn name(&self) -> String {
        format!("xmldef-{}", self.target())
    }

    /// The generator's version. By default that is xmldef's.
    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    /// The files for `descriptor`, which has been checked. Equal input must give equal output.
    fn generate(&self, descriptor: &Descriptor) -> Generated;

    /// Generates into `folder`, and returns the warnings.
    ///
    /// A file that would not change is not touched, one that an earlier run
    /// wrote and this one does not is removed, and a file of the user's is an
    /// error. The hidden file `.xmldef-files.json` tells them apart.
    fn write_to(&self, descriptor: &Descriptor, folder: &Path) -> Result<Vec<Diagnostic>> {
        write(self.generate(descriptor), self.target(), descriptor, folder)
    }
}
