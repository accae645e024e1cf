//! The program that `docs/tutorial.md` builds.

include!(concat!(env!("OUT_DIR"), "/tutorial.rs"));
