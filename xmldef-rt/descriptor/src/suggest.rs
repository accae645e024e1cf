//! Guessing what a misspelt name was meant to be.

use crate::limits::MAX_NAME_LEN;

/// The candidate nearest to `found`, if about one letter in three differs at most.
pub fn closest<'a>(found: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut candidates = candidates.into_iter();
    closest_of(found, &mut || candidates.next())
}

/// Not generic, so that it is compiled once.
fn closest_of<'a>(
    found: &str,
    next_candidate: &mut dyn FnMut() -> Option<&'a str>,
) -> Option<&'a str> {
    if found.len() > 2 * MAX_NAME_LEN {
        return None;
    }
    let found = found.to_lowercase();
    // A shared module or entity makes no two names alike, and any letter is near any other.
    let letters = found.chars().rev().take_while(|c| *c != '.').count();
    let tolerance = (letters / 3).max(usize::from(letters > 1));
    let mut best = None;
    let mut best_rank = (usize::MAX, true);
    while let Some(candidate) = next_candidate() {
        if candidate.len().abs_diff(found.len()) > tolerance {
            continue;
        }
        let lower_case = candidate.to_lowercase();
        let distance = strsim::osa_distance(&found, &lower_case);
        if distance > tolerance {
            continue;
        }
        // Of equally near ones, `uint46` is `uint64` with two keys swapped, not `uint16`.
        let lacks_a_letter = found.chars().any(|letter| !lower_case.contains(letter));
        if (distance, lacks_a_letter) < best_rank {
            best = Some(candidate);
            best_rank = (distance, lacks_a_letter);
        }
    }
    best
}

/// The end of a message about an unknown name: the nearest known one, or else its namesake elsewhere.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known);
    let is_namesake = |name: &&str| name.rsplit('.').next() == unknown.rsplit('.').next();
    let meant = closest(unknown, known.clone()).or_else(|| known.into_iter().find(is_namesake));
    meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::suggestion;

    #[test]
    fn only_a_likely_name_is_suggested() {
        for (unknown, meant) in [
            ("Player.updaet", "Player.update"),
            ("Playr.update", "Player.update"),
            ("update", "Player.update"),
            ("Monster.update", "Player.update"),
            ("X", "x"),
            ("Player.delete", ""),
            ("z", ""),
        ] {
            let hint = suggestion(unknown, ["Player.update", "x"]);
            assert_eq!(hint.split('`').nth(1).unwrap_or_default(), meant, "{unknown}");
        }
    }
}
