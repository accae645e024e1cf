//! Lua: tables, start-up, and handlers behind a real server.

mod entities;
mod handlers;
mod limits;
mod start_up;
mod stub;
mod tables;

use std::sync::{Arc, Mutex};

use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::lua::{LuaHandlers, LuaHost, Script};
use xmldef_rt::tokio::{Router, Server};
use xmldef_tests::net;

/// A script that serves every route of the arena. `code` can replace its functions.
fn arena_script(code: &str) -> Script {
    let source = format!(
        "local M = {{ xmldef = {{ bindings = {{}} }} }}
        for _, name in ipairs {{ 'login', 'whoami', 'echo', 'note', 'count', 'blob' }} do
            M.xmldef.bindings['Arena.' .. name] = name
            M[name] = function(_, request) return request end
        end
        {code}
        return M"
    );
    Script::text("arena.lua", source)
}

fn host() -> LuaHost {
    LuaHost::new(&DescriptorRegistry::from_bytes(net::DESCRIPTOR).unwrap()).unwrap()
}

fn serve(host: LuaHost, code: &str) -> (LuaHandlers, Server) {
    let handlers = host.start(&arena_script(code), Router::new()).unwrap();
    (handlers.clone(), Server::for_clients(net::handlers::contract(), handlers.router()).unwrap())
}

/// What is logged on this thread while it lives.
struct Log(Arc<Mutex<Vec<u8>>>, #[expect(dead_code)] tracing::subscriber::DefaultGuard);

struct LogWriter(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Log {
    fn capture() -> Self {
        // While there is only one subscriber, tracing lets any thread's default decide for all.
        let _ = tracing::subscriber::set_global_default(
            tracing_subscriber::fmt().with_writer(std::io::sink).finish(),
        );
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = bytes.clone();
        let subscriber = tracing_subscriber::fmt().with_writer(move || LogWriter(shared.clone()));
        Self(bytes, tracing::subscriber::set_default(subscriber.finish()))
    }

    fn take(&self) -> String {
        String::from_utf8(std::mem::take(&mut self.0.lock().unwrap())).unwrap()
    }
}
