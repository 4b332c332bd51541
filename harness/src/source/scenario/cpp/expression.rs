//! Just enough of C++'s syntax to find a call, its receiver and its arguments. The text may stop
//! anywhere, as the first line of a long call does.

use crate::source::scenario::words::is_name_char;

/// The last call of an expression: `receiver->method(arguments)` or `class::method(arguments)`.
pub(super) struct Call<'a> {
    pub(super) receiver: Option<&'a str>,
    pub(super) class: Option<&'a str>,
    pub(super) method: &'a str,
    pub(super) arguments: Vec<&'a str>,
}

impl<'a> Call<'a> {
    pub(super) fn read(code: &'a str) -> Option<Call<'a>> {
        let (open, _) = outermost(code).filter(|&(_, c)| c == '(').last()?;
        let (before, method) = split_last_name(&code[..open])?;
        let inside = &code[open + 1..];
        let close = outermost(inside).find(|&(_, c)| c == ')').map_or(inside.len(), |(at, _)| at);
        Some(Call {
            receiver: receiver_in(before),
            class: before.strip_suffix("::").and_then(split_last_name).map(|(_, class)| class),
            method,
            arguments: pieces(&inside[..close], ','),
        })
    }

    pub(super) fn argument(&self, position: usize) -> Option<&'a str> {
        self.arguments.get(position).copied()
    }
}

/// What an expression stands for.
pub(super) enum Value<'a> {
    Name(&'a str),
    Null,
    /// `new Class`
    New(&'a str),
    /// An autoreleased object of this class, and its factory's arguments.
    Created(&'a str, Vec<&'a str>),
    Other,
}

impl<'a> Value<'a> {
    pub(super) fn read(code: &'a str) -> Value<'a> {
        let code = code.trim();
        if let Some(rest) = code.strip_prefix("new").filter(|rest| rest.starts_with([' ', '('])) {
            let rest = rest.trim_start();
            let after_placement = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
            let class = after_placement.map_or(rest, |(_, class)| class);
            let class = class.split(['(', '{', '<']).next().and_then(split_last_name);
            return Value::New(class.map_or("Object", |(_, class)| class));
        }
        if let Some((_, name)) = split_last_name(code) {
            let is_literal = name.starts_with(|c: char| c.is_ascii_digit())
                || matches!(name, "true" | "false")
                || outermost(code).any(|(_, c)| "?+/|\"".contains(c));
            return match name {
                "nullptr" | "NULL" => Value::Null,
                _ if is_literal => Value::Other,
                _ => Value::Name(name),
            };
        }
        let Some(call) = Call::read(code) else { return Value::inside_cast(code) };
        match (call.class, call.receiver, call.method) {
            (Some(class), _, method) if method.starts_with("create") || method == "scene" => {
                Value::Created(class, call.arguments)
            }
            (_, Some(_), "clone") => Value::Created("Clone", Vec::new()),
            (_, Some(pointer), "get") if call.arguments.is_empty() => Value::read(pointer),
            _ => Value::Other,
        }
    }

    /// `(x)` or `static_cast<T>(x)`
    fn inside_cast(code: &'a str) -> Value<'a> {
        let parts = code.strip_suffix(')').and_then(|code| code.split_once('('));
        match parts {
            Some((cast, inside)) if cast.is_empty() || cast.contains("_cast<") => {
                Value::read(inside)
            }
            Some(_) | None => Value::Other,
        }
    }
}

/// The characters outside brackets and string literals, with the brackets and quotes that open those.
pub(super) fn outermost(code: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    let mut in_string = false;
    let mut is_escaped = false;
    code.char_indices().filter(move |&(_, c)| {
        let is_outermost = depth == 0 && !in_string;
        match c {
            '"' if !is_escaped => in_string = !in_string,
            '(' | '[' | '{' if !in_string => depth += 1,
            ')' | ']' | '}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
        is_outermost
    })
}

/// The parts between the outermost separators, less the empty ones.
pub(super) fn pieces(code: &str, separator: char) -> Vec<&str> {
    let ends = outermost(code).filter(|&(_, c)| c == separator).map(|(at, _)| at);
    let mut pieces = Vec::new();
    let mut start = 0;
    for end in ends.chain([code.len()]) {
        pieces.push(code[start..end].trim());
        start = end + 1;
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// What comes before the name that `code` ends with, and that name.
pub(super) fn split_last_name(code: &str) -> Option<(&str, &str)> {
    let code = code.trim_end();
    let (before, name) = code.split_at(code.trim_end_matches(is_name_char).len());
    (!name.is_empty()).then_some((before.trim(), name))
}

/// The object in `object->` or `object.`
pub(super) fn receiver_in(code: &str) -> Option<&str> {
    code.strip_suffix("->").or(code.strip_suffix('.'))
}
