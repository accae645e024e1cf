//! The strings that stand in JSON for floats that it has no number for.

/// The name of NaN or an infinity.
pub fn of(value: f64) -> Option<&'static str> {
    match value {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        _ => value.is_nan().then_some("NaN"),
    }
}

/// The inverse of [`of`].
pub fn parse(name: &str) -> Option<f64> {
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].into_iter().find(|value| of(*value) == Some(name))
}
