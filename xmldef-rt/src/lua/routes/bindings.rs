//! From a script's `M.xmldef.bindings` to one function for each route.

use std::collections::{BTreeMap, HashMap};

use mlua::{Function, Table, Value};

use crate::connection::Role;
use crate::descriptor::Method;
use crate::dynamic::{XmldefBodyCodec, suggestion};
use crate::tokio::Router;
use crate::tokio::remote::Remote;

/// The functions of a script that the host calls.
#[derive(Default)]
pub(super) struct Bindings {
    /// By route id.
    pub routes: HashMap<u32, Function>,
    pub on_disconnect: Option<Function>,
}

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
        Binder { module, codec, rust, bindings: Bindings::default(), first_uses: HashMap::new() };
    for (method, name) in &listed {
        faults.extend(binder.bind(method, name)?);
    }
    faults.extend(binder.bind_disconnect()?);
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
                let theirs = self.signature(first);
                let ours = self.signature(method);
                if theirs != ours {
                    faults.push(format!(
                        "`M.{name}` handles both `{}`, {theirs}, and `{full_name}`, {ours}",
                        first.full_name
                    ));
                }
                self.bindings.routes.insert(method.route_id, function);
            }
            (Value::Function(_), None) => {}
            (other, _) => {
                let fault = self.no_function(name, &other);
                faults.push(format!("`{full_name}` is bound to {fault}"));
            }
        }
        Ok(faults)
    }

    /// Returns the fault of `M.xmldef.on_disconnect`, if it has one.
    fn bind_disconnect(&mut self) -> mlua::Result<Option<String>> {
        let name = match self.module.get::<Table>("xmldef")?.get("on_disconnect")? {
            Value::Nil => return Ok(None),
            Value::String(name) => name.to_string_lossy(),
            other => {
                let found = other.type_name();
                return Ok(Some(format!("`on_disconnect` is a function's name, not a {found}")));
            }
        };
        match self.module.get(&*name)? {
            Value::Function(function) => self.bindings.on_disconnect = Some(function),
            other => {
                return Ok(Some(format!("`on_disconnect` is {}", self.no_function(&name, &other))));
            }
        }
        Ok(None)
    }

    /// What to say of `M.name`, which is `found`.
    fn no_function(&self, name: &str, found: &Value) -> String {
        let mut functions = Vec::new();
        for (key, value) in self.module.pairs::<Value, Value>().flatten() {
            if value.is_function() {
                functions.extend(key.to_string());
            }
        }
        let hint = suggestion(name, functions.iter().map(String::as_str));
        format!("`M.{name}`, which is {}, not a function{hint}", found.type_name())
    }

    fn signature(&self, method: &Method) -> String {
        let request = self.codec.request_type(method.route_id).map_or("", |ty| ty.full_name());
        format!("a {} of {request}", method.kind.as_str())
    }
}
