//! Finding the definitions of a member function among a file's tokens.

use super::tokens::{Kind, Token};

pub struct Definition<'a> {
    /// Where its name starts in the file.
    pub start: usize,
    /// Without a lone `void`.
    pub parameters: Vec<Token<'a>>,
    /// Whether it is a constructor that calls another of its class.
    pub delegates: bool,
    /// None for `= default`, and where the braces do not match.
    pub body: Option<Body<'a>>,
}

pub struct Body<'a> {
    pub open: Step<'a>,
    pub close: Step<'a>,
    /// Of every `#if` branch.
    pub inside: &'a [Token<'a>],
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub token: Token<'a>,
    index: usize,
    /// Whether it is under an `#if` that the function's name is not under.
    pub is_conditional: bool,
}

/// `function` may start with `~`.
pub fn definitions<'a>(tokens: &'a [Token], class: &str, function: &str) -> Vec<Definition<'a>> {
    let mut head = vec![class, "::"];
    head.extend(function.split_inclusive('~'));
    head.push("(");
    let is_head = |part: &[Token]| part.iter().zip(&head).all(|(token, text)| token.is(text));
    let heads = tokens.windows(head.len()).enumerate().filter(|(_, part)| is_head(part));
    heads
        .filter_map(|(index, part)| {
            let walk = Walk { tokens, index: index + head.len(), entered: 0 };
            definition(walk, part[0].start, class)
        })
        .collect()
}

/// What follows the `(` of a head, unless that was a call or a declaration.
fn definition<'a>(mut walk: Walk<'a>, start: usize, class: &str) -> Option<Definition<'a>> {
    let first = walk.index;
    let mut parameters = walk.tokens[first..walk.close("(", ")")?.index].to_vec();
    if matches!(parameters[..], [only] if only.is("void")) {
        parameters.clear();
    }
    let mut found = Definition { start, parameters, delegates: false, body: None };
    let mut has_initializers = false;
    loop {
        let step = walk.next()?;
        match step.token.text {
            b"(" => _ = walk.close("(", ")")?,
            b":" => {
                has_initializers = true;
                found.delegates = walk.is_at(class);
            }
            b"=" => return walk.is_at("default").then_some(found),
            b"{" => {
                let Some(close) = walk.close("{", "}") else { return Some(found) };
                let is_initializer = has_initializers && (walk.is_at(",") || walk.is_at("{"));
                if !is_initializer {
                    let inside = &walk.tokens[step.index + 1..close.index];
                    return Some(Definition {
                        body: Some(Body { open: step, close, inside }),
                        ..found
                    });
                }
            }
            b";" | b")" | b"}" => return None,
            _ if has_initializers || step.token.is_word() => {}
            _ => return None,
        }
    }
}

/// The code that follows a place, with only one branch of each `#if`, so that the braces match.
#[derive(Clone)]
struct Walk<'a> {
    tokens: &'a [Token<'a>],
    index: usize,
    entered: usize,
}

impl<'a> Walk<'a> {
    fn is_at(&self, text: &str) -> bool {
        self.clone().next().is_some_and(|step| step.token.is(text))
    }

    /// Goes on to the bracket that matches the one just passed.
    fn close(&mut self, open: &str, close: &str) -> Option<Step<'a>> {
        let mut depth = 1;
        self.find(|step| {
            depth += i64::from(step.token.is(open)) - i64::from(step.token.is(close));
            depth == 0
        })
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Step<'a>;

    fn next(&mut self) -> Option<Step<'a>> {
        // How many `#endif`s are still to come of a branch that is passed over.
        let mut passing = 0_usize;
        loop {
            let (index, token) = (self.index, *self.tokens.get(self.index)?);
            self.index += 1;
            match (token.kind, passing) {
                (Kind::Code, 0) => {
                    return Some(Step { token, index, is_conditional: self.entered > 0 });
                }
                (Kind::If, 0) => self.entered += 1,
                (Kind::Else, 0) | (Kind::If, _) => passing += 1,
                (Kind::Endif, 0 | 1) => {
                    (passing, self.entered) = (0, self.entered.saturating_sub(1))
                }
                (Kind::Endif, _) => passing -= 1,
                _ => {}
            }
        }
    }
}
