//! What a diagnostic offers in place of a wrong word.

pub(crate) use xmldef_descriptor::suggest::closest;

/// "`a`, `b`, `c`", or the first few of many "and 12 more".
pub(crate) fn some_of(words: &[String]) -> String {
    const SHOWN: usize = 8;
    let mut text = format!("`{}`", words[..words.len().min(SHOWN)].join("`, `"));
    if words.len() > SHOWN {
        text += &format!(" and {} more", words.len() - SHOWN);
    }
    text
}

/// "`a`, `b` or `c`".
pub(crate) fn one_of(words: &[&str]) -> String {
    match words {
        [] => "nothing".into(),
        [only] => format!("`{only}`"),
        [most @ .., last] => format!("`{}` or `{last}`", most.join("`, `")),
    }
}
