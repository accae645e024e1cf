//! Which Python scripts a project has. The engines give an entity a part for each.

use xmldef_descriptor::Dialect;

use super::files::Files;

const SCRIPT_FOLDERS: &[&str] =
    &["base/", "cell/", "client/", "base/components/", "cell/components/"];
const SCRIPT_EXTENSIONS: &[&str] = &["py", "pyc", "pyo", "pyd"];

impl Files<'_> {
    /// Whether `folder` has a script for `name`. BigWorld counts none that is empty.
    pub fn has_script(&mut self, folder: &str, name: &str) -> bool {
        let is_bigworld = self.dialect == Dialect::BigWorld;
        for extension in &SCRIPT_EXTENSIONS[..if is_bigworld { 4 } else { 2 }] {
            let path = self.spelling(&format!("{folder}/{name}.{extension}"));
            if self.folder.find(&path).is_some_and(|is_filled| is_filled || !is_bigworld) {
                return true;
            }
        }
        false
    }

    /// Whether the project has no Python at all, so that sides follow from members.
    pub fn is_rust_project(&mut self) -> bool {
        for folder in SCRIPT_FOLDERS {
            for path in self.folder.contents(folder) {
                let Some((stem, extension)) = path.rsplit_once('.') else { continue };
                let extension = extension.to_ascii_lowercase();
                if SCRIPT_EXTENSIONS.contains(&&*extension)
                    && self.folder.find(&format!("{stem}.{extension}")).is_some()
                {
                    return false;
                }
            }
        }
        true
    }
}
