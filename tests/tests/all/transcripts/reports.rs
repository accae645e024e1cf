//! What a client reports while it plays a transcript, and how that is worded.

use std::mem;
use std::sync::{Arc, Mutex};

use xmldef_rt::connection::{Code, Status};

#[derive(Clone, Default)]
pub struct Reports(Arc<Mutex<Vec<String>>>);

impl Reports {
    pub fn push(&self, report: String) {
        self.0.lock().unwrap().push(report);
    }

    pub fn take(&self) -> Vec<String> {
        mem::take(&mut *self.0.lock().unwrap())
    }
}

/// The code, and the text if a game wrote it.
pub fn describe(status: &Status) -> String {
    let code = status.code();
    if code == Code::CLOSED || code.0 >= 1000 {
        format!("{} {}", code.0, status.message())
    } else {
        code.0.to_string()
    }
}
