//! A client's address from the HTTP headers `X-Forwarded-For` and `Forwarded` (RFC 7239).
//!
//! Each proxy appends the address that it saw, and what stands to the left of that is only the
//! word of that address. So everything here reads from the right.

use std::net::{IpAddr, SocketAddr};

use tokio_tungstenite::tungstenite::http::HeaderMap;

use super::proxy::Proxies;

/// The client for which the trusted `proxy` sent these `headers`.
pub(super) fn client_address(
    headers: &HeaderMap,
    proxy: SocketAddr,
    proxies: &Proxies,
) -> Result<SocketAddr, &'static str> {
    let legacy = joined(headers, "x-forwarded-for")
        .map(|list| first_untrusted(list.rsplit(',').map(parse_node), proxy, proxies));
    let standard = joined(headers, "forwarded").map(|list| {
        let hops = rsplit_outside_quotes(&list, b',').into_iter().map(parse_element);
        first_untrusted(hops, proxy, proxies)
    });
    match (legacy, standard) {
        // A proxy that writes one of the two passes on the other as the client wrote it.
        (Some(legacy), Some(standard)) if legacy.ip() != standard.ip() => {
            Err("the headers X-Forwarded-For and Forwarded name different clients")
        }
        _ => Ok(legacy.or(standard).unwrap_or(proxy)),
    }
}

/// Several lines of a header are one list.
fn joined(headers: &HeaderMap, name: &str) -> Option<String> {
    let values = headers.get_all(name).into_iter();
    let lines = Vec::from_iter(values.map(|value| String::from_utf8_lossy(value.as_bytes())));
    if lines.is_empty() { None } else { Some(lines.join(",")) }
}

/// A hop with no address, such as `unknown`, ends the search at the proxy that wrote it.
fn first_untrusted(
    hops: impl Iterator<Item = Option<SocketAddr>>,
    proxy: SocketAddr,
    proxies: &Proxies,
) -> SocketAddr {
    let mut client = proxy;
    for hop in hops {
        match hop {
            Some(address) if proxies.trust(client) => client = address,
            _ => break,
        }
    }
    client
}

/// The address in an element such as `for="[2001:db8::1]:4711";proto=https`.
fn parse_element(element: &str) -> Option<SocketAddr> {
    let pairs = rsplit_outside_quotes(element, b';').into_iter();
    let (_, value) = pairs
        .filter_map(|pair| pair.split_once('='))
        .find(|(name, _)| name.trim().eq_ignore_ascii_case("for"))?;
    parse_node(value.trim().trim_matches('"'))
}

/// An address whose port is missing or hidden gets the port 0.
fn parse_node(node: &str) -> Option<SocketAddr> {
    let node = node.trim();
    if let Ok(address) = node.parse::<SocketAddr>() {
        return Some(SocketAddr::new(address.ip().to_canonical(), address.port()));
    }
    let host = node.split_once(":_").map_or(node, |(host, _)| host);
    let ip: IpAddr = host.trim_matches(['[', ']']).parse().ok()?;
    Some(SocketAddr::new(ip.to_canonical(), 0))
}

/// From the right, a quote that a client has left open cannot swallow what a proxy appended.
fn rsplit_outside_quotes(text: &str, separator: u8) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut end = text.len();
    let mut is_quoted = false;
    for (position, byte) in text.bytes().enumerate().rev() {
        if byte == b'"' {
            let backslashes = text[..position].bytes().rev().take_while(|byte| *byte == b'\\');
            if backslashes.count() % 2 == 0 {
                is_quoted = !is_quoted;
            }
        } else if byte == separator && !is_quoted {
            parts.push(&text[position + 1..end]);
            end = position;
        }
    }
    parts.push(&text[..end]);
    parts
}
