//! The compiler as a library. The text of its errors is in `ui/`.

mod descriptor_files;
mod hashes;
mod hints;
mod limits;
mod manual;
mod output;
mod saved_files;
