//! From a script's `M.xmldef.bindings` to one function for each route.

use std::collections::{BTreeMap, HashMap};

use mlua::{Function, Table, Value};

use crate::connection::Role;
use crate::descriptor::Method;
use crate::dynamic::{XmldefBodyCodec, suggestion};
use crate::tokio::Router;
use crate::tokio::remote::Remote;

/// By route id.
pub(super) type Bindings = HashMap<u32, Function>;

/// The bindings, or every fault.
pub(super) fn compile<End: Remote>(
    module: Value,
    codec: &XmldefBodyCodec,
    rust: &Router<End>,
) -> mlua::Result<Result<Bindings, Vec<String>>> {
    let Value::Table(module) = module else {
        return Ok(Err(vec![format!(
            "it returns {}, not its table: end it with `return M`",
            module.type_name()
        )]));
    };
    let Ok(table) =
        module.get::<Table>("xmldef").and_then(|xmldef| xmldef.get::<Table>("bindings"))
    else {
        return Ok(Err(vec!["it has no table `M.xmldef.bindings`".into()]));
    };
    let mut listed = BTreeMap::new();
    let mut faults = Vec::new();
    for pair in table.pairs::<Value, Value>() {
        match pair? {
            (Value::String(method), Value::String(name)) => {
                drop(listed.insert(method.to_string_lossy(), name.to_string_lossy()))
            }
            (key, value) => faults.push(format!(
                "a binding reads `[\"Full.name\"] = \"function_name\"`, but one is `[{}] = {}`",
                key.to_string()?,
                value.type_name()
            )),
        }
    }

    let mut binder =
        Binder { module, codec, rust, bindings: HashMap::new(), first_uses: HashMap::new() };
    for (method, name) in &listed {
        faults.extend(binder.bind(method, name)?);
    }
    // As in Rust, only a server for clients must handle all that it may be sent.
    let unserved = codec.registry().descriptor().methods.iter().filter(|method| {
        End::ROLE == Role::Client
            && End::ROLE.may_send(method.direction)
            && !rust.handles(method.route_id)
            && !listed.contains_key(&method.full_name)
    });
    faults.extend(unserved.map(|Method { full_name, binding_hint, .. }| {
        let name = binding_hint.as_deref().unwrap_or("function_name");
        format!("`{full_name}` has no handler; add `[{full_name:?}] = {name:?}` to the bindings")
    }));
    Ok(if faults.is_empty() { Ok(binder.bindings) } else { Err(faults) })
}

struct Binder<'a, End: Remote> {
    module: Table,
    codec: &'a XmldefBodyCodec,
    rust: &'a Router<End>,
    bindings: Bindings,
    /// By the function's address, as one function can have several names.
    first_uses: HashMap<usize, &'a Method>,
}

impl<End: Remote> Binder<'_, End> {
    /// Returns the binding's faults.
    fn bind(&mut self, full_name: &str, name: &str) -> mlua::Result<Vec<String>> {
        let registry = self.codec.registry();
        let method = registry.find_method_by_name(full_name);
        let mut faults = Vec::new();
        match method {
            None => {
                faults.push(format!(
                    "`{full_name}` is bound, but is no method of the schema{}",
                    registry.suggest_method(full_name)
                ));
            }
            Some(method) if !End::ROLE.may_send(method.direction) => {
                faults.push(format!(
                    "`{full_name}` is bound, but never arrives here: it is {}",
                    method.direction.as_str()
                ));
            }
            Some(method) if self.rust.handles(method.route_id) => {
                faults.push(format!("`{full_name}` is bound, but has a Rust handler too"));
            }
            Some(_) => {}
        }
        match (self.module.get(name)?, method) {
            (Value::Function(function), Some(method)) => {
                let first = *self.first_uses.entry(function.to_pointer().addr()).or_insert(method);
                let (theirs, ours) = (self.signature(first), self.signature(method));
                if theirs != ours {
                    faults.push(format!(
                        "`M.{name}` handles both `{}`, {theirs}, and `{full_name}`, {ours}",
                        first.full_name
                    ));
                }
                self.bindings.insert(method.route_id, function);
            }
            (Value::Function(_), None) => {}
            (other, _) => {
                let functions = self
                    .module
                    .pairs::<Value, Value>()
                    .flatten()
                    .filter(|(_, value)| value.is_function());
                let functions: Vec<_> = functions.flat_map(|(name, _)| name.to_string()).collect();
                faults.push(format!(
                    "`{full_name}` is bound to `M.{name}`, which is {}, not a function{}",
                    other.type_name(),
                    suggestion(name, functions.iter().map(String::as_str))
                ));
            }
        }
        Ok(faults)
    }

    fn signature(&self, method: &Method) -> String {
        let request = self.codec.request_type(method.route_id).map_or("", |ty| ty.full_name());
        format!("a {} of {request}", method.kind.as_str())
    }
}
