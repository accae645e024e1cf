//! Unity's `.meta` files, without which it ignores the files of a package from git.

use std::collections::BTreeSet;

use crate::generate::common::Generated;
use crate::source::sha256;

const SUFFIX: &str = ".meta";

/// The folders at the top of a Unity project, which are no assets themselves.
const PROJECT_FOLDERS: [&str; 2] = ["Assets", "Packages"];

/// The settings of a plug-in that only builds for the Web include.
const WEB_PLUGIN: &str = "\
PluginImporter:
  serializedVersion: 2
  isPreloaded: 0
  isOverridable: 0
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {}
  - first:
      Editor: Editor
    second:
      enabled: 0
      settings:
        DefaultValueInitialized: true
  - first:
      WebGL: WebGL
    second:
      enabled: 1
      settings: {}
";

/// Adds one for each file and folder. `root` is the path of the package's own folder.
///
/// A GUID depends on `package` and on the path inside `root`, so it is the same on every machine.
pub(super) fn add_files(package: &str, root: &str, generated: &mut Generated) {
    let mut assets = BTreeSet::new();
    for file in &generated.files {
        assets.insert((file.path.clone(), importer(&file.path)));
        for (end, _) in file.path.match_indices('/') {
            let folder = &file.path[..end];
            if folder == root || !PROJECT_FOLDERS.contains(&folder) {
                assets.insert((folder.into(), "folderAsset: yes\nDefaultImporter:\n"));
            }
        }
    }
    for (path, importer) in assets {
        let inside = path.strip_prefix(root).unwrap_or(&path);
        let hash = sha256(format!("{package}\n{inside}").as_bytes());
        let guid = &hash[..32];
        let text = format!("fileFormatVersion: 2\nguid: {guid}\n{importer}  userData:\n");
        generated.add_file(path + SUFFIX, text);
    }
    generated.sidecar_suffix = Some(SUFFIX);
}

fn importer(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("cs") => "MonoImporter:\n  serializedVersion: 2\n  executionOrder: 0\n",
        Some("asmdef") => "AssemblyDefinitionImporter:\n",
        Some("jslib") => WEB_PLUGIN,
        _ => "PackageManifestImporter:\n",
    }
}
