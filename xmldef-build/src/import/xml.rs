//! The XML that an import writes, laid out for the people who will edit it.

const INDENT: &str = "  ";

pub(super) enum Node {
    Element(Element),
    Comment(String),
}

pub(super) struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    pub doc: Option<String>,
    pub children: Vec<Node>,
}

impl Element {
    pub fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), doc: None, children: Vec::new() }
    }

    pub fn with(mut self, attribute: &'static str, value: impl ToString) -> Self {
        self.set(attribute, value);
        self
    }

    pub fn set(&mut self, attribute: &'static str, value: impl ToString) {
        self.attributes.push((attribute, value.to_string()));
    }

    pub fn add_to_doc(&mut self, line: &str) {
        self.doc = Some(match self.doc.take() {
            Some(doc) => format!("{doc}\n{line}"),
            None => line.into(),
        });
    }

    /// The start tag, without its `>`.
    pub fn open(&self, depth: usize, text: &mut String) {
        let indent = INDENT.repeat(depth);
        *text += &format!("{indent}<{}", self.name);
        for (attribute, value) in &self.attributes {
            *text += &format!(" {attribute}=\"{}\"", escape(value));
        }
        if let Some(doc) = &self.doc {
            let lines: Vec<_> = doc.lines().map(escape).collect();
            let margin = format!("\n{indent}{INDENT}{INDENT}");
            let gap = if lines.len() > 1 { &margin } else { " " };
            // XML reads a line break in an attribute as a space, so each needs its entity too.
            *text += &format!("{gap}doc=\"{}\"", lines.join(&format!("&#10;{margin}")));
        }
    }
}

impl From<Element> for Node {
    fn from(element: Element) -> Self {
        Self::Element(element)
    }
}

impl Node {
    pub fn is_element(&self) -> bool {
        matches!(self, Self::Element(_))
    }

    pub fn write(&self, depth: usize, text: &mut String) {
        let indent = INDENT.repeat(depth);
        match self {
            Self::Comment(comment) => {
                *text += &format!("{indent}<!--");
                for (position, line) in comment.lines().enumerate() {
                    // A comment cannot hold `--`. Twice, for the runs of three or more.
                    let line = line.replace("--", "- -").replace("--", "- -");
                    let margin =
                        if position == 0 { " ".into() } else { format!("\n{indent}     ") };
                    *text += (margin + &line.replace(is_unprintable, " ")).trim_end_matches(' ');
                }
                *text += " -->\n";
            }
            Self::Element(element) if element.children.is_empty() => {
                element.open(depth, text);
                *text += "/>\n";
            }
            Self::Element(element) => {
                element.open(depth, text);
                *text += ">\n";
                for child in &element.children {
                    child.write(depth + 1, text);
                }
                *text += &format!("{indent}</{}>\n", element.name);
            }
        }
    }
}

pub(super) fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}')
}

fn escape(value: &str) -> String {
    let mut escaped = String::new();
    for character in value.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '"' => escaped += "&quot;",
            _ if is_unprintable(character) => escaped += &format!("&#{};", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}
