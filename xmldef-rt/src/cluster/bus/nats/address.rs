//! A list of NATS URLs, with its secrets set apart.
//!
//! async-nats ignores the credentials in a URL, and logs the URL whole, so it never sees them there.

use async_nats::ServerAddr;
use percent_encoding::percent_decode_str;

use crate::cluster::error::{BusError, BusErrorKind};

pub(super) struct Address {
    pub servers: Vec<ServerAddr>,
    pub login: Option<Login>,
}

#[derive(PartialEq, Eq)]
pub(super) enum Login {
    Token(String),
    Password { user: String, password: String },
}

impl Address {
    /// Reads URLs that are separated by commas. An error quotes none, since any part may be secret.
    pub fn parse(urls: &str) -> Result<Self, BusError> {
        let mut address = Self { servers: Vec::new(), login: None };
        for url in urls.split(',').map(str::trim).filter(|url| !url.is_empty()) {
            let position = address.servers.len() + 1;
            if let Err(cause) = address.add(url) {
                let message = format!("NATS URL {position} {cause}");
                return Err(BusError::new(BusErrorKind::Invalid, message));
            }
        }
        if address.servers.is_empty() {
            let message = "the NATS URL is empty: write one like nats://127.0.0.1:4222";
            return Err(BusError::new(BusErrorKind::Invalid, message));
        }
        Ok(address)
    }

    fn add(&mut self, url: &str) -> Result<(), &'static str> {
        const MALFORMED: &str = "is not like nats://host:4222 or tls://user:password@host:4222 \
                                 (a comma in a password is written %2C)";
        let (scheme, rest) = match url.split_once("://") {
            Some((scheme, rest)) => (scheme.to_ascii_lowercase(), rest),
            // It may be the end of a password with a comma, whose start was taken for a host.
            None if url.contains('@') && !self.servers.is_empty() => return Err(MALFORMED),
            None => ("nats".to_owned(), url),
        };
        if scheme != "nats" && scheme != "tls" {
            return Err("must start with nats:// or tls://");
        }
        let (secret, host) = rest.rsplit_once('@').unwrap_or(("", rest));
        let host = host.trim_end_matches('/');
        if host.contains(['/', '?', '#']) {
            return Err("has a path or parameters, which would have no effect");
        }
        let server: ServerAddr = format!("{scheme}://{host}").parse().map_err(|_| MALFORMED)?;
        if server.host().is_empty() {
            return Err(MALFORMED);
        }
        self.servers.push(server);
        if !secret.is_empty() {
            let login = Login::parse(secret).ok_or("has credentials that are not UTF-8")?;
            if self.login.as_ref().is_some_and(|earlier| *earlier != login) {
                return Err("has other credentials than one before it, but all servers share them");
            }
            self.login = Some(login);
        }
        Ok(())
    }

    /// The URLs without their credentials.
    pub fn shown(&self) -> String {
        Vec::from_iter(self.servers.iter().map(ServerAddr::as_url_str)).join(",")
    }
}

impl Login {
    fn parse(secret: &str) -> Option<Self> {
        let decode = |text| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
        Some(match secret.split_once(':') {
            Some((user, password)) => {
                Self::Password { user: decode(user)?, password: decode(password)? }
            }
            None => Self::Token(decode(secret)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_read_as_people_type_them() {
        let address = Address::parse(" NATS://ann:p%2C/#@:@a:1/ , b,tls://[::1]:3,\r\n").unwrap();
        assert_eq!(address.shown(), "nats://a:1,nats://b,tls://[::1]:3");
        let expected = Login::Password { user: "ann".into(), password: "p,/#@:".into() };
        assert!(address.login == Some(expected));
        assert!(Address::parse("t0k@a").unwrap().login == Some(Login::Token("t0k".into())));
    }

    #[test]
    fn a_bad_url_is_refused_without_being_quoted() {
        for (urls, cause) in [
            (" , ", "is empty"),
            ("http://sesame@a", "1 must start with nats://"),
            ("nats://ann:sesame", "1 is not like"),
            ("nats://sesame,2@a", "2 is not like"),
            ("nats://sesame@", "1 is not like"),
            ("nats://a?token=sesame", "1 has a path or parameters"),
            ("nats://sesame@a,nats://other@b", "2 has other credentials"),
            ("nats://sesame%ff@a", "not UTF-8"),
        ] {
            let message = Address::parse(urls).err().unwrap().to_string();
            assert!(message.contains(cause) && !message.contains("sesame"), "{message}");
        }
    }
}
