//! Statements to suggest, and what they leave for the user to decide.

use super::expression::{Value, split_last_name};
use crate::program::excerpt;
use crate::source::scenario::words::flaw_in_plain_word;

/// Actions that retain the actions that they are made of.
const WRAPPERS: [&str; 4] = ["RepeatForever", "Repeat", "Sequence", "Spawn"];

/// What to write for one line of C++.
pub(crate) struct Advice<'a> {
    pub(crate) statements: Vec<String>,
    notes: Vec<String>,
    code: &'a str,
    /// The name for `this`.
    this: &'a str,
}

impl<'a> Advice<'a> {
    pub(super) fn new(code: &'a str, this: &'a str) -> Advice<'a> {
        Advice { statements: Vec::new(), notes: Vec::new(), code, this }
    }

    pub(crate) fn help(&self) -> String {
        let quoted: Vec<_> = self.statements.iter().map(|it| format!("`{it}`")).collect();
        let mut parts = self.notes.clone();
        if !quoted.is_empty() {
            parts.insert(0, format!("write {}", quoted.join(", then ")));
        }
        parts.join("; ")
    }

    pub(super) fn write(&mut self, statement: String) {
        self.statements.push(statement);
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// A blank in a statement, for something that the code does not name.
    pub(super) fn blank(&mut self, blank: &str, what: &str) -> String {
        self.note(format!("for {blank}, fill in {what}"));
        blank.to_owned()
    }

    /// The name of the object that `code` gives. One that is made on the spot gets a statement first.
    pub(super) fn object(&mut self, code: &str, blank: &str) -> String {
        match Value::read(code) {
            Value::Name("this") => {
                if self.this != "this" {
                    self.note(format!("this takes `this` to be `{}`", self.this));
                }
                self.this.to_owned()
            }
            Value::Name(name) => name.to_owned(),
            Value::New(class) => {
                let name = self.unused_name(class);
                self.write(format!("new {name}"));
                name
            }
            Value::Created(class, arguments) => {
                let name = self.unused_name(class);
                self.create(&name, class, &arguments);
                name
            }
            Value::Null | Value::Other => {
                self.blank(blank, &format!("the object that `{}` gives", excerpt(code, 60)))
            }
        }
    }

    pub(super) fn create(&mut self, name: &str, class: &str, arguments: &[&str]) {
        self.write(format!("create {name}"));
        let class = without_prefix(class);
        if WRAPPERS.contains(&class) {
            // The second argument of `Repeat` is a number.
            let actions = if class == "Repeat" { 1 } else { arguments.len() };
            for argument in arguments.iter().take(actions) {
                if let Value::Name(inner) = Value::read(argument) {
                    self.write(format!("insert {name} {inner}"));
                }
            }
        }
    }

    /// The word for the key that `code` gives.
    pub(super) fn key(&mut self, code: &str) -> String {
        let literal = code.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let variable = split_last_name(code).filter(|(before, _)| before.is_empty());
        match literal.or(variable.map(|(_, name)| name)) {
            Some(key) if flaw_in_plain_word(key).is_none() => {
                if literal.is_none() && !key.starts_with(|c: char| c.is_ascii_digit()) {
                    self.note(format!("use another word for each value of `{key}`"));
                }
                key.to_owned()
            }
            Some(_) | None => {
                self.blank("KEY", &format!("one word that stands for `{}`", excerpt(code, 60)))
            }
        }
    }

    fn unused_name(&self, class: &str) -> String {
        let mut name = format!("new{}", without_prefix(class));
        while self.code.contains(&name) || self.statements.iter().any(|it| it.contains(&name)) {
            name.push('_');
        }
        name
    }
}

/// A class by its name from 3.0 on.
pub(super) fn without_prefix(class: &str) -> &str {
    class.strip_prefix("CC").unwrap_or(class)
}
