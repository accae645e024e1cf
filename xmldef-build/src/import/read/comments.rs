//! A file's comments, which are handed out until none is left.
//!
//! protox keeps only those that it can attach to a declaration.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tokens::{Token, tokens};
use crate::import::xml::is_unprintable;

/// The comments that have not been taken yet, by where they start.
#[derive(Clone, Default)]
pub(crate) struct Comments(BTreeMap<usize, Comment>);

/// A block comment, or line comments that follow one another.
#[derive(Clone)]
struct Comment {
    lines: Vec<String>,
    /// The end of the code that it follows on the same line.
    trails: Option<usize>,
    /// The start of the code that follows it with no blank line between.
    leads: Option<usize>,
}

impl Comments {
    pub fn of(text: &str) -> Self {
        let mut comments: Vec<(usize, Comment)> = Vec::new();
        let mut previous: Option<Token<'_>> = None;
        for token in tokens(text) {
            let gap = &text[previous.map_or(0, |previous| previous.end())..token.start];
            let breaks = gap.matches('\n').count();
            let after_comment = previous.filter(Token::is_comment);
            let open = comments.last_mut().filter(|_| after_comment.is_some());
            if !token.is_comment() {
                if let Some((_, comment)) = open
                    && breaks <= 1
                    && comment.trails.is_none()
                {
                    comment.leads = Some(token.start);
                }
            } else if let Some((start, comment)) = open
                && breaks == 1
                && after_comment.is_some_and(|previous| previous.text.starts_with("//"))
                && token.text.starts_with("//")
                && (comment.trails.is_none() || column(text, *start) == column(text, token.start))
            {
                comment.lines.extend(lines(token.text));
            } else {
                let code = previous.filter(|previous| breaks == 0 && !previous.is_comment());
                let trails = code.map(|code| code.end());
                let comment = Comment { lines: lines(token.text), trails, leads: None };
                comments.push((token.start, comment));
            }
            previous = Some(token);
        }
        Self(comments.into_iter().collect())
    }

    /// Takes the comment just above `head`, and the one after it on its last line.
    pub fn take_doc(&mut self, head: Range<usize>) -> Option<String> {
        let before = self.0.range(..head.start).next_back();
        let before = before.filter(|(_, comment)| comment.leads == Some(head.start));
        let after = self.0.range(head.end..).next();
        let after = after.filter(|(_, comment)| comment.trails == Some(head.end));
        let starts = before.into_iter().chain(after).map(|(start, _)| *start).collect();
        let texts = self.take(starts);
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    /// Takes each comment that starts in `range`.
    pub fn take_all(&mut self, range: Range<usize>) -> Vec<String> {
        self.take(self.0.range(range).map(|(start, _)| *start).collect())
    }

    fn take(&mut self, starts: Vec<usize>) -> Vec<String> {
        let comments = starts.iter().filter_map(|start| self.0.remove(start));
        let texts = comments.map(|comment| comment.lines.join("\n").trim().to_owned());
        texts.filter(|text| !text.is_empty()).collect()
    }
}

fn column(text: &str, offset: usize) -> usize {
    text[..offset].chars().rev().take_while(|character| *character != '\n').count()
}

/// The text of a comment, without its marks and its control characters.
fn lines(comment: &str) -> Vec<String> {
    let plain = |line: &str| line.replace(is_unprintable, " ").trim().to_owned();
    match comment.strip_prefix("/*") {
        Some(inside) => {
            let inside = inside.strip_suffix("*/").unwrap_or(inside).trim_end_matches('*');
            inside.lines().map(|line| plain(line.trim_start().trim_start_matches('*'))).collect()
        }
        None => vec![plain(comment.trim_start_matches('/'))],
    }
}
