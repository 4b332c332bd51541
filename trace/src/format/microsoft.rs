//! Respells the names of MSVC and clang-cl as GCC writes them, so that one spelling is analysed.

use msvc_demangler::DemangleFlags;

const ANONYMOUS: &str = "(anonymous namespace)";
/// MSVC replaces a longer decorated name by its hash.
const LONGEST_DECORATED: usize = 4096;
/// The name of a function around a local scope may have local scopes itself.
const DEEPEST_QUOTE: u32 = 16;

/// A name that is decorated, or as a PDB or `typeid` spells it. Any other is kept as it is.
pub fn respell(name: &str) -> String {
    let undecorated = undecorate(name);
    let mut name = undecorated.as_deref().unwrap_or(name).to_owned();
    for spelling in ["`anonymous namespace'", "`anonymous-namespace'"] {
        name = name.replace(spelling, ANONYMOUS);
    }
    respell_scopes(name.trim_start_matches("[thunk]:").trim_start(), DEEPEST_QUOTE)
}

/// A class from `typeid`, which puts a keyword before it and before each template argument.
pub fn respell_class(name: &str) -> String {
    let mut rest = String::new();
    for word in name.split_inclusive([' ', '<', ',', '(']) {
        if !["class ", "struct ", "union ", "enum "].contains(&word) {
            rest.push_str(word);
        }
    }
    respell(&rest)
}

fn undecorate(name: &str) -> Option<String> {
    if !name.starts_with('?') || name.starts_with("?A0x") || name.len() > LONGEST_DECORATED {
        return None;
    }
    msvc_demangler::demangle(name, DemangleFlags::NAME_ONLY | DemangleFlags::NO_CLASS_TYPE).ok()
}

fn respell_scopes(name: &str, depth: u32) -> String {
    let mut parts: Vec<String> = Vec::new();
    let mut is_in_lambda = false;
    for part in split_outside_brackets(name, "::") {
        let part = without_adjustment(part);
        let quoted = part.strip_prefix('`').and_then(|it| it.rsplit_once('\''));
        let lambda = part.trim_start_matches('~').strip_prefix("<lambda");
        if let Some((quoted, _)) = quoted.filter(|_| depth > 0) {
            respell_quoted(quoted, &mut parts, depth - 1);
        } else if let Some((_, parameters)) = lambda.and_then(|it| it.split_once('>')) {
            // The second in a row is the constructor or destructor of the first.
            if !is_in_lambda {
                close_function(&mut parts);
            }
            let tilde = if part.starts_with('~') { "~" } else { "" };
            parts.push(format!("{tilde}{{lambda}}{parameters}"));
        } else if let Some((tilde, parameters)) = unnamed_member(&part) {
            parts.push(format!("{tilde}{}{parameters}", class_of(&parts)));
        } else if part.strip_prefix("__l").is_some_and(is_number) {
            close_function(&mut parts);
        } else if part.trim_start_matches('?').strip_prefix("A0x").is_some_and(is_hash) {
            parts.push(ANONYMOUS.to_owned());
        } else {
            parts.push(part.clone());
        }
        is_in_lambda = lambda.is_some();
    }
    parts.join("::")
}

/// A quoted part is a function that the compiler wrote, a block, or the function around a block.
fn respell_quoted(quoted: &str, parts: &mut Vec<String>, depth: u32) {
    let of_a_static = |prefix| Some(quoted.strip_prefix(prefix)?.trim_matches([' ', '\'', '`']));
    let initializer = of_a_static("dynamic initializer for").map(|it| (it, "initialization"));
    let finalizer = of_a_static("dynamic atexit destructor for").map(|it| (it, "destruction"));
    if let Some((variable, work)) = initializer.or(finalizer) {
        // The scopes of the variable say whose code it is.
        let scopes = split_outside_brackets(variable, "::");
        parts.extend(scopes[..scopes.len() - 1].iter().map(|&it| respell_scopes(it, depth)));
        parts.push(format!("__static_{work}()"));
    } else if quoted.ends_with(" destructor") || quoted.ends_with(" dtor") {
        parts.push(format!("~{}()", class_of(parts)));
    } else if is_number(quoted) {
        close_function(parts);
    } else if !quoted.contains('(') && split_outside_brackets(quoted, " ").len() > 1 {
        parts.push(format!("{{{quoted}}}"));
    } else {
        parts.push(respell_scopes(name_in_signature(quoted), depth));
    }
}

/// A tilde or none, and the parameters, if this is a destructor or constructor without its class's
/// name. MSVC writes those that it has inlined so, and clang those of a lambda.
fn unnamed_member(part: &str) -> Option<(&str, &str)> {
    let (name, parameters) = part.split_at(part.find('(').unwrap_or(part.len()));
    match name {
        "{ctor}" | "<name omitted>" => Some(("", parameters)),
        "{dtor}" | "~" => Some(("~", parameters)),
        _ => None,
    }
}

/// The last part, without its template arguments.
fn class_of(parts: &[String]) -> &str {
    parts.last().and_then(|it| it.split('<').next()).unwrap_or_default()
}

/// `Hud::init` of `public: bool __thiscall Hud::init(void)`.
fn name_in_signature(signature: &str) -> &str {
    let words = split_outside_brackets(signature, " ");
    let has_parameters = |word: &&str| word.replace(ANONYMOUS, "").contains('(');
    let name = words.iter().copied().rfind(has_parameters).unwrap_or(signature);
    let end = outside_brackets(name).filter(|&at| name[at..].starts_with('(')).last();
    end.filter(|&at| !name[at..].starts_with(ANONYMOUS)).map_or(name, |end| &name[..end])
}

/// Marks the last part as a function, inside which the next lies.
fn close_function(parts: &mut [String]) {
    if let Some(last) = parts.last_mut().filter(|it| !it.ends_with(')') || *it == "operator()") {
        last.push_str("()");
    }
}

/// A thunk, as in ``sell`adjustor{8}' (int)``, is named as the method that it enters.
fn without_adjustment(part: &str) -> String {
    let thunk = ["`adjustor{", "`vtordisp"].iter().find_map(|mark| part.split_once(mark));
    match thunk.and_then(|(method, rest)| Some((method, rest.split_once("}'")?.1))) {
        Some((method, parameters)) => format!("{method}{}", parameters.trim_start()),
        None => part.to_owned(),
    }
}

fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in outside_brackets(text) {
        if at >= start && text[at..].starts_with(separator) {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}

/// The positions that lie in no brackets or quotes, and those of the outermost opening ones.
fn outside_brackets(text: &str) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    text.char_indices().filter_map(move |(at, character)| {
        let is_outside = depth == 0;
        let before = &text[..at];
        let is_operator = || before.trim_end_matches(['<', '>', '-', '=']).ends_with("operator");
        match character {
            '<' | '>' if is_operator() => {}
            '<' | '(' | '`' => depth += 1,
            '\'' if before.ends_with(" for ") => depth += 1,
            '>' | ')' | '\'' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside.then_some(at)
    })
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

fn is_hash(text: &str) -> bool {
    text.len() == 8 && text.bytes().all(|it| it.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::{respell, respell_class};

    #[test]
    fn functions_are_spelled_as_gcc_spells_them() {
        let lambda = "Hud::init()::{lambda}::operator()(float) const";
        let cases = [
            ("`anonymous namespace'::Hud::Hud(int)", "(anonymous namespace)::Hud::Hud(int)"),
            ("?A0x1b2c3d4e::tick()", "(anonymous namespace)::tick()"),
            ("Hud::`scalar deleting destructor'(unsigned int)", "Hud::~Hud()"),
            ("ax::Box<ax::Node *>::`vector deleting destructor'", "ax::Box<ax::Node *>::~Box()"),
            ("Hud::init::<lambda_1>::operator()(float) const", lambda),
            ("Hud::init::__l2::<lambda_1>::operator()(float) const", lambda),
            ("`Hud::init'::`2'::<lambda_1>::operator()(float) const", lambda),
            (
                "`public: bool __cdecl Hud::init(void)'::`1'::<lambda_0>::operator()(float) const",
                lambda,
            ),
            ("<lambda_9f86d081884c7d65>::operator()() const", "{lambda}::operator()() const"),
            ("Hud::init::<lambda_1>::~<lambda_1>()", "Hud::init()::{lambda}::~{lambda}()"),
            ("Hud::init::<lambda_1>::~()", "Hud::init()::{lambda}::~{lambda}()"),
            ("Hud::init::<lambda_1>::<name omitted>()", "Hud::init()::{lambda}::{lambda}()"),
            ("ax::RefPtr<Hud>::{ctor}(Hud*)", "ax::RefPtr<Hud>::RefPtr(Hud*)"),
            ("Hud::{dtor}()", "Hud::~Hud()"),
            ("`std::put<unsigned int>'::`1'::catch$14", "std::put<unsigned int>()::catch$14"),
            ("ax::`dynamic initializer for 'cache''()", "ax::__static_initialization()"),
            ("`dynamic initializer for 'ax::Font::all''()", "ax::Font::__static_initialization()"),
            ("`dynamic atexit destructor for 'cache''()", "__static_destruction()"),
            ("[thunk]:Shop::sell`adjustor{8}' (int)", "Shop::sell(int)"),
            ("[thunk]:Shop::`vector deleting destructor'`adjustor{8}'", "Shop::~Shop()"),
            ("?release@Ref@cocos2d@@QAEXXZ", "cocos2d::Ref::release"),
            ("?sell@Shop@@W7EAAXH@Z", "Shop::sell"),
            ("??_GShop@@UEAAPEAXI@Z", "Shop::~Shop()"),
            ("?all@?1??get@Cache@@SAHH@Z@4HA", "Cache::get()::all"),
        ];
        for (theirs, ours) in cases {
            assert_eq!(respell(theirs), ours, "{theirs}");
        }
    }

    #[test]
    fn other_names_are_kept() {
        let call = "std::_Func_impl_no_alloc<<lambda_1>,void>::_Do_call()";
        for name in [call, "Box<int>::operator<<(ax::Node*)", "main", "", "?", "`", "::'>"] {
            assert_eq!(respell(name), name);
        }
    }

    #[test]
    fn a_class_loses_its_keywords() {
        let theirs = "class `anonymous namespace'::Box<struct Subclass *,enum Side>";
        assert_eq!(respell_class(theirs), "(anonymous namespace)::Box<Subclass *,Side>");
    }
}
