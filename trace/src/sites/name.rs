//! Takes a demangled C++ name apart.

/// A function's or class's name, without template arguments and parameters. A lambda has the name
/// of the function that contains it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// Outermost first.
    parts: Vec<String>,
    is_lambda: bool,
    /// Whether it is a lambda's constructor or destructor, and not its body.
    is_capture: bool,
    /// Whether the function itself has template arguments.
    pub is_template: bool,
}

/// What a function is for, going by the conventions of C++ and of the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Constructor,
    Destructor,
    /// A class's static `create`.
    Create,
    /// Some other function that is named as if it returned an object.
    Maker,
    Init,
    Setter,
    Enter,
    Exit,
    /// Makes something that lasts as long as the process.
    Singleton,
    /// Copies or destroys what a lambda has captured.
    Capture,
    Other,
}

impl Name {
    pub fn parse(text: &str) -> Name {
        let text = text.replace("(anonymous namespace)::", "");
        let mut name = Name::default();
        let mut part = String::new();
        let mut depth = 0_usize;
        for (at, character) in text.char_indices() {
            match character {
                // What follows `operator` need not balance.
                _ if part == "operator" && !character.is_alphanumeric() => break,
                '<' | '[' => depth += 1,
                '>' | ']' => depth = depth.saturating_sub(1),
                _ if depth > 0 => {}
                '(' | '{' => {
                    name.is_lambda = ["{lambda", "::$_"].iter().any(|s| text[at..].contains(s));
                    name.is_capture = name.is_lambda && !text[at..].contains("operator()");
                    name.is_template = !name.is_lambda && text[..at].ends_with('>');
                    break;
                }
                ':' if part.is_empty() => {}
                ':' => name.parts.push(std::mem::take(&mut part)),
                _ => part.push(character),
            }
        }
        if !part.is_empty() {
            name.parts.push(part);
        }
        name
    }

    /// The outermost namespace or class around it, if any.
    pub fn outermost(&self) -> &str {
        if self.parts.len() > 1 { &self.parts[0] } else { "" }
    }

    /// The class or namespace directly around it, if any.
    pub fn scope(&self) -> &str {
        self.parts.iter().rev().nth(1).map_or("", String::as_str)
    }

    pub fn last(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }

    pub fn role(&self) -> Role {
        let function = self.last();
        let lower = function.to_ascii_lowercase();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| begins(function, prefix));
        if self.is_capture {
            Role::Capture
        } else if self.is_lambda || function.is_empty() {
            Role::Other
        } else if function == self.scope() {
            Role::Constructor
        } else if function.starts_with('~') {
            Role::Destructor
        } else if starts(&["shared", "__static_initialization", "_GLOBAL__sub", "__cxx_global"])
            || matches!(lower.as_str(), "instance" | "getinstance" | "singleton" | "getsingleton")
        {
            Role::Singleton
        } else if function == "create" || starts(&["createWith"]) {
            Role::Create
        } else if starts(&["create", "make", "new", "build", "clone", "copy", "spawn", "get"]) {
            Role::Maker
        } else if starts(&["init"]) {
            Role::Init
        } else if starts(&["set"]) {
            Role::Setter
        } else if starts(&["onEnter"]) {
            Role::Enter
        } else if starts(&["onExit"]) {
            Role::Exit
        } else {
            Role::Other
        }
    }
}

/// Whether `prefix` is whole words at the start of `function`: `set` in `setHp`, not in `settle`.
fn begins(function: &str, prefix: &str) -> bool {
    function.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

#[cfg(test)]
mod tests {
    use super::{Name, Role};

    #[test]
    fn names_come_apart() {
        let cases = [
            ("ax::Vector<ax::Node*>::pushBack(ax::Node*)", "Vector", "pushBack", Role::Other),
            ("(anonymous namespace)::Hud::Hud(int)", "Hud", "Hud", Role::Constructor),
            ("Hud::init()::{lambda(float)#1}::operator()(float) const", "Hud", "init", Role::Other),
            ("Box<void (*)(int)>::operator<<(int)", "Box", "operator", Role::Other),
            ("Hud::setName[abi:cxx11]()", "Hud", "setName", Role::Setter),
            ("settle", "", "settle", Role::Other),
            ("", "", "", Role::Other),
        ];
        for (text, scope, last, role) in cases {
            let name = Name::parse(text);
            assert_eq!((name.scope(), name.last(), name.role()), (scope, last, role), "{text}");
        }
    }
}
