//! The generator's options.

use xmldef_descriptor::limits::is_dotted_name;

use crate::source::diagnostic::suggest;

pub(super) const DEFAULT_RUNTIME_NAMESPACE: &str = "Xmldef.Runtime";

const KEYS: [&str; 7] = [
    "namespace_override",
    "output_root",
    "runtime_namespace",
    "dto_style",
    "emit_handler_interface",
    "emit_partial_stubs",
    "emit_route_constants",
];

#[derive(Clone, Debug)]
pub(super) struct Options {
    pub namespace_override: Option<String>,
    /// The folders between the output folder and the namespace's.
    pub output_root: Vec<String>,
    pub runtime_namespace: String,
    pub prefers_structs: bool,
    pub emit_handler_interface: bool,
    pub emit_partial_stubs: bool,
    pub emit_route_constants: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            namespace_override: None,
            output_root: Vec::new(),
            runtime_namespace: DEFAULT_RUNTIME_NAMESPACE.into(),
            prefers_structs: false,
            emit_handler_interface: true,
            emit_partial_stubs: true,
            emit_route_constants: true,
        }
    }
}

impl Options {
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let expected = |what: &str| format!("the option `{key}` takes {what}, not {value:?}");
        let either = |no: &str, yes: &str| {
            let choice = [no, yes].iter().position(|word| word.eq_ignore_ascii_case(value));
            choice.map(|at| at == 1).ok_or_else(|| expected(&format!("`{yes}` or `{no}`")))
        };
        let namespace = || {
            is_dotted_name(value)
                .then(|| value.to_owned())
                .ok_or_else(|| expected("names joined by dots"))
        };
        match &*key.to_lowercase() {
            "namespace_override" => self.namespace_override = Some(namespace()?),
            "runtime_namespace" => self.runtime_namespace = namespace()?,
            "output_root"
                if value.starts_with(['/', '\\'])
                    || value.contains(':')
                    || value.contains("..") =>
            {
                return Err(expected("a path inside the output folder"));
            }
            "output_root" => {
                let parts = value.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
                self.output_root = parts.map(String::from).collect();
            }
            "dto_style" => self.prefers_structs = either("class", "struct")?,
            "emit_handler_interface" => self.emit_handler_interface = either("false", "true")?,
            "emit_partial_stubs" => self.emit_partial_stubs = either("false", "true")?,
            "emit_route_constants" => self.emit_route_constants = either("false", "true")?,
            _ => {
                let hint = match suggest::closest(key, KEYS) {
                    Some(known) => format!("did you mean `{known}`?"),
                    None => format!("there are {}", KEYS.join(", ")),
                };
                return Err(format!("unknown option `{key}`: {hint}"));
            }
        }
        Ok(())
    }
}
