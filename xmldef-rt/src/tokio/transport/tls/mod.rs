//! TLS from PEM files, by rustls with ring.

mod certificate;
mod pem;
mod provider;
mod roots;

pub use certificate::Certificate;
pub use roots::Roots;
