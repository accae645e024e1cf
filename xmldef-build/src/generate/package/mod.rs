//! The four files of a descriptor package.

use serde::Serialize;
use serde_json::{Map, Value};
use xmldef_descriptor::{Descriptor, Package};

use super::common::{Generated, Generator};
use crate::package::client_profile;
use crate::source::sha256;

/// Whom a descriptor is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// The whole schema, for servers.
    #[default]
    Full,
    /// Only what clients may know.
    Client,
}

/// Writes a descriptor package: `descriptor.debug.json`, `descriptor.bin`,
/// `route_constants.json` and `manifest.json`.
///
/// ```
/// use xmldef_build::{Generator, PackageGenerator, Profile};
///
/// let descriptor = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let generated = PackageGenerator::new(Profile::Client).generate(&descriptor);
/// assert_eq!(generated.files.len(), 4);
/// # Ok::<(), xmldef_build::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PackageGenerator {
    profile: Profile,
}

#[derive(Serialize)]
struct RouteConstants<'a> {
    format: &'static str,
    package: &'a str,
    version: &'a str,
    routes: Vec<RouteConstant<'a>>,
}

#[derive(Serialize)]
struct RouteConstant<'a> {
    route_id: u32,
    name: &'a str,
    schema_name: &'a str,
    direction: &'static str,
}

#[derive(Serialize)]
struct Manifest<'a> {
    format: &'static str,
    profile: &'static str,
    package: &'a Package,
    client_hash: &'a str,
    module_hashes: Map<String, Value>,
    files: Vec<ManifestFile>,
}

#[derive(Serialize)]
struct ManifestFile {
    path: String,
    sha256: String,
}

impl PackageGenerator {
    /// A generator for one profile.
    pub fn new(profile: Profile) -> Self {
        Self { profile }
    }
}

impl Generator for PackageGenerator {
    fn target(&self) -> &str {
        "descriptor"
    }

    fn generate(&self, full: &Descriptor) -> Generated {
        let client = client_profile(full);
        let (profile, descriptor) = match self.profile {
            Profile::Full => ("full", full),
            Profile::Client => ("client", &client),
        };
        let mut generated = Generated::default();
        generated.add_file("descriptor.debug.json", descriptor.to_json());
        generated.add_file("descriptor.bin", descriptor.to_binary());
        generated.add_file("route_constants.json", pretty(&route_constants(descriptor)));

        let mut module_hashes = Map::new();
        for module in &descriptor.modules {
            module_hashes.insert(module.name.clone(), module.hash.clone().into());
        }
        module_hashes.sort_keys();
        let mut files = Vec::new();
        for file in &generated.files {
            files.push(ManifestFile { path: file.path.clone(), sha256: sha256(&file.contents) });
        }
        let manifest = Manifest {
            format: "shield.xmldef.manifest.v1",
            profile,
            package: &descriptor.package,
            client_hash: &client.package.schema_root_hash,
            module_hashes,
            files,
        };
        generated.add_file("manifest.json", pretty(&manifest));
        generated
    }
}

fn route_constants(descriptor: &Descriptor) -> RouteConstants<'_> {
    let mut routes = Vec::new();
    for route in &descriptor.routes {
        routes.push(RouteConstant {
            route_id: route.route_id,
            name: &route.full_name,
            schema_name: &route.schema_name,
            direction: route.direction.as_str(),
        });
    }
    RouteConstants {
        format: "shield.xmldef.route_constants.v1",
        package: &descriptor.package.id,
        version: &descriptor.package.version,
        routes,
    }
}

fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}
